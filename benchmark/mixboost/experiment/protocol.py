"""The choices that the paper leaves open and that belong to no one method or classifier."""

from dataclasses import dataclass
from typing import Literal

MinorityRows = int | Literal["all"]


@dataclass(frozen=True)
class Protocol:
    """The defaults are the protocol; any other value is a reading of the paper, or outside it."""

    scaling: Literal["z-score", "min-max", "unit-norm"] = "z-score"
    scaling_rows: Literal["cut", "all"] = "cut"
    threshold: Literal["half", "label-mean", "best-on-test"] = "half"
    round_labels: bool = False


DEFAULT_PROTOCOL = Protocol()
