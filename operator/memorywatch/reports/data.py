"""The report as data, for programs."""

from typing import Any

import msgspec

from memorywatch.model.status import TargetStatus
from memorywatch.model.units import moment
from memorywatch.model.watch import API_VERSION
from memorywatch.reports.report import Report


def as_data(report: Report) -> dict[str, Any]:
    targets = [
        {
            **({"cluster": diagnosis.target.cluster} if diagnosis.target.cluster else {}),
            "namespace": diagnosis.target.namespace,
            **msgspec.to_builtins(TargetStatus.of(diagnosis)),
            "findings": msgspec.to_builtins(diagnosis.findings),
        }
        for diagnosis in (entry.diagnosis for entry in report.entries)
    ]
    time = msgspec.to_builtins(moment(report.time))
    return {"apiVersion": API_VERSION, "kind": "Report", "analysisTime": time, "targets": targets}


def as_json(report: Report) -> str:
    return msgspec.json.format(msgspec.json.encode(as_data(report)), indent=2).decode()


def as_yaml(report: Report) -> str:
    return msgspec.yaml.encode(as_data(report)).decode().rstrip("\n")
