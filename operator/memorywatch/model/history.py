"""All that the diagnosis reads about one target."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from memorywatch.model.buckets import Span
from memorywatch.model.series import NO_SERIES, Series
from memorywatch.model.signals import PROCESS_RSS, RSS, WORKING_SET, Signal
from memorywatch.model.targets import Target


class Selectors(NamedTuple):
    """PromQL label matchers for a target's series, for a query that a person can paste."""

    container: str = ""
    process: str = ""


class Kill(NamedTuple):
    """The kernel killed a container for its memory."""

    time: float
    pod: str
    limit: float | None
    # At most how long it had run; None if nothing tells.
    age: float | None = None
    # More than one where the restart count shows kills before this one whose times were not scraped.
    stands_for: int = 1


@dataclass(frozen=True, eq=False)
class Count:
    resource: str
    job: str
    series: Series

    @cached_property
    def range(self) -> float:
        return float(self.series.high.max() - self.series.high.min())


@dataclass(frozen=True, eq=False)
class Lifetime:
    """One run of a container, from `first` to `last` as far as it was seen."""

    pod: str
    first: float
    last: float
    series: Mapping[Signal, Series]
    # None if it began before the history does, at a time that nothing records.
    started: float | None = None
    killed: bool = False
    image: str = ""
    limit: float | None = None
    gomemlimit: float | None = None
    became_leader: tuple[float, ...] = ()

    def __getitem__(self, signal: Signal) -> Series:
        return self.series.get(signal, NO_SERIES)

    def best_of(self, *signals: Signal) -> Signal:
        """The first of the signals that covers most of this lifetime, or else the one that covers the most."""
        longest = max(signals, key=lambda signal: (self[signal].span, bool(self[signal])))
        return next((s for s in signals if self[s] and self[s].span >= 0.8 * self[longest].span), longest)

    @cached_property
    def usage_signal(self) -> Signal:
        """What the kernel holds against the limit."""
        return self.best_of(WORKING_SET, RSS, PROCESS_RSS)

    @cached_property
    def resident_signal(self) -> Signal:
        """The program's own memory, without files where that can be had."""
        return self.best_of(RSS, PROCESS_RSS, WORKING_SET)

    @property
    def usage(self) -> Series:
        return self[self.usage_signal]

    @property
    def resident(self) -> Series:
        return self[self.resident_signal]


@dataclass(frozen=True, eq=False)
class History:
    target: Target
    span: Span
    # In the order in which they were first seen.
    lifetimes: tuple[Lifetime, ...] = ()
    counts: tuple[Count, ...] = ()
    kills: tuple[Kill, ...] = ()
    limit: float | None = None
    request: float | None = None
    selectors: Selectors = field(default_factory=Selectors)

    def has(self, *signals: Signal) -> bool:
        return any(signal in lifetime.series for lifetime in self.lifetimes for signal in signals)
