"""The rivals' scores: from the reference where it proves true of today's code, else computed."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import pandas as pd

from mixboost.analysis.drift import drifted_methods
from mixboost.methods import field, registry
from mixboost.plugins.code import version_of
from mixboost.plugins.naming import resolve
from mixboost.plugins.spec import Spec
from mixboost.progress import say
from mixboost.runs.grid import Grid, Series, series_of
from mixboost.runs.reference import (
    PARTS,
    name_in_reference,
    part_of,
    reference_facts,
    reference_scores,
)
from mixboost.runs.runner import Runner, score_table
from mixboost.scores import SERIES
from mixboost.wording import some

PROBE_SPLITS = 3
WITNESS = "smote"


def can_compute(rival: Spec) -> bool:
    return not (rival.builtin and rival.builtin.library) or bool(version_of(rival.builtin.library))


def is_shipped(grid: Grid) -> set[str]:
    """Return the labels of those samplers that the reference has for all of the grid."""
    if not grid.methods:
        return set()
    pairs = list(product(grid.methods, grid.classifiers))
    plan = [
        series
        for task, k in product(grid.tasks, grid.minority_rows)
        for series in series_of(grid, task, k, pairs)
    ]
    cells = shipped_scores(plan)["position"].value_counts()
    found = set(cells.index[cells == len(grid.seeds)])
    lacking = {
        s.cell.method.label for at, s in enumerate(plan) if at not in found and not s.skipped
    }
    return {method.label for method in grid.methods} - lacking


def rival_scores(runner: Runner, grid: Grid) -> pd.DataFrame:
    """Return the scores of a grid of rivals."""
    plan = runner.plan(grid)
    shipped = shipped_scores(plan)
    if len(shipped):
        say("Checking the reference, method by method.")
        untrue = untrue_of_today(runner, grid, plan, shipped)
        for why in dict.fromkeys(untrue.values()):
            names = some([method for method in untrue if untrue[method] == why])
            say(f"The reference is not used for {names}: {why}")
        shipped = shipped[~shipped["method"].isin(untrue)]
    if len(shipped):
        runner.provenance.update(reference_facts().origins)
        say(f"Taking {len(shipped):,} of the rivals' cells from the reference.")
    taken = shipped["position"].value_counts().to_dict()
    lacking = [s._replace(seeds=s.seeds[taken.get(at, 0) :]) for at, s in enumerate(plan)]
    lacking = [
        series if can_compute(series.cell.method) else series._replace(skipped=field.NOT_INSTALLED)
        for series in lacking
        if series.seeds
    ]
    if not lacking:
        return score_table(shipped)
    say("The reference does not cover all the rivals' cells; the rest come from this machine.")
    return pd.concat([score_table(shipped), runner.scores(lacking)], ignore_index=True)


def shipped_scores(plan: Sequence[Series]) -> pd.DataFrame:
    """Return the reference's cells of these series, whose seeds start at 0, and their positions."""
    wanted = [
        (position, len(series.seeds), *name)
        for position, series in enumerate(plan)
        if (name := name_in_reference(series))
    ]
    names = pd.DataFrame(wanted, columns=["position", "seeds", *SERIES])
    parts = {part_of(plan[position]) for position in names["position"]} or PARTS[:1]
    scores = names.astype(dict.fromkeys(SERIES, "str")).merge(reference_scores(parts), on=SERIES)
    scores = scores[scores["seed"] < scores["seeds"]].drop(columns=SERIES)
    return scores.join(pd.DataFrame([series.labels for series in plan]), on="position")


def untrue_of_today(
    runner: Runner, grid: Grid, plan: Sequence[Series], shipped: pd.DataFrame
) -> dict[str, str]:
    """Recompute a few cells of each of our own rivals. Return why, for each one that drifted.

    The field may not be installed. Its samplers are known by their version, and SMOTE bears
    witness to the splits and classifiers that they were scored with.
    """
    used = [plan[position] for position in shipped["position"].unique()]
    ours = [series for series in used if not series.cell.plugins]
    theirs = list(dict.fromkeys(s.cell.method.label for s in used if s.cell.plugins))
    witnessed = []
    if theirs:
        witnessed = runner.plan(replace(grid, methods=resolve([WITNESS], registry.METHODS)))
        places = {
            (series.task, series.k, series.cell.classifier)
            for series in used
            if series.cell.plugins
        }
        witnessed = [s for s in witnessed if (s.task, s.k, s.cell.classifier) in places]
    probed = runner.scores(probe_series(ours) + probe_series(witnessed))
    untrue = drifted_methods(probed[probed["method"].isin(shipped["method"].unique())], shipped)
    if not theirs:
        return untrue
    witness = drifted_methods(probed[probed["method"] == WITNESS], shipped_scores(witnessed))
    if (version := version_of(field.LIBRARY)) not in ("", field.VERSION):
        why = f"it is of {field.LIBRARY} {field.VERSION}, and {version} is installed."
        untrue |= dict.fromkeys(theirs, why)
    elif witness:
        why = f"the splits or classifiers have changed. Of {WITNESS}, {witness[WITNESS]}"
        untrue |= dict.fromkeys(theirs, why)
    return untrue


def probe_series(shipped: Sequence[Series]) -> list[Series]:
    """Choose a few splits for each method, classifier and k: of small to middling tasks."""
    groups = defaultdict(list)
    for series in shipped:
        groups[series.k, *(spec.handle for spec in series.cell.specs)].append(series)
    probes = []
    for group in groups.values():
        group.sort(key=lambda series: series.task.X.size * len(series.task.target.names))
        picks = Counter(len(group) * n // (2 * PROBE_SPLITS - 2) for n in range(PROBE_SPLITS))
        probes += [group[at]._replace(seeds=group[at].seeds[:count]) for at, count in picks.items()]
    return probes
