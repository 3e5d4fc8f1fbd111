"""The report for a terminal: a table with the worst first, then the findings."""

import textwrap
from collections.abc import Iterator, Sequence

from memorywatch.model.findings import Diagnosis, Finding
from memorywatch.model.targets import Target
from memorywatch.model.units import clock, printable, size

_WIDTH = 110


def as_text(diagnoses: Sequence[Diagnosis], now: float) -> str:
    ordered = sorted(diagnoses, key=lambda d: (-max((f.weight for f in d.findings), default=0), not d.doubt, d.target))
    lines = [f"As of {clock(now)}", "", *_table(ordered)]
    for diagnosis in ordered:
        for finding in diagnosis.findings:
            lines += ["", *_finding(diagnosis.target, finding)]
        if diagnosis.doubt:
            lines += [
                "",
                f"{_name(diagnosis.target)}: {diagnosis.doubt.reason}",
                _wrapped(diagnosis.doubt.message, "  "),
            ]
    return "\n".join(lines)


def _name(target: Target) -> str:
    return printable("/".join(filter(None, (target.cluster, target.namespace, target.workload, target.container))))


def _table(diagnoses: Sequence[Diagnosis]) -> Iterator[str]:
    rows = [("TARGET", "VERDICT", "USAGE", "LIMIT")]
    rows += [
        (_name(d.target), d.verdict, size(d.usage) if d.usage else "-", size(d.limit) if d.limit else "-")
        for d in diagnoses
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "   ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()


def _wrapped(text: str, indent: str) -> str:
    return textwrap.fill(
        printable(text),
        _WIDTH,
        initial_indent=indent,
        subsequent_indent=" " * len(indent),
        break_long_words=False,
        break_on_hyphens=False,
    )


def _finding(target: Target, finding: Finding) -> Iterator[str]:
    detail = finding.cause or finding.resource
    title = f"{finding.type} ({printable(detail)})" if detail else finding.type
    yield f"{_name(target)}: {title}, {finding.severity}, {finding.confidence.lower()} confidence"
    yield _wrapped(finding.summary, "  ")
    occurrences = [
        clock(o.time.timestamp()) + (f", peak {size(o.peak_bytes)}" if o.peak_bytes else "")
        for o in finding.occurrences
    ]
    for heading, items in (("When", occurrences), ("Evidence", finding.evidence), ("Advice", finding.advice)):
        if items:
            yield f"  {heading}:"
            yield from (_wrapped(item, "    - ") for item in items)
    if finding.query:
        yield f"  Query: {printable(finding.query)}"
