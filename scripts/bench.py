"""Time mixboost beside its yardsticks, each as a fresh process with an empty store."""

import importlib.util
import os
import tempfile
from pathlib import Path

import click
import joblib
import pandas as pd
from benchmarks.timing import side_by_side, timed

from mixboost.analysis.drift import CELL_TOLERANCE, drift
from mixboost.runs.reference import reference_scores
from mixboost.workers.environment import ENVIRONMENT

YARDSTICKS = Path(__file__).with_name("benchmarks")
SHARED_METHODS = ["none", "smote", "borderline-1", "borderline-2", "smote-tomek", "adasyn"]
PEER_RUNS = {
    "all five classifiers": (2, "nb knn tree svm mlp"),
    "nb, knn, tree": (10, "nb knn tree"),
}


def repeated(flag: str, values: list[str]) -> list[str]:
    return [word for value in values for word in (flag, value)]


@click.command(help=__doc__, context_settings={"show_default": True})
@click.option("--seeds", default=30, help="Ours.")
@click.option("--plain-seeds", default=5, help="The plain script's.")
@click.option("--dataset", default="paper")
@click.option("--jobs", default=joblib.cpu_count())
def main(seeds: int, plain_seeds: int, dataset: str, jobs: int) -> None:
    os.environ |= ENVIRONMENT  # one thread per process, for every contender alike
    ours = ["-m", "mixboost", "run", "--dataset", dataset, "--jobs", jobs]

    with tempfile.TemporaryDirectory() as out:
        table2 = ["table", 2, "--dataset", dataset, "--jobs", jobs, "--seeds", seeds, "--out", out]
        plain, run = side_by_side(
            [YARDSTICKS / "plain_grid.py", plain_seeds, jobs, dataset], ["-m", "mixboost", *table2]
        )
        scores = pd.read_csv(Path(out, "table2.scores.csv"), dtype={"minority_rows": "str"})
    found = drift(scores, reference_scores())
    print(
        f"Plain script, {plain_seeds} seeds: {plain.seconds:.1f} s ({plain.last_line})",
        f"mixboost, {seeds} seeds: {run.seconds:.1f} s, "
        f"{plain.seconds / plain_seeds * seeds / run.seconds:.2f} times faster per seed; "
        f"largest process {run.gigabytes:.2f} GB",
        f"{found.within:,} of {found.cells:,} cells are within {CELL_TOLERANCE} of the reference.",
        *found.problems,
        sep="\n",
        flush=True,
    )
    print(timed(YARDSTICKS / "keras_mlp.py").last_line)
    print(timed(YARDSTICKS / "bare_products.py", dataset).last_line)

    if importlib.util.find_spec("smote_variants") is None:
        print("smote_variants is not installed, so its harness is not timed.")
        return
    for name, (count, classifiers) in PEER_RUNS.items():
        peer = timed(
            YARDSTICKS / "smote_variants_grid.py", count, jobs, dataset, *classifiers.split()
        )
        grid = repeated("--method", SHARED_METHODS) + repeated("--classifier", classifiers.split())
        run = timed(*ours, "--seeds", count, *grid)
        their_cells = int(peer.last_line)
        our_cells = int(run.last_line.split()[1].replace(",", ""))
        theirs, mine = peer.seconds / their_cells, run.seconds / our_cells
        print(
            f"Per cell, {name}: smote_variants {1000 * theirs:.1f} ms ({their_cells} cells), "
            f"mixboost {1000 * mine:.1f} ms ({our_cells} cells), {theirs / mine:.1f} times faster"
        )


if __name__ == "__main__":
    main()
