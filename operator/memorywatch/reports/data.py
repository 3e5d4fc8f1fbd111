"""The report as data, for programs."""

from collections.abc import Sequence
from typing import Any

import msgspec

from memorywatch.model.findings import Diagnosis
from memorywatch.model.status import TargetStatus
from memorywatch.model.units import moment
from memorywatch.model.watch import API_VERSION


def as_data(diagnoses: Sequence[Diagnosis], now: float) -> dict[str, Any]:
    targets = [
        {
            **({"cluster": diagnosis.target.cluster} if diagnosis.target.cluster else {}),
            "namespace": diagnosis.target.namespace,
            **msgspec.to_builtins(TargetStatus.of(diagnosis)),
            "findings": msgspec.to_builtins(diagnosis.findings),
        }
        for diagnosis in diagnoses
    ]
    time = msgspec.to_builtins(moment(now))
    return {"apiVersion": API_VERSION, "kind": "Report", "analysisTime": time, "targets": targets}


def as_json(diagnoses: Sequence[Diagnosis], now: float) -> str:
    return msgspec.json.format(msgspec.json.encode(as_data(diagnoses, now)), indent=2).decode()
