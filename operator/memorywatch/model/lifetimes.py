"""Cuts one container's streams into lifetimes, and reads its limits and kills."""

import math
from bisect import bisect_left
from collections import defaultdict
from functools import cached_property
from itertools import pairwise

import numpy as np

from memorywatch.model import signals
from memorywatch.model.buckets import Buckets, Grid
from memorywatch.model.builder import Streams
from memorywatch.model.history import Kill, Lifetime
from memorywatch.model.series import Changes, Series
from memorywatch.model.signals import Scope, Signal
from memorywatch.model.units import MINUTE

# The kubelet, cAdvisor and the process each date the same start a little differently.
_SAME_START_SECONDS = 30
# The kubelet waits up to five minutes before it restarts a container, and a scrape follows that.
_BACK_OFF = 6 * MINUTE
# GOMEMLIMIT and a cgroup's limit read close to 2**63 when they are not set.
_UNSET_BYTES = 2**60


def _from_its_start(series: Series, starts: list[float]) -> Series:
    """A series' first bucket holds nothing from before the start in it, and often holds the start's peak."""
    at = bisect_left(starts, series.end[0]) - 1
    if at < 0 or starts[at] <= series.start[0]:
        return series
    return Series(np.append(starts[at], series.start[1:]), series.end, series.low, series.high)


class ContainerRecord:
    """What is known of one container in one pod."""

    def __init__(self, pod: str, streams: Streams, grid: Grid) -> None:
        self._pod, self._grid = pod, grid
        self._settings: dict[Signal, list[tuple[str, Changes]]] = defaultdict(list)
        self._parts: dict[Signal, list[tuple[str, Series]]] = defaultdict(list)
        self._cgroup_images: list[tuple[str, float, float]] = []
        for stream in sorted(streams, key=lambda stream: stream[1:]):
            kept = streams[stream]
            if not isinstance(kept, Buckets):
                self._settings[stream.signal].append((stream.variant, kept))
                continue
            series = kept.read()
            self._parts[stream.signal].append((stream.origin if stream.signal.scope is Scope.CONTAINER else "", series))
            if stream.signal is signals.WORKING_SET and stream.variant:
                self._cgroup_images.append((stream.variant, series.start[0], series.end[-1]))
        self.last_seen = max(kept.last_seen for kept in streams.values())

    def limit_at(self, time: float) -> float | None:
        return self.bytes_at(signals.LIMIT if self._settings[signals.LIMIT] else signals.CGROUP_LIMIT, time)

    def bytes_at(self, signal: Signal, time: float) -> float | None:
        known = [changes for _, changes in self._settings[signal]]
        if not known:
            return None
        newest = max(known, key=lambda changes: changes.first_seen if changes.first_seen <= time else -math.inf)
        return value if 0 < (value := newest.at(time)) < _UNSET_BYTES else None

    @cached_property
    def kills(self) -> list[Kill]:
        times = set(self._values(signals.KILLED))
        ends = [point for _, changes in self._settings[signals.ENDED] for point in changes.points]
        if not ends:
            # Older kube-state-metrics dates no end, but the restart that follows is close.
            ends = [(seen, seen) for seen in self._restarts if not any(0 <= seen - t <= _BACK_OFF for t in times)]
        times |= {ended for seen, ended in ends if self._was_oom_at(seen)}
        # A run began no earlier than the last start or end before its kill.
        marks = sorted({*self._dated_starts, *times, *(ended for _, ended in ends)})
        kills = []
        for time in sorted(time for time in times if time > self._grid.start):
            before = bisect_left(marks, time)
            kills.append(Kill(time, self._pod, self.limit_at(time), time - marks[before - 1] if before else None))
        only_killed = {reason for reason, _ in self._settings[signals.END_REASON]} == {"OOMKilled"}
        restarts = max((c.values[-1] - c.values[0] for _, c in self._settings[signals.RESTARTS]), default=0)
        if kills and only_killed and restarts > len(kills):
            kills[0] = kills[0]._replace(stands_for=int(restarts) - len(kills) + 1)
        return kills

    def _values(self, *wanted: Signal) -> list[float]:
        return [
            value for signal in wanted for _, changes in self._settings[signal] for value in changes.values if value
        ]

    @cached_property
    def _dated_starts(self) -> list[float]:
        return sorted(
            self._values(signals.CONTAINER_START, signals.PROCESS_START, signals.STARTED, signals.RUN_STARTED)
        )

    def lifetimes(self) -> list[Lifetime]:
        starts = self._starts()
        whole = {
            signal: self._joined([(cgroup, _from_its_start(series, starts)) for cgroup, series in parts])
            for signal, parts in self._parts.items()
        }
        found = []
        for started, until in pairwise([-math.inf, *starts, math.inf]):
            # A bucket that holds a restart mixes two lifetimes, and goes to neither.
            cut = {signal: part for signal, series in whole.items() if (part := series.within(started, until - 1e-3))}
            gauges = [series for signal, series in cut.items() if signal.is_gauge]
            if gauges:
                first, last = min(s.start[0] for s in gauges), max(s.end[-1] for s in gauges)
                found.append(self._lifetime(cut, started, until, float(first), float(last)))
        return found

    def _lifetime(self, cut: dict[Signal, Series], started: float, until: float, first: float, last: float) -> Lifetime:
        leading = [point for _, changes in self._settings[signals.LEADER] for point in changes.points[1:]]
        return Lifetime(
            pod=self._pod,
            first=first,
            last=last,
            series=cut,
            started=started if started > -math.inf else None,
            killed=any(first < kill.time <= until + _SAME_START_SECONDS for kill in self.kills),
            image=self._image_between(first, last),
            limit=self.limit_at(last),
            gomemlimit=self.bytes_at(signals.GOMEMLIMIT, last),
            became_leader=tuple(seen for seen, leads in leading if leads and first <= seen <= last),
        )

    @cached_property
    def _runs(self) -> dict[str, tuple[float, float]]:
        """For each cgroup, the start of its first bucket and of the next cgroup's."""
        firsts: dict[str, float] = {}
        for parts in self._parts.values():
            for cgroup, series in parts:
                if cgroup:
                    firsts[cgroup] = min(firsts.get(cgroup, math.inf), float(series.start[0]))
        order = sorted(firsts, key=lambda cgroup: (firsts[cgroup], cgroup))
        return dict(zip(order, pairwise([*(firsts[cgroup] for cgroup in order), math.inf]), strict=True))

    def _joined(self, parts: list[tuple[str, Series]]) -> Series:
        if len(parts) == 1:
            return parts[0][1]
        # cAdvisor goes on reporting a dead container for a while, so a cgroup ends where the next begins.
        ends = {cgroup: until for cgroup, (first, until) in self._runs.items() if until > first}
        return Series.merged([series.within(-math.inf, ends.get(cgroup, math.inf)) for cgroup, series in parts])

    @cached_property
    def _restarts(self) -> list[float]:
        counters = [changes.points for _, changes in self._settings[signals.RESTARTS]]
        return [seen for points in counters for (_, before), (seen, after) in pairwise(points) if after > before]

    def _starts(self) -> list[float]:
        starts: list[float] = []
        for start in self._dated_starts:
            if not starts or start - starts[-1] > _SAME_START_SECONDS:
                starts.append(start)
        # A new cgroup or a higher restart count shows a start that nothing dates.
        new_cgroups = [first for first, _ in list(self._runs.values())[1:]]
        for seen in [*new_cgroups, *self._restarts]:
            slack = self._grid.width_at(seen + 1) + max(_BACK_OFF, 2 * self._cadence)
            at = bisect_left(starts, seen - slack)
            if at == len(starts) or starts[at] > seen + slack:
                starts.insert(at, seen)
        return starts

    @cached_property
    def _cadence(self) -> float:
        gauges = (parts for signal, parts in self._parts.items() if signal.is_gauge)
        return max((series.cadence for parts in gauges for _, series in parts[-1:]), default=0.0)

    def _was_oom_at(self, time: float) -> bool:
        """Whether the pod's status gave OOMKilled as the reason of the last end."""
        shown = [
            (changes.first_seen, reason)
            for reason, changes in self._settings[signals.END_REASON]
            if changes.first_seen - _SAME_START_SECONDS <= time <= changes.last_seen and changes.at(time)
        ]
        return bool(shown) and max(shown)[1] == "OOMKilled"

    def _image_between(self, first: float, last: float) -> str:
        from_status = [(image, seen.first_seen, seen.last_seen) for image, seen in self._settings[signals.IMAGE]]
        sightings = self._cgroup_images or from_status
        overlaps = [(min(last, until) - max(first, since), image) for image, since, until in sightings]
        return max(overlaps)[1] if overlaps else ""
