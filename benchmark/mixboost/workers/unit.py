"""The unit of work, and the messages a worker sends about it."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from mixboost.data.task import Task
from mixboost.experiment.protocol import MinorityRows, Protocol
from mixboost.plugins.specs import Spec

Row = dict[str, Any]


class Cell(NamedTuple):
    key: int
    method: Spec
    classifier: Spec | None


@dataclass(frozen=True)
class Unit:
    """Cells that share one split."""

    task: Task
    k: MinorityRows
    seed: int
    protocol: Protocol
    cells: list[Cell]
    purpose: str = "score"  # or "inspect" for each method's kind, or "show" for its rows


class Starting(NamedTuple):
    """Sent before each step, so that a crash or a hang can be pinned on these cells."""

    culprit: str
    keys: list[int]
    loading: bool = False


class Finished(NamedTuple):
    key: int
    row: Row


def unscored(status: str, reason: str) -> Row:
    return {"status": status, "reason": reason}
