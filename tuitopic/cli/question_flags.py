"""The flags that put a question to a run, which `effects` and `export` share."""

from collections.abc import Callable

import click

order_option = click.option(
    "--order", metavar="LOW,...,HIGH", help="List the column's answers from lowest to highest, if they are words."
)
where_option = click.option(
    "--where",
    multiple=True,
    metavar="COLUMN=VALUE",
    help="Use only these rows, as in region=North,South or 'age>=18'. Can be repeated.",
)
_OPTIONS = [
    click.option(
        "--by", multiple=True, metavar="COLUMN", help="Compare the topics across this column. Can be repeated."
    ),
    click.option(
        "--outcome",
        multiple=True,
        metavar="COLUMN",
        help="Test how each topic goes with this rating or yes/no column. Can be repeated.",
    ),
    where_option,
    click.option(
        "--control", "controls", multiple=True, metavar="COLUMN", help="Control for this column. Can be repeated."
    ),
    click.option("--cluster", metavar="COLUMN", help="Cluster the errors by this column, in place of corpus.cluster."),
    click.option("--weight", metavar="COLUMN", help="Weight each text by this column, in place of corpus.weight."),
    order_option,
    click.option("--groups", is_flag=True, help="Treat each number or date in the --by column as a separate group."),
]


def question_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command
