"""How well the first list of `mixboost rank` finds hidden positives, and if what it says holds."""

import argparse

import numpy as np
import pandas as pd
from imblearn.ensemble import BalancedRandomForestClassifier
from joblib import Parallel, delayed
from ranking_tables import Problem, ordering_of, problems, ranked
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict

KNOWN = 6
HIDDEN = 30
ORDINARY = 2_000


def with_labels(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.assign(label=["yes"] * KNOWN + [None] * (len(frame) - KNOWN))


def precisions(problem: Problem, seed: int) -> dict[str, object]:
    table, X, is_positive = problem.drawn(KNOWN, HIDDEN, ORDINARY, seed)
    y = np.arange(len(X)) < KNOWN
    order = ordering_of(table, seed)(y, y)
    ours = np.zeros(len(X))
    ours[order] = np.arange(len(order), 0, -1)
    forest = BalancedRandomForestClassifier(random_state=seed)
    logistic = LogisticRegression(C=0.01, class_weight="balanced")
    scores = {
        "rank": ours,
        "Balanced forest": forest.fit(X, y).predict_proba(X)[:, 1],
        "Logistic regression": cross_fitted(logistic, X, y, seed),
    }
    truth = is_positive[KNOWN:]
    found = {name: average_precision_score(truth, s[KNOWN:]) for name, s in scores.items()}
    return {"source": problem.source, **found, "Chance": truth.mean()}


def cross_fitted(model: object, X: np.ndarray, y: np.ndarray, seed: int) -> np.ndarray:
    """As for `rank`, every model gets all the known positives."""
    folds = StratifiedKFold(KNOWN, shuffle=True, random_state=seed)
    known = np.flatnonzero(y)
    splits = [(np.union1d(training, known), test) for training, test in folds.split(X, y)]
    return cross_val_predict(model, X, y, cv=splits, method="predict_proba")[:, 1]


def invented(rng: np.random.Generator, rows: int) -> pd.DataFrame:
    """Related, skewed and categorical columns."""
    frame = pd.DataFrame(rng.normal(size=(rows, 8)) + rng.normal(size=(rows, 1))).add_prefix("x")
    frame[["x0", "x1"]] = np.exp(frame[["x0", "x1"]] / 2)
    return frame.assign(region=rng.choice(list("NESW"), rows), plan=rng.choice(list("ab"), rows))


def promises(seed: int) -> dict[str, float]:
    rng = np.random.default_rng(seed)
    table = invented(rng, 2_000)
    cause = f"x{seed % 8}"
    table.loc[: KNOWN + HIDDEN - 1, cause] += 4 * table[cause].std()
    reasons = ranked(with_labels(table), seed=seed, keep=cause)["reasons"].dropna()

    table = with_labels(table.drop(range(KNOWN, KNOWN + HIDDEN)))
    new = invented(rng, 10_000)
    cleared = ranked(table, seed=seed, keep=cause)[["row"]][:60].assign(outcome="no")
    before = ranked(table, new, seed=seed, keep=cause)["false_alarm_rate"]
    after = ranked(table, new, seed=seed, keep=cause, reviewed=cleared)["false_alarm_rate"]
    return {
        "New ordinary rows with a false-alarm rate of 1% or less": (before <= 0.01).mean(),
        "The same, after the top 60 were cleared": (after <= 0.01).mean(),
        "Top rows whose first reason is the planted cause": reasons.str.startswith(cause).mean(),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", default=["keel-development"], help="or 'business'")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--invented", type=int, default=12, help="tables, for the other checks")
    arguments = parser.parse_args()
    for suite in arguments.suites:
        tasks = problems(suite, min_positives=2 * KNOWN)
        seeds = range(arguments.seeds)
        jobs = (delayed(precisions)(task, seed) for task in tasks for seed in seeds)
        by_source = pd.DataFrame(Parallel(-1)(jobs)).groupby("source").mean()
        wins = by_source.idxmax(axis=1).value_counts()
        print(f"{suite}: average precision on {len(tasks)} tasks from {len(by_source)} sources")
        print(pd.DataFrame({"mean": by_source.mean().round(3), "best on": wins}).fillna(0), "\n")
    if arguments.invented:
        found = pd.DataFrame(Parallel(-1)(map(delayed(promises), range(arguments.invented))))
        print(found.agg(["mean", "min", "max"]).T.round(4).to_string())


if __name__ == "__main__":
    main()
