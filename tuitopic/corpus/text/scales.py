"""Reads ratings and ordered answers as numbers: "4/5", "4 stars", "Agree"."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from tuitopic.api import InputError
from tuitopic.common.wording import listed
from tuitopic.core.cells import cell_number, folded

_MOSTLY = 0.9  # of a column's answers
_NO_OPINION = re.compile(
    r"[-–—?.]+|(i )?(do ?n[o'’]?t|do not) know|not (sure|applicable)|no (answer|opinion|response)|unsure|unknown|"
    r"(i )?prefer not to (say|answer)|refused|none|missing"
)
_RATING = re.compile(
    r"[$€£]? ?(?P<number>[-+]?\d[\d.,]*)(?: ?(?:/|out of|of|von|sur|de) ?(?P<top>\d+))?"
    r"(?: ?(?P<unit>[^\W\d_]+|[%★⭐*$€£])| ?[-–:=.)] ?(?P<label>[^\W\d_]\D*)| \((?P<aside>\D*)\))?"
)
_MISSING_CODES = {-999, -99, -98, -9, -8, -7, -2, -1, 8, 9, 77, 88, 97, 98, 99, 888, 997, 998, 999, 9999}
_STARS = re.compile(r"([★⭐*]+)☆*")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")

# Each has its answers from the lowest to the highest, with other wordings of one answer after a bar.
_SCALES = (
    "no|n|false|nein|non, yes|y|true|ja|oui|sí",
    "strongly disagree|disagree strongly, disagree, somewhat disagree|slightly disagree|tend to disagree, "
    "neutral|neither|neither agree nor disagree|neither disagree nor agree|undecided, "
    "somewhat agree|slightly agree|tend to agree, agree, strongly agree|agree strongly",
    "extremely dissatisfied, very dissatisfied|very unsatisfied, dissatisfied|unsatisfied, "
    "somewhat dissatisfied|fairly dissatisfied, neutral|neither|neither satisfied nor dissatisfied, "
    "somewhat satisfied|fairly satisfied, satisfied, very satisfied, extremely satisfied",
    "extremely unlikely, very unlikely, unlikely, somewhat unlikely, neutral|neither|neither likely nor unlikely, "
    "somewhat likely, likely, very likely, extremely likely",
    "terrible|very poor|very bad, poor|bad, fair|average|ok|okay|neutral, good, very good, excellent",
    "never, rarely|seldom, sometimes, often, very often, always",
    "very negative, negative, neutral|mixed, positive, very positive",
    "very low, low, medium|moderate, high, very high",
    "detractor, passive, promoter",
)
_DEGREES = (
    "not at all {0}|not {0} at all, not very {0}|not so {0}, slightly {0}|a little {0}, "
    "moderately {0}|somewhat {0}|fairly {0}, quite {0}, very {0}, extremely {0}|completely {0}"
)


@dataclass(frozen=True)
class Scale:
    numbers: dict[str, float]
    """By answer, as it is written. An answer that is not on the scale is left out."""
    unit: str = ""
    top: float | None = None
    """The highest possible rating, where the answers tell."""
    steps: tuple[str, ...] = ()
    """For answers in words: those that count as 1, 2, 3 and so on."""
    note: str = ""
    """What its ends mean, where the answers have words beside their numbers."""


def read_scale(column: str, counts: Mapping[str, int], order: Sequence[str] = ()) -> Scale | None:
    """None if the answers are neither numbers nor on a scale that we know. `counts` has how often each is given."""
    if order:
        return _in_given_order(column, counts, order)
    opinions = {answer: count for answer, count in counts.items() if not _NO_OPINION.fullmatch(folded(answer))}
    return _ratings(column, opinions) or _known_scale(opinions)


def _ratings(column: str, counts: Mapping[str, int]) -> Scale | None:
    numbers, tops, units = dict[str, float](), dict[float, str](), dict[str, str]()
    labels: dict[float, str] = {}
    for answer in counts:
        if (number := cell_number(answer)) is not None:
            numbers[answer] = number
        elif stars := _STARS.fullmatch(answer.replace("\N{VARIATION SELECTOR-16}", "")):
            numbers[answer], units["star"] = len(stars[1]), answer
        elif (found := _RATING.fullmatch(folded(answer))) and (number := _number(found["number"])) is not None:
            numbers[answer] = number
            if label := found["label"] or found["aside"]:
                labels[number] = label
            if found["top"] and number > float(found["top"]):  # such as the financial year 2022/23
                return None
            if found["top"]:
                tops[float(found["top"])] = answer
            if found["unit"]:
                units["star" if found["unit"] in "★⭐*" else found["unit"].rstrip("s")[:4]] = answer
    # "3 days" and "2 weeks" are groups, as are "1A" and "1B".
    if not numbers or len(units) > 1 or sum(map(counts.__getitem__, numbers)) < _MOSTLY * sum(counts.values()):
        return None
    if len(tops) > 1:
        first, second, *_ = tops.values()
        raise InputError(
            f'"{column}" has ratings on different scales, such as "{first}" and "{second}". Put them on one scale in '
            "the file, or list them from lowest to highest with --order."
        )
    left_out = _missing_codes(set(numbers.values())) | {
        n for n, label in labels.items() if _NO_OPINION.fullmatch(label)
    }
    numbers = {answer: number for answer, number in numbers.items() if number not in left_out}
    labels = {number: labels[number] for number in sorted(labels) if number not in left_out}
    if not numbers:
        return None
    scale = Scale(numbers, "star" if "star" in units else "", next(iter(tops), None))
    return _with_labels(scale, labels) if len(labels) > 1 else scale


def _missing_codes(numbers: set[float]) -> set[float]:
    """Such as 99 beside ratings from 1 to 5."""
    others = numbers - _MISSING_CODES
    if len(others) < 2 or not others <= set(range(11)):
        return set()
    # 8, 9 and -1 are codes only where they stand apart from a scale that starts at 1.
    is_short, starts_at_one = others <= set(range(1, 7)), min(others) >= 1
    return {
        code for code in numbers - others if abs(code) > 10 or code < -5 or (starts_at_one if code < 0 else is_short)
    }


def _with_labels(scale: Scale, labels: Mapping[float, str]) -> Scale:
    """Where 1 is "Very satisfied", the numbers are turned round, so that a higher one always means more."""
    (lowest, first), *_, (highest, last) = labels.items()
    known = _known_scale(dict.fromkeys(labels.values(), 1))
    if known and known.numbers[first] > known.numbers[last]:
        turned = {answer: lowest + highest - number for answer, number in scale.numbers.items()}
        return replace(
            scale, numbers=turned, note=f'was reversed, so that {highest:g} is "{first}" and {lowest:g} is "{last}"'
        )
    return replace(scale, note=f'runs from {lowest:g} for "{first}" to {highest:g} for "{last}"')


def _number(text: str) -> float | None:
    return cell_number(text.replace(",", "") if _THOUSANDS.fullmatch(text) else text)


def _known_scale(counts: Mapping[str, int]) -> Scale | None:
    quality = next((folded(answer).partition(" ")[2] for answer in counts if folded(answer).startswith("very ")), "")
    for scale in (*_SCALES, _DEGREES.format(quality), _DEGREES.replace(" {0}", "")):
        places = {wording: place for place, step in enumerate(scale.split(", ")) for wording in step.split("|")}
        if len(counts) > 1 and all(folded(answer) in places for answer in counts):
            # Five-point and seven-point scales share their words, so only the steps that occur are counted.
            steps: dict[int, str] = {}
            for answer in sorted(counts, key=lambda answer: (places[folded(answer)], -counts[answer])):
                steps.setdefault(places[folded(answer)], answer)
            numbers = {answer: list(steps).index(places[folded(answer)]) + 1.0 for answer in counts}
            return Scale(numbers, "step", len(steps), tuple(steps.values()))
    return None


def _in_given_order(column: str, counts: Mapping[str, int], order: Sequence[str]) -> Scale:
    places = {folded(answer): place for place, answer in enumerate(order, 1)}
    if len(places) < len(order):
        raise InputError("--order names an answer twice. List each once, from lowest to highest.")
    numbers = {answer: float(places[folded(answer)]) for answer in counts if folded(answer) in places}
    if len(set(numbers.values())) < 2:
        raise InputError(
            f'--order must list at least two answers of "{column}", from lowest to highest and with commas between '
            f"them. Its answers are {commonest(counts)}."
        )
    return Scale(numbers, "step", len(order), tuple(order))


def commonest(counts: Mapping[str, int], most: int = 7) -> str:
    answers = [f'"{answer[:40]}"' for answer in sorted(counts, key=lambda answer: -counts[answer])[:most]]
    return listed(answers + ([f"{len(counts) - most:,} more"] if len(counts) > most else []))
