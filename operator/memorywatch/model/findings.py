"""A finding, which has one schema in status and in JSON.

Types, causes and reasons are plain strings, because a later release may have written ones that this does not know.
"""

from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

import msgspec

from memorywatch.model.series import Floats
from memorywatch.model.targets import Target

INFO, WARNING, CRITICAL = SEVERITIES = ("Info", "Warning", "Critical")
LOW, MEDIUM, HIGH = "Low", "Medium", "High"
HEALTHY, UNKNOWN = "Healthy", "Unknown"

LINEAR_LEAK = "LinearLeak"
RELIST_SPIKE = "RelistSpike"
MEMORY_SPIKE = "MemorySpike"
OBJECT_SCALING = "ObjectScaling"
SUPERLINEAR_SCALING = "SuperlinearScaling"
STARTUP_OVERSHOOT = "StartupOvershoot"
HEAP_GAP = "HeapGap"
CACHE_GROWTH = "CacheGrowth"
OOM_KILLED = "OOMKilled"
OOM_RISK = "OOMRisk"
RELEASE_REGRESSION = "ReleaseRegression"
# The known types. Of two findings with the same severity, the one listed first is the verdict.
TYPES = (
    OOM_KILLED,
    LINEAR_LEAK,
    OOM_RISK,
    RELEASE_REGRESSION,
    CACHE_GROWTH,
    SUPERLINEAR_SCALING,
    RELIST_SPIKE,
    STARTUP_OVERSHOOT,
    MEMORY_SPIKE,
    OBJECT_SCALING,
    HEAP_GAP,
)

Figures = dict[str, int | float]


class Record(msgspec.Struct, frozen=True, kw_only=True, rename="camel", omit_defaults=True):
    """A value that is stored or printed."""


class Occurrence(Record, frozen=True, kw_only=True):
    time: datetime
    peak_bytes: int | None = None
    pod: str = ""
    limit_bytes: int | None = None


class LimitReached(Record, frozen=True, kw_only=True):
    earliest: datetime
    latest: datetime
    of: str
    bytes: int


class Identity(NamedTuple):
    workload_kind: str
    workload: str
    container: str
    type: str
    resource: str
    cause: str


class Finding(Record, frozen=True, kw_only=True):
    type: str
    cause: str = ""
    resource: str = ""
    also_resources: tuple[str, ...] = ()
    severity: str
    confidence: str
    workload_kind: str = ""
    workload: str = ""
    container: str = ""
    pod: str = ""
    since: datetime
    summary: str
    evidence: tuple[str, ...] = ()
    advice: tuple[str, ...] = ()
    query: str = ""
    figures: Figures
    occurrences: tuple[Occurrence, ...] = ()
    limit_reached: LimitReached | None = None
    muted: bool = False

    @property
    def identity(self) -> Identity:
        cause = self.cause if self.type == OOM_RISK else ""
        return Identity(self.workload_kind, self.workload, self.container, self.type, self.resource, cause)

    @property
    def weight(self) -> int:
        """How much it counts for a verdict: nothing if it is Info or muted."""
        return 0 if self.muted else SEVERITIES.index(self.severity)

    @property
    def is_known(self) -> bool:
        return self.type in TYPES and self.severity in SEVERITIES

    def is_about(self, target: Target) -> bool:
        return self.identity[:3] == (target.workload_kind, target.workload, target.container)


def worst_first(finding: Finding) -> tuple[int, bool, int, Identity]:
    return -finding.weight, finding.muted, TYPES.index(finding.type), finding.identity


class Doubt(NamedTuple):
    """Why something could not be judged, and what to do about it."""

    reason: str
    message: str


class Trace(NamedTuple):
    """A line that a finding rests on, for reports to draw."""

    label: str
    x: Floats
    y: Floats


@dataclass(frozen=True)
class Diagnosis:
    target: Target
    findings: tuple[Finding, ...] = ()
    doubt: Doubt | None = None
    usage: float | None = None
    request: float | None = None
    limit: float | None = None
    history_since: float | None = None
    missing_signals: tuple[str, ...] = ()
    traces: dict[Identity, tuple[Trace, ...]] = field(default_factory=dict)
    # For each type of which an earlier finding has ended, its figures as they are now.
    ended: dict[str, Figures] = field(default_factory=dict)
    # The error, if the diagnosis itself failed.
    fault: Exception | None = None

    @property
    def verdict(self) -> str:
        worst = min(self.findings, key=worst_first, default=None)
        if worst and worst.weight:
            return worst.type
        return UNKNOWN if self.doubt else HEALTHY
