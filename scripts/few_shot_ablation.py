"""Print the development tables of docs/few-shot.md.

No source table of the paper's is read, and none that is set aside.
"""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd
from few_shot.learning import learn, log_odds
from few_shot.lessons import IS_MINORITY, REAL, TESTED, Lesson, real_lessons, synthetic_lessons
from scipy.special import expit
from scipy.stats import rankdata

from mixboost.classifiers.few_shot import weights
from mixboost.classifiers.few_shot.network import Network
from mixboost.classifiers.few_shot.views import VIEWS

FAMILIES = [*REAL, "Synthetic"]
MOSTLY_BINARY = ["car", "fars", "led7digit", "lymphography", "nursery", "splice"]
DROPPED = {
    "the first five views": VIEWS[:5],
    "the next four": VIEWS[5:9],
    "the last three": VIEWS[9:],
    "angle, cluster and distance": ("angle", "cluster", "distance"),
    "trees": ("trees",),
}


def measure(lessons: Sequence[Lesson], scores: np.ndarray) -> pd.DataFrame:
    recall, specificity = (scores[:, TESTED:] > 0).mean(1), (scores[:, :TESTED] <= 0).mean(1)
    roc_auc = (rankdata(scores, axis=1)[:, TESTED:].mean(1) - (TESTED + 1) / 2) / TESTED
    frame = pd.DataFrame([each[:3] for each in lessons], columns=["family", "source", "k"])
    frame = frame.assign(g_mean=np.sqrt(recall * specificity), roc_auc=roc_auc)
    binary = frame[(frame["family"] == "Real") & frame["source"].isin(MOSTLY_BINARY)]
    return pd.concat([frame, binary.assign(family="Real, mostly 0/1")])


def print_table(heading: str, rows: dict[str, pd.DataFrame]) -> None:
    """Print mean g-mean and ROC-AUC by family, each source counting once."""
    families = ["Real", "Real, mostly 0/1", *FAMILIES[1:]]
    print(f"\n| {heading} | {' | '.join(families)} |\n|{'---|' * (len(families) + 1)}")
    for name, frame in rows.items():
        by_source = frame.groupby(["family", "source"])[["g_mean", "roc_auc"]].mean()
        means = by_source.groupby("family").mean().loc[families].to_numpy()
        print(f"| {name} | {' | '.join(f'{g:.3f} / {auc:.3f}' for g, auc in means)} |")


def without(lessons: Sequence[Lesson], views: Collection[str], left_out: bool) -> list[Lesson]:
    """Silence some views; unless `left_out`, also the left-out scores of the others."""
    kept = ~np.isin(VIEWS, list(views))
    sizes = np.ones(len(lessons[0].context) - 2 * len(VIEWS))
    told = np.r_[sizes, kept & left_out, kept & left_out]
    return [each._replace(context=each.context * told, views=each.views * kept) for each in lessons]


def print_calibration(scores: np.ndarray) -> None:
    edges = [0, 0.1, 0.3, 0.5, 0.7, 0.9, 1]
    rare, both = (np.histogram(expit(z), edges)[0] for z in (scores[:, IS_MINORITY == 1], scores))
    print("\nMinority share between the probabilities", edges, (rare / both).round(2))


def main() -> None:
    taught, real = synthetic_lessons(), real_lessons()
    tried = [each for each in real + synthetic_lessons(1, share=0.15) if each.family in FAMILIES]
    shipped = Network(weights.HIDDEN, weights.OUTPUT, weights.BENDS)
    found = measure(tried, log_odds(shipped, tried))
    print_table("k", {str(k): found[found["k"] == k] for k in (1, 2, 4, 10)})

    tried = [each for each in tried if 2 <= each.k <= 10]
    results = {
        "FewShotClassifier": measure(tried, log_odds(shipped, tried)),
        "without hinges": measure(tried, log_odds(learn(taught, hinges=0), tried)),
    }
    for name, views in ({"the left-out scores": ()} | DROPPED).items():
        network = learn(without(taught, views, left_out=bool(views)))
        scores = log_odds(network, without(tried, views, left_out=bool(views)))
        results[f"without {name}"] = measure(tried, scores)
    print_table("k = 2 to 10", results)
    print_calibration(log_odds(shipped, [each for each in real if each.family != "Real, hidden"]))


if __name__ == "__main__":
    main()
