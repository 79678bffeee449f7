"""The tables that show where a method's mean comes from."""

import json

import numpy as np
import pandas as pd

from mixboost.analysis.cube import AXES
from mixboost.analysis.standings import POSTERIOR
from mixboost.comparison.contest import Round
from mixboost.comparison.means import means_table
from mixboost.comparison.tables import best_as_shown, method_notes
from mixboost.report.field import Body, Field
from mixboost.report.table import Table
from mixboost.scores import RECALLS
from mixboost.wording import plain

MOST_ON_ONE_LINE = 5


def per_classifier_table(at: Round) -> Table:
    found, subject, scores = at.found, at.subjects[0], at.contest.cells_at(at.k)
    cells = scores[scores["dataset"].isin(found.means.index) & (scores["seed"] < found.seeds)]
    paired = (
        found.paired(subject).dropna().drop(at.contest.sweep_of(subject), level=0, errors="ignore")
    )
    details = {pair: f"P = {p:.2f}" for pair, p in paired["p_better"].items()}
    groups = dict(zip(found.means.index, found.counted_once.tolist(), strict=True))
    table = means_table(cells, at.k, found.metric, groups, details)
    table.title = f"Mean {at.metric_label} by classifier {at.setting}"
    table.data = table.data.join(paired, on=["method", "classifier"])[[*table.data, *POSTERIOR]]
    if details:
        table.notes.append(
            f"P is the posterior that {subject} is better, with the same classifier "
            "where both take one."
        )
    return table


def per_dataset_table(at: Round) -> Table:
    found = at.found
    means = found.means[found.leaderboard.index]
    splits = pd.DataFrame(found.scores.reshape(found.means.size, -1))
    deviations = pd.DataFrame(
        splits.std(axis=1).to_numpy().reshape(len(found.methods), -1).T, means.index, found.methods
    )[means.columns]
    best = (found.sign * means).apply(best_as_shown, axis=1)
    body: Body = [
        [
            str(dataset),
            *(mean_field(len(found.methods), *each) for each in zip(*row, strict=True)),
        ]
        for dataset, *row in zip(
            means.index, means.values, deviations.values, best.values, strict=True
        )
    ]
    notes = [
        "Mean ± standard deviation over the splits; the best is in bold.",
        *method_notes(at)[:1],
    ]
    title = f"Mean {at.metric_label} on each dataset {at.setting}"
    data = found.means.reset_index(allow_duplicates=True)  # a method may be named "dataset"
    return Table("per-dataset", title, ["Dataset", *means], body, data, notes)


def mean_field(methods: int, value: float, spread: float, is_best: bool) -> Field:
    """Among many methods the spread goes on a second line, so that they fit across a page."""
    if np.isnan(spread):
        return Field(f"{value:.3f}", bold=is_best)
    if methods > MOST_ON_ONE_LINE:
        return Field(f"{value:.3f}", f"± {spread:.3f}", bold=is_best)
    return Field(f"{value:.3f} ± {spread:.3f}", bold=is_best)


def class_recalls_table(at: Round) -> Table:
    """Return each class's mean recall, for the tasks of several classes."""
    cells = entries(at).merge(at.cells, on=AXES).dropna(subset=RECALLS)
    rows = []
    for task in (task for task in at.tasks if task.target.is_multiclass):
        of_task = cells[cells["dataset"] == task.id]
        recalls = pd.DataFrame(list(map(json.loads, of_task[RECALLS])), index=of_task["method"])
        means = recalls.groupby("method").mean().reindex(at.found.leaderboard.index)
        for code in task.target.by_size:
            name = task.classes[code]
            about = (task.id, name, task.target.counts[code], code in task.target.rare)
            rows += [(*about, method, recall) for method, recall in means[name].items()]
    data = pd.DataFrame(rows, columns=["dataset", "class", "rows", "is_rare", "method", "recall"])

    best_rival = at.duels[at.subjects[0]]["rival"].iloc[0]
    wanted = [*at.subjects, best_rival, at.control, at.built_in("none")]
    shown = [method for method in dict.fromkeys(wanted) if method]
    body: Body = []
    block_starts = []
    for dataset, of_dataset in data.groupby("dataset", sort=False):
        block_starts.append(len(body))
        for (name, size, is_rare), found in of_dataset.groupby(
            ["class", "rows", "is_rare"], sort=False
        ):
            recall = found.set_index("method")["recall"][shown]
            is_best = best_as_shown(recall)
            fields = [Field(f"{recall[method]:.3f}", bold=is_best[method]) for method in shown]
            body.append([str(dataset), f"{plain(name)}{' †' * is_rare}", f"{size:,}", *fields])
    notes = ["† One of the smaller half of the classes.", "The best of these methods is in bold."]
    title = f"Mean recall of each class {at.setting}"
    if len(block_starts) < len(at.tasks):
        notes.append("Datasets of two classes are not listed.")
    header = ["Dataset", "Class", "Rows", *shown]
    return Table(
        "class-recalls", title, header, body, data, notes, minor=[2], rules=block_starts[1:]
    )


def entries(at: Round) -> pd.DataFrame:
    """Return the classifier that each method entered with on each split."""
    found = at.found
    places = pd.MultiIndex.from_product(
        [found.methods, found.means.index, range(found.seeds), found.cube.folds],
        names=["method", "dataset", "seed", "fold"],
    )
    data = pd.DataFrame({"classifier": found.cube.classifiers[found.choices.ravel()]}, places)
    return data[~np.isnan(found.scores.ravel())].reset_index()


def entries_table(at: Round) -> Table:
    """The classifiers that each method entered with, and where one was a constant model."""
    found, constant = at.found, at.hollow.constant_share
    shares = found.classifier_shares

    def listed(shares: pd.Series) -> str:
        shown = shares[shares >= 0.005].sort_values(ascending=False, kind="stable")
        return ", ".join(f"{name} {share:.0%}" for name, share in shown.items())

    body: Body = [
        [name, listed(shares.loc[name]), listed(constant[name])] for name in found.leaderboard.index
    ]
    header = ["Method", "Enters with", "A constant model with"]
    notes = ["Shares are of the splits.", *method_notes(at)[:1]]
    title = f"The classifier that each method enters with {at.setting}"
    return Table("entries", title, header, body, entries(at), notes)
