"""Find out what each plug-in is and does, anew on every command."""

import uuid
from collections.abc import Sequence
from dataclasses import replace

from mixboost.data.task import Task
from mixboost.errors import MixboostError
from mixboost.experiment.protocol import DEFAULT_PROTOCOL
from mixboost.experiment.small_tasks import probe_k, probe_tasks, trimmed
from mixboost.plugins.spec import Behaviour, ProbedOn, Spec
from mixboost.progress import say
from mixboost.runs.grid import Grid
from mixboost.scores import OK, SCORED, MinorityRows
from mixboost.workers.team import Team
from mixboost.workers.unit import Cell, Outcome, Purpose, Unit


class Identities:
    """A plug-in is probed on the fixed tasks. If it shows nothing there, on each of its own.

    One that fails there too gets a random digest, so that no stored score is taken for it.
    """

    def __init__(self, team: Team) -> None:
        self.team = team
        self.command = uuid.uuid4()
        self.whole: dict[str, bool] = {}
        self.on_fixed: dict[tuple[str, MinorityRows], Outcome] = {}
        self.on_own: dict[tuple[str, MinorityRows, Task], Behaviour] = {}

    def learn(self, grid: Grid) -> None:
        plugins = [spec for spec in (*grid.methods, *grid.classifiers) if not spec.builtin]
        self._probe_fixed(plugins, grid.minority_rows)
        wanted = [
            (spec, k, task)
            for spec in plugins
            for k in grid.minority_rows
            if self.on_fixed[spec.handle, probe_k(k)].status != OK
            and not self.on_fixed[spec.handle, probe_k(k)].stopped_worker
            for task in grid.tasks
            if (spec.handle, k, task) not in self.on_own
            and not grid.protocol.splitter.why_not(task, k)
        ]
        outcomes = self.team.try_out(
            *(
                Unit(trimmed(task, k), k, DEFAULT_PROTOCOL, [probing(key, spec, ProbedOn.ITS_TASK)])
                for key, (spec, k, task) in enumerate(wanted)
            )
        )
        for key, (spec, k, task) in enumerate(wanted):
            found = outcomes[key]
            self.on_own[spec.handle, k, task] = (
                Behaviour(found.digest, ProbedOn.ITS_TASK)
                if found.status in SCORED
                else self._unknown(spec)
            )

    def _probe_fixed(self, plugins: Sequence[Spec], ks: Sequence[MinorityRows]) -> None:
        wanted = [
            (spec, k)
            for spec in plugins
            for k in dict.fromkeys(map(probe_k, ks))
            if (spec.handle, k) not in self.on_fixed
        ]
        units = []
        for number, (spec, k) in enumerate(wanted):
            cells = [
                Cell(2 * number, spec, purpose=Purpose.INSPECT),
                probing(2 * number + 1, spec, ProbedOn.FIXED_TASKS),
            ]
            units.append(Unit(probe_tasks()[0], k, DEFAULT_PROTOCOL, cells))
        outcomes = self.team.try_out(*units)
        for number, (spec, k) in enumerate(wanted):
            self.whole[spec.handle] = loaded(spec, outcomes[2 * number]).whole
            found = self.on_fixed[spec.handle, k] = outcomes[2 * number + 1]
            if found.stopped_worker:
                say(f"On the probe, {found.reason}. So none of its stored scores can be used.")

    def is_whole(self, method: Spec) -> bool:
        return method.builtin.whole if method.builtin else self.whole[method.handle]

    def identified(self, spec: Spec, task: Task, k: MinorityRows) -> Spec:
        """Return the spec with its behaviour, for the cells of this task and k."""
        if spec.builtin:
            return spec
        fixed = self.on_fixed[spec.handle, probe_k(k)]
        if fixed.status == OK:
            return replace(spec, behaviour=Behaviour(fixed.digest, ProbedOn.FIXED_TASKS))
        return replace(spec, behaviour=self.on_own.get((spec.handle, k, task), self._unknown(spec)))

    def _unknown(self, spec: Spec) -> Behaviour:
        return Behaviour(f"{spec.handle} {self.command}")


def probing(key: int, spec: Spec, on: ProbedOn) -> Cell:
    return Cell(key, replace(spec, behaviour=Behaviour(probed_on=on)), purpose=Purpose.PROBE)


def loaded(spec: Spec, inspection: Outcome) -> Outcome:
    if inspection.status != OK:
        raise MixboostError(
            f"{spec.label} cannot be loaded:\n{inspection.traceback}{inspection.reason}"
        )
    return inspection
