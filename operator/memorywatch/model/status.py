"""The records that a watch's status and a report's targets are made of."""

from datetime import datetime

from memorywatch.model.findings import Diagnosis, Finding, Record
from memorywatch.model.units import moment


class TargetStatus(Record, frozen=True, kw_only=True):
    workload_kind: str = ""
    workload: str = ""
    container: str = ""
    verdict: str = ""
    reason: str = ""
    message: str = ""
    usage_bytes: int | None = None
    request_bytes: int | None = None
    limit_bytes: int | None = None
    history_since: datetime | None = None
    missing_signals: tuple[str, ...] = ()

    @classmethod
    def of(cls, diagnosis: Diagnosis) -> "TargetStatus":
        target, doubt = diagnosis.target, diagnosis.doubt
        return cls(
            workload_kind=target.workload_kind,
            workload=target.workload,
            container=target.container,
            verdict=diagnosis.verdict,
            reason=doubt.reason if doubt else "",
            message=doubt.message if doubt else "",
            usage_bytes=round(diagnosis.usage) if diagnosis.usage else None,
            request_bytes=round(diagnosis.request) if diagnosis.request else None,
            limit_bytes=round(diagnosis.limit) if diagnosis.limit else None,
            history_since=moment(diagnosis.history_since) if diagnosis.history_since else None,
            missing_signals=diagnosis.missing_signals,
        )


class Resolved(Record, frozen=True, kw_only=True):
    type: str
    cause: str = ""
    resource: str = ""
    workload_kind: str = ""
    workload: str = ""
    container: str = ""
    resolved_at: datetime
    before: dict[str, int | float] = {}
    after: dict[str, int | float] = {}


class Condition(Record, frozen=True, kw_only=True):
    type: str
    status: str
    reason: str
    message: str
    last_transition_time: datetime
    observed_generation: int = 0


class Omitted(Record, frozen=True, kw_only=True):
    """How much was left out to keep the status small."""

    findings: int = 0
    targets: int = 0


class Status(Record, frozen=True, kw_only=True):
    observed_generation: int = 0
    last_analysis_time: datetime | None = None
    verdict: str = ""
    severity: str = ""
    summary: str = ""
    conditions: tuple[Condition, ...] = ()
    findings: tuple[Finding, ...] = ()
    targets: tuple[TargetStatus, ...] = ()
    resolved: tuple[Resolved, ...] = ()
    omitted: Omitted | None = None
    event_sequence: int = 0
