"""The rivals' scores: from the reference where it proves true of today's code, else computed."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import pandas as pd

from mixboost.analysis.drift import disagreeing
from mixboost.methods import registry
from mixboost.plugins.naming import resolve
from mixboost.plugins.spec import Spec
from mixboost.progress import say
from mixboost.runs.grid import Grid, Series
from mixboost.runs.reference import is_covered, name_in_reference, reference_facts, reference_scores
from mixboost.runs.runner import Runner, score_table
from mixboost.scores import SERIES

RIVAL_GROUPS = {"paper": registry.PAPER_METHODS, "alt": registry.ALT, "control": registry.CONTROLS}
K_OF_CONTROLS = 4
PROBE_SPLITS = 3


def rivals_of(grid: Grid, named: Sequence[object]) -> list[Spec]:
    if not named:
        named = ["paper", "control", *registry.OURS]
        if all(map(is_covered, grid.tasks)) and not {K_OF_CONTROLS, "all"} >= {*grid.minority_rows}:
            named = ["paper", "few-shot"]
            say(
                f"The reference has the controls and teacher-mix at k = {K_OF_CONTROLS} only, "
                "so they are left out. --rival computes them."
            )
    given: list[object] = []
    for name in named:
        given += RIVAL_GROUPS.get(name, [name]) if isinstance(name, str) else [name]
    newcomers = {method.handle for method in grid.methods}
    return [rival for rival in resolve(given, registry.METHODS) if rival.handle not in newcomers]


def rival_scores(runner: Runner, grid: Grid, metric: str) -> pd.DataFrame:
    """Return the scores of a grid of rivals."""
    plan = runner.plan(grid)
    shipped = shipped_scores(plan, grid.seeds, metric)
    if len(shipped):
        say("Checking the reference, method by method.")
        probes = probe_series([plan[position] for position in shipped["position"].unique()])
        if changed := disagreeing(runner.scores(probes), shipped):
            say(f"These disagree with the reference, so it is not used for: {', '.join(changed)}.")
        shipped = shipped[~shipped["method"].isin(changed)]
    if len(shipped):
        runner.provenance.update(reference_facts().origins)
        say(f"Taking {len(shipped):,} of the rivals' cells from the reference.")
    taken = set(shipped["position"].unique())
    lacking = [series for position, series in enumerate(plan) if position not in taken]
    if not lacking:
        return score_table(shipped)
    say("The reference does not cover all the rivals' cells; the rest come from this machine.")
    return pd.concat([score_table(shipped), runner.scores(lacking)], ignore_index=True)


def shipped_scores(plan: Sequence[Series], seeds: range, metric: str) -> pd.DataFrame:
    """Return the series that the reference has in full, with their positions in the plan."""
    wanted = [
        (position, *name)
        for position, series in enumerate(plan)
        if (name := name_in_reference(series))
    ]
    names = pd.DataFrame(wanted, columns=["position", *SERIES]).astype(dict.fromkeys(SERIES, "str"))
    scores = names.merge(reference_scores(), on=SERIES).drop(columns=SERIES)
    scores = scores[scores["seed"].isin(seeds) & scores.reindex(columns=[metric])[metric].notna()]
    scores = scores[scores.groupby("position")["seed"].transform("size") == len(seeds)]
    return scores.join(pd.DataFrame([series.labels for series in plan]), on="position")


def probe_series(shipped: Sequence[Series]) -> list[Series]:
    """Choose a few splits for each method, classifier and k: of small to middling tasks."""
    groups = defaultdict(list)
    for series in shipped:
        groups[series.k, *(spec.handle for spec in series.cell.specs)].append(series)
    probes = []
    for group in groups.values():
        group.sort(key=lambda series: series.task.X.size)
        picks = Counter(len(group) * n // (2 * PROBE_SPLITS - 2) for n in range(PROBE_SPLITS))
        probes += [group[at]._replace(seeds=group[at].seeds[:count]) for at, count in picks.items()]
    return probes
