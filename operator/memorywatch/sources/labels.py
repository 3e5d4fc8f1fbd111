"""The spellings of the labels that say whose a series is."""

from collections.abc import Mapping
from dataclasses import dataclass

_OTHER_SPELLINGS = {
    "namespace": ("kubernetes_namespace", "k8s_namespace_name"),
    "pod": ("kubernetes_pod_name", "k8s_pod_name", "pod_name"),
    "container": ("kubernetes_container_name", "k8s_container_name", "container_name"),
}


@dataclass(frozen=True)
class LabelNames:
    cluster: str = "cluster"

    def usual(self, labels: Mapping[str, str]) -> dict[str, str]:
        """The labels, with the usual names added for those that are spelled otherwise."""
        usual = {**labels, "cluster": labels.get(self.cluster, "")}
        for name, spellings in _OTHER_SPELLINGS.items():
            if name not in labels:
                usual[name] = next((labels[spelling] for spelling in spellings if spelling in labels), "")
        return usual
