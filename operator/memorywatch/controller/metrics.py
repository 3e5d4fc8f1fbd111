"""The operator's own /metrics. A watch's series are read from its last status, and go away with it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from prometheus_client import CollectorRegistry, Counter, ProcessCollector
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from memorywatch import __version__
from memorywatch.controller.scheduler import Ref
from memorywatch.model.status import Status
from memorywatch.sources.prometheus.transport import Cost

_WATCH = ("namespace", "watch")
_TARGET = (*_WATCH, "workload", "container")


@dataclass(frozen=True)
class _Exported:
    is_ready: bool = False
    analysed: float | None = None
    findings: frozenset[tuple[str, ...]] = frozenset()
    limit_times: tuple[tuple[tuple[str, ...], float], ...] = ()


class Metrics(Collector):
    def __init__(self) -> None:
        self._watches: dict[Ref, _Exported] = {}
        self.registry = registry = CollectorRegistry()
        registry.register(self)
        ProcessCollector(registry=registry)
        self._analyses = Counter("memorywatch_analyses", "Analyses of a watch, failed or not.", registry=registry)
        self._errors = Counter("memorywatch_analysis_errors", "Analyses that failed.", ["reason"], registry=registry)
        self._queries = Counter("memorywatch_queries", "Requests to Prometheus.", registry=registry)
        self._bytes = Counter("memorywatch_query_bytes", "Bytes of its answers, uncompressed.", registry=registry)
        self._seconds = Counter("memorywatch_query_seconds", "Time spent waiting for them.", registry=registry)

    def record(self, ref: Ref, status: Status, *, is_suspended: bool) -> None:
        if is_suspended:
            # Its findings cannot resolve, so an alert on them would fire for ever.
            self.forget(ref)
            return
        counted = [finding for finding in status.findings if not finding.muted]
        self._watches[ref] = _Exported(
            is_ready=status.conditions[0].status == "True",
            analysed=status.last_analysis_time.timestamp() if status.last_analysis_time else None,
            findings=frozenset(
                (f.workload, f.container, f.type, f.cause, f.resource, f.severity.lower()) for f in counted
            ),
            limit_times=tuple(
                ((f.workload, f.container, f.type, f.limit_reached.of.lower()), f.limit_reached.earliest.timestamp())
                for f in counted
                if f.limit_reached
            ),
        )
        self._analyses.inc()

    def mark_not_ready(self, ref: Ref) -> None:
        self._watches[ref] = replace(self._watches.get(ref, _Exported()), is_ready=False)

    def forget(self, ref: Ref) -> None:
        self._watches.pop(ref, None)

    def count_error(self, reason: str) -> None:
        self._errors.labels(reason).inc()

    def count_query(self, cost: Cost) -> None:
        self._queries.inc()
        self._bytes.inc(cost.bytes)
        self._seconds.inc(cost.seconds)

    def collect(self) -> Iterator[GaugeMetricFamily]:
        def gauge(name: str, meaning: str, *labels: str) -> GaugeMetricFamily:
            return GaugeMetricFamily(f"memorywatch_{name}", meaning, labels=labels)

        build = gauge("build_info", "1 while the operator runs.", "version")
        build.add_metric([__version__], 1)
        findings = gauge("finding", "1 for each open finding.", *_TARGET, "type", "cause", "resource", "severity")
        limits = gauge("limit_reached_timestamp_seconds", "The earliest forecast time.", *_TARGET, "type", "of")
        ready = gauge("watch_ready", "Whether the analysis works.", *_WATCH)
        analysed = gauge("last_analysis_timestamp_seconds", "When the analysis last worked.", *_WATCH)
        # By name, since a watch that was deleted and made again may be here twice for a moment.
        for watch, exported in {ref[:2]: exported for ref, exported in list(self._watches.items())}.items():
            for labels in sorted(exported.findings):
                findings.add_metric([*watch, *labels], 1)
            for labels, time in dict(exported.limit_times).items():
                limits.add_metric([*watch, *labels], time)
            ready.add_metric(watch, exported.is_ready)
            if exported.analysed:
                analysed.add_metric(watch, exported.analysed)
        yield from (build, findings, limits, ready, analysed)
