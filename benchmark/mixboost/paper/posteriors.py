"""The paper's significance test and Figure 5: SWIM against MixBoost."""

from typing import NamedTuple

import pandas as pd

from mixboost.analysis.significance import ROPE, Posterior, by_source, signed_rank
from mixboost.analysis.summary import best
from mixboost.errors import MixboostError
from mixboost.paper.study import Study
from mixboost.paper.tables import MIXBOOST, SWIM
from mixboost.report import plots
from mixboost.report.figure import Picture, picture
from mixboost.report.table import Table
from mixboost.runs.grid import Grid
from mixboost.wording import counted

KS = (4, 7, 10)


class Test(NamedTuple):
    tasks: Posterior
    sources: Posterior


def grids(study: Study) -> list[Grid]:
    return [study.grid([*SWIM.methods, *MIXBOOST.methods], KS)]


def tests(scores: pd.DataFrame, study: Study) -> dict[int, Test]:
    """Test at each k, on the datasets where both methods have every seed."""
    found = {}
    for k in KS:
        sides = [best(scores, column.methods, k) for column in (SWIM, MIXBOOST)]
        means = pd.concat([side["mean"][side["complete"]] for side in sides], axis=1).dropna()
        if means.empty:
            continue
        left, right = means.iloc[:, 0], means.iloc[:, 1]
        averaged = [by_source(side, study.sources) for side in (left, right)]
        found[k] = Test(signed_rank(left, right), signed_rank(*averaged))
    if not found:
        raise MixboostError("No dataset has complete scores, so there is nothing to test.")
    return found


def table(found: dict[int, Test], study: Study) -> Table:
    data = pd.DataFrame(
        [
            (k, unit, p.datasets, p.left, p.rope, p.right, p.meaning("SWIM", "MixBoost"))
            for k, test in found.items()
            for unit, p in test._asdict().items()
        ],
        columns=["minority_rows", "over", "count", "p_swim", "p_rope", "p_mixboost", "meaning"],
    )
    body = [
        [f"k = {k}", f"{count} {unit}", *(f"{p:.3f}" for p in probabilities), meaning]
        for k, unit, count, *probabilities, meaning in data.itertuples(index=False)
    ]
    notes = [
        "The paper finds MixBoost significantly better at all three k.",
        f"Rope {ROPE}. Each side has its best classifier, and MixBoost the better of R and EW.",
        "Over sources, the tasks cut from one table are averaged into one row.",
    ]
    if len(found) < len(KS) or any(
        test.tasks.datasets < len(study.tasks) for test in found.values()
    ):
        notes.append("Datasets with failed or skipped seeds are left out.")
    header = ["Minority rows", "Over", "P(SWIM better)", "P(rope)", "P(MixBoost better)", "Meaning"]
    title = f"Bayesian signed-rank test on g-mean, {study.setting}"
    return Table("significance", title, header, body, data, study.missing_notes() + notes)


def figure5(found: dict[int, Test], study: Study) -> Picture:
    panels = {
        f"k = {k}, {counted(test.tasks.datasets, 'task')}": test.tasks for k, test in found.items()
    }
    caption = (
        f"Figure 5. Posteriors of the Bayesian signed-rank test on g-mean ({study.setting}). "
        "Draws near a corner favour that corner; the top means no practical difference."
    )
    return picture("figure5", caption, lambda: plots.posteriors(panels, "SWIM", "MixBoost"))
