"""Scrapes a story as Prometheus would, with jitter, lost scrapes and gaps, into a history."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from benchmarks.accuracy.runtime import Memory, Temperament, memory_of
from benchmarks.accuracy.story import Run, Story
from memorywatch.model import signals as s
from memorywatch.model.assembly import all_histories
from memorywatch.model.buckets import Span
from memorywatch.model.builder import HistoryBuilder, Samples
from memorywatch.model.history import History
from memorywatch.model.series import Floats
from memorywatch.model.signals import Scope, Signal
from memorywatch.model.units import KIB, MIB, MINUTE

# A compressed list against the heap that it becomes, as in the recordings.
_LIST_BYTES_PER_LIVE_BYTE = 0.045
_BYTES_PER_OBJECT = 7 * KIB


@dataclass
class Scraped:
    story: Story
    temperament: Temperament
    epoch: float
    series: list[Samples] = field(default_factory=list)

    @property
    def end(self) -> float:
        return self.epoch + self.story.length

    def history(self) -> History:
        builder = HistoryBuilder(Span(self.epoch, self.end))
        for samples in self.series:
            builder.add(samples)
        (history,) = all_histories(builder)
        return history

    def time_of_limit(self, horizon: float) -> float:
        """When the last run's working set would first meet the limit if the story went on."""
        t = self.story.length + np.linspace(1, horizon, 4000)
        memory = memory_of(self.story, self.temperament, self.story.runs[-1], t)
        over = (memory.rss + memory.files >= (self.story.limit or np.inf)).nonzero()[0]
        return self.epoch + float(t[over[0]]) if len(over) else np.inf


def scrape(story: Story) -> Scraped:
    scraped = Scraped(story, Temperament.of(story), float(story.rng.integers(1_780_000_000, 1_800_000_000)))
    times = [_scrape_times(story) for _ in range(story.replicas)]
    gap_start = story.share(0.1, 0.8)
    events = [*(burst.time for burst in story.bursts), *(run.start for run in story.runs)]
    gap_end = gap_start + story.share(0.01, 0.06) * (story.rng.random() < 0.3)
    # What was never scraped cannot be asked for, so no gap hides a burst or a start.
    if not any(gap_start - 30 * MINUTE < time < gap_end + 20 * MINUTE for time in events):
        times = [t[(t < gap_start) | (t >= gap_end)] for t in times]
    runs = [
        (replica, number, run, own, memory_of(story, scraped.temperament, run, own))
        for replica, t in enumerate(times)
        for number, run in enumerate(story.runs)
        if len(own := t[(t > run.start) & (t < run.end)])
    ]
    if story.limit is None:
        usage = np.concatenate([memory.rss + memory.files for *_, memory in runs])
        story.limit = story.limit_from(np.concatenate([own for *_, own, _ in runs]), usage)
    traffic = story.between(0.05, 1) * story.base * _LIST_BYTES_PER_LIVE_BYTE / MINUTE
    for replica, number, run, t, memory in runs:
        labels = {"namespace": "lab", "pod": f"controller-{replica}", "container": "manager", "job": "controller"}
        labels |= {"id": f"/{replica}/{number}", "image": run.image}
        for signal, values in (*memory_signals(story, run, memory), *traffic_signals(story, run, t, traffic)):
            if _is_scraped(story, signal):
                is_time = signal in (s.CONTAINER_START, s.PROCESS_START)
                values = np.broadcast_to(values + scraped.epoch * is_time, t.shape)
                scraped.series.append(Samples(signal, {**labels, "__name__": signal.name}, t + scraped.epoch, values))
    for replica, t in enumerate(times):
        scraped.series += _pod_status(scraped, f"controller-{replica}", t)
    if story.signals != "working set":
        scraped.series += _counts(scraped)
    return scraped


def _scrape_times(story: Story) -> Floats:
    rng, cadence = story.rng, story.cadence
    t = np.arange(story.length - rng.uniform(0.2, 0.8) * cadence, 0.2 * cadence, -cadence)[::-1]
    return np.asarray(t + rng.uniform(-0.1, 0.1, len(t)) * cadence)[rng.random(len(t)) > 0.005]


def _is_scraped(story: Story, signal: Signal) -> bool:
    if story.signals == "working set":
        return signal in (s.WORKING_SET, s.CGROUP_LIMIT)
    if signal.scope is not Scope.PROCESS:
        return True
    if story.signals in ("cAdvisor", "JVM"):
        return story.signals == "JVM" and signal in (s.JVM_HEAP, s.PROCESS_START)
    return signal is not s.JVM_HEAP and (story.signals == "full" or signal is not s.HEAP_LIVE)


def memory_signals(story: Story, run: Run, memory: Memory) -> Iterator[tuple[Signal, Floats | float]]:
    heap_reserved = np.maximum.accumulate(memory.heap_held)
    yield from {
        s.WORKING_SET: memory.rss + memory.files,
        s.RSS: memory.rss,
        s.FILE_CACHE: memory.files,
        s.PROCESS_RSS: memory.rss + 22 * MIB,
        s.HEAP_LIVE: memory.live,
        s.HEAP_ALLOC: memory.allocated,
        s.JVM_HEAP: memory.allocated,
        s.HEAP_GOAL: memory.goal,
        s.HEAP_IN_USE: memory.in_use,
        s.HEAP_IDLE: heap_reserved - memory.in_use,
        s.HEAP_RELEASED: heap_reserved - memory.heap_held,
        s.STACKS: memory.stacks,
        s.GO_RESERVED: heap_reserved + memory.stacks + memory.runtime,
        s.GOROUTINES: memory.goroutines,
    }.items()
    yield from ((s.CONTAINER_START, run.start), (s.PROCESS_START, run.start))
    yield from ((s.CGROUP_LIMIT, story.limit or 0), (s.GOMEMLIMIT, story.gomemlimit or 2.0**63))


def traffic_signals(story: Story, run: Run, t: Floats, usual: float) -> Iterator[tuple[Signal, Floats]]:
    """The counters, each from the start of its run."""
    rng, elapsed = story.rng, np.diff(t, prepend=max(run.start, t[0] - story.cadence))
    listed, objects = story.base * _LIST_BYTES_PER_LIVE_BYTE, story.base / _BYTES_PER_OBJECT
    noise = 0.08 * np.sqrt(15 / story.cadence)
    received = usual * elapsed * rng.lognormal(0, noise, len(t))
    queued = usual / listed * objects * elapsed * rng.lognormal(0, noise, len(t))
    gets = rng.poisson(elapsed / (7 * MINUTE)).astype(float)
    lists = [(run.start, True, True), *((burst.time, burst.downloads, burst.fills_queue) for burst in story.bursts)]
    if story.leads_from is not None:
        lists.append((story.leads_from, True, True))
    for time, downloads, fills_queue in lists:
        if time >= max(run.start, 0) and (at := t.searchsorted(time)) < len(t):
            received[at] += listed * downloads
            gets[at] += 3 * downloads
            queued[at] += objects * fills_queue
    if story.leads_from is not None:
        queued[t < story.leads_from] = 0
    yield from ((s.NETWORK, received.cumsum()), (s.QUEUE_ADDS, queued.cumsum()), (s.API_GETS, gets.cumsum()))


def _pod_status(scraped: Scraped, pod: str, t: Floats) -> Iterator[Samples]:
    story, labels = scraped.story, {"namespace": "lab", "pod": pod, "container": "manager"}
    if story.signals == "working set":
        return
    yield Samples(s.LIMIT, labels, t + scraped.epoch, np.full(len(t), story.limit))
    ended = [run for run in story.runs if run.end < story.length]
    last = np.searchsorted([run.end for run in ended], t) - 1
    t, last = t[last >= 0] + scraped.epoch, last[last >= 0]
    if len(t):
        yield Samples(s.ENDED, labels, t, np.round(np.array([run.end for run in ended])[last] + scraped.epoch))
        was_killed = np.array([run.is_killed for run in ended])[last]
        for reason, shown in (("OOMKilled", was_killed), ("Error", ~was_killed)):
            yield Samples(s.END_REASON, {**labels, "reason": reason}, t[shown], np.ones(shown.sum()))


def _counts(scraped: Scraped) -> Iterator[Samples]:
    t = np.arange(1, scraped.story.length, max(scraped.story.cadence, 30), dtype=float)
    for resource, count in scraped.story.counts.items():
        # The API server counts about once a minute.
        values = np.round(count(t // MINUTE * MINUTE))
        yield Samples(s.OBJECTS, {"job": "apiserver", "resource": resource}, t + scraped.epoch, values)
