"""Read Weka's ARFF, dense or sparse, and KEEL's dialect of it.

SciPy's reader rejects KEEL headers and sparse rows, and drops surplus cells in silence.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import starmap

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mixboost.data.reading.limits import check_shape
from mixboost.data.reading.sheet import Line, Sheet, gather_columns
from mixboost.errors import MixboostError
from mixboost.inputs.cells import MISSING, Column, Kind
from mixboost.inputs.notation import DAY_FIRST, MONTH_FIRST, POINT, YEAR_FIRST
from mixboost.wording import quoted

Lines = Iterator[tuple[int, str]]

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(
    rf"@attribute\s+(?P<name>{_QUOTED}|[^\s{{]+)\s*"
    r"(?:\{(?P<levels>.*)\}|(?<=\s)(?P<type>numeric|real|integer|string|date)\b(?P<format>.*))",
    re.IGNORECASE,
)
# The optional number is a sparse row's column index.
_CELL = re.compile(rf"(?:^|,)\s*((?:\d+\s+)?(?:{_QUOTED})(?=\s*(?:,|$))|[^,]*)")
_TOKEN = re.compile(rf"{_QUOTED}|[^\s,]+")
_WEIGHT = re.compile(r"(?<=[^,\s])\s*,\s*\{\s*[\d.]+(?:[eE][-+]?\d+)?\s*\}$")
_BEFORE_COMMENT = re.compile(rf"(?:{_QUOTED}|[^%])*")
# The letters of Java's SimpleDateFormat, as strptime has them.
_DATE_FIELDS = {
    "yyyy": "%Y",
    "yy": "%y",
    "MMMM": "%B",
    "MMM": "%b",
    "MM": "%m",
    "M": "%m",
    "dd": "%d",
    "d": "%d",
    "DDD": "%j",
    "HH": "%H",
    "H": "%H",
    "hh": "%I",
    "h": "%I",
    "mm": "%M",
    "ss": "%S",
    "SSS": "%f",
    "a": "%p",
    "EEEE": "%A",
    "EEE": "%a",
    "z": "%Z",
    "zzz": "%Z",
    "Z": "%z",
    "XXX": "%z",
}


@dataclass(frozen=True)
class _Attribute:
    name: str
    levels: list[str] | None
    is_string: bool
    date_format: str


def is_arff(sample: str) -> bool:
    return re.search(r"(?im)^[ \t]*@(relation|attribute)\s", sample) is not None


def read_arff(name: str, text: Iterable[str], line_count: int = 0) -> Sheet:
    """Read the lines of ``text``. ``line_count`` lets too large a file be refused at once."""
    lines = _content_lines(text)
    attributes, target = _read_header(name, lines)
    check_shape(name, line_count - len(attributes), len(attributes))
    # What a sparse row leaves out is zero, or a nominal attribute's first level.
    omitted = [attribute.levels[0] if attribute.levels else "0" for attribute in attributes]
    weighted: list[int] = []

    def cells_of(number: int, line: str) -> Line:
        if line[-1] == "}" and (weight := _WEIGHT.search(line)):
            weighted.append(number)
            line = line[: weight.start()]
        if line[0] == "{":
            return number, _sparse_row(name, number, line, omitted)
        cells = _values(line)
        # Weka takes spaces between values too, where KEEL takes them as part of one.
        is_parted = len(cells) >= len(attributes) or "," in re.sub(_QUOTED, "", line)
        return number, cells if is_parted else _tokens(line)

    arrays, numbers = gather_columns(name, starmap(cells_of, lines), len(attributes))
    sheet = Sheet(name, list(map(_column, attributes, arrays, strict=True)), numbers, target=target)
    sheet.decimal = POINT
    for attribute, column in zip(attributes, sheet.columns, strict=True):
        if attribute.levels is not None:
            _check_levels(sheet, column, attribute.levels)
    if weighted:
        sheet.notes.append(f"Each row counts once, though {len(weighted):,} have a weight.")
    return sheet


def _column(attribute: _Attribute, cells: pa.Array) -> Column:
    if attribute.levels is None and not attribute.is_string:
        is_date = "y" in attribute.date_format
        return _date_column(attribute, cells) if is_date else Column(attribute.name, cells)
    gaps = {"", "?", "<null>"} | (MISSING - set(attribute.levels) if attribute.levels else set())
    cells = pc.if_else(pc.is_in(cells, pa.array(sorted(gaps))), None, cells)
    return Column(attribute.name, cells, Kind.LEVELS, verbatim=True)


def _date_column(attribute: _Attribute, cells: pa.Array) -> Column:
    """Rewrite dates of the declared format with the year first. The reader gives the century."""

    def as_strptime(field: re.Match[str]) -> str:
        return _DATE_FIELDS.get(field[0], field[0].strip("'"))

    declared = re.sub(r"'[^']*'|([A-Za-z])\1*", as_strptime, attribute.date_format)
    try:
        dates = pd.to_datetime(cells.to_pandas(), format=declared, errors="coerce", utc=True)
    except ValueError, re.error:  # a format that strptime has no equal for
        dates = pd.Series(pd.NaT, range(len(cells)))
    if dates.isna().all():
        order = {"d": DAY_FIRST, "M": MONTH_FIRST}.get(attribute.date_format[0])
        return Column(attribute.name, cells, date_order=order)
    year = "%y" if "%y" in declared else "%Y"
    texts = dates.dt.strftime(f"{year}-%m-%d %H:%M:%S.%f")
    rewritten = pa.array(texts, cells.type, from_pandas=True)
    return Column(attribute.name, pc.coalesce(rewritten, cells), date_order=YEAR_FIRST)


def _content_lines(text: Iterable[str]) -> Lines:
    for number, line in enumerate(text, start=1):
        if "%" in line and (content := _BEFORE_COMMENT.match(line)):
            line = content[0]
        if line := line.strip():
            yield number, line


def _read_header(name: str, lines: Lines) -> tuple[list[_Attribute], str | None]:
    attributes, target = [], None
    for number, line in lines:
        keyword, *rest = line.split(maxsplit=1)
        keyword = keyword.lower()
        if declared := _ATTRIBUTE.match(line):
            attributes.append(_attribute(declared))
        elif keyword in ("@output", "@outputs") and rest:
            target = _unquote(rest[0])
        elif keyword == "@data" and attributes and not rest:
            return attributes, target
        elif keyword not in ("@relation", "@input", "@inputs"):
            raise MixboostError(
                f"{name}, line {number}: expected '@attribute NAME TYPE' (numeric, string, date "
                f"or {{levels}}), or '@data' after the attributes, but found {line[:60]!r}."
            )
    raise MixboostError(f"{name} has no '@data' line, and so no rows.")


def _attribute(declared: re.Match[str]) -> _Attribute:
    listed, kind = declared["levels"], (declared["type"] or "").lower()
    levels = None
    if listed is not None:
        levels = [level.strip() for level in _values(listed)] if "," in listed else _tokens(listed)
    date_format = _unquote(declared["format"]) if kind == "date" else ""
    return _Attribute(_unquote(declared["name"]), levels, kind == "string", date_format)


def _values(text: str) -> list[str]:
    if "'" in text or '"' in text:
        return [_unquote(cell) for cell in _CELL.findall(text)]
    return text.split("," if "," in text or "\t" not in text else "\t")


def _tokens(text: str) -> list[str]:
    return [_unquote(token) for token in _TOKEN.findall(text)]


def _unquote(cell: str) -> str:
    cell = cell.strip()
    if len(cell) > 1 and cell[0] == cell[-1] and cell[0] in "'\"":
        return re.sub(r"\\(['\"\\%])", r"\1", cell[1:-1])
    return cell


def _sparse_row(name: str, number: int, line: str, omitted: list[str]) -> list[str]:
    cells = omitted.copy()
    for pair in filter(None, _CELL.findall(line[1:-1])):
        index, *value = pair.split(maxsplit=1)
        if not (line[-1] == "}" and value and index.isdecimal() and int(index) < len(cells)):
            raise MixboostError(
                f"{name}, line {number}: a sparse row is written {{INDEX VALUE, ...}} with "
                f"indices from 0 to {len(cells) - 1}, but this one has {pair[:40]!r}."
            )
        cells[int(index)] = _unquote(value[0])
    return cells


def _check_levels(sheet: Sheet, column: Column, levels: list[str]) -> None:
    known = pc.is_in(column.cells, pa.array([*levels, None]))
    if (row := pc.index(known, False).as_py()) >= 0:
        value = column.cells[row].as_py()
        raise sheet.error(row, column, f"{value!r} is not a declared level ({quoted(levels)}).")
