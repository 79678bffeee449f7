"""The choices that the paper leaves open and that belong to no one method or classifier."""

from dataclasses import dataclass, field
from typing import Literal

from mixboost.experiment.splitters import HalfSplitter, Splitter

Threshold = Literal["half", "label-mean", "best-on-test"]


@dataclass(frozen=True)
class Protocol:
    """The defaults are the protocol; any other value is a reading of the paper, or outside it."""

    splitter: Splitter = field(default_factory=HalfSplitter)
    scaling: Literal["z-score", "min-max", "unit-norm"] = "z-score"
    scaling_rows: Literal["cut", "all"] = "cut"
    threshold: Threshold = "half"
    round_labels: bool = False


DEFAULT_PROTOCOL = Protocol()
