"""Give each column of a user's table its role, or stop where the data cannot tell."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from enum import Enum

import numpy as np

from mixboost.data.leaks import entities, giveaways, identifiers
from mixboost.data.leaks.entities import Verdict
from mixboost.data.leaks.groups import Grouping, equal_rows
from mixboost.data.leaks.unions import class_unions
from mixboost.errors import MixboostError
from mixboost.inputs.cells import Kind, shown
from mixboost.inputs.columns import Feature
from mixboost.wording import quoted


class LeftOut(Enum):
    """Why a column is no feature."""

    ASKED = "as asked"
    EMPTY = "no values"
    IDENTIFIER = "an identifier"
    TIME = "the time"
    LABEL = "the label in other words"
    LABELLED = "it only says which rows are labelled"


class Screen:
    """Decides on construction. `y` is 1 for the minority, or the code of one of `classes`.

    With several classes, every rule is applied to each class against the rest. A single column
    is also tried on any set of classes that it seems to mark.

    Attributes
    ----------
    left_out : dict
        Why each column that is no feature is none.
    grouping : Grouping
        Which rows stay on one side of every split.
    """

    def __init__(
        self,
        name: str,
        columns: Sequence[Feature],
        y: np.ndarray,
        is_labelled: np.ndarray,
        *,
        classes: Sequence[str] = (),
        left_out: dict[Feature, LeftOut],
        kept: Sequence[Feature],
        group_by: Sequence[Feature] | None,
    ) -> None:
        """`left_out`, `kept` and `group_by` are the user's choices; None leaves groups to us."""
        self.name = name
        self.columns = columns
        self.y = y
        self.classes = classes
        codes = {f"the class {each!r}": code for code, each in enumerate(classes)}
        codes = codes or {"the minority": 1}
        sides = {which: rarer_side(y == code) for which, code in codes.items()}
        # The rest of a large class are several classes, whose names would pass for entities.
        self.minorities = [side for side in sides.values() if np.ptp(y[side]) == 0]
        self.left_out = dict(left_out)
        self.kept = kept
        self.finds_groups = group_by is None
        self.grouping = Grouping(np.arange(len(y)))
        for column in group_by or ():
            self.grouping = self.grouping.with_entity(column) or self.grouping
        self._leave_out_identifiers()
        self._find_entities()
        self._stop_at_giveaways(self.y, sides, LeftOut.LABEL)
        if not is_labelled.all() and (is_labelled != y).any():
            which = "the labelled rows" if is_labelled.mean() <= 0.5 else "the unlabelled rows"
            sides = {which: rarer_side(is_labelled)}
            self._stop_at_giveaways(is_labelled, sides, LeftOut.LABELLED)
        self.grouping = self.grouping.with_copies(self.features)

    @property
    def features(self) -> list[Feature]:
        return [column for column in self.columns if column not in self.left_out]

    def _independent_rows(self, y: np.ndarray) -> np.ndarray:
        return self.grouping.with_copies(self.features).independent_rows(y)

    def _leave_out_identifiers(self) -> None:
        repeated = []
        for column in self.columns:
            if column.kind is Kind.EMPTY:
                self.left_out[column] = LeftOut.EMPTY
            elif column not in self.kept and identifiers.is_identifier(column):
                if not identifiers.holds_unread_measurements(column):
                    self.left_out.setdefault(column, LeftOut.IDENTIFIER)
                    repeated += [column] if identifiers.names_entities(column) else []
                elif column not in self.left_out:
                    example = shown(column.column.cells, int(np.isnan(column.values).argmin()))
                    raise MixboostError(
                        f"{self.name}: {column.name!r} has values such as {example}, which cannot "
                        "be read as numbers or dates. "
                        f"Convert them, or give {given('--drop', column)}."
                    )
        # Where not all can be kept together: first those that the class goes with, then the finest.
        repeated.sort(key=lambda column: (not self._goes_with_class(column), *finest(column)))
        for column in repeated:
            self._group(column)

    def _find_entities(self) -> None:
        features = self.features
        rows = self._independent_rows(self.y)
        settled = {*self.kept, *self.grouping.entities}
        for column in self.columns:
            is_used = self.finds_groups or column in self.grouping.entities
            if (
                is_used
                and column not in self.kept
                and any(entities.names_blocks(column, features, y) for y in self.minorities)
            ):
                raise MixboostError(
                    f"{self.name}: {column.name!r} seems to name each person or thing on its first "
                    "row only, as merged cells do. Fill it down, so that those rows can stay "
                    "together. If the rows have nothing in common, give --group none."
                )
        doubtful = []
        # The finest first: once its rows are together, what is constant within them looks plain.
        for column in sorted(self.columns, key=finest):
            if column in settled or self.left_out.get(column) is LeftOut.TIME:
                continue
            verdict = self._entity_verdict(column, features, rows)
            if verdict is Verdict.YES:
                if identifiers.could_identify(column):
                    self.left_out.setdefault(column, LeftOut.IDENTIFIER)
                self._group(column)
                rows = self._independent_rows(self.y)
            elif verdict is Verdict.PERHAPS:
                doubtful.append(column)
        for column in doubtful:
            if self._entity_verdict(column, features, rows) is not Verdict.NO:
                raise MixboostError(
                    f"{self.name}: rows with one value of {column.name!r} tend to be of one class. "
                    f"If it names a person or thing with several rows, give "
                    f"{given('--group', column)}; if it is a real category or measurement, "
                    f"{given('--keep', column)}."
                )

    def _entity_verdict(
        self, column: Feature, features: Sequence[Feature], rows: np.ndarray
    ) -> Verdict:
        return max(entities.entity_verdict(column, features, y, rows) for y in self.minorities)

    def _stop_at_giveaways(
        self, y: np.ndarray, sides: Mapping[str, np.ndarray], why: LeftOut
    ) -> None:
        for column in self.features:
            is_label = any(giveaways.is_the_label(column, each) for each in (y, *sides.values()))
            if is_label and column not in self.kept:
                self.left_out[column] = why
        undecided = [column for column in self.features if column not in self.kept]
        rows = self._independent_rows(y)
        found: list[Feature] = []
        marked = []
        for name, side in sides.items():
            if columns := giveaways.giving_away(undecided, side, rows):
                found += columns
                marked.append(name)
        for column in undecided:
            for codes in class_unions(column, y):
                side = rarer_side(np.isin(y, codes))
                if column not in found and giveaways.gives_away_alone(
                    column, side, rows, len(undecided)
                ):
                    found.append(column)
                    marked.append(f"the classes {quoted(self.classes[code] for code in codes)}")
        if not found:
            return
        found = list(dict.fromkeys(found))
        which_rows = marked[0] if len(set(marked)) == 1 else "certain classes"
        advice = (
            f"{self.name}: some values of {quoted(column.name for column in found)} mark "
            f"{which_rows} and almost nothing else. If that only shows how the rows were collected "
            f"or judged, give {given('--drop', *found)}; if it is a real predictor, known for new "
            f"rows too, {given('--keep', *found)}"
        )
        if (
            identifiers.could_identify(found[0])
            and entities.FEW_VALUES <= found[0].distinct <= len(y) / 2
        ):
            advice += f"; if it names things with several rows, {given('--group', found[0])}"
        raise MixboostError(f"{advice}.")

    def _goes_with_class(self, column: Feature) -> bool:
        # A customer's several visits to one shop count once.
        pairs = equal_rows([self.grouping.groups, column.values])
        rows = np.unique(pairs, return_index=True)[1]
        tallies = (giveaways.tally(column, y, rows) for y in self.minorities)
        return any(entities.class_purity(entities.without_gaps(each)) > 0 for each in tallies)

    def _group(self, column: Feature) -> None:
        if not self.finds_groups:
            return
        if grouping := self.grouping.with_entity(column):
            self.grouping = grouping
        elif self._goes_with_class(column):
            names = quoted(each.name for each in (*self.grouping.entities, column))
            raise MixboostError(
                f"{self.name}: the class goes with each of {names}, and no split can keep the rows "
                "of all together. Name the one that new cases will differ in with --group."
            )

    def notes(self) -> Iterator[str]:
        grouped = set(self.grouping.entities)
        for why in LeftOut:
            columns = [column for column in self.columns if self.left_out.get(column) is why]
            # Keeping an entity would let its rows part, so that is not suggested.
            is_final = why in (LeftOut.ASKED, LeftOut.EMPTY) or set(columns) & grouped
            if columns:
                undo = "" if is_final else " (--keep overrules)"
                yield f"Left out {quoted(c.name for c in columns)}: {why.value}{undo}."
        yield from self.grouping.notes()


def rarer_side(y: np.ndarray) -> np.ndarray:
    return y if y.mean() <= 0.5 else ~y


def finest(column: Feature) -> tuple[int, bool, str]:
    """Return a key that puts many values first, and does not depend on the table's order."""
    return -column.distinct, not identifiers.could_identify(column), column.name


def given(option: str, *columns: Feature) -> str:
    return " ".join(f"{option} {shlex.quote(column.name)}" for column in columns)
