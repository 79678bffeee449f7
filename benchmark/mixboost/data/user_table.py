"""Make a task of a user's own table, and say what was decided on the way."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from mixboost.data.leaks.identifiers import NUMBERING_NAME, is_named
from mixboost.data.leaks.screen import LeftOut, Screen
from mixboost.data.options import TableOptions
from mixboost.data.reading import limits
from mixboost.data.reading.labels import (
    EMPTY,
    Labels,
    choose_minority,
    class_codes,
    class_names,
    find_target,
    several_classes,
)
from mixboost.data.reading.sheet import Sheet, no_rows
from mixboost.data.target import SeveralClasses, Target
from mixboost.data.task import USERS, Task
from mixboost.errors import MixboostError
from mixboost.inputs.cells import Column, Kind, matches, shown
from mixboost.inputs.columns import ColumnReader, Feature, Habits
from mixboost.inputs.levels import width_of
from mixboost.inputs.notation import SKIP
from mixboost.wording import counted, quoted, some

NO_GROUP = "none"


@dataclass(frozen=True)
class UserTable:
    """A task, with the columns that it was made from."""

    task: Task
    sheet: Sheet
    screen: Screen
    features: list[Feature]  # the columns of the task's X
    is_unlabelled: NDArray[np.bool_]
    classes: set[str]
    minority: str  # of several classes, the smallest


def user_table(
    task_id: str, sheet: Sheet, options: TableOptions, *, for_ranking: bool = False
) -> UserTable:
    """`for_ranking` allows empty labels, and puts the features in an order of their own."""
    if not sheet.row_numbers:
        raise no_rows(sheet.name)
    if len(sheet.columns) < 2:
        raise MixboostError(
            f"{sheet.name} needs at least two columns, a feature and the labels. "
            "In a text file, separate them by commas, semicolons or tabs."
        )
    target = find_target(sheet, options.target)
    labels = class_names(sheet, target)
    is_empty = labels == EMPTY
    if options.unlabelled == SKIP and is_empty.any():
        return _labelled_part(task_id, sheet, target, labels, options)
    is_two_class = for_ranking or options.minority_label is not None
    classes = () if is_two_class else several_classes(sheet, target, labels)
    if classes:
        y = class_codes(labels, classes)
        minority = classes[np.bincount(y).argmin()]
        label_notes = _class_notes(sheet, target, SeveralClasses.of(y, classes))
    else:
        allows_empty = for_ranking or options.unlabelled is not None
        minority = choose_minority(sheet, target, labels, options.minority_label, allows_empty)
        y = (labels == minority).astype(np.int8)
        label_notes = _label_notes(sheet, target, labels, minority)
    screen, times = _screened(sheet, target, y, classes, ~is_empty, options)
    features = screen.features
    notes = [
        *label_notes,
        *sheet.notes,
        *screen.notes(),
        *_kind_notes(features),
    ]
    if not features:
        raise MixboostError(f"{sheet.name} has no usable feature. {' '.join(screen.notes())}")
    if for_ranking:
        features = sorted(features, key=_by_content)
    positions = {feature: at for at, feature in enumerate(features)}
    task = Task(
        id=task_id,
        title=task_id,
        source=task_id,
        seed_name=USERS,
        X=matrix(features),
        y=y,
        classes=classes,
        levels={at: feature.levels for at, feature in enumerate(features) if feature.levels},
        texts=tuple(at for at, feature in enumerate(features) if feature.kind is Kind.TEXT),
        notes=tuple(notes),
        groups=screen.grouping.groups if screen.grouping.groups.max() + 1 < len(y) else None,
        times=times,
        columns=tuple(
            (column.name, positions.get(column))
            for column in screen.columns
            if not column.column.is_index or column not in screen.left_out
        ),
    )
    return UserTable(task, sheet, screen, features, is_empty, set(labels) - {EMPTY}, minority)


def _labelled_part(
    task_id: str, sheet: Sheet, target: Column, labels: Labels, options: TableOptions
) -> UserTable:
    is_empty = labels == EMPTY
    classes = set(labels) - {EMPTY}
    if len(classes) < 3:
        # Chosen now, as among the few rows that were checked the positives need not be the rarer.
        minority = choose_minority(sheet, target, labels, options.minority_label, True)
        options = replace(options, minority_label=minority)
    if len(classes) == 1:
        raise MixboostError(
            f"{sheet.name}: every labelled row is {classes.pop()!r}, so the others cannot be "
            "skipped. Leave out --unlabelled to count them as the majority."
        )
    labelled = sheet.take(np.flatnonzero(~is_empty))
    labelled.notes = [*sheet.notes, f"Skipped {counted(is_empty.sum(), 'row')} with no label."]
    return user_table(task_id, labelled, options)


def _by_content(feature: Feature) -> tuple[bool, int, float, str]:
    """Random draws go by position, so the order of a file's columns would change its scores."""
    return bool(feature.levels), -feature.distinct, feature.present.mean(), feature.name


def check_encoded_size(name: str, task: Task) -> None:
    rows = len(task.y)
    width = task.X.shape[1] + sum(width_of(len(names)) - 1 for names in task.levels.values())
    if rows * width > limits.MAX_ENCODED_CELLS:
        raise MixboostError(
            f"{name} is {width:,} columns wide once its categories are encoded, which for "
            f"{rows:,} rows is more than the limit of {limits.MAX_ENCODED_CELLS:,} cells. "
            "Use fewer rows, or --drop columns with many categories."
        )


def matrix(features: Sequence[Feature]) -> NDArray[np.float64]:
    X = np.column_stack([feature.values for feature in features])
    # One bit pattern for zero and one for NaN, whichever format they came from.
    X += 0.0
    X[np.isnan(X)] = np.nan
    return X


def _label_notes(sheet: Sheet, target: Column, labels: Labels, minority: str) -> Iterator[str]:
    count, rest = int((labels == minority).sum()), set(labels) - {minority}
    against = [quoted(sorted(rest - {EMPTY})), "the empty labels" if EMPTY in rest else ""]
    yield (
        f"The target of {sheet.name} is {target.name!r}: the minority is {minority!r} "
        f"({count:,} of {len(labels):,} rows), against {' and '.join(filter(None, against))}."
    )
    if count > len(labels) / 2:
        yield "The class chosen as the minority is the larger one."


def _class_notes(sheet: Sheet, column: Column, target: Target) -> Iterator[str]:
    sizes = [f"{target.names[code]!r} ({target.counts[code]:,})" for code in target.by_size[::-1]]
    rare = [repr(target.names[code]) for code in target.by_size[::-1] if code in target.rare]
    yield (
        f"The target of {sheet.name} is {column.name!r}, with {len(sizes)} classes: {some(sizes)}. "
        f"The rare ones are {some(rare)}. --minority-label sets one class against the rest."
    )


def _screened(
    sheet: Sheet,
    target: Column,
    y: NDArray[np.int8],
    classes: tuple[str, ...],
    is_labelled: NDArray[np.bool_],
    options: TableOptions,
) -> tuple[Screen, NDArray[np.float64] | None]:
    """Apply the user's choices, and leave the other columns to the screen."""
    ungrouped = (options.group or "").lower() == NO_GROUP and not sheet.named(NO_GROUP)
    group_name = None if ungrouped else options.group
    group, time, drop, keep = (
        _chosen(sheet, target, option, names)
        for option, names in (
            ("--group", [group_name]),
            ("--time", [options.time]),
            ("--drop", options.drop),
            ("--keep", options.keep),
        )
    )
    if both := [column.name for column in drop if column in keep]:
        raise MixboostError(f"{quoted(both)} cannot be given to both --drop and --keep.")
    index = [column for column in sheet.columns if column.is_index]
    reasons = {
        **dict.fromkeys([*index, *group], LeftOut.IDENTIFIER),
        **dict.fromkeys(drop, LeftOut.ASKED),
        **dict.fromkeys(time, LeftOut.TIME),
    }
    unused = {column: why for column, why in reasons.items() if column not in keep}
    habits = sheet.habits(options.dates, options.decimal)
    read = {
        column: _read(sheet, column, habits, is_needed=column not in unused or column in time)
        for column in sheet.columns
        if column is not target
    }
    screen = Screen(
        sheet.name,
        list(read.values()),
        y,
        is_labelled,
        classes=classes,
        left_out={read[column]: why for column, why in unused.items()},
        kept=[read[column] for column in keep],
        group_by=[read[column] for column in group] if options.group else None,
    )
    return screen, _times(sheet, read[time[0]]) if time else None


def _chosen(sheet: Sheet, target: Column, option: str, given: Sequence[str | None]) -> list[Column]:
    names: list[str] = []
    for text in filter(None, given):
        is_list = option in ("--drop", "--keep") and not sheet.named(text)
        names += text.split(",") if is_list else [text]
    columns = [sheet.column(name, f"for {option}") for name in names]
    if target in columns:
        raise MixboostError(
            f"{sheet.name}: {target.name!r} is the target, so it cannot be given to {option}. "
            "If the labels are in another column, name it with --target."
        )
    return columns


def _read(sheet: Sheet, column: Column, habits: Habits, is_needed: bool) -> Feature:
    try:
        return sheet.read(column, habits)
    except MixboostError:
        # An identifier may have one A17 among its whole numbers.
        is_code = column.is_text and is_named(column.name, NUMBERING_NAME)
        if is_needed and (not is_code or matches(column.cells, r"\d[.,]\d").any()):
            raise
        return ColumnReader().fit_levels(column)


def _times(sheet: Sheet, time: Feature) -> NDArray[np.float64]:
    if time.levels:
        raise MixboostError(
            f"{sheet.name}: --time needs dates or numbers, but {time.name!r} holds text such as "
            f"{shown(time.column.cells, int(np.isnan(time.values).argmin()))}."
        )
    if (gaps := np.isnan(time.values)).any():
        raise sheet.error(int(gaps.argmax()), time.column, "the time is missing. Fill it in.")
    return time.values


def _kind_notes(features: Sequence[Feature]) -> Iterator[str]:
    kinds = {kind: [f.name for f in features if f.kind is kind] for kind in Kind}
    read = [f"{quoted(names)} ({kind.value})" for kind, names in kinds.items() if names]
    yield f"Features: {'; '.join(read)}."
    if gaps := sum(len(feature.values) - len(feature.present) for feature in features):
        yield f"Missing values: {gaps:,} of {len(features) * len(features[0].values):,} cells."
