"""What is judged, and which pods' series belong to it.

A pod that a rollout replaced is known only by its name, so the rules by which controllers name pods live here.
"""

import re
from dataclasses import dataclass
from typing import NamedTuple

# Generated names have no vowels, and no 0, 1 or 3.
_RANDOM = "[bcdfghjklmnpqrstvwxz2456789]"
_SUFFIX_LENGTH = 5
_HASH_LENGTHS = range(6, 11)
# The API server cuts a generated name to this length before it adds the suffix.
_BASE_LENGTH = 58
_GENERATED = re.compile(
    rf"(.+?)-{_RANDOM}{{6,10}}-{_RANDOM}{{5}}"
    rf"|(?=.{{63}}$)(.+)-{_RANDOM}{{6,15}}"
    rf"|(.+)-{_RANDOM}{{5}}"
    rf"|(.+)-(?:0|[1-9][0-9]{{0,3}})"
)


@dataclass(frozen=True, order=True)
class Target:
    """One container name in one workload. A process without a pod has its job as workload, and no container."""

    namespace: str
    workload: str
    container: str = ""
    workload_kind: str = ""
    cluster: str = ""


class Replica(NamedTuple):
    """A pod, or an instance of a scrape job that has none."""

    cluster: str
    namespace: str
    name: str
    job: str = ""


def workload_of(pod: str) -> str:
    """A pod's name less its hash, suffix or ordinal."""
    match = _GENERATED.fullmatch(pod)
    return next(filter(None, match.groups())) if match else pod


def literal(text: str) -> str:
    """A regular expression, valid in Python and in PromQL, that matches only this text."""
    return re.sub(r"[\\.+*?()|\[\]{}^$]", r"\\\g<0>", text)


def pod_pattern(kind: str, name: str) -> str:
    """A regular expression for the names that this workload's pods get."""
    if kind == "Pod":
        return literal(name)
    if kind == "StatefulSet":
        return f"{literal(name)}-[0-9]+"
    base, suffix = f"{name}-"[:_BASE_LENGTH], f"{_RANDOM}{{{_SUFFIX_LENGTH}}}"
    room = _BASE_LENGTH - len(base)
    if kind != "Deployment" or not room:
        return literal(base) + suffix
    hashes = []
    if room > min(_HASH_LENGTHS):
        hashes.append(f"{_RANDOM}{{{min(_HASH_LENGTHS)},{min(room - 1, max(_HASH_LENGTHS))}}}-")
    if room <= max(_HASH_LENGTHS):
        hashes.append(f"{_RANDOM}{{{room}}}")
    return f"{literal(base)}(?:{'|'.join(hashes)}){suffix}"


def is_cut_in_pod_names(name: str) -> bool:
    """Whether the name is so long that another workload's pods could be named like this one's."""
    return len(name) + max(_HASH_LENGTHS) + 2 > _BASE_LENGTH


@dataclass(frozen=True)
class PodSet:
    """The pods of one workload, past and present."""

    pattern: str
    live: frozenset[str] = frozenset()
    # Patterns of other workloads. A past pod that one of them may have made is not taken for ours.
    rivals: tuple[str, ...] = ()

    def __contains__(self, pod: str) -> bool:
        if pod in self.live:
            return True
        return bool(re.fullmatch(self.pattern, pod)) and not any(re.fullmatch(rival, pod) for rival in self.rivals)

    @property
    def regex(self) -> str:
        """A short expression for a query. It may match more pods than these."""
        strays = sorted(pod for pod in self.live if not re.fullmatch(self.pattern, pod))
        return "|".join([self.pattern.replace(_RANDOM, "[^-]"), *map(literal, strays)])
