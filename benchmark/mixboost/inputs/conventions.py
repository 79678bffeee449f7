"""Settle cells that can be read in several ways, such as 1.234 and 01/02/2025."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from mixboost.inputs.cells import CellError, refuse, shown


@dataclass(frozen=True)
class Conventions:
    """The decimal marks, or the orders of day and month, that a column's cells allow."""

    cells: pa.Array
    allowed: dict[str, np.ndarray]  # for each convention, the cells that it can read
    is_doubtful: np.ndarray  # the cells whose value depends on the convention
    name: str
    doubt: str
    option: str

    @property
    def possible(self) -> list[str]:
        return [convention for convention, can_read in self.allowed.items() if can_read.all()]

    def choose(self, preferred: Iterable[str | None]) -> str | None:
        """Return the only one that reads every cell, or else the first of `preferred` that does."""
        possible = self.possible
        if not possible:
            first, *_, last = sorted(int(can_read.argmin()) for can_read in self.allowed.values())
            both = f"{shown(self.cells, last)} and {shown(self.cells, first)}"
            raise CellError(last, f"{both} have different {self.name}s.")
        if len(possible) == 1:
            return possible[0]
        return next((convention for convention in preferred if convention in possible), None)

    def of_cells(self, chosen: str | None) -> np.ndarray:
        """Return each cell's convention: the chosen one, or the only one that can read the cell."""
        if chosen in self.possible:
            return np.full(len(self.cells), chosen)
        if chosen in self.allowed and self.is_doubtful.any():
            # The doubtful cells are likely written as this one is, and would be misread.
            problem = f"{{}} has another {self.name} than the rows that were learned from."
            refuse(self.cells, ~self.allowed[chosen], problem)
        refuse(self.cells, self.is_doubtful, self.doubt, self.option)
        return np.select(list(self.allowed.values()), list(self.allowed), "")
