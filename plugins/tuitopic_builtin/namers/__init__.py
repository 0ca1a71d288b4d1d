"""The built-in namers and their options."""

from tuitopic.api import NamerPlugin, hookimpl, option
from tuitopic_builtin.server_options import KEY_HELP, ServerOptions


class ChatOptions(ServerOptions):
    url: str = option(
        ..., 'The API\'s base URL, such as "http://localhost:11434/v1". Some of your texts are sent there.'
    )
    model: str = option(..., "The model's name on that server.")
    key_variable: str = option("", KEY_HELP)
    texts: int = option(
        8, "How many texts to send for each topic. Each is cut to 400 characters.", minimum=0, maximum=50
    )
    timeout: float = option(60.0, "How many seconds to wait for a reply.", minimum=0.1)


@hookimpl
def tuitopic_namers() -> list[NamerPlugin]:
    return [
        NamerPlugin(
            name="phrases",
            summary="A short phrase from the topic's documents, with typical sentences as its summary.",
            implementation="tuitopic_builtin.namers.phrases:Phrases",
            default=True,
        ),
        NamerPlugin(
            name="terms",
            summary="The topic's first three terms.",
            implementation="tuitopic_builtin.namers.terms:Terms",
        ),
        NamerPlugin(
            name="chat",
            summary="Asks any server with OpenAI's chat API, such as Ollama. Some of your texts are sent to it.",
            implementation="tuitopic_builtin.namers.chat:Chat",
            options=ChatOptions,
            builds_on="phrases",
        ),
    ]
