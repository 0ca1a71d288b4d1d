"""Agreement, and the change from one wave to the next, as the commands and the workbench show them."""

from rich.console import Group, RenderableType
from rich.text import Text

from tuitopic.analysis.coding.agreement import estimate_text, figure_text
from tuitopic.analysis.coding.tables import growth_table
from tuitopic.analysis.coding.team import between_coders, disagreements, trial_sentence
from tuitopic.analysis.estimates.correction import basis_sentence, correction_of
from tuitopic.analysis.estimates.quality import code_qualities, margin_texts, overall_f1
from tuitopic.analysis.estimates.sizes import shares_table
from tuitopic.analysis.summaries import SHARES_OVERLAP
from tuitopic.common.printable import one_line
from tuitopic.common.wording import counted
from tuitopic.core.records import Agreement
from tuitopic.topics.results import Results
from tuitopic.views.grids import plain_table
from tuitopic.views.styles import FAINT

_SHOWN_CONFUSIONS, _SHOWN_ROWS, _FEW_TEXTS = 5, 4, 50
_BEYOND_CHANCE = 0.05


def validation_view(results: Results, with_sheets: bool) -> Group:
    """The latest sheets against a model that had not seen them, and then what all the coding so far shows."""
    validation, parts = results.extras.validation, list[RenderableType]()
    if validation and with_sheets:
        parts += [part for pair in validation.with_model for part in _agreement(pair)]
        listed = ", ".join(f"{counted(count, 'row')} {reason}" for reason, count in validation.left_out.items())
        parts += [Text(f"Left out of that comparison: {listed}.\n")] if listed else []
    parts += [part for pair in between_coders(results) for part in _agreement(pair)]
    if unsettled := len(disagreements(results)):
        parts.append(
            Text(
                f"Coders differ on {counted(unsettled, 'text')}. To settle them, press v and then d in the workbench.\n"
            )
        )
    parts += [Text(f"{one_line(trial)}\n")] if (trial := trial_sentence(results)) else []
    return Group(*parts, *_quality(results))


def _quality(results: Results) -> list[RenderableType]:
    if not (qualities := code_qualities(results)):
        return [
            Text(
                "No row has been coded at random yet. Only those of validate -o, and the workbench's blind ones, count."
            )
        ]
    table, shares = plain_table("Code"), {row[0]: row[3:] for row in shares_table(results).rows}
    for header in ("Share", "95% interval", "Coders", "Model", "Precision", "Recall"):
        table.add_column(header, justify="right")
    for code in qualities:
        share, low, high, basis = shares[code.topic]
        interval = f"{low:.1%} to {high:.1%}" if basis == "corrected" else "a draft"
        figures = f"{code.by_people:,}", f"{code.by_model:,}", figure_text(code.precision), figure_text(code.recall)
        table.add_row(Text(one_line(code.name)), f"{share:.1%}", interval, *figures)
    rows = counted(len(results.outline.sampled), "random row")
    title = Text(
        f"Having learned from the coding, the model has an F1 of {overall_f1(qualities):.2f} on {rows}.", "bold"
    )
    about = basis_sentence(results, correction_of(results)), margin_texts(results, qualities)[0]
    return [title, Text(), table, Text(), Text(one_line(" ".join(about)))]


def _agreement(pair: Agreement) -> list[RenderableType]:
    first, second = one_line(pair.first), one_line(pair.second)
    table = plain_table("Code")
    for header in (first[:16], second[:16], "Precision", "Recall", "Kappa"):
        table.add_column(Text(header), justify="right")
    for code in pair.codes:
        figures = map(figure_text, (code.precision, code.recall, code.kappa))
        table.add_row(Text(one_line(code.name)), f"{code.first:,}", f"{code.second:,}", *figures)
    lines: list[RenderableType] = [
        Text(f"{first} and {second} agree on {pair.same:.0%} of {counted(pair.documents, 'text')}.", "bold"),
        Text(f"Cohen's kappa         {estimate_text(pair.kappa)}"),
        Text(f"Krippendorff's alpha  {estimate_text(pair.alpha)}"),
        *([Text("So few texts give only a rough idea. Code about 200.", FAINT)] if pair.documents < _FEW_TEXTS else []),
        Text(),
        table,
        Text(),
    ]
    if pair.confusions:
        lines.append(Text(f"Commonest confusions ({first} → {second})", "bold"))
        for confusion in pair.confusions[:_SHOWN_CONFUSIONS]:
            codes = " → ".join(one_line(name) or "(not given)" for name in (confusion.first, confusion.second))
            rows = ", ".join(map(str, confusion.rows[:_SHOWN_ROWS])) + (
                ", …" if len(confusion.rows) > _SHOWN_ROWS else ""
            )
            lines.append(Text.assemble(f"{len(confusion.rows):4}  {codes}", (f"  at row {rows}", FAINT)))
        lines.append(Text())
    return lines


def growth_view(results: Results) -> Group:
    """The topics that are new, or have changed by more than chance would explain."""
    table, rows = (
        plain_table("Topic", "Name", "", "Before", "Now", "Change in points (95% interval)"),
        list(growth_table(results).rows),
    )
    changed = [row for row in rows if row[-1] < _BEYOND_CHANCE or (row[2] and not row[3])]
    for topic, name, is_new, before, now, change, low, high, _ in changed:
        verdict = "new" if is_new and not before else "grew" if change > 0 else "shrank"
        interval = f"{100 * change:+.1f} ({100 * low:+.1f} to {100 * high:+.1f})"
        table.add_row(str(topic), Text(one_line(name)), verdict, f"{before:.1%}", f"{now:.1%}", interval)
    remarks = ["No topic is new."] if not any(row[2] and not row[3] for row in rows) else []
    if steady := len(rows) - len(changed):
        remarks.append(f"The change is within chance for {counted(steady, 'other topic' if changed else 'topic')}.")
    remarks += [SHARES_OVERLAP] if results.topic_set.shares_overlap else []
    title = Text(f"Wave {len(results.record.corpus.waves) + 1} against wave {len(results.record.corpus.waves)}", "bold")
    return Group(title, *([table] if changed else []), Text(" ".join(remarks)))
