"""Histories from people's files: Prometheus matrix JSON, CSV, or an export."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from memorywatch.model.assembly import all_histories
from memorywatch.model.buckets import Span
from memorywatch.model.builder import HistoryBuilder, Samples, with_parts_summed
from memorywatch.model.history import History
from memorywatch.model.signals import WORKING_SET, signal_of
from memorywatch.sources.errors import InputError
from memorywatch.sources.export import decode_export, is_export
from memorywatch.sources.labels import LabelNames
from memorywatch.sources.matrix import MatrixError, decode_matrix
from memorywatch.sources.reading import name_of, text_of
from memorywatch.sources.tables import Hints, TableError, read_table
from memorywatch.sources.tables.owners import with_owners

# A table's title may begin with a bracket too: "[prod] Memory".
_JSON_START = re.compile(r'\s*(\{\s*("|\}|$)|\[\s*([\[\]{"]|[\d.]+\s*[,\]]|$))')
_NO_HINTS = Hints()


class Saved(NamedTuple):
    time: float
    histories: Iterator[History]


def read_histories(paths: Sequence[Path], names: LabelNames, hints: Hints) -> Saved:
    """Everything in the files, as of their last sample. An export has its own time."""
    read = read_files(paths, names, hints)
    return read if isinstance(read, Saved) else Saved(read.grid.span.end, all_histories(read))


def read_files(paths: Sequence[Path], names: LabelNames, hints: Hints = _NO_HINTS) -> HistoryBuilder | Saved:
    """The files' series, or an export's finished histories."""
    labelled: list[Samples] = []
    loose: dict[str, list[Samples]] = {}
    for path in dict.fromkeys(paths):
        name, text = name_of(path), text_of(path)
        try:
            if not _JSON_START.match(text) and ".json" not in path.suffixes[-2:]:
                loose[name] = read_table(text, names, hints)
            elif not is_export(text):
                own, loose[name] = _read_matrix(text, names, hints.metric)
                labelled += own
            elif len(set(paths)) == 1:
                return Saved(*decode_export(text, name))
            else:
                raise InputError(f"{name} is an export, which is judged as of its own time. Give it alone")
        except (MatrixError, TableError) as error:
            raise InputError(f"{name} {error}") from None
        # The samples take less room than their text, which must be gone before more is made of them.
        del text
    builder = _built([*labelled, *with_owners(loose)])
    if not builder or not any(builder.replicas.values()):
        raise InputError(
            f"{', '.join(map(name_of, paths))}: no memory series of a container or process. Include "
            f"{WORKING_SET.metrics[0]} with its namespace, pod and container labels; if the query dropped the "
            "metric's name, give it with --metric"
        )
    return builder


def with_limit(history: History, limit: float) -> History:
    """As if the container had this limit. A kill keeps the limit at which it is known to have come."""
    return replace(
        history,
        limit=limit,
        lifetimes=tuple(replace(life, limit=limit) for life in history.lifetimes),
        kills=tuple(kill._replace(limit=kill.limit or limit) for kill in history.kills),
    )


def _built(read: Sequence[Samples]) -> HistoryBuilder | None:
    series = sorted(with_parts_summed(part for part in read if len(part.times)), key=lambda part: part.times[0])
    if not series:
        return None
    builder = HistoryBuilder(span_of(series))
    for samples in series:
        builder.add(samples)
    return builder


def span_of(series: Sequence[Samples]) -> Span:
    return Span(min(float(part.times.min()) for part in series), max(float(part.times.max()) for part in series))


def _read_matrix(text: str, names: LabelNames, metric: str) -> tuple[list[Samples], list[Samples]]:
    """The series that name their metric, and those that are taken for `metric`."""
    named: list[Samples] = []
    nameless: list[Samples] = []
    for row in decode_matrix(text).rows:
        has_name = "__name__" in row.metric
        labels = row.metric if has_name else {**row.metric, "__name__": metric}
        if signal := signal_of(labels):
            (named if has_name else nameless).append(Samples(signal, names.usual(signal, labels), *row.samples()))
    return named, nameless
