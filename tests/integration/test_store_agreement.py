"""The operator, reading through Prometheus, finds what `analyze` finds in the same samples."""

import json
import secrets
import subprocess
import sys
import time
from datetime import datetime
from functools import partial

import pytest

from dev.cluster import Operator
from dev.processes import wait_for
from dev.prometheus import running_prometheus
from dev.prometheus_histories import differences, lengthened, with_leak
from dev.recordings import FOLDER, recording, write_matrix
from dev.workloads import create_recorded
from memorywatch.model.units import DAY, HOUR, MIB, MINUTE

CASES = sorted({path.name.removesuffix(".json.gz") for path in FOLDER.glob("*.json.gz")} - {"cluster"})


def analyzed(path, series):
    command = [sys.executable, "-m", "memorywatch", "analyze", write_matrix(path, series), "-o", "json"]
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)["targets"]


def statuses(cluster, folder, store, namespace, cases):
    """Each case's status, from a watch of its own."""
    cluster.create_namespace(namespace)
    for case, series in cases.items():
        if case == "kube-apiserver":
            cluster.create_watch(namespace, case, scrapeJob="apiserver")
        else:
            cluster.create_watch(
                namespace, case, targetRef={"kind": "Deployment", "name": create_recorded(cluster, series)}
            )
    flags = (f"--prometheus-url={store.url}", f"--namespaces={namespace}", f"--trusted-namespaces={namespace}")
    with Operator(cluster.kubeconfig, folder / "operator.log", *flags):
        return {case: wait_for(case, partial(cluster.status_of, namespace, case), 120) for case in cases}


def both_ways(cluster, folder, namespace, cases, counts):
    """For each case, its status and its target in the report of `analyze`."""
    everything = [*counts, *(series for own in cases.values() for series in own)]
    with running_prometheus(folder / "prometheus") as store:
        store.load(everything)
        live = statuses(cluster, folder, store, namespace, cases)
    saved = {target["workload"]: target for target in analyzed(folder / "all.json", everything)}
    return {case: (status, saved[status["targets"][0]["workload"]]) for case, status in live.items()}


def test_every_recording_gives_the_same_findings(cluster, tmp_path):
    namespace, now = f"agree-{secrets.token_hex(4)}", time.time()
    cases = {case: recording(case, namespace=namespace, ending=now) for case in CASES}

    results = both_ways(cluster, tmp_path, namespace, cases, recording("cluster", ending=now))

    unlike = {
        case: found
        for case, (status, target) in results.items()
        if (found := differences(status.get("findings", []), target["findings"]))
    }
    assert unlike == {}
    assert {case: status["verdict"] for case, (status, _) in results.items()} == {
        case: target["verdict"] for case, (_, target) in results.items()
    }
    types = {finding["type"] for status, _ in results.values() for finding in status.get("findings", [])}
    assert types >= {"LinearLeak", "RelistSpike", "MemorySpike"}


def only(findings, finding_type):
    (finding,) = (finding for finding in findings if finding["type"] == finding_type)
    return finding


def test_a_leak_and_a_relist_three_days_back_in_a_week(cluster, tmp_path):
    namespace, now = f"agree-{secrets.token_hex(4)}", time.time()
    then, rate = (now - 3 * DAY) // HOUR * HOUR, 2 * MIB
    week = partial(lengthened, first=now - 7 * DAY + HOUR, last=now)
    relist = recording("relist", namespace=namespace, ending=then)
    cases = {
        "leak": with_leak(week(recording("healthy-idle", namespace=namespace, ending=then)), then, rate),
        "relist": week(relist),
    }
    counts = week([series for series in recording("cluster", ending=then) if series.labels["resource"] == "pods"])

    results = both_ways(cluster, tmp_path, namespace, cases, counts)

    for status, target in results.values():
        assert differences(status["findings"], target["findings"]) == []
    leak = only(results["leak"][0]["findings"], "LinearLeak")
    assert (leak["cause"], leak["figures"]["bytesPerHour"]) == ("Heap", pytest.approx(rate, rel=0.1))
    assert epoch(leak["since"]) == pytest.approx(then, abs=6 * HOUR)
    # The relists are the ones that the recording shows by itself, at its full resolution.
    (alone,) = analyzed(tmp_path / "relist.json", relist)
    fresh, old = (only(findings, "RelistSpike") for findings in (alone["findings"], results["relist"][0]["findings"]))
    assert [epoch(each["time"]) for each in old["occurrences"]] == pytest.approx(
        [epoch(each["time"]) for each in fresh["occurrences"]], abs=15 * MINUTE
    )
    assert old["figures"]["peakBytes"] == pytest.approx(fresh["figures"]["peakBytes"], rel=0.1)
    assert "LinearLeak" not in {finding["type"] for finding in results["relist"][0]["findings"]}


def epoch(stamp):
    return datetime.fromisoformat(stamp).timestamp()
