"""The diagnosis: a history, a time and any earlier findings in, findings out.

A finding type is a module with `detect(case) -> Result`, listed in DETECTORS and in `findings.TYPES`.
"""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from memorywatch.diagnosis import linear_leak, memory_spike, relist_spike
from memorywatch.diagnosis.case import Case, Result
from memorywatch.diagnosis.coverage import doubt_about, missing_signals
from memorywatch.model.findings import Diagnosis, Finding, Identity, Trace, worst_first
from memorywatch.model.history import History

# A detector may read what those before it found.
DETECTORS: tuple[Callable[[Case], Result], ...] = (linear_leak.detect, relist_spike.detect, memory_spike.detect)


def diagnose(history: History, now: float, earlier: Sequence[Finding] = ()) -> Diagnosis:
    target = history.target
    own = [replace(finding, muted=False) for finding in earlier if finding.is_about(target) and finding.is_known]
    case = Case(history, now, own)
    doubt = doubt_about(case)
    traces: dict[Identity, tuple[Trace, ...]] = {}
    for detect in DETECTORS:
        result = detect(case)
        named = [
            replace(finding, workload_kind=target.workload_kind, workload=target.workload, container=target.container)
            for finding in result.findings
        ]
        case.found += named
        traces |= {finding.identity: tuple(lines) for finding, lines in zip(named, result.traces, strict=False)}
        doubt = doubt or result.doubt
    return Diagnosis(
        target=target,
        findings=tuple(sorted(case.found, key=worst_first)),
        doubt=doubt,
        usage=max((float(life.usage.high[-1]) for life in case.running if life.usage), default=None),
        request=history.request,
        limit=history.limit,
        history_since=min((life.first for life in history.lifetimes), default=None),
        missing_signals=missing_signals(case),
        traces=traces,
    )
