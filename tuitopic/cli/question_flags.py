"""The flags that put a question to a run, which `effects` and `export` share."""

from collections.abc import Callable

import click

order_option = click.option(
    "--order", metavar="LOW,...,HIGH", help="List the column's answers from lowest to highest, if they are words."
)
_OPTIONS = [
    click.option("--by", metavar="COLUMN", help="Compare the topics across this column's groups, numbers or dates."),
    click.option("--outcome", metavar="COLUMN", help="Test how each topic goes with this rating or yes/no column."),
    click.option(
        "--control", "controls", multiple=True, metavar="COLUMN", help="Control for this column. Can be repeated."
    ),
    click.option(
        "--cluster", metavar="COLUMN", help="Cluster the standard errors by this column, such as a respondent's id."
    ),
    click.option("--weight", metavar="COLUMN", help="Weight each text by this column of survey weights."),
    order_option,
    click.option("--groups", is_flag=True, help="Treat each number or date in the --by column as a separate group."),
]


def question_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command
