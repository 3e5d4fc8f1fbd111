"""How samples are kept: in buckets that widen with age, so that a history's size is bounded.

Buckets are aligned to the epoch and each width divides the next. Reducing twice is therefore the same
as reducing once, and a history built in steps equals one built at once.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from memorywatch.model.series import Changes, Floats, Series
from memorywatch.model.units import DAY, HOUR, MINUTE

# From which age a width applies. Younger samples are kept as they came: a relist's download shows only then.
WIDTH_FROM_AGE = ((2 * HOUR, 5 * MINUTE), (DAY, 15 * MINUTE), (8 * DAY, HOUR), (32 * DAY, 6 * HOUR))
MAX_AGE = 400 * DAY
# A crash loop changes its start time for ever. This is three days of one.
MAX_CHANGES = 1000


class Span(NamedTuple):
    start: float
    end: float


class Tier(NamedTuple):
    """The times after `start` up to `end`, in buckets of one width. Width 0 is the series' own cadence."""

    start: float
    end: float
    width: int


@dataclass(frozen=True)
class Grid:
    """The buckets of a span, as seen from its end. A bucket is named by its end and open on the left."""

    span: Span

    @cached_property
    def _cutoffs(self) -> Floats:
        return np.array([(self.span.end - age) // width * width for age, width in reversed(WIDTH_FROM_AGE)], float)

    @cached_property
    def _widths(self) -> NDArray[np.int64]:
        return np.array([*(width for _, width in reversed(WIDTH_FROM_AGE)), 0])

    @cached_property
    def start(self) -> float:
        """The span's start, moved back to the edge of its bucket."""
        start = max(self.span.start, self.span.end - MAX_AGE)
        width = max(self.width_at(start), 1)
        return float((math.ceil(start / width) - 1) * width)

    def width_at(self, time: float) -> int:
        return int(self._widths[self._cutoffs.searchsorted(time)])

    def widths(self, times: Floats) -> NDArray[np.int64]:
        return self._widths[self._cutoffs.searchsorted(times)]

    def tiers(self) -> list[Tier]:
        """The parts of the span, oldest first."""
        edges = [self.start, *(max(cutoff, self.start) for cutoff in self._cutoffs.tolist()), self.span.end]
        parts = zip(edges, edges[1:], self._widths.tolist(), strict=False)
        return [Tier(*part) for part in parts if part[0] < part[1]]


@dataclass(frozen=True, slots=True)
class Buckets:
    """A stored series. The widths follow from the grid, and float32 is exact to a part in ten million."""

    end: NDArray[np.uint32]
    low: NDArray[np.float32]
    high: NDArray[np.float32]
    grid: Grid

    @property
    def last_seen(self) -> float:
        return float(self.end[-1])

    def read(self) -> Series:
        end = self.end.astype(float)
        return Series(end - self.grid.widths(end), end, self.low.astype(float), self.high.astype(float))


def bucketed(
    kept: Buckets | None, times: Floats, values: Floats, grid: Grid, *, finest: int = 1, only_high: bool = False
) -> Buckets | None:
    """What was kept and the new samples, on this grid; None if nothing lies on it."""
    low = high = values.astype(np.float32)
    if kept:
        times = np.concatenate((kept.end, times))
        low, high = np.concatenate((kept.low, low)), np.concatenate((kept.high, high))
    widths = np.maximum(grid.widths(times), finest)
    ends = np.ceil(times / widths) * widths
    order = ends.argsort(kind="stable")
    order = order[ends[order].searchsorted(grid.start, "right") :]
    if not len(order):
        return None
    ends = ends[order]
    firsts = np.concatenate(([True], ends[1:] != ends[:-1])).nonzero()[0]
    high = np.maximum.reduceat(high[order], firsts)
    low = high if only_high else np.minimum.reduceat(low[order], firsts)
    return Buckets(ends[firsts].astype(np.uint32), low, high, grid)


def changed(kept: Changes | None, times: Floats, values: Floats, grid: Grid) -> Changes | None:
    """A setting with the new samples, which are in time order, merged in; None if it was last seen before the grid."""
    points, last_seen = (list(kept.points), kept.last_seen) if kept else ([], -math.inf)
    if len(times):
        differs = np.concatenate(([True], values[1:] != values[:-1]))
        points = sorted(points + list(zip(times[differs].tolist(), values[differs].tolist(), strict=True)))
        last_seen = max(last_seen, float(times[-1]))
    if last_seen <= grid.start:
        return None
    points = [point for n, point in enumerate(points) if not n or point[1] != points[n - 1][1]]
    superseded = max(sum(seen <= grid.start for seen, _ in points) - 1, 0)
    return Changes(tuple(points[superseded:][-MAX_CHANGES:]), last_seen)
