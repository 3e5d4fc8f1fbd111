"""From a table's columns to series. A wide table has one in each column; a long one tells them apart by row."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from memorywatch.model import signals
from memorywatch.model.builder import Samples
from memorywatch.model.series import Floats
from memorywatch.model.signals import Scope, Signal
from memorywatch.sources.labels import LabelNames
from memorywatch.sources.tables.amounts import amounts_in, factor_of, has_units, is_amount, is_missing, mark_shown_by
from memorywatch.sources.tables.hints import Hints, TableError, bad_cell
from memorywatch.sources.tables.layout import Column, Table, table_in
from memorywatch.sources.tables.legends import Legend, legend_of
from memorywatch.sources.tables.times import times_in

_SIGNALS = {metric: signal for signal in signals.SIGNALS for metric in signal.metrics}
_VALUE_NAMES = ("", "value", "values", "_value", "value #a")
_LEGEND_NAMES = ("__name__", "metric", "metric_name", "series", "series_name", "legend", "labels", "field", "_field")
# These name a target only where no pod does.
_TARGET_NAMES = ("name", "target", "workload", "deployment", "app", "service")
_UNIT_NAMES = ("unit", "units")
_ROW_NUMBER_NAMES = ("#", "id", "index", "row", "no", "no.", "nr", "unnamed: 0")
_OTHER_LABELS = ("job", "instance", "id", "image", "resource", "group", "reason", "area", "method", "verb", "code")
_USAGE = (signals.WORKING_SET, signals.RSS, signals.PROCESS_RSS)
# No container runs in so few bytes, so such figures are in a unit that the file does not name.
_FEWEST_BYTES = 100_000
_SAME_SERIES_WITHIN = 0.2
_CELLS_LOOKED_AT = 1000
# A column with a label's name holds a label, such as code=200, unless it has more numbers than this.
_MOST_NUMERIC_LABELS = 20


class _Found(NamedTuple):
    legend: Legend
    column: Column
    rows: list[int]


def read_table(text: str, names: LabelNames, hints: Hints) -> list[Samples]:
    """Series without a pod or a container label have '' there; `with_owners` fills those in."""
    table = table_in(text)
    times = times_in(table.times.cells, table.times.lines, hints.date_order)
    keys, values = _sorted_columns(table, names)
    if not values:
        raise TableError("has no column of numbers beside its times")
    found = list(_series_in(keys, values, len(times)))
    # Beside metrics that we read, another metric is some other thing. Alone, it is what was taken for the memory.
    if any(_SIGNALS.get(each.legend.labels.get("__name__", "")) in _USAGE for each in found):
        found = [each for each in found if each.legend.labels.get("__name__", signals.RSS.metrics[0]) in _SIGNALS]
    file_mark = hints.decimal or mark_shown_by(chain.from_iterable(column.cells for column in values))
    series, has_unit = [], bool(hints.unit)
    for legend, column, rows in found:
        signal, labels = _identified(legend, names, hints.metric)
        cells, lines = [column.cells[row] for row in rows], [column.lines[row] for row in rows]
        if signal:
            factor = legend.factor or (hints.unit if _is_in_bytes(signal) else 0) or 1
            mark = hints.decimal or mark_shown_by(cells) or file_mark
            amounts = amounts_in(cells, lines, factor=factor, mark=mark, delimiter=table.delimiter)
            series.append(_samples(signal, labels, times[rows], amounts))
            _require_one_series(series[-1], column)
            has_unit = has_unit or bool(legend.factor) or has_units(cells)
    if not has_unit:
        _require_bytes(series)
    return [samples for samples in series if len(samples.times)]


def _key_of(column: Column) -> str:
    return column.name.lower() if "#" in column.name else column.name.lower().replace(" ", "_")


def _sorted_columns(table: Table, names: LabelNames) -> tuple[list[Column], list[Column]]:
    """Those that say whose a row is, and those that hold values."""
    owners = (names.candidates(label, Scope.CONTAINER) for label in ("namespace", "pod", "container"))
    labels = {names.cluster, *chain(*owners), *_OTHER_LABELS, *_LEGEND_NAMES, *_UNIT_NAMES}
    keys: list[Column] = []
    values: list[Column] = []
    texts: list[Column] = []
    for column in table.others:
        filled = [cell for cell in islice(dict.fromkeys(column.cells), _CELLS_LOOKED_AT) if not is_missing(cell)]
        numbers = sum(is_amount(cell) or (cell[0].isdigit() and " " in cell and ":" not in cell) for cell in filled)
        is_numeric = 2 * numbers >= len(filled)
        if _key_of(column) in labels and not (is_numeric and len(filled) > _MOST_NUMERIC_LABELS):
            keys.append(column)
        elif not is_numeric:
            (keys if _key_of(column) in _TARGET_NAMES else texts).append(column)
        elif not _numbers_the_rows(column):
            values.append(column)
    if any(_key_of(key) == "__name__" for key in keys) and (own := [c for c in values if _key_of(c) == "value"]):
        # Prometheus's own shape, in which all else is a label.
        texts, values = texts + [column for column in values if column not in own], own
    # Other text is a remark, unless rows cannot be told apart without it.
    for column in texts:
        rows = list(zip(table.times.cells, *(key.cells for key in keys), strict=True))
        if len(set(zip(rows, column.cells, strict=True))) > 1.2 * len(set(rows)) or "{" in column.cells[0]:
            keys.append(column)
    return keys, values


def _numbers_the_rows(column: Column) -> bool:
    return _key_of(column) in _ROW_NUMBER_NAMES or (not column.name and column.cells[0] in ("0", "1"))


def _series_in(keys: Sequence[Column], values: Sequence[Column], length: int) -> Iterator[_Found]:
    groups: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for row in range(length):
        groups[tuple(key.cells[row] for key in keys)].append(row)
    headers = [legend_of(column.name) for column in values]
    plain = [header.name for header in headers if "__name__" not in header.labels]
    for cells, rows in groups.items():
        said = _row_legend(keys, cells, rows[0])
        for n, (header, column) in enumerate(zip(headers, values, strict=True)):
            name = "" if header.name.lower() in _VALUE_NAMES else header.name
            if not header.labels and plain.count(header.name) > 1:
                # Two containers, or two runs of one, under the same legend.
                name = f"{header.name or 'column'} ({sum(other.name == header.name for other in headers[: n + 1])})"
            labels = said.labels | header.labels
            if keys and len(plain) > 1 and "__name__" not in header.labels and (said.name or said.labels):
                labels["container"] = " ".join(filter(None, (labels.get("container"), name)))
            yield _Found(Legend(labels, said.name or name, said.factor or header.factor), column, rows)


def _row_legend(keys: Sequence[Column], cells: Sequence[str], row: int) -> Legend:
    labels: dict[str, str] = {}
    words, factor = [], None
    for column, cell in zip(keys, cells, strict=True):
        key = _key_of(column)
        if not cell:
            continue
        if key in _UNIT_NAMES:
            factor = factor_of(cell)
            if not factor and cell.lower().endswith(("b", "%")):
                raise bad_cell(column.lines[row], cell, "which is no unit of memory")
        elif key in _LEGEND_NAMES or key in _TARGET_NAMES or "{" in cell:
            legend = legend_of(cell)
            is_other_metric = key in _LEGEND_NAMES and "_" in cell and cell.isidentifier() and not legend.labels
            labels |= {"__name__": cell.lower()} if is_other_metric else legend.labels
            words += [] if is_other_metric else [legend.name]
            factor = factor or (None if is_other_metric else legend.factor)
        else:
            # Kubernetes has only lower-case names, so another case is the spreadsheet's doing.
            labels[key] = cell.lower() if key in ("namespace", "pod", "container") else cell
            words += [] if key in _OTHER_LABELS or key.endswith(("namespace", "cluster", "container")) else [cell]
    return Legend(labels, " ".join(filter(None, words)), factor)


def _identified(legend: Legend, names: LabelNames, metric: str) -> tuple[Signal | None, dict[str, str]]:
    """No signal for a series of the right metric and the wrong kind, such as the limit on CPU."""
    named = legend.labels.get("__name__", "")
    signal = _SIGNALS.get(named) or _SIGNALS.get(metric, signals.WORKING_SET)
    labels = names.usual(signal, {**signal.where, **legend.labels})
    if signal.scope is Scope.CLUSTER:
        labels.setdefault("resource", legend.name or "objects")
    elif not labels["pod"] and not (signal.scope is Scope.PROCESS and labels.get("job")):
        labels["pod"] = legend.name or ("" if named in _SIGNALS else named) or labels["container"]
        labels["pod"] = labels["pod"] or labels.get("instance") or labels.get("job", "")
    return signal if signal.where.items() <= labels.items() else None, labels


def _is_in_bytes(signal: Signal) -> bool:
    is_level = signal.is_gauge and signal is not signals.GOROUTINES
    return is_level or signal in (signals.LIMIT, signals.REQUEST, signals.CGROUP_LIMIT, signals.GOMEMLIMIT)


def _samples(signal: Signal, labels: dict[str, str], times: Floats, values: Floats) -> Samples:
    known = np.flatnonzero(np.isfinite(values))
    order = known[times[known].argsort(kind="stable")]
    return Samples(signal, labels, times[order], values[order])


def _require_one_series(samples: Samples, column: Column) -> None:
    """A time comes twice when seconds were dropped or clocks went back, but not all along with values far apart."""
    is_repeat = samples.times[1:] == samples.times[:-1]
    is_apart = ~np.isclose(samples.values[1:], samples.values[:-1], rtol=_SAME_SERIES_WITHIN)
    if samples.signal in _USAGE and (is_repeat & is_apart).sum() > len(samples.times) / 3:
        raise TableError(f"has several series mixed in the column {column.name!r}. Add a pod column, or one for each")


def _require_bytes(series: Sequence[Samples]) -> None:
    peak = max((float(each.values.max(initial=0)) for each in series if each.signal in _USAGE), default=0)
    if 0 < peak < _FEWEST_BYTES:
        raise TableError(
            f"has no unit, and its largest memory figure, {peak:g}, is too small to be bytes. Give --unit, such as MiB"
        )
