"""`make demo`: the real operator, API server and Prometheus, on recordings of real controllers."""

import shlex
import signal
import sys
import tempfile
import textwrap
import time
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from dev.cluster import Cluster, Operator, running_cluster
from dev.processes import wait_for
from dev.prometheus import running_prometheus
from dev.recordings import Recorded, recording
from dev.tools import tool
from dev.workloads import create_recorded


class Scene(NamedTuple):
    namespace: str
    case: str
    story: str
    minutes: int = 80


# These are described in full.
DESCRIBED = (
    Scene("leak", "heap-leak", "A controller that keeps a little memory for every pod that is deleted"),
    Scene("relist", "relist", "A controller whose watch was broken twice"),
    Scene("healthy", "healthy-busy", "A controller that makes much garbage, and is fine"),
)
# These are like problems that people have reported against well-known controllers.
SUMMED_UP = (
    Scene("vpa", "vpa-recommender", "The VPA recommender climbs and climbs", minutes=62),
    Scene("apiserver", "kube-apiserver", "Custom resources cost kube-apiserver far more than their size"),
    Scene("curve", "superlinear", "Memory seems to grow exponentially with the number of objects"),
    Scene("restart", "restart-overshoot", "It needs far more at a restart than it did before"),
    Scene("gap", "gomemlimit-fill", "A heap profile shows only a fraction of what it uses"),
)
SCENES = (*DESCRIBED, *SUMMED_UP)
_SUMMARY = '{range .status.findings[*]}{.type}: {.summary}{"\\n  "}{.advice[0]}{"\\n"}{end}'


def _step(text: str) -> None:
    print(f"* {text}", flush=True)


def _show(cluster: Cluster, *words: str) -> None:
    print(f"\n$ kubectl {shlex.join(words)}\n{cluster.kubectl(*words)}", end="", flush=True)


def _watch(cluster: Cluster, namespace: str, series: list[Recorded]) -> str:
    """Creates a recording's workload, if it has pods, and a watch. Returns the name of both."""
    cluster.create_namespace(namespace)
    if "pod" in series[0].labels:
        name = create_recorded(cluster, series)
        cluster.create_watch(namespace, name, targetRef={"kind": "Deployment", "name": name})
    else:
        name = series[0].labels["job"]
        cluster.create_watch(namespace, name, scrapeJob=name)
    return name


def _run(stack: ExitStack, *, keep: bool) -> None:
    print(
        "The metrics in this demo are replayed: they were recorded from real controllers, and are shifted to end\n"
        "now. The API server, Prometheus and the operator are real, and listen on loopback. No kubelet runs.\n"
    )
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="memorywatch-demo-")))
    _step("Starting etcd and kube-apiserver")
    cluster = stack.enter_context(running_cluster(folder / "cluster"))
    cluster.install_crd()
    _step("Starting Prometheus, and loading the recordings")
    store = stack.enter_context(running_prometheus(folder / "prometheus"))
    now = time.time()
    played = {
        scene: recording(scene.case, namespace=scene.namespace, minutes=scene.minutes, ending=now) for scene in SCENES
    }
    store.load([*recording("cluster", ending=now), *(series for own in played.values() for series in own)])
    _step("Starting the operator")
    flags = (f"--prometheus-url={store.url}", "--trusted-namespaces=apiserver")
    stack.enter_context(Operator(cluster.kubeconfig, folder / "operator.log", *flags))
    _step("Creating the workloads, and a MemoryWatch for each")
    names = {scene: _watch(cluster, scene.namespace, series) for scene, series in played.items()}
    _step("Waiting for the verdicts")
    for scene, name in names.items():
        wait_for(f"the verdict on {name}", partial(cluster.status_of, scene.namespace, name))
    for scene in DESCRIBED:
        print(f"\n===== {scene.story} =====")
        _show(cluster, "describe", "mw", names[scene], "-n", scene.namespace)
    print("\n===== Other complaints, with each finding's summary and first advice from status =====")
    for scene in SUMMED_UP:
        findings = cluster.kubectl("get", "mw", names[scene], "-n", scene.namespace, f"-o=jsonpath={_SUMMARY}")
        print(f'\n"{scene.story}" ({scene.namespace}/{names[scene]})\n{textwrap.indent(findings, "  ")}', end="")
    print("\n===== All of them =====")
    _show(cluster, "get", "mw", "-A")
    if keep:
        print(
            "\nStill running; Ctrl-C here stops and removes it all. In another terminal:\n\n"
            f"  export KUBECONFIG={cluster.kubeconfig} PATH={shlex.quote(str(Path(tool('kubectl')).parent))}:$PATH\n"
            "  kubectl get mw -A\n  kubectl get events -A\n  kubectl explain mw.spec\n\n"
            f"Prometheus is at {store.url}, and the operator's log is {folder / 'operator.log'}.\n"
            "The recordings have ended, so in ten minutes the healthy controllers become Unknown.",
            flush=True,
        )
        with suppress(KeyboardInterrupt):
            signal.pause()


def main() -> None:
    interruptions = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    for number in interruptions:
        signal.signal(number, signal.default_int_handler)
    try:
        with ExitStack() as stack:
            try:
                _run(stack, keep="--keep" in sys.argv)
            finally:
                for number in interruptions:
                    signal.signal(number, signal.SIG_IGN)
                print("\n* Cleaning up", flush=True)
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
