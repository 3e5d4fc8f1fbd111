"""The four ways to name a target, and the rest of the spec. One operator and one Prometheus serve all of these."""

import time
from types import SimpleNamespace

import numpy as np
import pytest

from dev.cluster import Operator
from dev.prometheus import running_prometheus
from dev.recordings import Recorded, recording
from dev.workloads import create_recorded, stamp, workload_body
from tests.integration.controller.scenes import (
    HEALTHY,
    LEAKING,
    RELISTING,
    Tenant,
    condition,
    deployment,
    found,
    reason,
    targets,
)

HOUR, MIB = 3600, 2**20
APP = {"containers": [{"name": "app", "image": "a", "resources": {"limits": {"memory": "1Gi"}}}]}
INIT = [{"name": "migrate", "image": "a"}, {"name": "proxy", "image": "a", "restartPolicy": "Always"}]
# The API server cuts the first in its pods' names, and the second so far that it looks like the third.
LONG, TWIN, OTHER_TWIN = "long-" + "x" * 47, "twin-" + "x" * 55 + "-a", "twin-" + "x" * 55 + "-b"
# Pods' series: the pod, the container, the MiB that it uses, and from and until how many hours ago.
LEVELS = [
    ("db-0", "app", 100, 3, 0),
    ("db-0", "proxy", 20, 3, 0),
    ("db-backup-0", "app", 900, 5, 0),
    ("agent-x7k2p", "app", 110, 3, 0),
    ("bare", "app", 120, 3, 0),
    ("vpa-recommender-869d96494f-6vjjd", "app", 130, 1, 0),
    ("vpa-recommender-5c7b9d8f66-q2w4z", "app", 130, 4, 1),
    ("vpa-recommender-b-7d9c6b5f48-zzzzz", "app", 700, 6, 0),
    (f"{LONG}-869d9bbbbb", "app", 140, 1, 0),
    (f"{LONG}-5c7b9ccccc", "app", 140, 4, 1),
    (f"{TWIN[:58]}bbbbb", "app", 150, 3, 0),
    (f"{TWIN[:58]}ccccc", "app", 800, 6, 0),
]


def level(namespace, now, pod, container, mebibytes, first, last):
    times = np.arange(now - first * HOUR, now - last * HOUR + 1, 60.0)
    labels = {"__name__": "container_memory_working_set_bytes", "namespace": namespace, "pod": pod}
    return Recorded({**labels, "container": container}, times, np.full(len(times), float(mebibytes * MIB)))


def create_kinds(tenant):
    def controller(name, pod, kind="Deployment", spec=APP, **labels):
        owner = tenant.cluster.create(workload_body(tenant.namespace, name, spec, kind, **labels))
        tenant.add_pod(pod, spec, owner)

    controller("db", "db-0", "StatefulSet", {**APP, "initContainers": INIT}, tier="data")
    controller("agent", "agent-x7k2p", "DaemonSet", tier="node")
    controller("vpa-recommender", "vpa-recommender-869d96494f-6vjjd")
    controller("vpa-recommender-b", "vpa-recommender-b-7d9c6b5f48-zzzzz")
    controller(LONG, f"{LONG}-869d9bbbbb")
    controller(TWIN, f"{TWIN[:58]}bbbbb")
    controller(OTHER_TWIN, f"{TWIN[:58]}ccccc")
    tenant.add_pod("bare", APP, tier="data")
    tenant.add_pod("finished", APP, phase="Succeeded")
    for api_version, kind, name in (("batch/v1", "Job", "report"), ("example.com/v1", "Broker", "queue")):
        owner = {"apiVersion": api_version, "kind": kind, "metadata": {"name": name, "uid": f"uid-of-{name}"}}
        tenant.add_pod(f"{name}-x7k2p", APP, owner)


@pytest.fixture(scope="module")
def world(cluster, tmp_path_factory):
    folder, now = tmp_path_factory.mktemp("targets"), round(time.time())
    kinds, recorded, scaling, trusted = tenants = [Tenant.new(cluster) for _ in range(4)]
    create_kinds(kinds)
    growth = recording("object-growth", namespace=scaling.namespace, ending=now)
    create_recorded(cluster, growth)
    counts = recording("cluster", ending=now)
    maps = next(s for s in counts if s.name == "apiserver_storage_objects" and s.labels["resource"] == "configmaps")
    own = {"__name__": "myapp_tenants", "namespace": scaling.namespace, "state": "active"}
    series = [
        *(level(kinds.namespace, now, *row) for row in LEVELS),
        *recorded.play(LEAKING, RELISTING, HEALTHY),
        *recording("kube-apiserver", ending=now),
        *growth,
        *counts,
        Recorded(own, maps.times, maps.values),
    ]
    with running_prometheus(folder / "prometheus") as store:
        store.load(series)
        served = ",".join(tenant.namespace for tenant in tenants)
        flags = (f"--prometheus-url={store.url}", f"--namespaces={served}", f"--trusted-namespaces={trusted.namespace}")
        with Operator(cluster.kubeconfig, folder / "operator.log", *flags):
            yield SimpleNamespace(kinds=kinds, recorded=recorded, scaling=scaling, trusted=trusted, now=now)


@pytest.fixture
def judge(request):
    """Creates this test's watch or changes it, and gives its status."""
    name, made = f"watch-{abs(hash(request.node.name))}", set()

    def apply(tenant, **spec):
        (tenant.change if tenant.namespace in made else tenant.watch)(name, **spec)
        made.add(tenant.namespace)
        return tenant.status(name)

    return apply


@pytest.mark.parametrize(
    ("kind", "name", "mebibytes", "hours"),
    [
        pytest.param("StatefulSet", "db", {"app": 100, "proxy": 20}, 3, id="a native sidecar but no init container"),
        pytest.param("DaemonSet", "agent", {"app": 110}, 3, id="DaemonSet"),
        pytest.param("Pod", "bare", {"app": 120}, 3, id="Pod"),
        pytest.param("Deployment", "vpa-recommender", {"app": 130}, 4, id="replaced pods but not a namesake's"),
        pytest.param("Deployment", LONG, {"app": 140}, 4, id="replaced pods with a cut hash"),
        pytest.param("Deployment", TWIN, {"app": 150}, 3, id="not the pods of a name that is cut alike"),
    ],
)
def test_a_named_target_is_judged_from_its_own_pods(world, judge, kind, name, mebibytes, hours):
    status = judge(world.kinds, targetRef={"kind": kind, "name": name})
    assert targets(status) == {(kind, name, container) for container in mebibytes}
    assert {each["container"]: each["usageBytes"] / MIB for each in status["targets"]} == mebibytes
    assert (status["verdict"], status["targets"][0]["limitBytes"]) == ("Healthy", 2**30)
    since = world.now - hours * HOUR
    assert stamp(since - 900) <= status["targets"][0]["historySince"] <= stamp(since + 900)


def test_no_target_means_every_long_running_workload(world, judge):
    deployments = ("vpa-recommender", "vpa-recommender-b", LONG, TWIN, OTHER_TWIN)
    assert {target[:2] for target in targets(judge(world.kinds))} == {
        *(("Deployment", name) for name in deployments),
        ("StatefulSet", "db"),
        ("DaemonSet", "agent"),
        ("Pod", "bare"),
        ("Broker", "queue"),
    }


def test_a_selector_containers_and_exclude_narrow_a_watch(world, judge):
    def covered(**spec):
        return {"/".join(target[1:]) for target in targets(judge(world.kinds, **spec))}

    assert covered(selector={"matchLabels": {"tier": "data"}}) == {"db/app", "db/proxy", "bare/app"}
    tiered = {"matchLabels": None, "matchExpressions": [{"key": "tier", "operator": "Exists"}]}
    assert covered(selector=tiered) == {"db/app", "db/proxy", "bare/app", "agent/app"}
    assert covered(containers=["proxy"]) == {"db/proxy"}
    assert covered(containers=None, exclude=[{"container": "proxy"}, {"workload": "bare"}]) == {"db/app", "agent/app"}
    assert covered(exclude=[{"workload": "db", "container": "app"}]) == {"db/proxy", "bare/app", "agent/app"}


def test_a_scrape_job_works_only_in_a_trusted_namespace(world, judge):
    (target,) = judge(world.trusted, scrapeJob="apiserver")["targets"]
    assert (target["workload"], target.get("container")) == ("apiserver", None)
    assert target["usageBytes"] > 100 * MIB
    refused = judge(world.kinds, scrapeJob="apiserver")
    assert (reason(refused), refused["verdict"], targets(refused)) == ("Forbidden", "Unknown", set())
    assert world.trusted.namespace in refused["summary"]


TENANTS = {"name": "tenants", "metric": "myapp_tenants"}


@pytest.mark.parametrize(
    ("objects", "resource"),
    [
        (None, "configmaps"),
        ([{"resource": "configmaps", "job": "apiserver"}], "configmaps"),
        ([{"resource": "configmaps", "job": "another"}], None),
        ([{**TENANTS, "matchLabels": {"state": "active"}}], "tenants"),
        ([{**TENANTS, "matchLabels": {"state": "gone"}}], None),
    ],
)
def test_objects_replace_the_counts_that_memory_may_scale_with(world, judge, objects, resource):
    status = judge(world.scaling, objects=objects)
    assert [finding["resource"] for finding in found(status, "ObjectScaling")] == ([resource] if resource else [])
    assert ("apiserver_storage_objects" in status["targets"][0].get("missingSignals", ())) is (resource is None)


def test_a_mute_covers_what_it_names_until_it_ends(world, judge):
    def is_muted(**rule):
        status = judge(world.recorded, targetRef=deployment(LEAKING), mute=[{"type": "LinearLeak", **rule}])
        muted = found(status)[0].get("muted", False)
        assert (status["verdict"] == "LinearLeak") is not muted
        return muted

    assert is_muted(reason="Known", until=stamp(time.time() + HOUR))
    assert not is_muted(until=stamp(time.time() - 1))
    assert is_muted(workload=LEAKING, container="manager", cause="Heap")
    assert not is_muted(cause="Native")
    assert not is_muted(workload=HEALTHY)


def test_suspend_keeps_the_findings_and_stops_the_analysis(world, judge):
    before = judge(world.recorded, targetRef=deployment(LEAKING))
    paused = judge(world.recorded, suspend=True, targetRef=deployment(HEALTHY))
    assert (condition(paused)["status"], reason(paused)) == ("False", "Suspended")
    assert (paused["findings"], paused["lastAnalysisTime"]) == (before["findings"], before["lastAnalysisTime"])
    resumed = judge(world.recorded, suspend=False)
    assert (resumed["verdict"], found(resumed)) == ("Healthy", [])


@pytest.mark.parametrize(
    ("spec", "why", "advice"),
    [
        ({"targetRef": deployment("absent")}, "TargetNotFound", "no Deployment absent"),
        ({"targetRef": {"kind": "Pod", "name": "bare"}, "containers": ["typo"]}, "TargetNotFound", "(app)"),
        ({"selector": {"matchLabels": {"tier": "none"}}}, "NoTargets", "Check the selector"),
        ({"targetRef": {"kind": "Pod", "name": "queue-x7k2p"}}, "NoSeries", "is scraped"),
        ({"targetRef": {"kind": "Pod", "name": "bare"}, "window": "30m"}, "ShortHistory", "widen the window"),
    ],
)
def test_missing_data_is_unknown_and_says_what_to_do(world, judge, spec, why, advice):
    status = judge(world.kinds, **spec)
    healthy = condition(status, "Healthy")
    assert (status["verdict"], healthy["status"], healthy["reason"]) == ("Unknown", "Unknown", why)
    assert advice in status["summary"]


def test_a_watch_over_too_many_targets_is_refused(world, judge):
    crowded = {"containers": [{"name": f"c{n}", "image": "a"} for n in range(1001)]}
    world.trusted.add_pod("crowded", crowded)
    status = judge(world.trusted)
    assert (reason(status), status["verdict"]) == ("TooManyTargets", "Unknown")
    assert "1,000 targets" in status["summary"]
