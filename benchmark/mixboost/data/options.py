"""What a user can say about their own table."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, Self

from mixboost.errors import MixboostError
from mixboost.inputs.notation import DATE_ORDERS, DECIMAL_MARKS, FOR_UNLABELLED
from mixboost.wording import listing


@dataclass(frozen=True)
class TableOptions:
    """Each is named as on the command line, and none applies to a task of the catalogue."""

    target: str | None = None
    minority_label: str | None = None
    group: str | None = None
    time: str | None = None
    drop: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    dates: str | None = None
    decimal: str | None = None
    unlabelled: str | None = None

    def __post_init__(self) -> None:
        choices = {"dates": DATE_ORDERS, "decimal": DECIMAL_MARKS, "unlabelled": FOR_UNLABELLED}
        for name, allowed in choices.items():
            if (given := getattr(self, name)) not in (None, *allowed):
                raise MixboostError(f"--{name} must be {listing(allowed, 'or')}, not {given!r}.")

    @classmethod
    def among(cls, arguments: Mapping[str, Any]) -> Self:
        """Pick them from a command's arguments, where a name may be a number, or one of many."""
        found: dict[str, Any] = {}
        for field in fields(cls):
            if (given := arguments.get(field.name)) is None:
                continue
            if field.default == ():
                several = [given] if isinstance(given, str | int) else given
                found[field.name] = tuple(map(str, several))
            else:
                found[field.name] = str(given)
        return cls(**found)

    @property
    def about_columns(self) -> list[str]:
        """Those given that would change a task's features or splits."""
        return [f"--{name}" for name in ("group", "time", "drop", "keep") if getattr(self, name)]


NO_OPTIONS = TableOptions()
