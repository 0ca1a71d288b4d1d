"""A stand-in for a server with OpenAI's chat API."""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextlib.contextmanager
def chat_server(answer):
    """`server.replies` has what to do for each request in turn. After those, `server.answer` gets the question."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            running.requests.append((self.path, dict(self.headers), body))
            question = json.loads(body["messages"][-1]["content"])
            reply = running.replies.pop(0) if running.replies else running.answer(question)
            if reply == "slow":
                self.rfile.read()  # until the client gives up
            message = {"role": "assistant", "content": json.dumps(reply) if isinstance(reply, dict) else reply}
            content = json.dumps({"choices": [{"index": 0, "message": message}]}).encode()
            self.send_response(reply if isinstance(reply, int) else 200)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

        def log_message(self, *_):
            pass

    running = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    running.requests, running.replies, running.url = [], [], f"http://127.0.0.1:{running.server_port}/v1"
    running.answer, running.handle_error = answer, lambda *_: None  # an error is a client that has given up
    threading.Thread(target=running.serve_forever, daemon=True).start()
    yield running
    running.shutdown()
    running.server_close()
