"""How many topics a corpus gets by default, and how many it can have."""

import math
from fractions import Fraction
from typing import Literal

import numpy as np

from tuitopic.api import Array, InputError
from tuitopic.common.wording import counted
from tuitopic.settings.keys import CLASS_MULTIPLE

_DEFAULT = 20
_FEWEST_TEXTS = 3


def require_variety(keys: Array) -> None:
    distinct = len(np.unique(keys))
    if distinct == 1 and len(keys) > 1:
        raise InputError(
            f"All {len(keys):,} documents have the same text, so there is nothing to separate. "
            "Check that corpus.text names the right column."
        )
    if distinct < _FEWEST_TEXTS:
        raise InputError(
            f"The corpus has {counted(distinct, 'distinct text')}, and the minimum is {_FEWEST_TEXTS}. "
            "Add documents, or split long ones into paragraphs."
        )


def require_answers(keys: Array) -> None:
    """Of the texts that are left once the non-answers are set aside."""
    if (distinct := len(np.unique(keys))) < _FEWEST_TEXTS:
        raise InputError(
            f'Apart from non-answers such as "n/a", the corpus has {counted(distinct, "distinct text")}, and the '
            f"minimum is {_FEWEST_TEXTS}. Check corpus.text, or set preprocess.skip_non_answers = false."
        )


def asked_topics(setting: int | str | None, classes: int) -> int | Literal["auto"] | None:
    if not isinstance(setting, str):
        return setting
    multiple = CLASS_MULTIPLE.fullmatch(setting)
    if multiple is None:
        return "auto"
    topics = math.floor(Fraction(multiple[1] or 1) * classes + Fraction(1, 2))
    if topics < 1:
        raise InputError(
            f'model.topics = "{setting}" works out to 0 topics, because the number of classes is {classes}. Check '
            "corpus.label, or give a number."
        )
    return topics


def settle_topics(
    asked: int | Literal["auto"] | None, keys: Array, terms: int, dimensions: int | None
) -> tuple[int, str]:
    """The number of topics, and a warning if that is fewer than the usual default. For "auto", the most."""
    distinct = len(np.unique(keys))
    texts = f"the model learns from {counted(distinct, 'distinct text')}"
    limits = {
        texts: distinct - 1,
        f"the vocabulary has {counted(terms, 'term')}": terms,
        **({f"the encoder gives {counted(dimensions, 'dimension')}": dimensions} if dimensions else {}),
    }
    reason, largest = min(limits.items(), key=lambda limit: limit[1])
    if largest < 1:
        raise InputError(f"There is nothing to separate, as {reason} with a term. Loosen [vocabulary].")
    if asked == "auto":
        return largest, ""
    if asked is None:
        topics = min(_DEFAULT, largest, max(2, round(math.sqrt(distinct / 3))))
        cause = reason if topics == largest else texts
        warning = f"Fitting {counted(topics, 'topic')}, because {cause}. To choose another number, set model.topics."
        return topics, warning if topics < _DEFAULT else ""
    if asked > largest:
        raise InputError(
            f"{asked:,} topics are too many, because {reason}. The largest possible number is {largest:,}. Lower "
            "model.topics."
        )
    return asked, ""
