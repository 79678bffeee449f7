"""Choose the target column, and its minority class or its several classes."""

from collections import Counter
from collections.abc import Collection

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mixboost.data.reading.sheet import Sheet
from mixboost.errors import MixboostError
from mixboost.inputs.cells import Column, Kind
from mixboost.inputs.classes import are_measurements
from mixboost.inputs.columns import level_name, number_name, spelling_key
from mixboost.wording import quoted

MAX_CLASSES = 50
EMPTY = ""
YES_AND_NO = [("yes", "no"), ("y", "n"), ("true", "false"), ("1", "0"), ("positive", "negative")]

Labels = NDArray[np.object_]


def find_target(sheet: Sheet, wanted: str | None) -> Column:
    """The column asked for, or else the one the file names, or else the last."""
    wanted = sheet.target if wanted is None else wanted
    return sheet.columns[-1] if wanted is None else sheet.column(wanted, "to be the --target")


def class_names(sheet: Sheet, target: Column) -> Labels:
    """Each row's class, or EMPTY. Of 1 and 1.0, or no and NO, the commonest spelling stands."""
    encoded = target.with_nulls().dictionary_encode()
    texts = [*map(str, encoded.dictionary.to_pylist()), EMPTY]
    codes = encoded.indices.fill_null(len(texts) - 1).to_numpy()
    keys, spellings = [spelling_key(text, target.verbatim) for text in texts], {EMPTY: EMPTY}
    for code in np.argsort(-np.bincount(codes), kind="stable"):
        shown = keys[code] if number_name(texts[code]) else level_name(texts[code], verbatim=True)
        spellings.setdefault(keys[code], shown)
    labels = np.array([spellings[key] for key in keys], dtype=object)[codes]
    if (infinite := (labels == "inf") | (labels == "-inf")).any():
        raise sheet.error(int(infinite.argmax()), target, "the label is infinite.")
    return labels


def several_classes(sheet: Sheet, target: Column, labels: Labels) -> tuple[str, ...]:
    """Return the sorted names of three or more classes; nothing if there are fewer."""
    counts = Counter(labels)
    empty = counts.pop(EMPTY, 0)
    if len(counts) < 3:
        return ()
    refuse_other_than_classes(sheet, target, counts)
    if empty:
        raise missing_labels(
            sheet,
            target,
            labels,
            " Or give --unlabelled skip. They count as the majority only with --minority-label.",
        )
    for name in (name for name, rows in counts.items() if rows == 1):
        raise sheet.error(
            int((labels == name).argmax()),
            target,
            f"the class {name!r} has only this row, and each of the {len(counts)} classes needs "
            "two: one to train on and one to test. Correct the label or remove the row, or set "
            "one class against the rest with --minority-label.",
        )
    return sorted_classes(counts)


def sorted_classes(names: Collection[str]) -> tuple[str, ...]:
    """Return the names in the order that scikit-learn would give the labels."""
    return tuple(sorted(names, key=float if all(map(number_name, names)) else None))


def class_codes(labels: Labels, classes: tuple[str, ...]) -> NDArray[np.int8]:
    return pd.Index(classes).get_indexer(labels).astype(np.int8)


def refuse_other_than_classes(sheet: Sheet, target: Column, counts: Counter[str]) -> None:
    if len(counts) < 3:
        return
    place = f"{sheet.name}, column {target.name!r}"
    way_out = (
        "Name the column of labels with --target, or set one value against the rest with "
        "--minority-label."
    )
    if all(map(number_name, counts)) and target.declared is not Kind.LEVELS:
        names = sorted_classes(counts)
        if are_measurements(np.array(names, float), np.array([counts[name] for name in names])):
            raise MixboostError(
                f"{place}: its {len(counts):,} different numbers look like measurements, and the "
                f"harness does not score regression. {way_out} If they are classes, write them "
                "as words."
            )
    if len(counts) > MAX_CLASSES:
        raise MixboostError(
            f"{place}: its {len(counts):,} different values are past the limit of {MAX_CLASSES} "
            f"classes. {way_out}"
        )


def missing_labels(sheet: Sheet, target: Column, labels: Labels, hint: str) -> MixboostError:
    is_empty = labels == EMPTY
    return sheet.error(
        int(is_empty.argmax()),
        target,
        f"the label is missing ({is_empty.sum():,} of {len(labels):,} rows have none). "
        f"Fill it in, remove the row, or name another column with --target.{hint}",
    )


def choose_minority(
    sheet: Sheet, target: Column, labels: Labels, wanted: str | None, partly_labelled: bool = False
) -> str:
    """The class asked for, or else the rarer of two.

    Empty labels are a class beside one rarer value, and beside any if `partly_labelled`.
    """
    counts = Counter(labels)
    empty = counts.pop(EMPTY, 0)
    classes = [name for name, _ in counts.most_common()]
    place = f"{sheet.name}, column {target.name!r}"
    only_positives = len(classes) == 1 and (empty > counts.total() or (empty and wanted))
    if empty and not only_positives and not (partly_labelled and len(classes) > 1):
        hint = " Or give --unlabelled skip, or --unlabelled majority."
        if not classes:
            hint = " At least one known positive is needed."
        elif len(classes) == 1:
            hint = f" If {classes[0]!r} marks the positives, say so with --minority-label."
        raise missing_labels(sheet, target, labels, hint)
    if len(classes) == 1 and not empty:
        raise MixboostError(
            f"{place}: every row has the label {classes[0]!r}, and two classes are needed. "
            "If the labels are in another column, name it with --target."
        )
    if wanted is not None:
        return _class_named(place, classes, wanted)
    refuse_other_than_classes(sheet, target, counts)
    if len(classes) > 2:
        rarest = classes[-1]
        raise MixboostError(
            f"{place}: there are {len(classes)} classes ({quoted(classes)}); the rarest, "
            f"{rarest!r}, is first seen on {sheet.row_word} "
            f"{sheet.row_numbers[int((labels == rarest).argmax())]}. Set one against the rest with "
            "--minority-label, or name another column with --target."
        )
    if len(classes) == 2 and empty > counts[classes[0]]:
        return _affirming(place, classes)
    if len(classes) == 2 and counts[classes[0]] == counts[classes[1]]:
        raise MixboostError(
            f"{place}: the classes {quoted(classes)} are equally common. "
            "Choose one with --minority-label."
        )
    return classes[-1]


def _class_named(place: str, classes: list[str], wanted: str) -> str:
    text = wanted.strip().encode(errors="backslashreplace").decode()
    alike = [name for name in classes if spelling_key(name) == spelling_key(text)]
    if not alike:
        raise MixboostError(
            f"{place}: no row has the --minority-label {wanted!r}. "
            f"The labels are {quoted(classes)}."
        )
    return text if text in alike else alike[0]


def _affirming(place: str, classes: list[str]) -> str:
    """Among the few rows that were checked, the positives need not be the rarer."""
    by_key = {spelling_key(name): name for name in classes}
    for yes, no in YES_AND_NO:
        if by_key.keys() == {yes, no}:
            return by_key[yes]
    raise MixboostError(
        f"{place}: most labels are empty, so either of {quoted(classes)} could be the one to "
        "look for. Name it with --minority-label."
    )
