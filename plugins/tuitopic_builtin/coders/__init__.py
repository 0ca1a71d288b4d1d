"""The built-in coder and its options."""

from tuitopic.api import CoderPlugin, hookimpl, option
from tuitopic_builtin.server_options import ChatServerOptions


class ChatCoderOptions(ChatServerOptions):
    reply_tokens: int = option(300, "The most tokens in a reply. A model that reasons first needs more.", minimum=20)


@hookimpl
def tuitopic_coders() -> list[CoderPlugin]:
    return [
        CoderPlugin(
            name="chat",
            summary="A language model on any server with OpenAI's chat API, such as llama.cpp or Ollama.",
            implementation="tuitopic_builtin.coders.chat:ChatCoder",
            options=ChatCoderOptions,
            default=True,
        )
    ]
