"""Fetches the series of many workloads in few queries, and hands each series to the workload that owns it."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from memorywatch.model.buckets import Tier
from memorywatch.model.builder import Samples, with_parts_summed
from memorywatch.model.promql import Matcher, equals, matches
from memorywatch.model.series import Floats
from memorywatch.model.signals import SIGNALS, Scope, Signal, signal_of
from memorywatch.model.targets import literal
from memorywatch.model.units import HOUR, MINUTE
from memorywatch.sources.errors import SourceError
from memorywatch.sources.labels import Spelling
from memorywatch.sources.matrix import MatrixError, Row
from memorywatch.sources.prometheus.client import PrometheusClient
from memorywatch.sources.prometheus.feeds import Feed
from memorywatch.sources.prometheus.queries import (
    LOW_SUFFIX,
    MAX_QUERY_CHARACTERS,
    METRIC_LABEL,
    Ask,
    density_query,
    inner_step,
    raw_selector,
    reduced_queries,
)
from memorywatch.sources.prometheus.spellings import Spellings
from memorywatch.sources.prometheus.transport import MAX_ANSWER_BYTES, UNAVAILABLE, TooLargeError
from memorywatch.sources.workloads import Workload

POD_SIGNALS = tuple(signal for signal in SIGNALS if signal.metrics and signal.scope is not Scope.CLUSTER)
_BY_METRIC = {metric: signal for signal in POD_SIGNALS for metric in signal.metrics}
# For planning only: an answer that turns out too large is asked for again in halves.
_PLANNED_BYTES = MAX_ANSWER_BYTES // 4
_BYTES_PER_SERIES, _BYTES_PER_SAMPLE, _USUAL_CADENCE = 300, 28, 30
# A counter's first rate needs the sample before it.
_LEAD_IN_SECONDS = 5 * MINUTE
_SHORTEST_SPLIT_SECONDS = 5 * MINUTE
# A store holds all of a subquery's points in memory, and VictoriaMetrics refuses more than 30,000 of a series.
_MAX_INNER_STEPS = 25_000


class Order(NamedTuple):
    workload: Workload
    feed: Feed


def in_halves(tier: Tier, fetch: Callable[[Tier], None]) -> None:
    """Fetch a tier, in ever shorter parts for as long as the answer is too large."""
    try:
        fetch(tier)
    except TooLargeError:
        unit = tier.width or _SHORTEST_SPLIT_SECONDS
        units = (tier.end - tier.start) // unit
        if units < 2:
            raise
        middle = tier.start + units // 2 * unit
        in_halves(tier._replace(end=middle), fetch)
        in_halves(tier._replace(start=middle), fetch)


def samples_of(row: Row, signal: Signal, labels: Mapping[str, str], *, are_rates: bool = False) -> Samples:
    return Samples(signal, labels, *_numbers_of(row), are_rates=are_rates)


def _numbers_of(row: Row) -> tuple[Floats, Floats]:
    try:
        return row.samples()
    except MatrixError as error:
        raise SourceError(UNAVAILABLE, f"An answer from Prometheus {error}") from None


class Fetcher:
    """One round of fetching. `refused` collects the feeds whose series were too large however they were asked for."""

    def __init__(self, client: PrometheusClient, spellings: Spellings) -> None:
        self._client, self._spellings, self._settings = client, spellings, client.settings
        self.refused: dict[Feed, SourceError] = {}

    def fetch(self, orders: Sequence[Order], start: float) -> None:
        """Everything from `start` on, for feeds that have one grid."""
        for tier in orders[0].feed.tiers_from(start):
            if not tier.width and tier.start > start:
                tier = tier._replace(start=tier.start - _LEAD_IN_SECONDS)
            for batch in _batches(orders, tier):
                self._fetch_batch(batch, tier)

    def _fetch_batch(self, orders: Sequence[Order], tier: Tier) -> None:
        try:
            if len(orders) == 1:
                self._fetch_in_parts(orders[0], tier, POD_SIGNALS)
            else:
                self._fetch_once(orders, tier, POD_SIGNALS)
        except TooLargeError as error:
            if len(orders) == 1:
                self.refused[orders[0].feed] = error
                return
            self._fetch_batch(orders[: len(orders) // 2], tier)
            self._fetch_batch(orders[len(orders) // 2 :], tier)

    def _fetch_in_parts(self, order: Order, tier: Tier, signals: Sequence[Signal]) -> None:
        """Fewer signals come before less time, which helps neither against a limit on series nor with many pods."""
        if len(signals) == 1:
            in_halves(tier, lambda part: self._fetch_once([order], part, signals))
            return
        try:
            self._fetch_once([order], tier, signals)
        except TooLargeError:
            self._fetch_in_parts(order, tier, signals[: len(signals) // 2])
            self._fetch_in_parts(order, tier, signals[len(signals) // 2 :])

    def _fetch_once(self, orders: Sequence[Order], tier: Tier, signals: Sequence[Signal]) -> None:
        owners = _Owners(orders)
        for ask in self._asks(orders, signals):
            names, is_raw = self._settings.labels, not tier.width
            rows = self._rows(ask, tier)
            series = (samples_of(row, s, names.usual(s, row.metric), are_rates=not is_raw) for s, row in rows)
            # The store orders series by metric. Those of one pod merge faster in a row.
            for samples in sorted(with_parts_summed(series) if is_raw else series, key=_pod_of):
                for feed, labels in owners.of(samples.labels):
                    feed.add(samples if labels is samples.labels else replace(samples, labels=labels))

    def _rows(self, ask: Ask, tier: Tier) -> Iterator[tuple[Signal, Row]]:
        if not tier.width:
            rows = self._client.raw(raw_selector(ask), tier.start, tier.end)
            yield from ((signal, row) for row in rows if (signal := signal_of(row.metric)))
            return
        cadence, width = self._cadence(ask, tier), tier.width
        length = _MAX_INNER_STEPS * inner_step(cadence) // width * width
        for query in reduced_queries(ask, self._settings.labels, width=width, cadence=cadence):
            for start in range(int(tier.start), int(tier.end), length):
                for row in self._client.stepped(query, start + width, min(start + length, tier.end), width):
                    if signal := _BY_METRIC.get(row.metric.get(METRIC_LABEL, "").removesuffix(LOW_SUFFIX)):
                        yield signal, row

    def _cadence(self, ask: Ask, tier: Tier) -> float:
        """The shortest scrape interval in a tier. Today's says nothing about last week's."""
        first, last = (math.ceil(time / HOUR) * HOUR for time in (tier.start + 1, tier.end))
        rows = self._client.stepped(query, first, last, HOUR) if (query := density_query(ask)) else []
        return HOUR / max((float(_numbers_of(row)[1].max(initial=1)) for row in rows), default=1)

    def _asks(self, orders: Sequence[Order], signals: Sequence[Signal]) -> Iterator[Ask]:
        workloads, extra = [order.workload for order in orders], self._settings.matchers
        jobs = sorted({literal(workload.name) for workload in workloads if not workload.pods})
        if jobs and (own := tuple(signal for signal in signals if signal.scope is Scope.PROCESS)):
            yield Ask(own, (matches("job", *jobs), *extra))
        namespaces = sorted({literal(workload.namespace) for workload in workloads if workload.pods})
        pods = sorted({workload.pods.regex for workload in workloads if workload.pods})
        spelled: dict[Spelling, list[Signal]] = defaultdict(list)
        for signal in signals if pods else ():
            for spelling in self._spellings[signal.scope]:
                spelled[spelling].append(signal)
        for spelling, wanted in spelled.items():
            whose: list[Matcher] = [matches(spelling.namespace, *namespaces), matches(spelling.pod, *pods)]
            if spelling.namespace == "namespace" and not spelling.pod.startswith("exported_"):
                whose.append(equals("exported_namespace", ""))
            yield Ask(tuple(wanted), (*whose, *extra))


def _pod_of(samples: Samples) -> tuple[str, str]:
    return samples.labels["namespace"], samples.labels["pod"]


class _Owners:
    """A query for many namespaces returns more than any one of them may see. This is where they are kept apart."""

    def __init__(self, orders: Sequence[Order]) -> None:
        self._orders = orders
        self._of_pod: dict[tuple[str, str], list[Feed]] = {}
        self._jobs = [order for order in orders if not order.workload.pods]

    def of(self, labels: Mapping[str, str]) -> Iterator[tuple[Feed, Mapping[str, str]]]:
        namespace, pod = key = labels["namespace"], labels["pod"]
        if key not in self._of_pod:
            self._of_pod[key] = [
                feed
                for workload, feed in self._orders
                if workload.namespace == namespace and workload.pods and pod in workload.pods
            ]
        yield from ((feed, labels) for feed in self._of_pod[key])
        for workload, feed in self._jobs:
            if labels.get("job") == workload.name:
                yield feed, {**labels, "namespace": "", "pod": "", "container": ""}


def _batches(orders: Sequence[Order], tier: Tier) -> Iterator[list[Order]]:
    samples = (tier.end - tier.start) / (tier.width / 1.5 if tier.width else _USUAL_CADENCE)
    per_container = len(POD_SIGNALS) * (_BYTES_PER_SERIES + _BYTES_PER_SAMPLE * samples)
    # A reduced query names the pods once for each signal.
    room = 600 if tier.width else MAX_QUERY_CHARACTERS - 2000
    batch: list[Order] = []
    planned, characters = 0.0, 0
    for order in sorted(orders, key=lambda order: order.workload.namespace):
        workload = order.workload
        length = len(workload.namespace) + len(workload.pods.regex if workload.pods else workload.name)
        if batch and (planned + workload.size * per_container > _PLANNED_BYTES or characters + length > room):
            yield batch
            batch, planned, characters = [], 0.0, 0
        batch.append(order)
        planned, characters = planned + workload.size * per_container, characters + length
    if batch:
        yield batch
