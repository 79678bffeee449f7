"""Make a task of a user's own table, and say what was decided on the way."""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from mixboost.data.reading.labels import choose_minority, class_names, find_target
from mixboost.data.reading.leaks import Finding, count_duplicates, look_alikes, screen_column
from mixboost.data.reading.sheet import Column, Sheet, listing, no_rows
from mixboost.data.reading.values import feature_values, looks_like_number
from mixboost.data.task import Task
from mixboost.errors import MixboostError

SEED_NAME = "user"


def user_task(task_id: str, sheet: Sheet, target: str | None, minority_label: str | None) -> Task:
    if not sheet.row_numbers:
        raise no_rows(sheet.name)
    if len(sheet.columns) < 2:
        raise MixboostError(
            f"{sheet.name} needs at least two columns, a feature and the labels. "
            "In a text file, separate them by commas, semicolons or tabs."
        )
    target_column = find_target(sheet, target)
    features = [column for column in sheet.columns if column is not target_column]
    X, categorical, feature_notes = _read_features(sheet, features)
    y, label_notes = _read_labels(sheet, target_column, minority_label)
    notes = [*label_notes, *sheet.notes, *feature_notes]
    if duplicates := count_duplicates(X, y):
        notes.append(
            f"Duplicate rows: {duplicates:,} of {len(y):,}. They are kept, and a copy on each side "
            "of a split flatters the scores."
        )
    return Task(task_id, task_id, task_id, SEED_NAME, X, y, categorical, tuple(notes))


def _read_labels(
    sheet: Sheet, target: Column, minority_label: str | None
) -> tuple[NDArray[np.int8], list[str]]:
    labels = class_names(sheet, target)
    minority = choose_minority(sheet, target, labels, minority_label)
    is_minority = labels == minority
    count, rest = int(is_minority.sum()), labels[~is_minority]
    notes = [
        f"The target of {sheet.name} is {target.name!r}: the minority is {minority!r} "
        f"({count:,} of {len(labels):,} rows), against {listing(sorted(set(rest)))}."
    ]
    notes += look_alikes(target.name, sorted(set(labels)))
    if count > len(rest):
        notes.append("The class chosen as the minority is the larger one.")
    return is_minority.astype(np.int8), notes


def _read_features(
    sheet: Sheet, columns: list[Column]
) -> tuple[NDArray[np.float64], tuple[int, ...], list[str]]:
    kept: list[NDArray[np.float64]] = []
    categorical: dict[int, str] = {}
    findings = defaultdict(list)
    notes = []
    for column in columns:
        values, levels = feature_values(sheet, column)
        if finding := screen_column(column.name, values, categorical=bool(levels)):
            findings[finding].append(column.name)
        if finding in (None, Finding.DOUBTFUL):
            if levels:
                categorical[len(kept)] = column.name
                notes += _level_notes(column, levels)
            kept.append(values)
    notes += [finding.value.format(listing(names)) for finding, names in findings.items()]
    if not kept:
        raise MixboostError(f"{sheet.name} has no usable feature. {' '.join(notes)}")

    X = np.array(kept).T.copy()
    # One bit pattern for zero and one for NaN, whichever format they came from.
    X += 0.0
    missing = np.isnan(X)
    X[missing] = np.nan
    if categorical:
        notes.append(f"Read as categorical: {listing(categorical.values())}.")
    if missing.any():
        notes.append(f"Missing values: {missing.sum():,} of {X.size:,} cells.")
    return X, tuple(categorical), notes


def _level_notes(column: Column, levels: list[str]) -> list[str]:
    notes = look_alikes(column.name, levels)
    texts = [level for level in levels if not looks_like_number(level)]
    if not column.nominal and len(texts) < len(levels):
        notes.append(f"{column.name!r} has numbers, but is categorical for its {listing(texts)}.")
    return notes
