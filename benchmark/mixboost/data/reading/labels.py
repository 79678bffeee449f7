"""Choose the target column and its minority class."""

from collections import Counter
from difflib import get_close_matches

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from mixboost.data.reading.sheet import Column, Sheet, listing
from mixboost.data.reading.values import level_name, parse_numbers, with_nulls
from mixboost.errors import MixboostError

MAX_CLASSES = 20


def find_target(sheet: Sheet, wanted: str | None) -> Column:
    """The column asked for, or else the one the file names, or else the last."""
    wanted = sheet.target if wanted is None else str(wanted)
    if wanted is None:
        return sheet.columns[-1]
    matches = [column for column in sheet.columns if column.name == wanted]
    if len(matches) > 1:
        raise MixboostError(f"{sheet.name} has {len(matches)} columns named {wanted!r}.")
    if not matches:
        names = [column.name for column in sheet.columns]
        close = get_close_matches(wanted, names, n=1)
        hint = f"Did you mean {close[0]!r}?" if close else f"Its columns are {listing(names)}."
        raise MixboostError(f"{sheet.name} has no column {wanted!r} to be the --target. {hint}")
    return matches[0]


def class_names(sheet: Sheet, target: Column) -> NDArray[np.object_]:
    """Each row's class as text, with one spelling for 1, 1.0 and +1."""
    cells = with_nulls(target.cells) if target.is_text else target.cells
    if cells.null_count:
        raise sheet.error(
            pc.index(cells.is_null(), True).as_py(),
            target,
            f"the label is missing ({cells.null_count:,} of {len(cells):,} rows have none). "
            "Fill it in, remove the row, or name another column with --target.",
        )
    encoded = cells.dictionary_encode()
    names = np.array(_spellings(encoded.dictionary, sheet.decimal_comma), dtype=object)
    labels = names[encoded.indices.to_numpy()]
    if (infinite := (labels == "inf") | (labels == "-inf")).any():
        raise sheet.error(int(infinite.argmax()), target, "the label is infinite.")
    return labels


def choose_minority(
    sheet: Sheet, target: Column, labels: NDArray[np.object_], wanted: str | None
) -> str:
    """The class asked for, or else the rarer of two."""
    counts = Counter(labels)
    classes = [name for name, _ in counts.most_common()]
    place = f"{sheet.name}, column {target.name!r}"
    if len(classes) == 1:
        raise MixboostError(
            f"{place}: every row has the label {classes[0]!r}, and two classes are needed. "
            "If the labels are in another column, name it with --target."
        )
    if wanted is not None:
        text = str(wanted).strip().encode(errors="backslashreplace").decode()
        (spelling,) = _spellings(pa.array([text]), "," in text)
        if spelling not in counts:
            raise MixboostError(
                f"{place}: no row has the --minority-label {wanted!r}. "
                f"The labels are {listing(classes)}."
            )
        return spelling
    if len(classes) > MAX_CLASSES:
        raise MixboostError(
            f"{place}: {len(classes):,} different values look like measurements or names, not "
            "classes. Name the column of labels with --target, or set one value against the rest "
            "with --minority-label."
        )
    if len(classes) > 2:
        rarest = classes[-1]
        raise MixboostError(
            f"{place}: there are {len(classes)} classes ({listing(classes)}); the rarest, "
            f"{rarest!r}, is first seen on {sheet.row_word} "
            f"{sheet.row_numbers[int((labels == rarest).argmax())]}. Set one against the rest with "
            "--minority-label, or name another column with --target."
        )
    if counts[classes[0]] == counts[classes[1]]:
        raise MixboostError(
            f"{place}: the classes {listing(classes)} are equally common. "
            "Choose one with --minority-label."
        )
    return classes[1]


def _spellings(levels: pa.Array, decimal_comma: bool) -> list[str]:
    numbers = levels if pa.types.is_floating(levels.type) else parse_numbers(levels, decimal_comma)
    spellings = []
    for level, number in zip(levels.to_pylist(), numbers.to_pylist(), strict=True):
        if number is not None:
            spellings.append(repr(number + 0.0).removesuffix(".0"))
        else:
            spellings.append(
                level.title() if level.lower() in ("true", "false") else level_name(level)
            )
    return spellings
