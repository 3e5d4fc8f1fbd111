"""From a watch's spec to the workloads that it covers."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from http import HTTPStatus
from itertools import islice
from typing import NamedTuple

from memorywatch.model.targets import PodSet, is_cut_in_pod_names, pod_pattern
from memorywatch.model.watch import Requirement, Selector, Spec, TargetRef
from memorywatch.sources.errors import SourceError
from memorywatch.sources.kubernetes.api import ApiError, KubernetesApi, path_of
from memorywatch.sources.kubernetes.objects import Controller, Meta, Named, Owner, Pod, PodSpec
from memorywatch.sources.workloads import Workload

PLURALS = {"Deployment": "deployments", "StatefulSet": "statefulsets", "DaemonSet": "daemonsets"}
MAX_TARGETS = 1000
MAX_CONTAINERS = 5000
NOT_FOUND = "TargetNotFound"


class PodQuery(NamedTuple):
    """A list or watch of pods."""

    namespace: str
    labels: str = ""
    fields: str = ""

    @property
    def path(self) -> str:
        return path_of("v1", "pods", self.namespace)

    @property
    def parameters(self) -> dict[str, str]:
        return {"labelSelector": self.labels, "fieldSelector": self.fields}


@dataclass(frozen=True)
class Discovered:
    workloads: Sequence[Workload] = ()
    pod_queries: frozenset[PodQuery] = frozenset()
    # The kills that the workloads' facts include: pod uid, container and time.
    kills: frozenset[tuple[str, str, float]] = frozenset()


def discover(api: KubernetesApi, namespace: str, spec: Spec, now: float, *, bounded: bool = True) -> Discovered:
    """Raises SourceError if a named target is missing, a right is lacking, or there is more than a watch may cover."""
    if spec.scrape_job:
        is_covered = spec.covers(spec.scrape_job, "")
        return Discovered([Workload(namespace, spec.scrape_job)] if is_covered else [])
    search = _Search(api, namespace, now, MAX_CONTAINERS if bounded else sys.maxsize)
    found = search.named(spec.target_ref) if spec.target_ref else search.selected(spec.selector)
    workloads = [
        replace(workload, containers=containers)
        for workload in sorted(found, key=lambda workload: (workload.name, workload.kind))
        if (containers := tuple(name for name in workload.containers if spec.covers(workload.name, name)))
    ]
    if spec.target_ref and not workloads:
        has = ", ".join(found[0].containers)
        raise SourceError(NOT_FOUND, f"spec.containers and spec.exclude leave none of the target's containers ({has})")
    targets, running = sum(len(w.containers) for w in workloads), sum(w.size for w in workloads)
    if bounded and (targets > MAX_TARGETS or running > MAX_CONTAINERS):
        raise _too_many()
    return Discovered(workloads, frozenset(search.queries), frozenset(search.kills))


def look_up(api: KubernetesApi, namespace: str, kind: str, name: str) -> Workload | None:
    """A workload without its pods, if it exists and is of a kind that we may read."""
    if kind != "Pod" and kind not in PLURALS:
        return None
    api_version, plural = ("v1", "pods") if kind == "Pod" else ("apps/v1", PLURALS[kind])
    try:
        found = api.get(path_of(api_version, plural, namespace, name), Named)
    except ApiError as error:
        if error.is_gone:
            return None
        raise
    return Workload(namespace, name, kind, api_version, found.metadata.uid)


def _too_many() -> SourceError:
    most = f"A watch covers at most {MAX_TARGETS:,} targets and {MAX_CONTAINERS:,} running containers"
    return SourceError("TooManyTargets", f"{most}. Split it, with selectors")


class _Search:
    def __init__(self, api: KubernetesApi, namespace: str, now: float, most_objects: int) -> None:
        self._api, self._namespace, self._now, self._most = api, namespace, now, most_objects
        self._listed: dict[tuple[str, str], list[Controller]] = {}
        self.queries: set[PodQuery] = set()
        self.kills: set[tuple[str, str, float]] = set()

    def named(self, ref: TargetRef) -> list[Workload]:
        try:
            if ref.kind == "Pod":
                pod = self._api.get(path_of("v1", "pods", self._namespace, ref.name), Pod)
                self.queries.add(PodQuery(self._namespace, fields=f"metadata.name={ref.name}"))
                return [self._workload("v1", "Pod", pod.metadata, PodSpec(), [pod])]
            controller = self._api.get(path_of("apps/v1", PLURALS[ref.kind], self._namespace, ref.name), Controller)
        except ApiError as error:
            if error.status != HTTPStatus.NOT_FOUND:
                raise
            missing = f"There is no {ref.kind} {ref.name} in the namespace {self._namespace}"
            raise SourceError(
                NOT_FOUND, f"{missing}. Check its kind and name; a watch sees only its own namespace"
            ) from None
        return self._with_pods([(ref.kind, controller)], self._pods([str(controller.spec.selector)]))

    def selected(self, selector: Selector | None) -> list[Workload]:
        labels = str(selector or "")
        controllers = [
            (kind, controller)
            for kind in PLURALS
            for controller in self._controllers(kind, labels)
            if controller.spec.replicas != 0 and not controller.metadata.deletion_timestamp
        ]
        selectors = [labels, *_merged(controller.spec.selector for _, controller in controllers)] if labels else [""]
        pods = self._pods(selectors)
        workloads = self._with_pods(controllers, pods)
        # A DaemonSet has no replica count, and is scaled to zero by matching no node.
        workloads = [w for w in workloads if w.kind != "DaemonSet" or (w.pods and w.pods.live)]
        selected = [p for p in pods if not p.is_finished and (not selector or selector.selects(p.metadata.labels))]
        others = list(self._other_workloads(selected))
        if labels and not others and labels not in selectors[1:]:
            # That list found no pod that the controllers' own do not, so it needs no stream for kills.
            self.queries.discard(PodQuery(self._namespace, labels))
        return [*workloads, *others]

    def _controllers(self, kind: str, labels: str = "") -> list[Controller]:
        if (kind, labels) not in self._listed:
            path = path_of("apps/v1", PLURALS[kind], self._namespace)
            listed = self._api.items(path, Controller, {"labelSelector": labels})
            self._listed[kind, labels] = list(islice(listed, self._most))
            if next(listed, None):
                raise _too_many()
        return self._listed[kind, labels]

    def _pods(self, selectors: Iterable[str]) -> list[Pod]:
        pods: dict[str, Pod] = {}
        for query in dict.fromkeys(PodQuery(self._namespace, labels) for labels in selectors):
            self.queries.add(query)
            for pod in self._api.items(query.path, Pod, query.parameters):
                owner = pod.metadata.controller
                if (not owner or owner.kind != "Job") and (pod.kills or not pod.is_finished):
                    pods[pod.metadata.name] = pod
                if len(pods) > self._most:
                    raise _too_many()
        return list(pods.values())

    def _with_pods(self, controllers: Sequence[tuple[str, Controller]], pods: Sequence[Pod]) -> list[Workload]:
        owned: dict[tuple[str, str], list[Pod]] = defaultdict(list)
        for pod in pods:
            if owner := _workload_owning(pod):
                owned[owner.kind, owner.name].append(pod)
        return [
            self._workload("apps/v1", kind, each.metadata, each.spec.template.spec, owned[kind, each.metadata.name])
            for kind, each in controllers
        ]

    def _other_workloads(self, pods: Sequence[Pod]) -> Iterator[Workload]:
        """Bare and static pods, and the pods of controllers other than the three usual ones."""
        owned: dict[Owner, list[Pod]] = defaultdict(list)
        for pod in pods:
            if not (owner := _workload_owning(pod)):
                yield self._workload("v1", "Pod", pod.metadata, PodSpec(), [pod])
            elif owner.kind not in PLURALS or not owner.api_version.startswith("apps/"):
                owned[owner].append(pod)
        for owner, own in owned.items():
            yield self._workload(owner.api_version, owner.kind, Meta(name=owner.name, uid=owner.uid), PodSpec(), own)

    def _workload(self, api_version: str, kind: str, meta: Meta, template: PodSpec, pods: Sequence[Pod]) -> Workload:
        # Live pods also have the containers that a webhook injects.
        specs = [template, *(pod.spec for pod in pods)]
        self.kills.update((pod.metadata.uid, *kill) for pod in pods for kill in pod.kills)
        live = frozenset(pod.metadata.name for pod in pods)
        return Workload(
            namespace=self._namespace,
            name=meta.name,
            kind=kind,
            api_version=api_version,
            uid=meta.uid,
            containers=tuple(dict.fromkeys(container.name for spec in specs for container in spec.long_running)),
            pods=PodSet(pod_pattern(kind, meta.name), live, self._rivals(kind, meta.name)),
            facts=tuple(fact for pod in pods for fact in pod.facts(self._now)),
        )

    def _rivals(self, kind: str, name: str) -> tuple[str, ...]:
        if kind not in PLURALS or not is_cut_in_pod_names(name):
            return ()
        others = [(other, each.metadata.name) for other in PLURALS for each in self._controllers(other)]
        return tuple(pod_pattern(*other) for other in others if other != (kind, name) and other[1][:40] == name[:40])


def _workload_owning(pod: Pod) -> Owner | None:
    """A Deployment's ReplicaSet is named after it and the pod's template hash, which saves reading ReplicaSets."""
    owner, template_hash = pod.metadata.controller, pod.metadata.labels.get("pod-template-hash")
    if owner and owner.kind == "ReplicaSet" and template_hash and owner.name.endswith(f"-{template_hash}"):
        return Owner(api_version="apps/v1", kind="Deployment", name=re.sub("-[^-]*$", "", owner.name), uid="")
    return owner


def _merged(selectors: Iterable[Selector]) -> list[str]:
    """Selectors on the same keys as one that takes in all their pods, so that one list serves many workloads."""
    alike: dict[tuple[str, ...], list[Selector]] = defaultdict(list)
    merged = []
    for selector in selectors:
        if selector.match_labels:
            alike[tuple(sorted(selector.match_labels))].append(selector)
        else:
            merged.append(str(selector))
    for keys, group in alike.items():
        values = {key: tuple(sorted({selector.match_labels[key] for selector in group})) for key in keys}
        rules = tuple(Requirement(key=key, operator="In", values=values[key]) for key in keys)
        merged.append(str(Selector(match_expressions=rules)))
    return merged
