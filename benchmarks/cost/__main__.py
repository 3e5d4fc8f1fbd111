"""`make bench`: prints each figure beside its target, and exits 1 if one is missed."""

import argparse
import math
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.cost.files import measure_analyze
from benchmarks.cost.fleet import Fleet
from benchmarks.cost.stage import CYCLE, Cost, Stage, memory_of, staged
from memorywatch.model.units import DAY, HOUR, MIB, MINUTE, size
from memorywatch.model.watch import API_VERSION, PLURAL
from memorywatch.sources.kubernetes.api import path_of

SMALL, LARGE = 100, 1000
SOAK_CYCLES, STRANGERS, PROBES = 400, 20_000, 20
# The steady cycles begin this long after the first pass does, which leaves it time to end.
_STEADY_AFTER = 40 * MINUTE
_MEASURED_CYCLES = 3
_PARTS = ("file", "small", "soak", "strangers", "large")


class Figures:
    def __init__(self) -> None:
        self.missed: list[str] = []

    def check(self, name: str, value: float, most: float, unit: str, detail: str = "") -> None:
        holds = value <= most
        self.missed += [] if holds else [name]
        print(
            f"{'ok    ' if holds else 'MISSED'} {name:54}{value:8.3g} {unit:4} at most {most:<7.3g} {detail}",
            flush=True,
        )


def _note(text: str) -> None:
    print(f"       {text}", flush=True)


def _fleet(containers: int, cycles: int) -> Fleet:
    now = int(time.time() - 3 * DAY) // HOUR * HOUR
    # The spike falls into the second of the measured cycles.
    return Fleet(containers, now, now + _STEADY_AFTER + (cycles + 30) * CYCLE, now + _STEADY_AFTER + CYCLE + 100)


def _steady_cycle(stage: Stage) -> Cost:
    """The mean of three cycles, after the watches have caught up with the clock."""
    start = stage.fleet.now + _STEADY_AFTER
    stage.jump_to(start - CYCLE + 2, stage.fleet.namespaces)
    stage.play_cycle(start - CYCLE + 2)
    costs = [stage.play_cycle(start + 2 + number * CYCLE) for number in range(_MEASURED_CYCLES)]
    return Cost(*np.mean(costs, axis=0).tolist())


def _rss_after_cycles(stage: Stage, cycles: int, *, churn: bool = False) -> list[int]:
    namespaces, readings = stage.fleet.namespaces, []
    for number in range(cycles):
        if churn and number % 10 == 0:
            namespace = namespaces[number // 10 % len(namespaces)]
            stage.cluster.call("DELETE", path_of(API_VERSION, PLURAL, namespace, "controllers"))
            stage.fleet.watch(stage.cluster, namespace)
            stage.wait_for_analyses([namespace], 0)
        stage.jump_to(stage.now + CYCLE, namespaces)
        readings.append(memory_of(stage.operator))
    return readings


def _small(folder: Path, figures: Figures, parts: list[str]) -> Cost:
    _note(f"Loading {SMALL} containers")
    with staged(fleet := _fleet(SMALL, SOAK_CYCLES + 30), folder / "small") as stage:
        fleet.watch(stage.cluster, fleet.namespaces[0])
        stage.wait_for_analyses(fleet.namespaces[:1], 0)
        idle, ours = stage.idle_kopf_rss(), memory_of(stage.operator)
        figures.check("RSS with one watch, against idle kopf", ours / idle, 1.4, "x", f"{size(ours)}, {size(idle)}")
        for namespace in fleet.namespaces[1:]:
            fleet.watch(stage.cluster, namespace)
        stage.wait_for_analyses(fleet.namespaces, 0)
        cycle = _steady_cycle(stage)
        rss, peak = (size(memory_of(stage.operator, field)) for field in ("VmRSS", "VmHWM"))
        _note(f"{SMALL} containers: {_described(cycle)} a cycle; RSS {rss}, peak {peak}")
        if "soak" in parts:
            readings = _rss_after_cycles(stage, SOAK_CYCLES, churn=True)
            floors = " ".join(f"{min(readings[first : first + 40]) / MIB:.1f}" for first in range(0, SOAK_CYCLES, 40))
            growth = min(readings[-40:]) - min(readings[:40])
            figures.check(f"Growth of the RSS floor over {SOAK_CYCLES} cycles", growth / MIB, 2, "MiB", floors)
        if "strangers" in parts:
            before = min(_rss_after_cycles(stage, 5))
            fleet.add_strangers(stage.cluster, STRANGERS)
            added = max(_rss_after_cycles(stage, 5)) - before
            figures.check(f"RSS added by {STRANGERS:,} pods that nobody watches", added / MIB, 5, "MiB")
        return cycle


def _large(folder: Path, figures: Figures, small: Cost | None) -> None:
    _note(f"Loading {LARGE:,} containers")
    with staged(fleet := _fleet(LARGE, 0), folder / "large") as stage:
        _first_pass(stage, figures)
        ours, plain = _steady_cycle(stage), stage.plain_way()
        rss, peak = memory_of(stage.operator), memory_of(stage.operator, "VmHWM")
        _note(f"{LARGE:,} containers: {_described(ours)} a cycle; RSS {size(rss)}")
        _note(f"The plain way: {_described(plain)} a cycle")
        figures.check(f"Peak RSS, {LARGE:,} containers, first pass included", peak / MIB, 200, "MiB")
        for name, own, theirs, most in zip(("Requests", "Bytes", "CPU"), ours, plain, (40, 50, 4), strict=True):
            figures.check(
                f"{name} in a cycle, against the plain way", own / theirs, 1 / most, "x", f"1/{theirs / own:.1f}"
            )
        findings = [finding for status in stage.statuses() for finding in status.get("findings", ())]
        spikes = sum(finding["type"] == "RelistSpike" for finding in findings)
        figures.check(
            "Spikes of one sample lost in those cycles", len(fleet.namespaces) - spikes, 0, "", f"{spikes} found"
        )
        if small:
            figures.check("CPU for 10 times the containers", ours.cpu / small.cpu, 11, "x")


def _first_pass(stage: Stage, figures: Figures) -> None:
    """New watches are applied while it runs, which is the heaviest load that the operator is ever under."""
    namespaces, server = stage.fleet.namespaces, stage.store.server
    at_rest, began = memory_of(server, "RssAnon"), time.monotonic()
    Path(f"/proc/{server.child.pid}/clear_refs").write_text("5")
    for namespace in namespaces:
        stage.fleet.watch(stage.cluster, namespace)
    seconds = sorted(stage.seconds_to_verdict(namespaces[number]) for number in range(PROBES))
    stage.wait_for_analyses(namespaces, 0)
    _note(f"First pass, with {PROBES} more watches: {_described(stage.cost())}, {time.monotonic() - began:.0f} s")
    _note(f"Prometheus in it: peak RSS {size(memory_of(server, 'VmHWM'))}, from {size(at_rest)} of heap at rest")
    slowest = seconds[math.ceil(0.95 * PROBES) - 1]
    figures.check(
        "From kubectl apply to a verdict, 95th percentile", slowest, 10, "s", f"median {np.median(seconds):.1f}"
    )


def _described(cost: Cost) -> str:
    return f"{cost.requests:,.0f} requests, {size(cost.bytes)}, {cost.cpu:.2f} s of CPU"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=_PARTS, default=list(_PARTS))
    parts, figures = parser.parse_args().only, Figures()
    with tempfile.TemporaryDirectory(prefix="memorywatch-bench-") as name:
        folder = Path(name)
        if "file" in parts:
            ours, theirs = measure_analyze(folder)
            times = f"{ours.seconds:.2f} s, {theirs.seconds:.2f} s"
            figures.check(
                "analyze on 2 million samples, against json.load", ours.seconds / theirs.seconds, 1.5, "x", times
            )
            figures.check("Its peak RSS", ours.peak / MIB, 200, "MiB")
        small = _small(folder, figures, parts) if {"small", "soak", "strangers"} & set(parts) else None
        if "large" in parts:
            _large(folder, figures, small)
    if figures.missed:
        sys.exit(f"Missed: {'; '.join(figures.missed)}")


if __name__ == "__main__":
    main()
