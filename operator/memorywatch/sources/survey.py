"""One read-only look at a cluster's workloads, with no MemoryWatch and nothing kept."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import msgspec

from memorywatch.model.history import History
from memorywatch.model.watch import Spec
from memorywatch.sources.errors import SourceError
from memorywatch.sources.kubernetes.api import KubernetesApi, path_of
from memorywatch.sources.kubernetes.discovery import discover
from memorywatch.sources.kubernetes.objects import Meta
from memorywatch.sources.prometheus.client import PrometheusClient
from memorywatch.sources.prometheus.settings import PrometheusSettings
from memorywatch.sources.prometheus.source import PrometheusSource, Request
from memorywatch.sources.workloads import Workload

# Enough to share queries, and few enough that a whole cluster takes no more memory than a namespace.
_WORKLOADS_AT_ONCE = 5
# The one failure that is a single workload's. Any other would be the same for the next.
_OWN_FAULT = "QueryTooLarge"


class _Namespace(msgspec.Struct):
    metadata: Meta


class Fetched(NamedTuple):
    """A workload's histories, which last until the next is fetched, or why there are none."""

    workload: Workload
    histories: Iterator[History]
    refusal: SourceError | None = None


def all_namespaces(api: KubernetesApi) -> list[str]:
    return [each.metadata.name for each in api.items(path_of("v1", "namespaces"), _Namespace)]


def workloads_in(api: KubernetesApi, namespace: str, spec: Spec, *, now: float, at: float) -> Iterator[Workload]:
    """Today's workloads, without what their pods say of any time after `at`."""
    for workload in discover(api, namespace, spec, now, bounded=False).workloads:
        yield replace(workload, facts=tuple(fact for fact in workload.facts if fact.times[-1] <= at))


def fetch(
    workloads: Sequence[Workload], settings: Callable[[], PrometheusSettings], *, window: int, at: float
) -> Iterator[Fetched]:
    """`settings` is asked again and again, because a kubeconfig's token may expire before a large cluster is read."""
    client = PrometheusClient(settings())
    source = PrometheusSource(client)
    try:
        for first in range(0, len(workloads), _WORKLOADS_AT_ONCE):
            if (current := settings()) != client.settings:
                client.close()
                client = PrometheusClient(current)
                source = PrometheusSource(client)
            yield from _fetch_batch(source, workloads[first : first + _WORKLOADS_AT_ONCE], window, at)
    finally:
        client.close()


def _fetch_batch(source: PrometheusSource, workloads: Sequence[Workload], window: int, at: float) -> Iterator[Fetched]:
    requests = [Request(str(n), workload.namespace, [workload], window) for n, workload in enumerate(workloads)]
    errors = source.refresh(requests, at).errors
    for workload, request in zip(workloads, requests, strict=True):
        error = errors.get(request.key)
        if error and error.reason != _OWN_FAULT:
            raise error
        yield Fetched(workload, iter(()) if error else source.histories(request, at), error)
        source.forget(request.key)
