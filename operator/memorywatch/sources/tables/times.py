"""Reads a column of times. Whether the day or the month comes first is settled once, for the whole column."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime

import numpy as np
from dateutil import parser

from memorywatch.model.series import Floats
from memorywatch.model.units import DAY
from memorywatch.sources.tables.hints import TableError, bad_cell

DAY_FIRST, MONTH_FIRST = "day-first", "month-first"

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_YEAR_LAST = r"(\d\d?)([./-]) ?(\d\d?)\2 ?(\d{4}|\d\d)"
_DATE = re.compile(
    rf"(?:{_YEAR_LAST}|\d{{4}}[./-]\d\d?[./-]\d\d?|\d{{8}}(?=T)"
    rf"|(?:[a-z]{{3,9}},? )?(?:{_MONTH} \d\d?(?:st|nd|rd|th)?,? \d{{4}}|\d\d?\.?[ -]{_MONTH}[ -](?:\d{{4}}|\d\d)))"
    r"(?:(?:T|,? +(?:at |- )?)\d[^;\t|]*)?",
    re.IGNORECASE | re.ASCII,
)
_CLOCK = re.compile(r"\d\d?:\d\d(:\d\d([.,]\d+)?)?\s*([ap]\.?m\.?|z)?", re.IGNORECASE)
_GROUPED = re.compile(r"\d{1,3}(?:([., '\u2019])\d{3})(?:\1\d{3}){2,}(?:[.,]\d+)?", re.ASCII)
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?(?:e\+?\d\d?)?", re.IGNORECASE | re.ASCII)
# A spreadsheet saves the six digits that it shows.
_ROUNDED = re.compile(r"\d[.,]\d{1,5}E\+\d+")
# From 2001 to 2096. No figure in this range is also one in a unit a thousand times finer.
_EARLIEST, _LATEST = 1e9, 4e9
# Spreadsheets count days from the end of 1899.
_SERIAL_OF_1970 = 25569
# Read in the wrong order, the next day is a month away.
_MONTH_APART = 27 * DAY


def is_clock(cell: str) -> bool:
    return bool(_CLOCK.fullmatch(cell))


def is_date(cell: str) -> bool:
    return bool(_DATE.fullmatch(_spaced(cell)))


def is_time(cell: str) -> bool:
    return is_date(cell) or _from_number(cell) is not None


def times_in(cells: Sequence[str], lines: Sequence[int], order: str) -> Floats:
    """Seconds since 1970."""
    distinct = dict(zip(reversed(cells), reversed(lines), strict=True))
    either = next((cell for cell in cells if re.match(_YEAR_LAST, cell)), None)
    # Nobody writes the month first with dots.
    orders = [order or DAY_FIRST] if order or not either or "." in either[:3] else [DAY_FIRST, MONTH_FIRST]
    readings, errors = [], []
    for each in orders:
        try:
            seconds = {cell: _seconds(cell, line, each) for cell, line in reversed(distinct.items())}
            readings.append(np.array([seconds[cell] for cell in cells]))
        except TableError as error:
            errors.append(error)
    if not readings:
        raise errors[0]
    unbroken = [times for times in readings if np.diff(np.sort(times)).max(initial=0) < _MONTH_APART] or readings
    if either and not np.array_equal(unbroken[0], unbroken[-1]):
        cause = f"where the day or the month may come first. Give --date-order {DAY_FIRST} or {MONTH_FIRST}"
        raise bad_cell(distinct[either], either, cause)
    return unbroken[0]


def _spaced(cell: str) -> str:
    """Without the narrow and no-break spaces that browsers put into dates and numbers."""
    return cell if cell.isascii() else re.sub(r"[^\S\t]", " ", cell)


def _seconds(cell: str, line: int, order: str) -> float:
    if _ROUNDED.fullmatch(cell):
        raise bad_cell(line, cell, "a time that has lost its last digits. Format the column as a plain number")
    try:
        seconds = _from_date(_spaced(cell), order) if is_date(cell) else _from_number(cell)
    except LookupError as error:
        raise bad_cell(line, cell, f"whose zone {error} is not known. Write it as an offset, such as +01:00") from None
    except (ValueError, OverflowError):
        seconds = None
    if seconds is None or not _EARLIEST <= seconds < _LATEST:
        raise bad_cell(line, cell, "which is no time. Write times as 2026-03-01 02:30:00, or as seconds since 1970")
    return seconds


def _from_number(cell: str) -> float | None:
    cell = _spaced(cell)
    if grouped := _GROUPED.fullmatch(cell):
        cell = cell.replace(grouped[1], "")
    if not _NUMBER.fullmatch(cell):
        return None
    number = float(cell.replace(",", "."))
    readings = (number, number / 1e3, number / 1e6, number / 1e9, round((min(number, 1e6) - _SERIAL_OF_1970) * DAY, 0))
    return next((seconds for seconds in readings if _EARLIEST <= seconds < _LATEST), None)


def _from_date(cell: str, order: str) -> float:
    if date := re.match(_YEAR_LAST, cell):
        day, month = (date[1], date[3]) if order == DAY_FIRST else (date[3], date[1])
        cell = f"{date[4].rjust(3, '0').rjust(4, '2')}-{month:0>2}-{day:0>2}{cell[date.end() :]}"
        datetime.fromisoformat(cell[:10])  # dateutil would swap a month that is too large with the day.
    try:
        moment = datetime.fromisoformat(cell)
    except ValueError:
        # dateutil takes GMT+1 for an hour behind, as POSIX does. People mean an hour ahead.
        plain = re.sub(r"(?i)(?:GMT|UTC)(?=[+-])| \(.*\)$|(?<=[+-]\d{4}) [A-Z]{3,5}$", "", cell)
        moment = parser.parse(plain.upper(), tzinfos=_offset)
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def _offset(zone: str | None, offset: int | None) -> int:
    if zone and offset is None:
        raise KeyError(zone)
    return offset or 0
