"""Print the table of docs/library.md: three or more classes, the rare ones cut to four rows.

The smaller half of each table's classes are the rare ones. A class with under eight rows is left
out. Cells are the geometric mean of the recalls on the test half, averaged over the seeds.
"""

import warnings

import click
import joblib
import numpy as np
import pandas as pd
from few_shot.tables import SEVERAL_CLASSES, several_classes
from imblearn.ensemble import BalancedRandomForestClassifier
from imblearn.metrics import geometric_mean_score
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline
from sklearn.base import BaseEstimator
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from mixboost.classifiers import FewShotClassifier, SoftLabelClassifier
from mixboost.over_sampling import SWIM, MixBoost, TeacherMix

K = 4
NOT_DEVELOPED_ON = ("cleveland", "flare", "newthyroid", "vowel", "zoo")


def contenders(seed: int) -> dict[str, list[BaseEstimator]]:
    logistic = LogisticRegression(max_iter=1000)
    return {
        "None": [logistic],
        "SMOTE": [SMOTE(k_neighbors=K - 1, random_state=seed), logistic],
        "SWIM": [SWIM(random_state=seed), logistic],
        "MixBoost": [
            MixBoost(classifier=logistic, random_state=seed),
            SoftLabelClassifier(logistic),
        ],
        "TeacherMix": [TeacherMix(random_state=seed), logistic],
        "Balanced forest": [BalancedRandomForestClassifier(random_state=seed)],
        "FewShotClassifier": [FewShotClassifier()],
    }


def one_split(X: pd.DataFrame, y: np.ndarray, seed: int) -> dict[str, float]:
    warnings.simplefilter("ignore")
    rng, counts = np.random.default_rng(seed), pd.Series(y).value_counts().sort_index()
    by_size = counts[counts >= 2 * K].sort_values(kind="stable").index
    train, test = [], []
    for place, label in enumerate(by_size):
        first, second = np.array_split(rng.permutation(np.flatnonzero(y == label)), 2)
        train += first[:K].tolist() if place < len(by_size) / 2 else first.tolist()
        test += second.tolist()
    # SMOTE and the forest take only numbers, so everyone gets the same ones.
    levels = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    categories = make_column_selector(dtype_include="category")
    encoder = make_column_transformer((levels, categories), remainder=StandardScaler())
    X_train, X_test = encoder.fit_transform(X.iloc[train]), encoder.transform(X.iloc[test])
    return {
        name: geometric_mean_score(
            y[test], make_pipeline(*steps).fit(X_train, y[train]).predict(X_test)
        )
        for name, steps in contenders(seed).items()
    }


@click.command()
@click.option("--seeds", default=5)
def main(seeds: int) -> None:
    means = {}
    with joblib.Parallel(n_jobs=-1) as parallel:
        for name in sorted([*SEVERAL_CLASSES, *NOT_DEVELOPED_ON]):
            X, y = several_classes(name)
            classes = (pd.Series(y).value_counts() >= 2 * K).sum()
            if classes > 2:
                found = parallel(joblib.delayed(one_split)(X, y, seed) for seed in range(seeds))
                mark = " †" if name in NOT_DEVELOPED_ON else ""
                means[f"{name}{mark} ({classes})"] = pd.DataFrame(found).mean()
    table = pd.DataFrame(means).T
    table.loc[f"Mean of these {len(table)}"] = table.mean()
    print(f"| Table (classes) | {' | '.join(table)} |\n|{'---|' * (table.shape[1] + 1)}")
    for name, row in table.iterrows():
        cells = [f"**{mean:.2f}**" if mean == row.max() else f"{mean:.2f}" for mean in row]
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
