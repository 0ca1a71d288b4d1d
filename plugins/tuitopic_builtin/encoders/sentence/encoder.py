"""The encoder plugin: finds the model, settles the backend, and loads it only when a text is not cached."""

from collections.abc import Sequence

from tuitopic.api import Context, Embeddings, Encoder, InputError, State
from tuitopic_builtin.encoders import SentenceOptions
from tuitopic_builtin.encoders.sentence.backends import Backend, choose_backend, load_backend
from tuitopic_builtin.encoders.sentence.hub import locate
from tuitopic_builtin.encoders.sentence.layout import own_prompt


class SentenceEncoder(Encoder[SentenceOptions]):
    _loaded: tuple[State, Backend] | None = None

    def prepare(self, texts: Sequence[str], context: Context) -> State:
        model = locate(self.options.model, context)
        prompt = own_prompt(model.folder, self.options.model) if self.options.prompt is None else self.options.prompt
        backend = choose_backend(self.options.backend, model, prompt, context)
        context.resolved(backend=backend, prompt=prompt)
        return {"backend": backend, "prompt": prompt, "revision": model.revision}

    def encode(self, texts: Sequence[str], state: State, context: Context) -> Embeddings:
        if self._loaded is None or self._loaded[0] != state:
            model = locate(self.options.model, context, state["revision"])
            if model.revision != state["revision"]:
                raise InputError(f"The model {self.options.model} has changed since this run was made. Fit again.")
            self._loaded = (
                state,
                load_backend(state["backend"], model.folder, state["prompt"], context.threads),
            )
        return self._loaded[1].encode(texts)
