"""Findings as the commands and the workbench show them: sentences, a plot of intervals, and bars of tone."""

from typing import TYPE_CHECKING

from rich.cells import cell_len
from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from tuitopic.analysis.findings.answer import caution
from tuitopic.common.printable import one_line
from tuitopic.views.bars import cell
from tuitopic.views.styles import FAINT, NEGATIVE, POSITIVE

if TYPE_CHECKING:
    from tuitopic.analysis.findings.answer import Answer
    from tuitopic.analysis.findings.tone import Tone

_SENTENCES = 6
_WIDEST, _ROOM_FOR_MEANS = 130, 100
_TONE_BAR = 30


def answer_view(answer: "Answer", width: int) -> Group:
    wording = answer.wording
    sentences = Table.grid(padding=(0, 1))
    for effect in answer.findings[:_SENTENCES]:
        sentences.add_row("•", Text(one_line(wording.sentence(effect))))
    parts: list[RenderableType] = [
        Text(one_line(answer.heading), "bold"),
        Text(answer.verdict),
    ]
    if answer.findings:
        parts += [Text(), sentences]
    if answer.plotted:
        parts += [Text(), Text(one_line(answer.plot_caption), FAINT), *interval_plot(answer, min(width, _WIDEST))]
    return Group(*parts, Text(), *(Text(one_line(note)) for note in answer.all_notes), Text(caution([answer]), FAINT))


def interval_plot(answer: "Answer", width: int) -> list[Text]:
    effects, wording = answer.plotted, answer.wording
    intervals = [wording.interval(effect) for effect in effects]
    means = [wording.means(effect) if width >= _ROOM_FOR_MEANS else "" for effect in effects]
    interval_width, means_width = max(map(len, intervals)), max(map(len, means))
    label_width = min(max(cell_len(answer.label(effect)) for effect in effects) + 3, 2 * width // 5)
    room = max(width - label_width - interval_width - means_width - 5, 7)
    effects = list(map(wording.shown, effects))
    lowest, highest = answer.plotted_range
    lines = []
    for effect, interval, mean in zip(effects, intervals, means, strict=True):
        values = 0, effect.low, effect.estimate, effect.high
        zero, low, estimate, high = (round((value - lowest) / (highest - lowest) * (room - 1)) for value in values)
        marks = ["─" if low <= place <= high else " " for place in range(room)]
        marks[zero] = "┼" if low <= zero <= high else "│"
        marks[estimate] = "●" if effect.is_finding else "○"
        plot = Text("".join(marks), FAINT)
        if effect.is_finding:
            colour = POSITIVE if effect.estimate > 0 else NEGATIVE
            plot = Text.assemble(plot[:low], ("".join(marks[low : high + 1]), colour), plot[high + 1 :])
        label = Text(f"{effect.topic:2} ") + cell(answer.label(effect), label_width - 3)
        lines.append(Text.assemble(label, " ", plot, f" {interval:>{interval_width}}", (f"  {mean}".rstrip(), FAINT)))
    return lines


def tone_view(tone: "Tone", width: int) -> Group:
    legend = Text.assemble(("█ complaint", NEGATIVE), ("  · mixed  ", FAINT), ("▒ praise", POSITIVE))
    parts: list[RenderableType] = [
        Text.assemble(("Praise or complaint   ", "bold"), legend),
        Text(one_line(tone.method)),
    ]
    room = min(_TONE_BAR, width // 4)
    for each in tone.topics:
        if not (total := each.total):
            continue
        complaint, _, praise = each.shares
        left = round(complaint * room)
        right = min(round(praise * room), room - left)
        parts += [
            Text(),
            Text.assemble(
                f"{each.topic.id:2} ",
                cell(each.topic.name, min(40, width - room - 26), "bold"),
                f" {complaint:4.0%} ",
                ("█" * left, NEGATIVE),
                ("·" * (room - left - right), FAINT),
                ("▒" * right, POSITIVE),
                f" {praise:4.0%} ",
                (f"of {total:,}", FAINT),
            ),
        ]
        quotes = Table.grid(padding=(0, 1))
        for sign, style, side in (("−", NEGATIVE, each.complaints), ("+", POSITIVE, each.praise)):
            for quote in side[:1]:
                quotes.add_row(Text(sign, style), Text(one_line(quote.text)))
        parts.append(Padding(quotes, (0, 0, 0, 3), expand=False))
    return Group(*parts, Text(), *(Text(one_line(note), FAINT) for note in (*tone.checks, *tone.notes)))
