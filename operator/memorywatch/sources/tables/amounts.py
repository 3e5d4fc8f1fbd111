"""Reads numbers with their units. Whether a comma or a point is the decimal mark is settled for a whole column."""

import math
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from memorywatch.model.series import Floats, median
from memorywatch.sources.tables.hints import bad_cell

_BYTES = {"b": 1.0, "byte": 1.0, "bytes": 1.0}
_FACTORS = _BYTES | {"mil": 1e6, "bil": 1e9}
for _power, _prefix in enumerate("kmgt", 1):
    _FACTORS |= {_prefix + rest: 1000.0**_power for rest in ("", "b", "o", "byte", "bytes")}
    _FACTORS |= {_prefix + rest: 1024.0**_power for rest in ("i", "ib", "io")}
for _name in ("kilo", "mega", "giga"):
    _FACTORS[f"{_name}bytes"] = _FACTORS[_name[0]]
for _name in ("kibi", "mebi", "gibi"):
    _FACTORS[f"{_name}bytes"] = _FACTORS[f"{_name[0]}i"]

_MISSING = re.compile(r"[-\u2013\u2014?]*|[+-]?inf(inity)?|nan|null|nil|none|undefined|no data|#?n/?a|#.+[!?]", re.I)
_AMOUNT = re.compile(r"([+-]?)([0-9.,]*[0-9][.]?)(e[+-]?[0-9]+)?\s*([a-z]*)", re.IGNORECASE)
_GROUP_SPACE = re.compile(r"(?<=\d)[\s'\u2019_](?=\d{3})")
_WELL_FORMED = {
    ".": re.compile(r"(\d*|[1-9]\d{0,2}(,\d{2,3})*,\d{3})(\.\d*)?"),
    ",": re.compile(r"(\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d*)?"),
}
_OTHER = {".": ",", ",": "."}
# Two figures of one series are taken to be within this factor. The wrong mark is off by a thousand.
_ALIKE = 10


class _Amount(NamedTuple):
    digits: str
    scale: float
    # None where the cell has no unit.
    factor: float | None

    @property
    def marks(self) -> str:
        """The decimal marks with which it is well formed."""
        return ".," if self.digits.isdigit() else "".join(m for m in ".," if _WELL_FORMED[m].fullmatch(self.digits))

    def value(self, mark: str, factor: float) -> float:
        return float(self.digits.replace(_OTHER[mark], "").replace(",", ".")) * self.scale * (self.factor or factor)


def factor_of(unit: str) -> float | None:
    return _FACTORS.get(unit.lower())


def is_missing(cell: str) -> bool:
    return bool(_MISSING.fullmatch(cell))


def is_amount(cell: str) -> bool:
    return _amount(cell) is not None


def quantity(text: str) -> float | None:
    """Bytes in one figure with a decimal point, such as 512Mi."""
    amount = _amount(text.strip())
    return amount.value(".", 1) if amount and "," not in amount.digits else None


def _amount(cell: str) -> _Amount | None:
    if cell.isascii() and cell.isdigit():
        return _Amount(cell, 1, None)
    match = _AMOUNT.fullmatch(_GROUP_SPACE.sub("", cell)) if len(cell) < 64 else None
    if not match or (match[4] and not factor_of(match[4])):
        return None
    amount = _Amount(match[2], float(f"{match[1]}1{match[3] or ''}"), factor_of(match[4]))
    return amount if amount.marks else None


def mark_shown_by(cells: Iterable[str]) -> str:
    """The decimal mark, from the first cell that can have only one."""
    marks = (amount.marks for cell in cells if not cell.isdigit() and (amount := _amount(cell)))
    return next((mark for mark in marks if len(mark) == 1), "")


def has_units(cells: Iterable[str]) -> bool:
    return any(cell[-1:].isalpha() and is_amount(cell) for cell in cells)


def amounts_in(cells: Sequence[str], lines: Sequence[int], *, factor: float, mark: str, delimiter: str) -> Floats:
    """NaN where a cell is empty. `factor` is for cells without a unit; without a `mark`, the cells must tell it."""
    amounts = {cell: _amount(cell) for cell in dict.fromkeys(cells)}
    for cell, amount in amounts.items():
        if not (amount and mark in amount.marks) and not is_missing(cell):
            cause = f"though the decimal mark is {mark!r}. Use one mark, or give --decimal"
            raise bad_cell(lines[cells.index(cell)], cell, cause if amount else "which is no number with a known unit")
    known = {cell: amount for cell, amount in amounts.items() if amount}
    mark = mark or _likely_mark(list(known.values()), factor, delimiter)
    if not mark:
        cell = next(cell for cell, amount in known.items() if not amount.digits.isdigit())
        cause = "which may have a decimal mark or a thousands separator. Give --decimal point or --decimal comma"
        raise bad_cell(lines[cells.index(cell)], cell, cause)
    values = {cell: amount.value(mark, factor) for cell, amount in known.items()}
    return np.array([values.get(cell, math.nan) for cell in cells])


def _likely_mark(amounts: Sequence[_Amount], factor: float, delimiter: str) -> str:
    """For a column in which every mark is followed by three digits, as in 1,234."""
    marked = [amount for amount in amounts if not amount.digits.isdigit()]
    if not marked:
        return "."
    used = "," if "," in marked[0].digits else "."
    if used == "." and delimiter == ",":
        return used
    if all((amount.factor or factor) == 1 for amount in marked):
        return _OTHER[used]  # There are no fractions of a byte or a goroutine.
    plain = [value for amount in amounts if amount.digits.isdigit() and (value := amount.value(".", factor)) > 0]
    for mark in ".," if plain else "":
        level = median(np.array([amount.value(mark, factor) for amount in marked]))
        if 1 / _ALIKE < level / median(np.array(plain)) < _ALIKE:
            return mark
    return ""
