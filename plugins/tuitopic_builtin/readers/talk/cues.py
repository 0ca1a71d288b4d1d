"""Splits WebVTT and SRT files into cues.

webvtt-py refuses an SRT file with no cue numbers and drops a faulty cue in silence. pysubs2 loses cues of Teams.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from tuitopic.api import Context, InputError

_TIME = r"(?:(\d{1,4}):)?(\d\d?):(\d\d?)(?:[.,](\d{1,7}))?"
_TIMING = re.compile(rf"{_TIME} *--> *{_TIME}(?:\s.*)?")
_FAULTY_TIMING = re.compile(r"-?\d+:[\d:]+[.,]\d{3}\b|-?\d+:[\d:.,]+ *[-–—]+ ?>|.{0,20}--> *\d+:\d")
_PART_OF_A_TIMING = re.compile(r"\d[\d:.,> -]*")
_ID = re.compile(r"\d+|[\da-f]{8}-[\da-f/-]{20,}")
_NO_SPEECH = re.compile(r"WEBVTT\b|NOTE(?:\s|$)|(?:STYLE|REGION)$")


@dataclass
class Cue:
    start: str
    end: str
    lines: list[str] = field(default_factory=list)
    """With their tags."""


def read_cues(content: str, path: Path, context: Context) -> list[Cue]:
    lines = [line.strip(" \t\ufeff") for line in content.removesuffix("\n").split("\n")]
    cues: list[Cue] = []
    is_webvtt = next(filter(None, lines), "").startswith("WEBVTT")
    in_comment, before_first = False, 0
    for number, line, following in _filled(lines):
        after_blank = number == 0 or not lines[number - 1]
        has_text = not cues or bool(cues[-1].lines)
        if timing := _TIMING.fullmatch(line):
            if number == len(lines) - 1:
                raise _cut_short(path)
            cues.append(Cue(_clock(*timing.groups()[:4]), _clock(*timing.groups()[4:])))
            in_comment = False
            continue
        if after_blank:
            in_comment = bool(_NO_SPEECH.match(line)) and is_webvtt
        if in_comment:
            continue
        if following is None:
            # What is left of a last cue: its id, or the start of its times.
            is_new_block = after_blank or (lines[number - 1].isdigit() and not lines[number - 2])
            if cues and has_text and is_new_block and (_PART_OF_A_TIMING.fullmatch(line) or _ID.fullmatch(line)):
                raise _cut_short(path)
        elif _TIMING.fullmatch(lines[following]):
            is_adjacent = following == number + 1
            if (after_blank and is_adjacent) or (_ID.fullmatch(line) and has_text and (after_blank or is_adjacent)):
                continue  # the next cue's id
        if _FAULTY_TIMING.match(line):
            raise InputError(
                f'{path}, line {number + 1}, has times that cannot be read: "{line[:60]}". '
                "Write them as 00:01:02.000 --> 00:01:05.000."
            )
        if cues:
            cues[-1].lines.append(line)
        else:
            before_first += 1
    if cues and before_first:
        context.warn(f"Lines above the first caption of {path.name} were skipped ({before_first:,} in all).")
    return cues


def _filled(lines: list[str]) -> Iterator[tuple[int, str, int | None]]:
    """Each line that is not blank, between its number and the number of the next such line."""
    numbers = [number for number, line in enumerate(lines) if line]
    for number, following in zip(numbers, [*numbers[1:], None], strict=False):
        yield number, lines[number], following


def _clock(hours: str | None, minutes: str, seconds: str, fraction: str | None) -> str:
    return f"{int(hours or 0):02}:{int(minutes):02}:{int(seconds):02}.{(fraction or '')[:3]:0<3}"


def _cut_short(path: Path) -> InputError:
    return InputError(f"{path} ends in the middle of a caption. Get a complete copy, or remove its last lines.")
