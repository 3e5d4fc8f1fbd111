"""Finds the table in a file: its delimiter, its header, its column of times and its rows."""

import csv
import re
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from memorywatch.sources.tables.amounts import factor_of
from memorywatch.sources.tables.hints import TableError, bad_cell
from memorywatch.sources.tables.times import is_clock, is_date, is_time

_DELIMITERS = "\t;,|"
_SEP_LINE = re.compile(r'\s*"?sep=(.)"?[,;\t ]*[\r\n]', re.IGNORECASE)
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
# The whole word: timescaledb-0 and time-server are pods.
_TIME_NAME = re.compile(
    r"[\W_]*((date|unix)?-?time(stamp)?|date|when|zeit(stempel)?|datum|fecha|heure|epoch|unix|ts)(?![a-z0-9-])",
    re.IGNORECASE,
)
# The header, and enough rows to tell the columns apart, lie within this many.
_ROWS_LOOKED_AT = 200


class Row(NamedTuple):
    line: int
    cells: tuple[str, ...]

    def at(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


class Column(NamedTuple):
    name: str
    cells: Sequence[str]
    lines: Sequence[int]


class Table(NamedTuple):
    delimiter: str
    times: Column
    others: list[Column]


class _Layout(NamedTuple):
    # How many of the rows looked at have a time.
    support: int
    delimiter: str
    header: tuple[str, ...]
    time_column: int
    first_line: int


def table_in(text: str) -> Table:
    declared = _SEP_LINE.match(text)
    layouts = filter(None, (_layout(text, mark) for mark in (declared[1] if declared else _DELIMITERS)))
    layout = max(layouts, key=lambda layout: layout.support, default=None)
    if not layout:
        raise TableError("is neither a Prometheus matrix in JSON, nor CSV with rows of a time and values")
    rows = list(_data_rows(text, layout))
    if not rows:
        raise TableError("has times, but no values beside them")
    lines = [row.line for row in rows]
    columns = [Column(name, [row.at(n) for row in rows], lines) for n, name in enumerate(layout.header)]
    times = columns.pop(layout.time_column)
    if clocks := next((column for column in columns if is_clock(column.cells[0])), None):
        columns.remove(clocks)
        if ":" not in times.cells[0] and is_date(times.cells[0]):
            times = times._replace(cells=[f"{day} {at}" for day, at in zip(times.cells, clocks.cells, strict=True)])
    # A second column of times, such as the same ones as a number, is no series.
    others = [c for c in columns if any(c.cells) and not (_is_time_name(c.name) and is_time(c.cells[0]))]
    return Table(layout.delimiter, times, others)


def _rows(text: str, delimiter: str) -> Iterator[Row]:
    """The rows that hold anything. Cells are interned, since a long table repeats its labels on every row."""
    lines = (line[0] for line in _LINE.finditer(text))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    try:
        for raw in reader:
            if any(cells := tuple(sys.intern(cell.strip()) for cell in raw)):
                yield Row(reader.line_num, cells)
    except csv.Error as error:
        raise TableError(f"is not valid CSV on line {reader.line_num}: {error}") from None


def _is_time_name(name: str) -> bool:
    return bool(_TIME_NAME.match(name)) and len(name) < 40


def _layout(text: str, delimiter: str) -> _Layout | None:
    rows: list[Row] = []
    with suppress(TableError):
        rows.extend(islice(_rows(text, delimiter), _ROWS_LOOKED_AT))
    rows = [row for row in rows if len(row.cells) > 1]
    found = Counter(n for row in rows for n, cell in enumerate(row.cells) if is_time(cell))
    candidates = [n for n, count in found.items() if 2 * count > max(found.values())]
    # A gigabyte or two, in bytes, looks like seconds since 1970, so a name or a written date counts first.
    choices = []
    for column in candidates:
        timed = [is_time(row.at(column)) for row in rows]
        first = next((n for n in range(len(rows) - 1) if timed[n] and timed[n + 1]), timed.index(True))
        named = [n for n in range(first) if _is_time_name(rows[n].at(column))]
        choices.append((bool(named), is_date(rows[first].at(column)), -column, first, named))
    if not choices:
        return None
    is_named, is_written, leftness, first, named = max(choices)
    column, top = -leftness, named[-1] if named else first - 1
    if not (is_named or is_written or float(re.sub(r"\D", "", rows[first].at(column))[:12]) > 1e9):
        return None
    header = _header(rows[top:first]) if top >= 0 else ("",) * len(rows[0].cells)
    header += ("",) * (column + 1 - len(header))
    return _Layout(found[column], delimiter, header, column, rows[top].line + 1 if top >= 0 else 0)


def _header(rows: Sequence[Row]) -> tuple[str, ...]:
    """The names, with the units if the next row holds those."""
    units = [cell.strip("()[]") for row in rows[1:2] for cell in row.cells]
    units += [""] * len(rows[0].cells)
    return tuple(f"{name} ({u})" if u and factor_of(u) else name for name, u in zip(rows[0].cells, units, strict=False))


def _data_rows(text: str, layout: _Layout) -> Iterator[Row]:
    width, header = len(layout.header), [name.lower() for name in layout.header]
    for row in _rows(text, layout.delimiter):
        time = row.at(layout.time_column)
        if row.line < layout.first_line or sum(map(bool, row.cells)) < 2 or row.cells[0].startswith("#"):
            continue
        if _is_time_name(time) and row.line > layout.first_line:
            if not all(name.startswith(cell.lower()) for name, cell in zip(header, row.cells, strict=False)):
                raise TableError(f"has a second table from line {row.line} on. Save each in a file of its own")
        elif any(row.cells[width:]):
            cause = "which has more cells than the header. Quote numbers that hold a comma"
            raise bad_cell(row.line, layout.delimiter.join(row.cells), cause)
        elif re.search(r"\d\d", time):
            # Rows without, such as a total, are about no time.
            yield row
