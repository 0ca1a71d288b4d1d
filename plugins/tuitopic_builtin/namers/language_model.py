"""A small chat model on this machine, which gives several short answers to a question."""

import copy
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, DynamicCache
from transformers.utils import logging

_LONGEST_ANSWER = 7  # tokens
_FREE_STARTS = 3

Chat = list[dict[str, str]]


class LanguageModel:
    def __init__(self, folder: Path, opening: Chat, threads: int) -> None:
        """`opening` comes before every question, and is read only once."""
        logging.disable_progress_bar()
        torch.set_num_threads(threads)
        self._tokenizer: Any = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
        self._model: Any = AutoModelForCausalLM.from_pretrained(
            folder, dtype=torch.float32, trust_remote_code=False, use_safetensors=True
        )
        self._opening, self._memory = opening, DynamicCache()
        self._read = len(tokens := self._tokens(opening, is_open=False))
        self._next(torch.tensor([tokens]), self._memory)

    def answers(self, question: str, starts: Sequence[str]) -> list[tuple[str, float]]:
        """With their log probabilities: those that begin with the likeliest tokens, and as each of `starts` does."""
        for mark in self._tokenizer.all_special_tokens:  # a text cannot end the question, or speak for the model
            question = question.replace(mark, " ")
        tokens = self._tokens([*self._opening, {"role": "user", "content": question}], is_open=True)[self._read :]
        memory, end = copy.deepcopy(self._memory), self._tokenizer.eos_token_id
        chances = self._next(torch.tensor([tokens]), memory)[0]
        given = [self._tokenizer.encode(start, add_special_tokens=False)[0] for start in starts]
        firsts = torch.tensor(list(dict.fromkeys([*chances.topk(_FREE_STARTS).indices.tolist(), *given])))
        memory.batch_repeat_interleave(len(firsts))
        written, sums, answers = firsts[:, None], chances[firsts], list[tuple[str, float]]()
        while len(written) and written.shape[1] <= _LONGEST_ANSWER:
            chance, token = self._next(written[:, -1:], memory).max(dim=1)
            sums, goes_on = sums + chance, token != end
            answers += zip(self._tokenizer.batch_decode(written[~goes_on]), sums[~goes_on].tolist(), strict=False)
            written, sums = torch.hstack([written, token[:, None]])[goes_on], sums[goes_on]
            memory.batch_select_indices(goes_on.nonzero()[:, 0])
        return answers

    def _tokens(self, chat: Chat, is_open: bool) -> list[int]:
        text = self._tokenizer.apply_chat_template(chat, tokenize=False, add_generation_prompt=is_open)
        return list(self._tokenizer.encode(text, add_special_tokens=False))

    def _next(self, tokens: torch.Tensor, memory: DynamicCache) -> torch.Tensor:
        """The log probabilities of each row's next token. `memory` takes these tokens in."""
        with torch.no_grad():
            # By position, as the cache's keyword differs between versions of transformers.
            logits: torch.Tensor = self._model(tokens, None, None, memory, logits_to_keep=1).logits
        return logits[:, -1].log_softmax(dim=1)
