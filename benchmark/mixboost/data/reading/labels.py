"""Choose the target column and its minority class."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from mixboost.data.reading.sheet import Sheet
from mixboost.errors import MixboostError
from mixboost.inputs.cells import Column
from mixboost.inputs.columns import level_name, number_name, spelling_key
from mixboost.wording import quoted

MAX_CLASSES = 20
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
        raise sheet.error(
            int((labels == EMPTY).argmax()),
            target,
            f"the label is missing ({empty:,} of {len(labels):,} rows have none). "
            f"Fill it in, remove the row, or name another column with --target.{hint}",
        )
    if len(classes) == 1 and not empty:
        raise MixboostError(
            f"{place}: every row has the label {classes[0]!r}, and two classes are needed. "
            "If the labels are in another column, name it with --target."
        )
    if wanted is not None:
        return _class_named(place, classes, wanted)
    if len(classes) > MAX_CLASSES:
        raise MixboostError(
            f"{place}: {len(classes):,} different values look like measurements or names, not "
            "classes. Name the column of labels with --target, or set one value against the rest "
            "with --minority-label."
        )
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
