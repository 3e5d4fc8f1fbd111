"""Histories from files of Prometheus matrix JSON, plain or gzipped."""

import gzip
import json
import zlib
from collections.abc import Sequence
from pathlib import Path

from memorywatch.model.buckets import Span
from memorywatch.model.builder import HistoryBuilder, Samples, with_parts_summed
from memorywatch.model.signals import WORKING_SET, signal_of
from memorywatch.sources.errors import InputError
from memorywatch.sources.labels import LabelNames
from memorywatch.sources.matrix import MatrixError, decode_matrix

_GZIP_MAGIC = b"\x1f\x8b"


def read_files(paths: Sequence[Path], names: LabelNames) -> HistoryBuilder:
    """Everything in the files, as of their last sample."""
    read = with_parts_summed(samples for path in paths for samples in _read(path, names))
    series = sorted(read, key=lambda part: part.times[0])
    builder = HistoryBuilder(span_of(series)) if series else None
    if builder:
        for samples in series:
            builder.add(samples)
    if not builder or not builder.replicas:
        raise InputError(
            f"{', '.join(map(str, paths))}: no memory series of a container or process. Include "
            f"{WORKING_SET.metrics[0]} with its __name__, namespace, pod and container labels"
        )
    return builder


def span_of(series: Sequence[Samples]) -> Span:
    return Span(min(float(part.times.min()) for part in series), max(float(part.times.max()) for part in series))


def _read(path: Path, names: LabelNames) -> list[Samples]:
    try:
        rows = decode_matrix(_text_of(path)).rows
        known = ((signal, row) for row in rows if (signal := signal_of(row.metric)))
        series = [Samples(signal, names.usual(signal, row.metric), *row.samples()) for signal, row in known]
    except MatrixError as error:
        raise InputError(f"{path} {error}") from None
    return [samples for samples in series if len(samples.times)]


def _text_of(path: Path) -> str:
    try:
        content = path.read_bytes()
        if content.startswith(_GZIP_MAGIC):
            content = gzip.decompress(content)
        text = content.decode(json.detect_encoding(content))
    except EOFError:
        raise InputError(f"{path} is cut short") from None
    except (gzip.BadGzipFile, zlib.error) as error:
        raise InputError(f"{path} is a damaged gzip file: {error}") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not JSON: it is not Unicode text") from None
    if not text or text.isspace():
        raise InputError(f"{path} is empty")
    return text
