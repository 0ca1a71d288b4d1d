"""Agreement, and the change from one wave to the next, as the commands and the workbench show them."""

from rich.console import Group, RenderableType
from rich.text import Text

from tuitopic.analysis.coding.agreement import estimate_text
from tuitopic.analysis.coding.tables import growth_table
from tuitopic.analysis.summaries import SHARES_OVERLAP
from tuitopic.common.printable import one_line
from tuitopic.common.wording import counted
from tuitopic.core.records import Agreement, Validation
from tuitopic.topics.results import Results
from tuitopic.views.grids import plain_table
from tuitopic.views.styles import FAINT

_SHOWN_CONFUSIONS, _SHOWN_ROWS, _FEW_TEXTS = 5, 4, 50
_BEYOND_CHANCE = 0.05


def validation_view(validation: Validation) -> Group:
    parts = [part for pair in [*validation.with_model, validation.between_people] if pair for part in _agreement(pair)]
    if validation.left_out:
        listed = ", ".join(f"{counted(count, 'row')} {reason}" for reason, count in validation.left_out.items())
        parts.append(Text(f"Left out: {listed}."))
    return Group(*parts)


def _agreement(pair: Agreement) -> list[RenderableType]:
    first, second = one_line(pair.first), one_line(pair.second)
    table = plain_table("Code")
    for header in (first[:16], second[:16], "Precision", "Recall", "Kappa"):
        table.add_column(Text(header), justify="right")
    for code in pair.codes:
        figures = ("–" if figure is None else f"{figure:.2f}" for figure in (code.precision, code.recall, code.kappa))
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
