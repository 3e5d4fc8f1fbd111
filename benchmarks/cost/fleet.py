"""A generated fleet: a namespace and a watch for every ten containers, each with every series that is read."""

import hashlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from benchmarks.accuracy.runtime import Temperament, memory_of
from benchmarks.accuracy.scraping import memory_signals, traffic_signals
from benchmarks.accuracy.story import Burst, Run, Story
from dev.cluster import Cluster
from dev.recordings import Recorded
from dev.workloads import pod_body, workload_body
from memorywatch.model import signals as s
from memorywatch.model.series import Floats
from memorywatch.model.signals import Scope
from memorywatch.model.units import DAY, GIB, MIB, MINUTE

PER_WATCH = 10
WINDOW = 7 * DAY
RESOURCES = 60
_IMAGE = "registry.example/team/controller:v1.20.3"
_POD_SPEC = {"containers": [{"name": "manager", "image": _IMAGE, "resources": {"limits": {"memory": "2Gi"}}}]}


@dataclass(frozen=True)
class Fleet:
    containers: int
    # A week of history ends here. Samples go on until `last`, for the cycles that the benchmark then plays.
    now: int
    last: int
    # Every tenth container has a spike of one sample at this time.
    spike_time: int

    @property
    def namespaces(self) -> list[str]:
        return [f"team-{number}" for number in range(self.containers // PER_WATCH)]

    def pods(self) -> Iterator[tuple[str, str]]:
        for number in range(self.containers):
            yield f"team-{number // PER_WATCH}", f"controller-{number}-7d56d7bb57-tk6vz"

    def create(self, cluster: Cluster) -> None:
        def create_one(namespace: str, pod: str) -> None:
            name = pod.rsplit("-", 2)[0]
            owner = cluster.create(workload_body(namespace, name, _POD_SPEC, tier="controller"))
            cluster.create(pod_body(namespace, pod, _POD_SPEC, {"app": name}, owner))

        with ThreadPoolExecutor(4) as pool:
            list(pool.map(cluster.create_namespace, self.namespaces))
            list(pool.map(create_one, *zip(*self.pods(), strict=True)))

    def watch(self, cluster: Cluster, namespace: str) -> None:
        cluster.create_watch(namespace, "controllers", selector={"matchLabels": {"tier": "controller"}})

    def add_strangers(self, cluster: Cluster, count: int) -> None:
        """Pods that nobody watches, in the watched namespaces."""

        def create_one(number: int) -> None:
            namespace = self.namespaces[number % len(self.namespaces)]
            cluster.create(pod_body(namespace, f"stranger-{number}", _POD_SPEC, {"app": "stranger"}))

        with ThreadPoolExecutor(4) as pool:
            list(pool.map(create_one, range(count)))

    def series(self) -> Iterator[Recorded]:
        t = np.append(np.arange(0, WINDOW - DAY, 5.0 * MINUTE), np.arange(WINDOW - DAY, self.last - self.start, MINUTE))
        for number, (namespace, pod) in enumerate(self.pods()):
            yield from self._container(number, namespace, pod, t + number % 50 + 0.417)
        rng = np.random.default_rng(0)
        for number in range(RESOURCES):
            labels = {"__name__": s.OBJECTS.metrics[0], "job": "apiserver", "resource": f"things{number}.example.com"}
            drift = rng.normal(0, 0.001, len(t)).cumsum() * (number < 10)
            yield Recorded(labels, t + self.start, np.round(rng.uniform(10, 10_000) * (1 + drift)))

    @property
    def start(self) -> int:
        return self.now - WINDOW

    def _container(self, number: int, namespace: str, pod: str, t: Floats) -> Iterator[Recorded]:
        """One in fifty leaks."""
        rng, run = np.random.default_rng(number), Run(-DAY)
        story = Story(rng, float(t[-1]), MINUTE, rng.uniform(40, 200) * MIB, "full", 1, [run], limit=2 * GIB)
        if number % 50 == 1:
            story.heap.append(lambda t, _: story.base * t / WINDOW)
        if number % PER_WATCH == 0:
            story.bursts.append(Burst(self.spike_time - self.start, 1, downloads=True, fills_queue=True))
        own = Temperament(rng.uniform(0.3, 2), 0.012, 0.01, 0.004, 1.2, hold=MINUTE)
        memory = memory_of(story, own, run, t)
        values = dict([*memory_signals(story, run, memory), *traffic_signals(story, run, t, 20_000)])
        values |= {s.ACTIVE_FILES: memory.files / 2, s.API_BYTES: values[s.NETWORK] * 6, s.LEADER: 1, s.IMAGE: 1}
        values |= {s.LIMIT: 2 * GIB, s.REQUEST: 256 * MIB, s.RESTARTS: 1, s.END_REASON: 1}
        values |= dict.fromkeys((s.CONTAINER_START, s.PROCESS_START, s.STARTED, s.ENDED), self.start - DAY)
        del values[s.JVM_HEAP]
        labels, times = _labels(number, namespace, pod), t + self.start
        for signal, own_values in values.items():
            variant = {signal.variant: {"image": _IMAGE, "reason": "Error"}.get(signal.variant, "lock")}
            extra = {**signal.where, **(variant if signal.variant else {}), "__name__": signal.metrics[0]}
            yield Recorded({**labels[signal.scope], **extra}, times, np.broadcast_to(np.round(own_values), t.shape))


def _labels(number: int, namespace: str, pod: str) -> dict[Scope, dict[str, str]]:
    """About as many and as long as kube-prometheus-stack gives."""
    digest, own = hashlib.sha256(pod.encode()).hexdigest(), {"namespace": namespace, "pod": pod}
    kubelet = {"job": "kubelet", "instance": f"10.0.0.{number % 50}:10250", "node": f"node-{number % 50}"}
    cgroup = {"id": f"/kubepods/burstable/pod{digest[:36]}/{digest}", "name": digest, "image": _IMAGE}
    cadvisor = {**own, **kubelet, **cgroup, "metrics_path": "/metrics/cadvisor"}
    in_container = {**own, "container": "manager"}
    return {
        Scope.CONTAINER: {**cadvisor, **in_container},
        Scope.POD: {**cadvisor, "interface": "eth0"},
        Scope.PROCESS: {**in_container, "job": "controllers", "instance": f"10.1.{number // 250}.{number % 250}:8080"},
        Scope.STATUS: {**in_container, "job": "kube-state-metrics", "instance": "10.2.0.1:8080", "uid": digest[:36]},
    }
