"""Asks a server with OpenAI's chat API for a JSON object."""

import json
from typing import Any

from tuitopic.api import Context
from tuitopic_builtin.server import Server, ServerError, endpoint_url
from tuitopic_builtin.server_options import ChatServerOptions

TEXT = {"type": "string"}
_LONGEST_REPLY = 1_000_000  # bytes
# OpenAI's reasoning models refuse the first two, and some servers the third. The instructions ask for JSON anyway.
_STAND_INS = {"temperature": "", "max_tokens": "max_completion_tokens", "response_format": ""}


def object_of(**fields: dict[str, Any]) -> dict[str, Any]:
    """A JSON schema."""
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


class ChatServer:
    def __init__(self, options: ChatServerOptions, table: str, context: Context) -> None:
        self.url, self._model, self._context = endpoint_url(options.url, "/chat/completions"), options.model, context
        self._server = Server(self.url, table, options.key_variable, options.timeout, _LONGEST_REPLY)
        self._refused: list[str] = []

    def ask(self, instructions: str, question: str, schema: dict[str, Any], most_tokens: int) -> dict[str, Any]:
        """Empty if the reply holds no JSON object. Not every server keeps to the schema."""
        while True:
            body: dict[str, Any] = {
                "model": self._model,
                "messages": [{"role": "system", "content": instructions}, {"role": "user", "content": question}],
                "temperature": 0,
                "max_tokens": most_tokens,
                "response_format": {
                    "type": "json_schema",
                    "json_schema": {"name": "reply", "strict": True, "schema": schema},
                },
            }
            for key in self._refused:
                value = body.pop(key)
                body |= {_STAND_INS[key]: value} if _STAND_INS[key] else {}
            try:
                return _object_in(self._server.post(body, self._context))
            except ServerError as error:
                refused = [key for key in _STAND_INS if key in body and key in error.words]
                if error.status not in (400, 422) or not refused:
                    raise
                self._refused.append(refused[0])
                self._context.note(
                    f"{self.url} refuses the setting {refused[0]}, so requests are sent again without it."
                )


def _object_in(received: bytes) -> dict[str, Any]:
    try:
        # Models wrap the JSON in their reasoning, or in a code block.
        content = json.loads(received)["choices"][0]["message"]["content"].rpartition("</think>")[2]
        return dict(json.loads(content[content.index("{") : content.rindex("}") + 1]))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return {}
