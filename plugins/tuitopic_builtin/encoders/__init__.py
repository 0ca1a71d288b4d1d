"""The built-in encoders and their options."""

from pathlib import Path
from typing import Literal

from tuitopic.api import EncoderPlugin, Options, hookimpl, option
from tuitopic_builtin import citations
from tuitopic_builtin.server_options import KEY_HELP, ServerOptions


class SentenceOptions(Options):
    model: str = option("sentence-transformers/all-MiniLM-L6-v2", "A name on the Hugging Face hub, or a folder.")
    backend: Literal[
        "auto",
        "reference",
        "onnx-int7",
        "onnx-int7-fused",
        "onnx-int8",
        "onnx-int8-fused",
        "onnx-float32",
        "cuda",
        "cuda-float32",
        "mps",
        "mps-float32",
    ] = option("auto", "How the model is run. auto: the fastest faithful way here. reference: plain float32.")
    prompt: str | None = option(None, "Put before every text. Left out: the model's own, if it has one.")


class WordVectorOptions(Options):
    path: Path = option(..., "A file of word vectors, as word2vec, GloVe or fastText write them.")


class EndpointOptions(ServerOptions):
    url: str = option(..., 'The API\'s base, such as "https://api.openai.com/v1". Your texts are sent there.')
    model: str = option(..., "The model, as that server names it.")
    key_variable: str = option("", KEY_HELP)
    dimensions: int | None = option(None, "Ask for shorter vectors, from a model that can give them.", minimum=1)
    batch_size: int = option(128, "The most texts in a request.", minimum=1, maximum=2048)
    max_bytes: int = option(
        8000, "Longer texts are sent in parts. A token is at least a byte.", minimum=16, maximum=300_000
    )


@hookimpl
def tuitopic_encoders() -> list[EncoderPlugin]:
    return [
        EncoderPlugin(
            name="sentence-transformers",
            summary="Any sentence-transformers model, on a fast path that is checked against the original.",
            implementation="tuitopic_builtin.encoders.sentence.encoder:SentenceEncoder",
            options=SentenceOptions,
            multilingual={"model": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"},
            cheaper="With a lower encoder.token_budget, fewer texts are encoded. MEM, LDA and NMF need no encoder.",
            citation=citations.SENTENCE_BERT,
            default=True,
        ),
        EncoderPlugin(
            name="word-vectors",
            summary="The mean of a text's word vectors, from a file of your own.",
            implementation="tuitopic_builtin.encoders.word_vectors:WordVectorEncoder",
            options=WordVectorOptions,
        ),
        EncoderPlugin(
            name="openai",
            summary="Any server with OpenAI's embeddings API. Your texts are sent to it.",
            implementation="tuitopic_builtin.encoders.endpoint:EndpointEncoder",
            options=EndpointOptions,
        ),
    ]
