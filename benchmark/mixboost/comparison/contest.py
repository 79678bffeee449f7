"""A comparison's scores, under the names that are shown, and what they come to at one k."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from mixboost.analysis.hollow import Hollow, hollow
from mixboost.analysis.new_rows import new_rows
from mixboost.analysis.standings import Standings, standings
from mixboost.comparison.rivals import CONTROL
from mixboost.comparison.tuning import Tuning
from mixboost.data.sources import sources_of
from mixboost.data.task import Task
from mixboost.errors import MixboostError
from mixboost.methods.field import LIBRARY
from mixboost.plugins.spec import Spec
from mixboost.runs.grid import Grid
from mixboost.scores import METRICS, WHOLE, MinorityRows
from mixboost.wording import counted, listing

IN_THE_FIELD = re.compile(rf"{LIBRARY}:(\w+)")


@dataclass(frozen=True)
class Contest:
    grid: Grid  # of the newcomers, of whom there may be none
    rivals: Sequence[Spec]
    ablations: Sequence[Spec]
    scores: pd.DataFrame  # with any seed that serves only to choose classifiers
    metrics: list[str]
    best_classifier: bool
    tuning: Tuning | None

    def renamed(self, names: Mapping[str, str]) -> Contest:
        def relabelled(specs: Sequence[Spec]) -> list[Spec]:
            return [replace(spec, label=names[spec.label]) for spec in specs]

        changed = {label: name for label, name in names.items() if label != name}
        grid = replace(
            self.grid,
            tasks=[replace(t, id=names[t.id]) if t.id in changed else t for t in self.grid.tasks],
            methods=relabelled(self.grid.methods),
            classifiers=relabelled(self.grid.classifiers),
        )
        scores = self.scores.replace(dict.fromkeys(["dataset", "method", "classifier"], changed))
        rivals, ablations = relabelled(self.rivals), relabelled(self.ablations)
        return replace(self, grid=grid, rivals=rivals, ablations=ablations, scores=scores)

    @property
    def newcomers(self) -> list[str]:
        return [method.label for method in self.grid.methods]

    @property
    def variants(self) -> list[str]:
        return [method.label for method in self.ablations]

    @cached_property
    def specs(self) -> dict[str, Spec]:
        return {spec.label: spec for spec in (*self.grid.methods, *self.ablations, *self.rivals)}

    @cached_property
    def source_of(self) -> dict[str, int]:
        """The position of the first task from each dataset's source table."""
        tasks = self.grid.tasks
        return dict(zip([task.id for task in tasks], sources_of(tasks), strict=True))

    @property
    def reported(self) -> pd.DataFrame:
        """The scores, less any seed that serves only to choose classifiers."""
        return self.scores[self.scores["seed"].isin(self.grid.seeds)]

    def cells_at(self, k: MinorityRows) -> pd.DataFrame:
        """Return the cells of the newcomers and the rivals."""
        is_ranked = ~self.scores["method"].isin(self.variants)
        return self.scores[is_ranked & (self.scores["minority_rows"] == str(k))]

    def standings(self, cells: pd.DataFrame) -> Standings:
        return standings(
            cells,
            self.newcomers,
            self.metrics[0],
            self.source_of,
            best_classifier=self.best_classifier,
            seeds=len(self.grid.seeds),
            has_intervals=self.grid.protocol.splitter.varies_test_rows,
        )

    def short(self, text: str) -> str:
        """Drop the library's name, which would crowd out the method's, unless that is taken."""
        return IN_THE_FIELD.sub(
            lambda match: match[0] if match[1] in self.specs else match[1], text
        )

    def sweep_of(self, method: str) -> list[str]:
        """Return the points of the newcomer's sweep, or else only the method."""
        sweep = self.specs[method].sweep if method in self.newcomers else ""
        return [m.label for m in self.grid.methods if m.sweep == sweep] if sweep else [method]


@dataclass(frozen=True)
class Round:
    contest: Contest
    k: MinorityRows
    found: Standings

    @cached_property
    def subjects(self) -> list[str]:
        """Whom the verdict is about: each newcomer or sweep's best point, or else the leader."""
        ranked, contest = self.found.leaderboard.index, self.contest
        bests = (min(contest.sweep_of(name), key=ranked.get_loc) for name in contest.newcomers)
        return list(dict.fromkeys(bests)) or [ranked[0]]

    @cached_property
    def duels(self) -> dict[str, pd.DataFrame]:
        return {
            name: self.found.head_to_head(
                name, self.found.methods.difference(self.contest.sweep_of(name))
            )
            for name in self.contest.newcomers or self.subjects
        }

    @cached_property
    def hollow(self) -> Hollow:
        return hollow(self.found, list(dict.fromkeys([*self.subjects, *self.contest.specs])))

    @cached_property
    def ablation(self) -> Standings | None:
        """The subject and its variants, with the subject's classifier; None without a variant."""
        contest, subject = self.contest, self.subjects[0]
        if not contest.variants:
            return None
        scores = contest.scores[contest.scores["minority_rows"] == str(self.k)]
        cells = scores[scores["method"].isin([subject, *contest.variants])]
        cells = cells[cells["dataset"].isin(self.found.means.index)]
        if subject not in self.wholes and not contest.best_classifier:
            cells = cells[cells["classifier"].isin([self.found.classifier_of[subject], WHOLE])]
        try:
            return contest.standings(cells)
        except MixboostError:  # no variant has every score, which the verdict says
            return None

    @cached_property
    def cells(self) -> pd.DataFrame:
        """Those that are reported."""
        cells = self.found.cube.cells
        return cells[cells["seed"] < self.found.seeds]

    @cached_property
    def tasks(self) -> list[Task]:
        return [task for task in self.contest.grid.tasks if task.id in self.found.means.index]

    @property
    def has_several_classes(self) -> bool:
        return any(task.target.is_multiclass for task in self.tasks)

    @property
    def chooses_one_classifier(self) -> bool:
        classifiers = self.found.cube.classifiers.drop(WHOLE, errors="ignore")
        return len(classifiers) > 1 and not self.contest.best_classifier

    def classifiers_of(self, method: str) -> str:
        """Name the classifier that it enters with. Where two are level, the splits may differ."""
        shares = self.found.classifier_shares.loc[method].sort_values(ascending=False)
        return listing(list(shares.index[shares > 0]), "or")

    @cached_property
    def guide(self) -> str:
        """The classifier with which samplers that consult one are described: the subject's."""
        first = self.found.classifier_of[self.subjects[0]]
        candidates = [first, *self.found.cube.classifiers]
        return next((name for name in candidates if name != WHOLE), WHOLE)

    @cached_property
    def new_rows(self) -> pd.DataFrame:
        """What `new_rows` says of the ranked methods, and then of the variants."""
        tables = [new_rows(found, self.guide) for found in (self.found, self.ablation) if found]
        table = pd.concat(tables)
        return table[~table.index.duplicated()]

    @property
    def is_about_predictions(self) -> bool:
        """Whether the leading metric is of a model's answers, and not of a sampler's new rows."""
        return METRICS[self.found.metric].formula is not None

    @cached_property
    def guide_note(self) -> str:
        """Name the guide, if any sampler's rows depend on the classifier."""
        coverage = self.found.by_classifier("coverage")
        differs = np.fmax.reduce(coverage, axis=4) > np.fmin.reduce(coverage, axis=4)
        return f"A sampler that consults a classifier has {self.guide}." if differs.any() else ""

    @property
    def is_tested(self) -> bool:
        """Whether there are posteriors."""
        return any(duels["p_better"].notna().any() for duels in self.duels.values())

    def built_in(self, name: str) -> str | None:
        """Return what a built-in method is shown as, if it is on the leaderboard."""
        specs = (self.contest.specs[label] for label in self.found.methods)
        return next((spec.label for spec in specs if spec.builtin and spec.name == name), None)

    @property
    def control(self) -> str | None:
        return self.built_in(CONTROL)

    @property
    def folds(self) -> list[int]:
        """How many the datasets have, each number once."""
        return sorted(set(self.cells.groupby("dataset")["fold"].nunique()))

    @cached_property
    def wholes(self) -> list[str]:
        """The methods that bring their own classifier."""
        cells = self.found.cube.cells
        return list(cells.loc[cells["classifier"] == WHOLE, "method"].unique())

    @property
    def metric_label(self) -> str:
        return METRICS[self.found.metric].label

    @property
    def where(self) -> str:
        return "with every minority row" if self.k == "all" else f"at k = {self.k}"

    @property
    def setting(self) -> str:
        """What a title must add for its numbers to be understood."""
        found = self.found
        datasets, seeds = counted(len(found.means), "dataset"), counted(found.seeds, "seed")
        if found.source_count < len(found.means):
            datasets += f" from {counted(found.source_count, 'source table')}"
        if self.folds[-1] > 1:
            seeds += f" of {listing(list(map(str, self.folds)), 'or')} folds"
        rows = "all minority rows" if self.k == "all" else f"k = {self.k}"
        best = "; best classifier" if self.contest.best_classifier else ""
        return f"({rows}; {datasets}; {seeds}{best})"
