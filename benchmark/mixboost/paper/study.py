"""The part of the paper's experiment that was asked for."""

from collections.abc import Sequence
from dataclasses import dataclass

from mixboost.data.catalogue import Loaded, entries
from mixboost.data.task import Task
from mixboost.defaults import SEEDS
from mixboost.methods import registry
from mixboost.paper.readings import READINGS, Reading
from mixboost.plugins.naming import resolve
from mixboost.runs.grid import Grid
from mixboost.scores import MinorityRows
from mixboost.wording import counted, plain

ALL_K = (2, 3, 4, 7, 10)
ABLATION_TASKS = ("pima", "waveform", "pc4", "piechart", "forest-cover")
PAPER_CLASSIFIERS = tuple(registry.PAPER_CLASSIFIERS)


@dataclass(frozen=True)
class Study:
    tasks: Loaded
    seeds: range = range(SEEDS)
    classifiers: Sequence[str] = PAPER_CLASSIFIERS
    reading: Reading = READINGS["protocol"]

    def subset(self, only: Sequence[str] | None) -> list[Task]:
        return [task for task in self.tasks if only is None or task.id in only]

    def grid(
        self, methods: Sequence[str], ks: Sequence[MinorityRows], only: Sequence[str] | None = None
    ) -> Grid:
        overrides = self.reading.overrides
        return Grid(
            self.subset(only),
            resolve(methods, registry.METHODS, overrides),
            resolve(self.classifiers, registry.CLASSIFIERS, overrides),
            ks,
            self.seeds,
            self.reading.protocol,
        )

    @property
    def titles(self) -> dict[str, str]:
        return {task.id: task.title for task in self.tasks}

    @property
    def sources(self) -> dict[str, str]:
        return {task.id: task.source for task in self.tasks}

    @property
    def has_papers_classifiers(self) -> bool:
        return {name.lower() for name in self.classifiers} == set(PAPER_CLASSIFIERS)

    @property
    def setting(self) -> str:
        """What a title must add for its numbers to be understood."""
        parts = [counted(len(self.seeds), "seed")]
        if not self.has_papers_classifiers:
            parts.append(plain(" or ".join(self.classifiers)))
        if self.reading is not READINGS["protocol"]:
            parts.append(f"read as: {self.reading.about}")
        return ", ".join(parts)

    def missing_notes(self, only: Sequence[str] | None = None) -> list[str]:
        """Say which of the paper's rows are absent and how to get them, and which are in doubt."""
        absent: dict[str, list[str]] = {}
        for entry in entries("paper"):
            if entry.id not in self.titles and (only is None or entry.id in only):
                why = self.tasks.missing.get(entry.id, "Not among the datasets asked for.")
                absent.setdefault(why, []).append(entry.title)
        notes = [f"Missing rows: {', '.join(titles)}. {why}" for why, titles in absent.items()]
        return notes + [note for task in self.subset(only) for note in task.notes]
