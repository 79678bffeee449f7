"""Commands that reproduce the paper."""

import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

import click

from mixboost.cli import options
from mixboost.cli.options import Running, Studying, runner_of, tell

if TYPE_CHECKING:
    from mixboost.paper.study import Study


def study_of(given: Studying) -> Study:
    from mixboost.paper.readings import reading_named
    from mixboost.paper.study import Study
    from mixboost.runs.request import classifiers_named, require_a_table_for, tasks_at_hand

    reading = reading_named(given["preset"])
    table = options.table_of(given)
    tasks = tasks_at_hand(given["datasets"], table)
    require_a_table_for(table, tasks)
    return Study(tasks, range(given["seeds"]), classifiers_named(given["classifiers"]), reading)


@click.command()
@click.argument("number", type=click.IntRange(1, 8))
@options.minority_rows
@options.metric
@options.studying
def table(
    number: int, minority_rows: tuple[str, ...], metric: str | None, **given: Unpack[Studying]
) -> None:
    """Compute one of the paper's tables, 1 to 8, beside the published values."""
    from mixboost.paper.table1 import table1
    from mixboost.paper.tables import TABLES
    from mixboost.report import escaping
    from mixboost.report.output import Output, file_names
    from mixboost.runs.grid import require_a_split
    from mixboost.runs.request import metric_named, minority_rows_of

    ks, name = minority_rows_of(minority_rows), f"table{number}"
    metric = metric_named(metric) if metric else None
    output = Output(given["out"], [*file_names([name]), f"{name}.scores.csv"], given["datasets"])
    with runner_of(given) as runner:
        study = study_of(given)
        if number == 1:
            tables = [table1(study, ks) if minority_rows else table1(study)]
        else:
            tables, views = [], {k: TABLES[number].varied(k, metric) for k in ks}
            require_a_split([grid for view in views.values() for grid in view.grids(study)])
            for k, view in views.items():
                scores = runner.run(*view.grids(study))
                tables.append(view.view(scores, study))
                if len(ks) > 1:
                    tables[-1].name += f"-k{k}"
                output.write({f"{tables[-1].name}.scores.csv": escaping.csv(scores)})
        for shown in tables:
            output.write(shown.files())
            shown.show()
            tell(f"Wrote {given['out'] / shown.name}.md, .csv and .tex.")


@click.command()
@click.argument("number", type=click.IntRange(5, 7))
@options.studying
def figure(number: int, **given: Unpack[Studying]) -> None:
    """Draw one of the paper's result figures: 5, 6 or 7."""
    draw(number, given)


@click.command()
@options.studying
def significance(**given: Unpack[Studying]) -> None:
    """Test SWIM against MixBoost at k = 4, 7 and 10; draw Figure 5."""
    draw(5, given)


def draw(number: int, given: Studying) -> None:
    from mixboost.paper import posteriors
    from mixboost.paper.curves import CURVES
    from mixboost.report import escaping
    from mixboost.report.output import Output, file_names

    name = f"figure{number}"
    names = [*file_names(["significance"] if number == 5 else [], [name]), f"{name}.scores.csv"]
    output = Output(given["out"], names, given["datasets"])
    with runner_of(given) as runner:
        study = study_of(given)
        grids = posteriors.grids(study) if number == 5 else CURVES[number].grids(study)
        scores = runner.run(*grids)
        if number == 5:
            tests = posteriors.tests(scores, study)
            drawn, shown = posteriors.figure5(tests, study), posteriors.table(tests, study)
            output.write(shown.files())
            shown.show()
        else:
            drawn = CURVES[number].view(scores, study)
        output.write({**drawn.files(), f"{name}.scores.csv": escaping.csv(scores)})
        tell(drawn.caption, f"Wrote {given['out'] / name}.png and .pdf.")


@click.command()
@options.studying
def paper(**given: Unpack[Studying]) -> None:
    """Make every table and figure, judge the claims, write the report."""
    from mixboost.paper import reproduction
    from mixboost.paper.tables import TABLES
    from mixboost.report import escaping
    from mixboost.report.output import Output

    output = Output(given["out"], reproduction.FILES, given["datasets"])
    with runner_of(given) as runner:
        study = study_of(given)
        scores = runner.run(*reproduction.grids(study))
        output.write({"paper.scores.csv": escaping.csv(scores)})
        for number, each in TABLES.items():
            cells = runner.run(*each.grids(study))
            output.write({f"table{number}.scores.csv": escaping.csv(cells)})
        verdict, claims = reproduction.write_paper(scores, study, output, runner.provenance)
        claims.show()
        tell(*verdict, f"Wrote {given['out'] / 'report.html'}, and each table and figure.")


@click.command()
@options.datasets
@options.seeds(5)
@click.option(
    "--fresh-seeds",
    type=click.IntRange(0),
    default=10,
    show_default=True,
    metavar="N",
    help="To confirm the best.",
)
@options.running
def readings(
    datasets: tuple[str, ...], seeds: int, fresh_seeds: int, **running: Unpack[Running]
) -> None:
    """Try other readings of what the paper leaves open."""
    from mixboost.paper.best_chance import screen
    from mixboost.paper.study import Study
    from mixboost.report.output import Output, file_names
    from mixboost.runs.request import tasks_at_hand

    names = file_names(["readings", "readings-confirmed", "ceiling"])
    output = Output(running["out"], names, datasets)
    with runner_of(running) as runner:
        for shown in screen(runner, Study(tasks_at_hand(datasets), range(seeds)), fresh_seeds):
            output.write(shown.files())
            shown.show()


@click.command()
@options.datasets
@options.seeds(2)
@options.running
def check(datasets: tuple[str, ...], seeds: int, **running: Unpack[Running]) -> None:
    """Hold recomputed scores against the reference; --seeds 30 does all."""
    from mixboost.paper import check as regression
    from mixboost.paper.study import Study
    from mixboost.runs.request import tasks_at_hand

    with tempfile.TemporaryDirectory() as empty:
        running["out"] = Path(empty)
        with runner_of(running) as runner:
            covered, problems = regression.check(
                runner, Study(tasks_at_hand(datasets), range(seeds))
            )
            tell(*covered, *problems, f"The check {'FAILED' if problems else 'passed'}.")
    if problems:
        sys.exit(1)
