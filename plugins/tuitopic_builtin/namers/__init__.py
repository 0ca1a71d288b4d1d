"""The built-in namers and their options."""

from tuitopic.api import NamerPlugin, Options, hookimpl, option
from tuitopic_builtin.server_options import ChatServerOptions


class LocalOptions(Options):
    model: str = option(
        "HuggingFaceTB/SmolLM2-360M-Instruct", "A chat model's name on the Hugging Face hub, or its folder."
    )


class ChatOptions(ChatServerOptions):
    texts: int = option(
        8, "How many texts to send for each topic. Each is cut to 400 characters.", minimum=0, maximum=50
    )


@hookimpl
def tuitopic_namers() -> list[NamerPlugin]:
    return [
        NamerPlugin(
            name="phrases",
            summary="A short phrase from the topic's documents.",
            implementation="tuitopic_builtin.namers.phrases:Phrases",
            default=True,
        ),
        NamerPlugin(
            name="local",
            summary="A small language model on this machine proposes names for English texts. A 720 MB download.",
            implementation="tuitopic_builtin.namers.local:Local",
            options=LocalOptions,
            builds_on="phrases",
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
