"""The fields of Kubernetes objects that MemoryWatch uses. The rest is skipped while decoding."""

from collections.abc import Iterator
from datetime import datetime

import msgspec
import numpy as np
from kubernetes.utils.quantity import parse_quantity

from memorywatch.model import signals
from memorywatch.model.builder import Samples
from memorywatch.model.signals import Signal
from memorywatch.model.watch import Selector


class _Part(msgspec.Struct, frozen=True, kw_only=True, rename="camel"):
    pass


class Owner(_Part, frozen=True, kw_only=True):
    api_version: str
    kind: str
    name: str
    uid: str
    controller: bool = False


class Meta(_Part, frozen=True, kw_only=True):
    name: str = ""
    namespace: str = ""
    uid: str = ""
    resource_version: str = ""
    labels: dict[str, str] = {}
    owner_references: tuple[Owner, ...] = ()
    deletion_timestamp: datetime | None = None

    @property
    def controller(self) -> Owner | None:
        """A static pod's mirror is owned by its node, which does not control it."""
        return next((owner for owner in self.owner_references if owner.controller and owner.kind != "Node"), None)


class Named(_Part, frozen=True, kw_only=True):
    """An object of any kind."""

    metadata: Meta = Meta()


class _Amounts(_Part, frozen=True, kw_only=True):
    memory: str = "0"


class _Resources(_Part, frozen=True, kw_only=True):
    limits: _Amounts = _Amounts()
    requests: _Amounts = _Amounts()


class _Container(_Part, frozen=True, kw_only=True):
    name: str
    image: str = ""
    restart_policy: str = ""
    resources: _Resources = _Resources()


class PodSpec(_Part, frozen=True, kw_only=True):
    containers: tuple[_Container, ...] = ()
    init_containers: tuple[_Container, ...] = ()

    @property
    def long_running(self) -> list[_Container]:
        return [*self.containers, *(init for init in self.init_containers if init.restart_policy == "Always")]


class _Run(_Part, frozen=True, kw_only=True):
    reason: str = ""
    started_at: datetime | None = None
    finished_at: datetime | None = None


class _State(_Part, frozen=True, kw_only=True):
    running: _Run | None = None
    terminated: _Run | None = None


class _ContainerStatus(_Part, frozen=True, kw_only=True):
    name: str
    state: _State = _State()
    last_state: _State = _State()

    @property
    def runs(self) -> list[_Run]:
        return list(filter(None, (self.last_state.terminated, self.state.terminated, self.state.running)))


class _PodStatus(_Part, frozen=True, kw_only=True):
    phase: str = ""
    container_statuses: tuple[_ContainerStatus, ...] = ()
    init_container_statuses: tuple[_ContainerStatus, ...] = ()


class Pod(_Part, frozen=True, kw_only=True):
    metadata: Meta
    spec: PodSpec = PodSpec()
    status: _PodStatus = _PodStatus()

    @property
    def is_finished(self) -> bool:
        return self.status.phase in ("Succeeded", "Failed")

    def _runs(self) -> Iterator[tuple[str, _Run]]:
        for status in (*self.status.container_statuses, *self.status.init_container_statuses):
            yield from ((status.name, run) for run in status.runs)

    @property
    def kills(self) -> list[tuple[str, float]]:
        """Each container and time. Exit code 137 alone is any SIGKILL, so only the reason counts."""
        return [
            (name, run.finished_at.timestamp())
            for name, run in self._runs()
            if run.finished_at and run.reason == "OOMKilled"
        ]

    def facts(self, now: float) -> Iterator[Samples]:
        def fact(signal: Signal, container: str, time: float, value: float, **more: str) -> Samples:
            labels = {"namespace": self.metadata.namespace, "pod": self.metadata.name, "container": container, **more}
            return Samples(signal, labels, np.array([time]), np.array([value]))

        for container in self.spec.long_running:
            resources = container.resources
            yield fact(signals.LIMIT, container.name, now, float(parse_quantity(resources.limits.memory)))
            yield fact(signals.REQUEST, container.name, now, float(parse_quantity(resources.requests.memory)))
        for name, run in self._runs():
            if run.started_at and (started := run.started_at.timestamp()) > 0:
                yield fact(signals.RUN_STARTED, name, started, started)
        for name, time in self.kills:
            yield fact(signals.KILLED, name, time, time)


class _Template(_Part, frozen=True, kw_only=True):
    spec: PodSpec = PodSpec()


class _ControllerSpec(_Part, frozen=True, kw_only=True):
    selector: Selector
    template: _Template
    replicas: int | None = None


class Controller(_Part, frozen=True, kw_only=True):
    """A Deployment, StatefulSet or DaemonSet."""

    metadata: Meta
    spec: _ControllerSpec
