"""What happens to one generated controller. Times are seconds from the start of its history."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from memorywatch.model.series import Floats
from memorywatch.model.units import DAY, HOUR, MIB

T = TypeVar("T")
# Bytes, or goroutines, at each time and age of a run.
Shape = Callable[[Floats, Floats], NDArray[np.floating[Any]]]

CADENCES = (15, 30, 60, 120, 300)
SHORTEST, LONGEST = HOUR, 14 * DAY
MIN_SAMPLES = 40
RESOURCES = ("pods", "secrets", "configmaps", "replicasets.apps", "leases.coordination.k8s.io", "widgets.example.com")


@dataclass
class Run:
    start: float
    end: float = math.inf
    image: str = "registry.example/controller:1"
    is_killed: bool = False
    # Live heap that only this run has, and its start's peak against its level if that is unusual.
    extra: float = 0
    start_peak: float | None = None


@dataclass
class Burst:
    time: float
    # What it adds to RSS, as a share of the level, and how much of that stays as live heap.
    height: float
    stays: float = 0
    downloads: bool = False
    fills_queue: bool = False


@dataclass
class Story:
    rng: np.random.Generator
    length: float
    cadence: int
    base: float
    # "full", "no live heap", "JVM", "cAdvisor" or "working set".
    signals: str
    replicas: int
    runs: list[Run]
    heap: list[Shape] = field(default_factory=list)
    native: list[Shape] = field(default_factory=list)
    files: list[Shape] = field(default_factory=list)
    goroutines: list[Shape] = field(default_factory=list)
    bursts: list[Burst] = field(default_factory=list)
    counts: dict[str, Callable[[Floats], Floats]] = field(default_factory=dict)
    gomemlimit: float | None = None
    leads_from: float | None = None
    limit: float | None = None
    # Sets the limit from the times and the usage that the story turns out to have.
    limit_from: Callable[[Floats, Floats], float] = lambda _, usage: 4 * float(usage.max())
    is_steady_leak: bool = False
    # By type, the cause or resource that must be reported. `allowed` are types that would be no mistake.
    expected: dict[str, str] = field(default_factory=dict)
    allowed: set[str] = field(default_factory=set)

    @property
    def level(self) -> float:
        """About the RSS of the base heap."""
        return 2.1 * self.base + 12 * MIB

    def between(self, low: float, high: float) -> float:
        """Evenly on a log scale, so that small effects are as common as large ones."""
        return math.exp(self.rng.uniform(math.log(low), math.log(high)))

    def share(self, low: float, high: float) -> float:
        """A time in this part of the history."""
        return self.length * self.rng.uniform(low, high)

    def pick(self, *options: T) -> T:
        return options[self.rng.integers(len(options))]

    def restart_at(self, time: float, *, killed: bool = False) -> Run:
        self.runs[-1].end, self.runs[-1].is_killed = time, killed
        self.runs.append(Run(time + 10, image=self.runs[-1].image))
        return self.runs[-1]

    def in_phases(self, first: float, last: float) -> Callable[[Floats], Floats]:
        """A count that grows in two or three spells, with pauses between them."""
        spells = int(self.rng.integers(2, 4))
        knots = np.cumsum(self.rng.uniform(0.5, 1.5, 2 * spells + 1))
        grown = np.cumsum([0, *self.rng.uniform(0.5, 1.5, spells)])
        levels = first + (last - first) * np.repeat(grown / grown[-1], 2)[1:-1]
        return lambda t: np.interp(t, knots[:-1] / knots[-1] * self.length, levels)


def new_story(rng: np.random.Generator, shortest: float, signals: tuple[str, ...]) -> Story:
    """A healthy controller, in a cluster whose object counts move for reasons of their own."""
    length = math.exp(rng.uniform(math.log(max(shortest, SHORTEST)), math.log(LONGEST)))
    cadence = int(rng.choice([cadence for cadence in CADENCES if length >= MIN_SAMPLES * cadence]))
    base = math.exp(rng.uniform(math.log(30 * MIB), math.log(800 * MIB)))
    began = 0 if rng.random() < 0.5 else -rng.uniform(1, 30) * DAY
    story = Story(rng, length, cadence, base, str(rng.choice(signals)), int(rng.choice([1, 1, 2, 3])), [Run(began)])
    for resource in RESOURCES:
        story.counts[resource] = _unrelated_count(story)
    return story


def _unrelated_count(story: Story) -> Callable[[Floats], Floats]:
    size, kind = story.between(50, 20_000), story.pick("flat", "flat", "wanders", "wanders", "phases", "step", "drifts")
    if kind == "phases":
        return story.in_phases(size, size * story.between(1.2, 5))
    knots, step = np.linspace(0, story.length, 100), story.share(0.1, 0.9)
    shares = {
        "flat": np.zeros(100),
        "wanders": np.cumsum(story.rng.normal(0, 0.01, 100)),
        "step": (knots > step) * story.between(0.1, 1),
        "drifts": np.linspace(0, story.between(0.005, 0.03), 100),
    }[kind]
    return lambda t: size * (1 + np.interp(t, knots, shares))
