"""Simulate a reviewer who checks the top 20 of `mixboost rank`, round after round."""

import argparse
from importlib.util import find_spec

import numpy as np
import pandas as pd
from hidden_positives import invented
from imblearn.ensemble import BalancedRandomForestClassifier
from joblib import Parallel, delayed
from ranking_tables import Ordering, Problem, ordering_of, problems, ranked

KNOWN = 3
HIDDEN = 60
ORDINARY = 4_000
ROUNDS = 5
TOP = 20


def found_by(ordering: Ordering, is_positive: np.ndarray) -> int:
    is_checked = np.arange(len(is_positive)) < KNOWN
    for _ in range(ROUNDS):
        order = ordering(is_checked, is_checked & is_positive)
        is_checked[order[~is_checked[order]][:TOP]] = True
    return int((is_checked & is_positive).sum()) - KNOWN


def worksheet(rows: np.ndarray, is_positive: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame({"row": rows + 1, "outcome": np.where(is_positive[rows], "yes", "no")})


def simulate(problem: Problem, seed: int) -> dict[str, object]:
    table, X, is_positive = problem.drawn(KNOWN, HIDDEN, ORDINARY, seed)
    loop = ordering_of(table, seed)
    is_known = np.arange(len(table)) < KNOWN
    first_list = loop(is_known, is_known)

    def forest(is_checked: np.ndarray, is_found: np.ndarray) -> np.ndarray:
        model = BalancedRandomForestClassifier(random_state=seed).fit(X, is_found)
        return np.argsort(-model.predict_proba(X)[:, 1], kind="stable")

    orderings = {"The loop": loop, "First list": lambda *_: first_list, "Balanced forest": forest}
    if find_spec("coniferest"):
        orderings["PineForest"] = pine_forest(X, seed)
    found = {name: found_by(ordering, is_positive) for name, ordering in orderings.items()}
    return {"source": problem.source, "Hidden": is_positive.sum() - KNOWN, **found}


def pine_forest(X: np.ndarray, seed: int) -> Ordering:
    from coniferest.label import Label
    from coniferest.pineforest import PineForest

    model = PineForest(n_subsamples=min(256, len(X)), random_seed=seed, n_jobs=1)

    def ordering(is_checked: np.ndarray, is_found: np.ndarray) -> np.ndarray:
        labels = np.where(is_found[is_checked], Label.ANOMALY, Label.REGULAR)
        model.fit_known(X, X[is_checked], labels)
        return np.argsort(model.score_samples(X), kind="stable")

    return ordering


def on_noise(seed: int) -> dict[str, bool]:
    """Tell whether random labels are said to beat chance, before and after three rounds."""
    rng = np.random.default_rng(seed)
    table = invented(rng, 600).assign(label=["yes"] * 6 + [None] * 594)
    is_positive = rng.random(600) < 0.1
    said = {}
    for is_typed in (False, True):
        typed = table.copy()
        worksheets = []
        ranking = ranked(table, seed=seed)
        said["On the first day"] = ranking.attrs["beats_chance"] is True
        for _ in range(3):
            worksheets.append(worksheet(ranking["row"][:TOP].to_numpy() - 1, is_positive))
            if is_typed:
                typed.loc[worksheets[-1]["row"] - 1, "label"] = worksheets[-1]["outcome"].to_numpy()
            ranking = ranked(typed, reviewed=[] if is_typed else worksheets, seed=seed)
        how = "With outcomes typed into the table" if is_typed else "With worksheets"
        said[how] = ranking.attrs["beats_chance"] is True
    return said


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", help="or 'business'")
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--noise", type=int, default=40, help="tables of noise")
    arguments = parser.parse_args()
    if not find_spec("coniferest"):
        print("For PineForest too: pip install coniferest==0.2.2\n")
    for suite in arguments.suites:
        tasks = problems(suite, min_positives=12)
        jobs = (delayed(simulate)(task, seed) for task in tasks for seed in range(arguments.seeds))
        found = pd.DataFrame(Parallel(-1)(jobs))
        print(f"{suite}: positives found in {ROUNDS * TOP} reviews, each source counted once")
        for which, rows in (
            ("", found),
            (f" that hide {HIDDEN}", found[found["Hidden"] == HIDDEN]),
        ):
            by_source = rows.groupby("source").mean()
            print(f"{len(rows) // arguments.seeds} tasks{which}, from {len(by_source)} sources")
            print(by_source.mean().round(1).to_string(), "\n", flush=True)
    if arguments.noise:
        said = pd.DataFrame(Parallel(-1)(map(delayed(on_noise), range(arguments.noise))))
        print(f"Of {arguments.noise} tables of noise, these are said to beat chance")
        print(said.sum().to_string())


if __name__ == "__main__":
    main()
