"""Print the tables of docs/regression.md: `RegressionMix` beside its rivals.

The rare rows are the tenth of the target in its longer tail. Training keeps four of them and half
of the other rows. Skill is 1 less the mean absolute error over that of the training median, with
rare and common test rows weighing the same. It is averaged over five regressors and the seeds.
"""

import warnings
from dataclasses import dataclass
from importlib.util import find_spec

import click
import joblib
import numpy as np
import pandas as pd
from regression_rivals import Table, random_oversampling, smogn, smogn_undersampling, smoter
from regression_tables import DEVELOPMENT, SET_ASIDE, load
from scipy.stats import skew
from sklearn.base import BaseEstimator
from sklearn.ensemble import ExtraTreesRegressor, GradientBoostingRegressor
from sklearn.linear_model import Ridge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor

from mixboost.over_sampling import RegressionMix

RARE_SHARE = 0.1
RARE_IN_TRAINING = 4
MAX_ROWS = 1_000
SUITES = {"development": DEVELOPMENT, "set-aside": SET_ASIDE}
RESAMPLERS = {"Random oversampling": random_oversampling, "SMOTER": smoter}
SMOGN = {"smogn": smogn, "smogn, undersampling": smogn_undersampling}
OURS = {"RegressionMix": None, "RegressionMix with extra trees": ExtraTreesRegressor(40)}
SCENARIOS = {
    "four": "Four rare rows in training, and the threshold given",
    "no-threshold": "The same, but each method takes the rare rows by the box plot's rule",
    "both-tails": "A twentieth of each tail is rare, and training keeps four of each",
    "many": "Training keeps half of the rare rows, of up to 4,000 rows",
}


@dataclass(frozen=True)
class Split:
    X: pd.DataFrame
    y: np.ndarray
    X_test: pd.DataFrame
    y_test: np.ndarray
    is_rare_test: np.ndarray
    thresholds: dict[str, float]  # what the methods are told, as RegressionMix's parameters


def threshold_above(y: np.ndarray, share: float) -> float:
    """Return the cut between two of y's values that leaves nearest to `share` of it above."""
    values, counts = np.unique(y, return_counts=True)
    above = 1 - counts.cumsum()[:-1] / len(y)
    last_common = np.abs(above - share).argmin()
    return values[last_common : last_common + 2].mean()


def split(X: pd.DataFrame, y: np.ndarray, scenario: str, seed: int) -> Split:
    rng = np.random.default_rng(seed)
    if scenario == "both-tails":
        thresholds = {
            "rare_above": threshold_above(y, RARE_SHARE / 2),
            "rare_below": -threshold_above(-y, RARE_SHARE / 2),
        }
    elif skew(y) >= 0:
        thresholds = {"rare_above": threshold_above(y, RARE_SHARE)}
    else:
        thresholds = {"rare_below": -threshold_above(-y, RARE_SHARE)}
    is_high = y > thresholds.get("rare_above", np.inf)
    is_low = y < thresholds.get("rare_below", -np.inf)
    is_rare = is_high | is_low

    rows = rng.permutation(len(y))[: 4 * MAX_ROWS if scenario == "many" else MAX_ROWS]
    common = rows[~is_rare[rows]]
    train = list(common[: len(common) // 2])
    for tail in (rows[is_high[rows]], rows[is_low[rows]]):
        train.extend(tail[: len(tail) // 2 if scenario == "many" else RARE_IN_TRAINING])
    test = np.setdiff1d(rows, train)
    return Split(
        X=X.iloc[train],
        y=y[train],
        X_test=X.iloc[test],
        y_test=y[test],
        is_rare_test=is_rare[test],
        thresholds={} if scenario == "no-threshold" else thresholds,
    )


def regressors(seed: int) -> dict[str, BaseEstimator]:
    return {
        "Ridge": Ridge(),
        "kNN": KNeighborsRegressor(),
        "Tree": DecisionTreeRegressor(random_state=seed),
        "SVR": SVR(),
        "Boosting": GradientBoostingRegressor(random_state=seed),
    }


def skills(
    data: Split, resampled: Table, seed: int, weights: np.ndarray | None = None
) -> dict[str, float]:
    """Return the skill of each regressor, trained on `resampled`."""
    # The scales are those of the original training rows, so they are the same for every method.
    original = pd.get_dummies(data.X)
    scaler = StandardScaler().fit(original)
    X, X_test = (
        scaler.transform(pd.get_dummies(rows).reindex(columns=original.columns, fill_value=0))
        for rows in (resampled[0], data.X_test)
    )
    y = (resampled[1] - data.y.mean()) / data.y.std()

    def balanced_error(predicted: np.ndarray | float) -> float:
        errors = np.abs(predicted - data.y_test)
        return (errors[data.is_rare_test].mean() + errors[~data.is_rare_test].mean()) / 2

    found = {}
    for name, model in regressors(seed).items():
        if weights is None:
            predicted = model.fit(X, y).predict(X_test)
        elif isinstance(model, KNeighborsRegressor):
            # Its fit takes no weights, so they go into the mean of the neighbours.
            neighbours = model.fit(X, y).kneighbors(X_test, return_distance=False)
            predicted = np.average(y[neighbours], weights=weights[neighbours], axis=1)
        else:
            predicted = model.fit(X, y, sample_weight=weights).predict(X_test)
        predicted = predicted * data.y.std() + data.y.mean()
        found[name] = 1 - balanced_error(predicted) / balanced_error(np.median(data.y))
    return found


def score(table: Table, scenario: str, seed: int, with_smogn: bool) -> pd.DataFrame:
    """Return a row for each method: each regressor's skill, and whether the method failed."""
    warnings.simplefilter("ignore")
    data = split(*table, scenario, seed)
    original = (data.X, data.y)
    is_rare = np.zeros(len(data.y), bool)
    is_rare[RegressionMix(**data.thresholds).fit(*original).rare_indices_] = True

    unchanged = skills(data, original, seed)
    resamplers = RESAMPLERS | (SMOGN if with_smogn else {})
    # A method that fails, or that has no rare row to work on, scores as no resampling does.
    found = dict.fromkeys(["No resampling", "Sample weights", *resamplers, *OURS], unchanged)
    failed = []
    if is_rare.any():
        # The rare rows gain the weight of the rows that the samplers add.
        weights = 1 + is_rare * len(is_rare) / is_rare.sum()
        found["Sample weights"] = skills(data, original, seed, weights)
        for name, resample in resamplers.items():
            try:
                resampled = resample(*original, is_rare, seed)
            except Exception:
                if name not in SMOGN:
                    raise
                failed.append(name)
            else:
                found[name] = skills(data, resampled, seed)
        for name, regressor in OURS.items():
            sampler = RegressionMix(**data.thresholds, regressor=regressor, random_state=seed)
            found[name] = skills(data, sampler.fit_resample(*original), seed)
    scores = pd.DataFrame(found).T
    return scores.assign(Mean=scores.mean(axis="columns"), Failures=scores.index.isin(failed))


def print_markdown(table: pd.DataFrame, corner: str) -> None:
    print(f"| {corner} | {' | '.join(table)} |\n|{'---|' * (table.shape[1] + 1)}")
    for name, *row in table.itertuples():
        cells = [f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row]
        print(f"| {name} | {' | '.join(cells)} |")
    print()


def print_lead(by_table: pd.DataFrame, method: str, rival: str) -> None:
    lead = by_table[method] - by_table[rival]
    print(
        f"{method} less {rival}: {lead.mean():+.3f}, with a standard error of {lead.sem():.3f} "
        f"over the tables; ahead on {(lead > 0).sum()} of {len(lead)}."
    )


@click.command(help=__doc__)
@click.argument("suite", type=click.Choice(list(SUITES)))
@click.option("--scenario", type=click.Choice(list(SCENARIOS)), default="four", show_default=True)
@click.option("--seeds", default=5, show_default=True)
@click.option("--jobs", default=-1, help="Processes; by default one a core.")
@click.option("--smogn/--no-smogn", "with_smogn", default=True, help="It is slow with many rows.")
def main(suite: str, scenario: str, seeds: int, jobs: int, with_smogn: bool) -> None:
    if with_smogn and (not find_spec("smogn") or np.lib.NumpyVersion(np.__version__) >= "2.4.0"):
        print("For smogn too: pip install smogn==0.1.2 'numpy<2.4'\n")
        with_smogn = False
    tables = {name: load(name) for name in SUITES[suite]}
    runs = [(name, seed) for name in tables for seed in range(seeds)]
    found = joblib.Parallel(jobs)(
        joblib.delayed(score)(tables[name], scenario, seed, with_smogn) for name, seed in runs
    )
    scores = pd.concat(found, keys=runs, names=["table", "seed", "method"])

    print(f"{SCENARIOS[scenario]}. {len(tables)} tables, {len(runs)} splits.\n")
    methods = scores.groupby("method", sort=False)
    print_markdown(methods.mean().assign(Failures=methods["Failures"].sum()), "Skill")
    by_table = scores["Mean"].unstack("method", sort=False).groupby("table", sort=False).mean()
    print_markdown(by_table, "Table")
    plain, with_regressor = OURS
    print_lead(by_table, plain, by_table.drop(columns=list(OURS)).mean().idxmax())
    print_lead(by_table, with_regressor, plain)


if __name__ == "__main__":
    main()
