"""Time mixboost beside its yardsticks, each as a fresh process with an empty store."""

import importlib.util
import os
from pathlib import Path

import click
import joblib
from benchmarks.timing import timed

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
@click.option("--seeds", type=int, multiple=True, default=(5, 30), help="Ours; may be repeated.")
@click.option("--plain-seeds", default=5, help="The plain script's.")
@click.option("--dataset", default="paper")
@click.option("--jobs", default=joblib.cpu_count())
def main(seeds: tuple[int, ...], plain_seeds: int, dataset: str, jobs: int) -> None:
    os.environ |= ENVIRONMENT  # one thread per process, for every contender alike
    ours = ["-m", "mixboost", "run", "--dataset", dataset, "--jobs", jobs]

    plain = timed(YARDSTICKS / "plain_grid.py", plain_seeds, jobs, dataset)
    per_seed = plain.seconds / plain_seeds
    print(f"Plain script, {plain_seeds} seeds: {plain.seconds:.1f} s ({plain.last_line})")
    for count in seeds:
        run = timed(*ours, "--seeds", count)
        print(
            f"mixboost, {count} seeds: {run.seconds:.1f} s, {per_seed * count / run.seconds:.1f} "
            f"times faster per seed; largest process {run.gigabytes:.2f} GB"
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
