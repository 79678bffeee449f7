"""Commands that reproduce the paper."""

import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from mixboost.cli.options import Datasets, Ks, Metric, Seeds, study_options

if TYPE_CHECKING:
    from mixboost.paper.study import Study
    from mixboost.runs.runner import Runner


def table(
    runner: "Runner",
    number: Annotated[int, Argument(min=1, max=8, help="1 to 8.")],
    study: "Study",
    minority_rows: Ks = None,
    metric: Metric = None,
) -> None:
    """Compute one of the paper's tables, beside the published values."""
    from mixboost.paper.study import fill
    from mixboost.paper.table1 import table1
    from mixboost.paper.tables import TABLES
    from mixboost.report.table import write_scores
    from mixboost.runs.request import metric_named, minority_rows_of

    ks, metric = minority_rows_of(minority_rows), metric and metric_named(metric)
    for k in ks if number > 1 else ks[:1]:
        if number == 1:
            shown = table1(study, ks) if minority_rows else table1(study)
        else:
            chosen = TABLES[number].varied(k, metric)
            scores = fill(runner, chosen.grids(study))
            shown = chosen.view(scores, study)
            shown.name += f"-k{k}" * (len(ks) > 1)
            write_scores(scores, runner.out / f"{shown.name}.scores.csv")
        shown.write(runner.out)
        shown.show()
        print(f"Wrote {runner.out / shown.name}.md, .csv and .tex.")


def figure(
    runner: "Runner",
    number: Annotated[int, Argument(min=5, max=7, help="5, 6 or 7.")],
    study: "Study",
) -> None:
    """Draw one of the paper's result figures."""
    from mixboost.paper import posteriors as test
    from mixboost.paper.curves import CURVES
    from mixboost.paper.study import fill
    from mixboost.report.table import write_scores

    if number == 5:
        scores = fill(runner, test.grids(study))
        found = test.tests(scores, study)
        drawn, shown = test.figure5(found, study), test.table(found, study)
        shown.write(runner.out)
        shown.show()
    else:
        scores = fill(runner, CURVES[number].grids(study))
        drawn = CURVES[number].view(scores, study)
    drawn.write(runner.out)
    write_scores(scores, runner.out / f"{drawn.name}.scores.csv")
    print(f"{drawn.caption}\nWrote {runner.out / drawn.name}.png and .pdf.")


def significance(
    runner: "Runner",
    study: "Study",
) -> None:
    """Test SWIM against MixBoost at k = 4, 7 and 10; draw Figure 5."""
    figure(runner, 5, study)


def paper(
    runner: "Runner",
    study: "Study",
) -> None:
    """Make every table and figure, judge the claims, write the report."""
    from mixboost.paper import reproduction
    from mixboost.paper.study import fill
    from mixboost.paper.tables import TABLES
    from mixboost.report.table import write_scores

    scores = fill(runner, reproduction.grids(study))
    write_scores(scores, runner.out / "paper.scores.csv")
    for number, each in TABLES.items():
        write_scores(fill(runner, each.grids(study)), runner.out / f"table{number}.scores.csv")
    verdict, claims = reproduction.write_paper(scores, study, runner.out, runner.provenance)
    claims.show()
    print(*verdict, f"Wrote {runner.out / 'report.html'}, and each table and figure.", sep="\n")


def readings(
    runner: "Runner",
    datasets: Datasets = None,
    seeds: Seeds = 5,
    fresh_seeds: Annotated[int, Option(min=0, metavar="N", help="To confirm the best.")] = 10,
) -> None:
    """Try other readings of what the paper leaves open."""
    from mixboost.paper.best_chance import screen

    for shown in screen(runner, study_options(datasets, seeds=seeds), fresh_seeds):
        shown.write(runner.out)
        shown.show()


def check(runner: "Runner", datasets: Datasets = None, seeds: Seeds = 2) -> None:
    """Hold recomputed scores against the reference; --seeds 30 does all."""
    from mixboost.paper import check as regression
    from mixboost.runs.store import Store

    with tempfile.TemporaryDirectory() as empty:
        runner.store = Store(Path(empty), warn=print)
        covered, problems = regression.check(runner, study_options(datasets, seeds=seeds))
    print(*covered, *problems, f"The check {'FAILED' if problems else 'passed'}.", sep="\n")
    if problems:
        raise Exit(1)
