"""Puts a target's history together from what a builder holds."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from memorywatch.model import signals
from memorywatch.model.buckets import Grid
from memorywatch.model.builder import HistoryBuilder, Streams
from memorywatch.model.history import Count, History, Selectors
from memorywatch.model.lifetimes import ContainerRecord
from memorywatch.model.processes import by_container
from memorywatch.model.promql import equals, matches, selector
from memorywatch.model.targets import Replica, Target, literal, workload_of


def counts_of(builder: HistoryBuilder, cluster: str) -> tuple[Count, ...]:
    return tuple(
        Count(key.resource, key.job, builder.counts[key].read())
        for key in sorted(builder.counts)
        if key.cluster == cluster
    )


def assemble(
    target: Target, pods: Mapping[str, Streams], counts: tuple[Count, ...], grid: Grid, selectors: Selectors
) -> History:
    """A history from the target's container's streams in each pod."""
    records = [ContainerRecord(pod, pods[pod], grid) for pod in sorted(pods)]
    lifetimes = sorted((life for record in records for life in record.lifetimes()), key=lambda life: life.first)
    newest = max(records, key=lambda record: record.last_seen, default=None)
    return History(
        target=target,
        span=grid.span,
        lifetimes=tuple(lifetimes),
        counts=counts,
        kills=tuple(sorted((kill for record in records for kill in record.kills), key=lambda kill: kill[:2])),
        limit=newest.limit_at(grid.span.end) if newest else None,
        request=newest.bytes_at(signals.REQUEST, grid.span.end) if newest else None,
        selectors=selectors,
    )


def containers_in(builder: HistoryBuilder, replicas: Iterable[Replica]) -> dict[str, dict[str, Streams]]:
    """For each container name, its streams in each of these replicas."""
    containers: dict[str, dict[str, Streams]] = defaultdict(dict)
    for replica in replicas:
        for container, streams in by_container(builder.replicas[replica]).items():
            containers["" if replica.job else container][replica.name] = streams
    return containers


def all_histories(builder: HistoryBuilder) -> Iterator[History]:
    """A history for every target in the builder, with workloads told from the names of their pods."""
    workloads: dict[tuple[str, str, str, str], list[Replica]] = defaultdict(list)
    for replica in sorted(builder.replicas):
        workload = replica.job or workload_of(replica.name)
        workloads[replica.cluster, replica.namespace, workload, replica.job].append(replica)
    counts = {cluster: counts_of(builder, cluster) for cluster in {key[0] for key in workloads}}
    for (cluster, namespace, workload, _), replicas in sorted(workloads.items()):
        for container, pods in sorted(containers_in(builder, replicas).items()):
            target = Target(namespace, workload, container, cluster=cluster)
            yield assemble(target, pods, counts[cluster], builder.grid, _selectors(target, replicas))


def _selectors(target: Target, replicas: Sequence[Replica]) -> Selectors:
    first = replicas[0]
    pods = equals("pod", first.name) if len(replicas) == 1 else matches("pod", f"{literal(target.workload)}-.*")
    own = [equals("job", first.job)] if first.job else [equals("namespace", first.namespace), pods]
    in_container = [*own, equals("container", target.container)]
    return Selectors(*(selector(m for m in matchers if m.value) for matchers in (in_container, own)))
