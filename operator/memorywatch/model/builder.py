"""The one builder that every source feeds. It merges samples into streams and keeps them bounded."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from sys import intern
from typing import NamedTuple

import numpy as np

from memorywatch.model.buckets import Buckets, Grid, Span, changed, grid_of, merge_of, stored
from memorywatch.model.series import Changes, Floats
from memorywatch.model.signals import (
    ACTIVE_FILES,
    FILE_CACHE,
    HEAP_RELEASED,
    JVM_HEAP,
    PROCESS_RSS,
    RSS,
    SCRAPED,
    WORKING_SET,
    Reduction,
    Scope,
    Signal,
)
from memorywatch.model.targets import Replica
from memorywatch.model.units import MINUTE

# Nothing that we read is larger than GOMEMLIMIT's "unset", 2**63.
_LARGEST_VALUE = 1e19
# cAdvisor reports the pod as a whole, and its pause container, under these names.
_NOT_CONTAINERS = ("", "POD")
# Runs of one container in one pod that are kept. Older ones add nothing that these don't show.
MAX_RUNS = 64
# Levels and peaks are reported from these. The rest are kept to three digits, which is finer than their noise.
_EXACT = (WORKING_SET, RSS, PROCESS_RSS, JVM_HEAP)


@dataclass(frozen=True, slots=True)
class Samples:
    """Part of one series, in any order. Labels are in their usual spelling."""

    signal: Signal
    labels: Mapping[str, str]
    times: Floats
    values: Floats
    # For a counter: the query engine has already turned it into rates.
    are_rates: bool = False


class Stream(NamedTuple):
    """What tells a replica's series apart. Series that agree in all of it are one, scraped twice."""

    signal: Signal
    container: str = ""
    # The cgroup of one run of a container, or the scrape target of a process.
    origin: str = ""
    variant: str = ""


class Counted(NamedTuple):
    cluster: str
    job: str
    resource: str


Streams = dict[Stream, Buckets | Changes]


class HistoryBuilder:
    def __init__(self, span: Span) -> None:
        self.grid = Grid(span)
        self.replicas: dict[Replica, Streams] = {}
        self.counts: dict[Counted, Buckets] = {}
        # Each counter's newest sample, for the rate up to the first one of the next batch.
        self._counter_tails: dict[int, tuple[float, float]] = {}

    def add(self, samples: Samples) -> None:
        signal, labels = samples.signal, samples.labels
        times, values = _usable(samples)
        if signal.scope is Scope.CLUSTER:
            self._add_count(labels, times, values)
            return
        replica, stream = replica_of(signal, labels), _stream_of(signal, labels)
        if replica is None or stream is None:
            return
        if not len(times) and len(samples.times) and (signal.scope is Scope.CONTAINER or replica.job):
            stream, times, values = Stream(SCRAPED, stream.container), samples.times.max(keepdims=True), np.ones(1)
        elif signal.reduction is Reduction.COUNTER and not samples.are_rates:
            times, values = self._rates(hash(frozenset(labels.items())), times, values)
        if len(times):
            self._merge(self.replicas.setdefault(replica, {}), stream, times, values)

    @contextmanager
    def advancing_to(self, span: Span) -> Iterator[None]:
        """Move to a later span while samples are added. Buckets widen, and what has left the span is dropped."""
        self.grid = grid_of(span)
        try:
            yield
        finally:
            self._move_untouched_streams()

    def _move_untouched_streams(self) -> None:
        nothing = np.empty(0)
        for streams in self.replicas.values():
            for stream, kept in list(streams.items()):
                if kept.grid is not self.grid if isinstance(kept, Buckets) else kept.first_seen <= self.grid.start:
                    self._merge(streams, stream, nothing, nothing)
        self.replicas = {replica: streams for replica, streams in self.replicas.items() if streams}
        for key in [key for key, kept in self.counts.items() if kept.grid is not self.grid]:
            self._merge_count(key, nothing, nothing)
        self._counter_tails = {key: tail for key, tail in self._counter_tails.items() if tail[0] > self.grid.start}

    def _merge(self, streams: Streams, stream: Stream, times: Floats, values: Floats) -> None:
        kept, reduction = streams.pop(stream, None), stream.signal.reduction
        merged: Buckets | Changes | None
        if reduction is Reduction.SETTING:
            assert not isinstance(kept, Buckets)
            merged = changed(kept, times, values, self.grid)
        else:
            assert not isinstance(kept, Changes)
            values_kept = stored(values, is_exact=stream.signal in _EXACT)
            merged = merge_of(kept, times, self.grid).apply(kept, values_kept, reduction)
        if merged:
            streams[stream] = merged
        if not kept and len(streams) > MAX_RUNS:
            _drop_oldest_runs(streams, stream)

    def _add_count(self, labels: Mapping[str, str], times: Floats, values: Floats) -> None:
        resource = ".".join(filter(None, (labels.get("resource"), labels.get("group"))))
        if resource:
            self._merge_count(Counted(labels.get("cluster", ""), labels.get("job", ""), resource), times, values)

    def _merge_count(self, key: Counted, times: Floats, values: Floats) -> None:
        kept = self.counts.pop(key, None)
        merge = merge_of(kept, times, self.grid, finest=MINUTE)
        if merged := merge.apply(kept, stored(values, is_exact=True), Reduction.COUNT):
            self.counts[key] = merged

    def _rates(self, series: int, times: Floats, values: Floats) -> tuple[Floats, Floats]:
        if not len(times):
            return times, values
        tail = self._counter_tails.get(series)
        if tail and tail[0] < times[0]:
            times, values = np.concatenate(([tail[0]], times)), np.concatenate(([tail[1]], values))
        if not tail or tail[0] < times[-1]:
            self._counter_tails[series] = (float(times[-1]), float(values[-1]))
        rises = values[1:] - values[:-1]
        # After a reset the counter has risen from zero, as in PromQL's irate.
        return times[1:], np.where(rises < 0, values[1:], rises) / (times[1:] - times[:-1])


def with_parts_summed(series: Iterable[Samples]) -> Iterator[Samples]:
    """Raw series, with each process's parts of one signal as one. Their minima cannot be added up afterwards."""
    parts: dict[object, dict[frozenset[tuple[str, str]], list[Samples]]] = defaultdict(lambda: defaultdict(list))
    for samples in series:
        if samples.signal.has_parts:
            signal, labels = samples.signal, samples.labels
            whole = (labels.get("__name__"), replica_of(signal, labels), _stream_of(signal, labels))
            parts[whole][frozenset(labels.items())].append(samples)
        else:
            yield samples
    for pools in parts.values():
        joined = [_joined(pieces) for pieces in pools.values()]
        times, slots = np.unique(np.concatenate([pool.times for pool in joined]), return_inverse=True)
        sums = np.bincount(slots, np.concatenate([pool.values for pool in joined]))
        yield replace(joined[0], times=times, values=sums.astype(float))


def _joined(pieces: list[Samples]) -> Samples:
    """Pieces of one series, with each time once."""
    times, firsts = np.unique(np.concatenate([piece.times for piece in pieces]), return_index=True)
    return replace(pieces[0], times=times, values=np.concatenate([piece.values for piece in pieces])[firsts])


def _usable(samples: Samples) -> tuple[Floats, Floats]:
    """The samples in time order, each time once, without the values that mean "unknown"."""
    times, values, signal = samples.times, samples.values, samples.signal
    # A memory gauge reads 0 before the first collection and after the container has died.
    zero_is_missing = signal.is_gauge and signal not in (HEAP_RELEASED, FILE_CACHE, ACTIVE_FILES)
    known = (values > 0 if zero_is_missing else values >= 0) & (values < _LARGEST_VALUE)
    if np.count_nonzero(known) < len(known):
        times, values = times[known], values[known]
    if np.count_nonzero(times[1:] <= times[:-1]):
        order = np.lexsort((-values, times))
        times, firsts = np.unique(times[order], return_index=True)
        values = values[order][firsts]
    return times, values


def replica_of(signal: Signal, labels: Mapping[str, str]) -> Replica | None:
    cluster, namespace = labels.get("cluster", ""), labels.get("namespace", "")
    if pod := labels.get("pod"):
        return Replica(cluster, namespace, pod)
    if signal.scope is Scope.PROCESS and (job := labels.get("job")):
        return Replica(cluster, namespace, labels.get("instance", ""), job)
    return None


def _stream_of(signal: Signal, labels: Mapping[str, str]) -> Stream | None:
    # The same few strings stand in every stream of a container.
    container, variant = intern(labels.get("container", "")), intern(labels.get(signal.variant, ""))
    if signal.scope is Scope.POD:
        return Stream(signal)
    if signal.scope is Scope.PROCESS:
        return Stream(signal, container, intern(f"{labels.get('job', '')}/{labels.get('instance', '')}"), variant)
    if container in _NOT_CONTAINERS:
        return None
    return Stream(signal, container, intern(labels.get("id", "")) if signal.scope is Scope.CONTAINER else "", variant)


def _drop_oldest_runs(streams: Streams, added: Stream) -> None:
    runs = [stream for stream in streams if stream[:2] == added[:2]]
    for stream in sorted(runs, key=lambda run: (streams[run].last_seen, run.origin))[:-MAX_RUNS]:
        del streams[stream]
