"""The command that ranks a table's rows."""

from dataclasses import replace
from pathlib import Path
from typing import Unpack

import click

from mixboost.cli import options
from mixboost.cli.options import TableArguments, table_of, tell
from mixboost.defaults import RANKING_METHOD, TOP

MAX_POSITIVES_SHOWN = 20


@click.command()
@click.argument("table")
@click.argument("more_reviewed", nargs=-1, metavar="")
@click.option(
    "--reviewed",
    multiple=True,
    metavar="PATH...",
    help="Filled worksheets, other tables with 'row' and 'outcome', or folders of them.",
)
@click.option("--new", metavar="TABLE", help="Rank this file's rows instead.")
@click.option("--top", default=TOP, show_default=True, metavar="N", help="Rows to review next.")
@click.option(
    "--method", default=RANKING_METHOD, show_default=True, metavar="M", help=options.METHOD_HELP
)
@click.option("--classifier", metavar="C", help="After a sampler.  [default: logistic]")
@click.option("--seed", default=0, show_default=True, metavar="N")
@options.partly_labelled_table
@options.out("Holds the ranking, its report and the worksheets.")
@options.downloads
def rank(
    table: str,
    more_reviewed: tuple[str, ...],
    reviewed: tuple[str, ...],
    new: str | None,
    top: int,
    method: str,
    classifier: str | None,
    seed: int,
    out: Path,
    **given: Unpack[TableArguments],
) -> None:
    """Find the rows of your table that are worth checking next.

    TABLE has a few known positives. Its other rows, whose labels may be empty, are ranked.
    The top rows go into a worksheet. Fill it in and give it to --reviewed, and the list learns.
    """
    if more_reviewed and not reviewed:
        raise click.UsageError(
            f"Give one table. If {more_reviewed[0]!r} is a worksheet, put --reviewed before it."
        )
    from mixboost.ranking import command

    # An option of click's takes one value, so the paths after the first arrive as arguments.
    worksheets = [*reviewed, *more_reviewed]
    asked = command.Question(table, new, worksheets, table_of(given), method, classifier, top, seed)
    answer = command.rank(asked, out)
    tell(*answer.verdict, "")
    answer.top.show()
    if left_out := answer.left_out:
        more = len(left_out.body) - MAX_POSITIVES_SHOWN
        notes = [f"left-out.csv has the other {more:,}."] if more > 0 else []
        replace(left_out, body=left_out.body[:MAX_POSITIVES_SHOWN], notes=notes).show()
    tell(f"Wrote {out / 'ranking.csv'} and {out / 'report.html'}.", *answer.next_step)
