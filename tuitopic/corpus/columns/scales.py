"""The scales that surveys have in words, with the steps that nobody chose, and which end is the good one."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from tuitopic.common.wording import capitalized
from tuitopic.core.cells import folded

NO_OPINION = re.compile(
    r"[-–—?.]+|dk|n/?a|(i )?(do ?n[o'’]?t|do not) know.*|not (sure|applicable|asked|stated|answered)|unsure|unknown|"
    r"no (answer|opinion|response)|(i )?prefer not to (say|answer)|can(not|['’]?t) (choose|say)|does not apply|"
    r"refused|missing|skipped|weiss nicht|weet niet|keine angabe|k\.? ?a\.?|ne sai[st] pas|nsp|no s[ée]|no sabe.*|ns/nc"
)
_YES_NO = "no|n|false|nein|non|nee, yes|y|true|ja|oui|sí|si"

# A scale has its steps from the lowest, with other wordings of a step after a bar. A step that starts with ? is only
# part of the scale if somebody chose it or, on a scale with two sides, its opposite.
_ENGLISH = (
    "?extremely {0}|completely {0}|totally {0}, ?very {0}|strongly {0}|{0} strongly|highly {0}, ?moderately {0}, ?{0}, "
    "?somewhat {0}|fairly {0}|quite {0}|mostly {0}|tend to {0}, ?slightly {0}|a little {0}"
)
_GERMAN = "?äußerst {0}|vollkommen {0}|völlig {0}, ?sehr {0}, ?{0}, ?eher {0}"
_FRENCH = "?très {0}|tout à fait {0}, ?{0}, ?plutôt {0}|assez {0}"
_SPANISH = "?muy {0}|totalmente {0}, ?{0}, ?algo {0}|bastante {0}"
_NEITHER = "neither {1} nor {0}|neither {0} nor {1}|neutral|neither|undecided|mixed"
_WEDER = "weder noch|teils teils|teils/teils|teils-teils|neutral|mittel|weder {1} noch {0}"
_NI = "ni {1} ni {0}|ni {0} ni {1}|neutral|neutre|neutro|regular|indiferente"
_TWO_SIDED = [
    # Degrees, the middle, the two sides, and whether the second is the good one.
    (_ENGLISH, _NEITHER, "dissatisfied", "satisfied", True),
    (_ENGLISH, _NEITHER, "unsatisfied", "satisfied", True),
    (_ENGLISH, _NEITHER, "unhappy", "happy", True),
    (_ENGLISH, _NEITHER, "unhelpful", "helpful", True),
    (_ENGLISH, _NEITHER, "negative", "positive", True),
    (_ENGLISH, _NEITHER, "difficult", "easy", True),
    (_ENGLISH, _NEITHER, "disagree", "agree", False),
    (_ENGLISH, _NEITHER, "unlikely", "likely", False),
    (_ENGLISH, _NEITHER, "unimportant", "important", False),
    (_ENGLISH, "medium|moderate|average", "low", "high", False),
    (_GERMAN, _WEDER, "unzufrieden", "zufrieden", True),
    (_GERMAN, _WEDER, "schlecht", "gut", True),
    (_FRENCH, _NI, "insatisfait", "satisfait", True),
    (_SPANISH, _NI, "insatisfecho", "satisfecho", True),
    (_SPANISH, _NI, "en desacuerdo", "de acuerdo", False),
]
_FAIR = "fair|average|ok|okay|neutral|satisfactory|neither good nor poor|neither good nor bad"
_ONE_SIDED = [
    (f"very poor|very bad, poor|bad, {_FAIR}, good, very good", True),
    (f"terrible|very poor|very bad, poor|bad, {_FAIR}, good, excellent", True),
    (f"poor|bad, {_FAIR}, good, very good, excellent", True),
    ("terrible, poor, average, very good, excellent", True),
    ("pas du tout satisfait, peu satisfait, ?moyennement satisfait, assez satisfait|satisfait, très satisfait", True),
    ("nada satisfecho, poco satisfecho, ?algo satisfecho, bastante satisfecho|satisfecho, muy satisfecho", True),
    ("überhaupt nicht zufrieden|gar nicht zufrieden, weniger zufrieden, ?teils teils, zufrieden, sehr zufrieden", True),
    (f"terrible, very poor|very bad, poor|bad, {_FAIR}, good, very good, excellent", True),
    ("detractor, passive, promoter", True),
    ("never, rarely|seldom, sometimes|occasionally, often|usually|most of the time, ?very often, always", False),
    ("nie, selten, manchmal|gelegentlich, oft|häufig, immer", False),
]
_HOW_MUCH = (
    "not at all {0}|not {0} at all, ?not very {0}|not so {0}|not too {0}, ?slightly {0}|a little {0}, "
    "moderately {0}|somewhat {0}|fairly {0}, ?quite {0}, ?{0}, very {0}, ?extremely {0}|completely {0}"
)
_QUALITY = re.compile(r"(?:very|not at all|extremely|completely) (\w+)")
_GOOD_QUALITIES = {"satisfied", "happy", "helpful", "useful", "easy", "friendly", "effective", "good", "well", "clear"}
_DEGREE = re.compile(
    r"\b(not|none|hardly|little|some|somewhat|slightly|quite|fairly|very|lot|great deal|much|strongly|extremely|"
    r"completely|totally|never|always|gar nicht|überhaupt|eher|sehr|voll|pas du tout|plutôt|très|nada|poco|muy|mucho)\b"
)
_MOST_ANSWERS = 40
_FEWEST_STEPS = 4  # chosen, for a scale to be surely whole
_MOST_OTHERS = 2


@dataclass(frozen=True)
class Scale:
    steps: list[str]
    """From the lowest. One that somebody chose is spelled as they did."""
    other_wordings: dict[str, str]
    """From an answer to its step, where the column has two wordings for one."""
    is_rating: bool
    """Whether the highest step is the best."""
    others: list[str]
    """Answers beside a whole scale, such as "Did not use"."""

    def place(self, answer: str) -> int:
        return [_plain(step) for step in self.steps].index(_plain(self.other_wordings.get(answer, answer)))


def yes_and_no(answers: Sequence[str]) -> Scale | None:
    return _matched(_steps(_YES_NO), answers, is_two_sided=False, is_rating=False)


def known_scale(answers: Sequence[str]) -> Scale | None:
    """The first that has the most of these answers, which come from the commonest."""
    scales = filter(None, (_matched(steps, answers, *about) for steps, *about in _scales(answers)))
    return min(scales, key=lambda scale: len(scale.others), default=None) if 1 < len(answers) < _MOST_ANSWERS else None


def are_degrees(answers: Sequence[str]) -> bool:
    """Whether answers whose order a file declares read like the steps of a scale, and not like a list of regions."""
    return 2 * sum(bool(_DEGREE.search(folded(answer))) for answer in answers) >= len(answers) > 2


def _scales(answers: Iterable[str]) -> Iterator[tuple[list[list[str]], bool, bool]]:
    for degrees, middle, low, high, is_rating in _TWO_SIDED:
        steps = [*_steps(degrees.format(low)), *_steps(middle.format(low, high)), *_steps(degrees.format(high))[::-1]]
        yield steps, True, is_rating
    for scale, is_rating in _ONE_SIDED:
        yield _steps(scale), False, is_rating
    for quality in {found[1] for answer in answers if (found := _QUALITY.fullmatch(folded(answer)))}:
        yield _steps(_HOW_MUCH.format(quality)), False, quality in _GOOD_QUALITIES
    yield _steps(_HOW_MUCH.replace(" {0}", "").replace("?{0}, ", "")), False, False


def _steps(scale: str) -> list[list[str]]:
    return [step.split("|") for step in scale.split(", ")]


def _plain(answer: str) -> str:
    """Without an ending for the other gender, as in "satisfait(e)" or "satisfecho/a"."""
    return re.sub(r"\(e\)|\(a\)|/a\b|·e\b", "", folded(answer))


def _matched(steps: list[list[str]], answers: Sequence[str], is_two_sided: bool, is_rating: bool) -> Scale | None:
    places = {_plain(wording.lstrip("?")): place for place, step in enumerate(steps) for wording in step}
    place_of = {answer: places[_plain(answer)] for answer in answers if _plain(answer) in places}
    chosen = {place: answer for answer, place in reversed(place_of.items())}
    kept = {*chosen, *(len(steps) - 1 - place for place in chosen if is_two_sided)}
    # Where every other step was chosen, a middle that nobody chose was not on offer.
    needed = [] if is_two_sided and len(chosen) == len(kept) >= _FEWEST_STEPS else range(len(steps))
    kept |= {place for place in needed if not steps[place][0].startswith("?")}
    others = [answer for answer in answers if answer not in place_of]
    if others and not (len(others) <= _MOST_OTHERS and len(chosen) == len(kept) >= _FEWEST_STEPS):
        return None
    names = [chosen.get(place) or capitalized(steps[place][0].lstrip("?")) for place in sorted(kept)]
    other_wordings = {
        answer: chosen[place] for answer, place in place_of.items() if folded(chosen[place]) != folded(answer)
    }
    return Scale(names, other_wordings, is_rating, others)
