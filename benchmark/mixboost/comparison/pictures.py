"""The figures of a comparison."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from mixboost.analysis.ranks import LEVEL, rank_tests
from mixboost.analysis.significance import CONVINCING, FEWEST_DATASETS
from mixboost.comparison.contest import Round
from mixboost.comparison.tuning import Tuning
from mixboost.data.task import Task
from mixboost.report import rival_plots
from mixboost.report.figure import Picture, picture
from mixboost.report.placements import placements
from mixboost.report.rival_plots import BLUE, GREY, MOST_IN_CLASSIC_DIAGRAM, VERMILION
from mixboost.runs.runner import Runner
from mixboost.scores import MinorityRows
from mixboost.wording import capitalised, counted, plain
from mixboost.workers.unit import Cell, Purpose, Unit

MOST_PANELS = 16
MOST_ROWS_DRAWN = 2000  # of each class


def differences(at: Round) -> Picture:
    subject, sign = at.subjects[0], at.found.sign
    duels = at.duels[subject]
    rows = duels.assign(
        label=duels["rival"].map(at.contest.short),
        value=duels["difference"],
        colour=at.found.decided(duels).map({1: BLUE, 0: GREY, -1: VERMILION}),
        hollow=duels["rival"].isin(at.hollow.uncounted),
    )
    caption = (
        f"Difference in mean {at.metric_label} between {subject} and each rival {at.setting}. "
        f"Points to the {'right' if sign > 0 else 'left'} of the line favour {subject}."
    )
    has_bars = duels["low"].notna().any()
    if has_bars:
        caption += " Bars are 95% intervals."
    if duels["p_better"].notna().any():
        caption += f" Blue marks a win and orange a loss, with a posterior above {CONVINCING}."
    elif has_bars:
        caption += " Blue marks a win and orange a loss, where the interval excludes zero."
    if rows["hollow"].any():
        caption += " An open dot is a rival that is not counted."
    axis = f"{capitalised(at.metric_label)} of {subject} minus the rival's"
    return rival_plots.interval_picture("differences", caption, rows, axis, line_at=0)


def rank_diagram(at: Round) -> Iterator[Picture]:
    found = at.found
    if len(found.counted_means) < 2:
        return
    ranks = rank_tests(found.sign * found.counted_means)
    critical, means = ranks.critical_difference, ranks.means.sort_values(kind="stable")
    is_classic = critical is not None and len(means) <= MOST_IN_CLASSIC_DIAGRAM
    unit = "datasets" if ranks.tables == len(found.means) else "source tables"
    caption = f"Mean rank by {at.metric_label} over the {unit} {at.setting}; lower is better. "
    p = "p < 0.001" if ranks.friedman < 0.001 else f"p = {ranks.friedman:.3f}"
    if ranks.tables < FEWEST_DATASETS:
        caption += "These are too few for a test."
    elif critical is None:
        caption += f"Friedman's test finds no difference ({p}), so no pair is tested."
    else:
        alike = "that a bar joins" if is_classic else "whose bars overlap"
        caption += (
            f"Friedman's test finds a difference ({p}). Nemenyi's test cannot tell apart, at the "
            f"{LEVEL:.0%} level, methods {alike}: the critical difference is {critical:.1f}."
        )
    name, newcomers = "critical-difference", at.contest.newcomers
    if newcomers:
        caption += " Colour marks what is under test."
    if critical and is_classic:
        yield picture(name, caption, lambda: rival_plots.classic_ranks(means, critical, newcomers))
        return
    rows = pd.DataFrame({"label": means.index.map(at.contest.short), "value": means})
    rows["low"], rows["high"] = (
        (means + side * (critical or 0) / 2).clip(1, len(means)) for side in (-1, 1)
    )
    rows["colour"] = np.where(means.index.isin(newcomers), VERMILION, GREY)
    yield rival_plots.interval_picture(name, caption, rows, "Mean rank")


def placement_picture(runner: Runner, at: Round) -> Iterator[Picture]:
    contest = at.contest
    guide = next((spec for spec in contest.grid.classifiers if spec.label == at.guide), None)
    if guide is None:
        return
    ours = [rival for rival in contest.rivals if not (rival.builtin and rival.builtin.library)]
    samplers = at.new_rows["rows_added_share"].dropna().index
    methods = [
        method
        for method in (*contest.grid.methods, *contest.ablations, *ours)
        if method.label in samplers and method.builtin_id != "none"
    ]
    cells = [Cell(key, each, guide, Purpose.SHOW) for key, each in enumerate(methods[:MOST_PANELS])]
    task = min(at.tasks, key=lambda task: task.X.size)
    small = trimmed(task, at.k)
    outcomes = runner.team.try_out(Unit(small, at.k, contest.grid.protocol, cells)) if cells else {}
    drawn = {c.method.label: found for c in cells if (found := outcomes[c.key].placement)}
    if drawn:
        first = next(iter(drawn.values()))
        resampled = {label: found.resampled for label, found in drawn.items()}
        where = task.id if small is task else f"a part of {task.id}"
        target = small.target
        to = f" to the class {plain(target.names[target.rarest])!r}" if target.is_multiclass else ""
        sides = ("rest", "smallest class") if target.is_multiclass else ("majority", "minority")
        yield picture(
            "placements",
            f"The rows that each sampler adds{to} on {where} "
            "(seed 0), projected on two axes. The net number of rows added is in brackets. "
            f"{at.guide_note}",
            lambda: placements(*first.original, first.held_out, resampled, sides),
        )


def trimmed(task: Task, k: MinorityRows) -> Task:
    """Return the task or, if it is large, a part of it that still supplies k."""
    most = max(MOST_ROWS_DRAWN, 0 if k == "all" else 2 * k)
    if len(task.y) <= 2 * most:
        return task
    strata = [rows[:most] for rows in task.target.strata]
    kept = np.concatenate(strata)
    # So few rows might all be of one group, or of one time.
    times = np.concatenate([np.arange(1, len(rows) + 1) / len(rows) for rows in strata])
    order = np.argsort(kept)
    kept = kept[order]
    return replace(task, X=task.X[kept], y=task.y[kept], groups=None, times=times[order])


def curve_picture(curve: pd.DataFrame, drawn: Sequence[str], metric: str) -> Picture:
    lines = {name: curve[curve["method"] == name] for name in drawn}
    ks = list(curve["minority_rows"].unique())
    caption = (
        f"Mean {metric} by minority rows, on the {counted(curve['datasets'].iloc[0], 'dataset')} "
        "common to every k."
    )
    if curve["low"].notna().any():
        caption += " Bands are 95% intervals."
    return picture("curve", caption, lambda: rival_plots.by_k(ks, lines, capitalised(metric)))


def sensitivity(tuning: Tuning, metric: str) -> Picture:
    points = tuning.points
    labels = tuning.labels
    if points["minority_rows"].nunique() > 1:
        labels = labels + ", k = " + points["minority_rows"]
    rows = points.assign(
        label=labels, value=points["mean"], colour=np.where(points["chosen"], VERMILION, GREY)
    )
    caption = (
        f"Mean {metric} of each setting, on the {counted(len(tuning.tasks), 'dataset')} used for "
        "tuning. The chosen setting is in colour."
    )
    if points["low"].notna().any():
        caption += " Bars are 95% intervals."
    return rival_plots.interval_picture("sensitivity", caption, rows, f"Mean {metric}")
