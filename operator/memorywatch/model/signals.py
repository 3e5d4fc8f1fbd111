"""The one table of what MemoryWatch reads: each signal, its metrics, and how it is reduced."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto


class Scope(Enum):
    """Whom a series describes, which decides the labels that tell its series apart."""

    CONTAINER = auto()  # cAdvisor: one series for each run of a container
    POD = auto()  # cAdvisor: shared by all containers of a pod
    PROCESS = auto()  # the program's own /metrics
    STATUS = auto()  # kube-state-metrics, or the pod itself
    CLUSTER = auto()


class Reduction(Enum):
    GAUGE = auto()  # the minimum and the maximum
    FLOOR = auto()  # the minimum, for a gauge whose peaks are never read
    COUNTER = auto()  # the highest rate between two samples, of the busiest series
    SETTING = auto()  # only the changes
    COUNT = auto()  # the maximum, over instances too, at most once a minute


@dataclass(frozen=True, eq=False)
class Signal:
    name: str
    metrics: tuple[str, ...]
    scope: Scope
    reduction: Reduction
    where: Mapping[str, str] = field(default_factory=dict)
    # A label whose value is part of the information.
    variant: str = ""
    # Its series for one process, such as a heap's pools, are added up before they are reduced.
    has_parts: bool = False

    @property
    def is_gauge(self) -> bool:
        return self.reduction in (Reduction.GAUGE, Reduction.FLOOR)

    def __repr__(self) -> str:
        return self.name


_CONTAINER, _POD, _PROCESS, _STATUS, _CLUSTER = Scope
_GAUGE, _FLOOR, _COUNTER, _SETTING, _COUNT = Reduction
_MEMORY = {"resource": "memory"}

WORKING_SET = Signal("working set", ("container_memory_working_set_bytes",), _CONTAINER, _GAUGE, variant="image")
RSS = Signal("RSS", ("container_memory_rss",), _CONTAINER, _GAUGE)
FILE_CACHE = Signal("file cache", ("container_memory_cache",), _CONTAINER, _FLOOR)
ACTIVE_FILES = Signal("active files", ("container_memory_total_active_file_bytes",), _CONTAINER, _FLOOR)
CONTAINER_START = Signal("container start", ("container_start_time_seconds",), _CONTAINER, _SETTING)
CGROUP_LIMIT = Signal("cgroup limit", ("container_spec_memory_limit_bytes",), _CONTAINER, _SETTING)
NETWORK = Signal("network bytes", ("container_network_receive_bytes_total",), _POD, _COUNTER)

PROCESS_RSS = Signal("process RSS", ("process_resident_memory_bytes",), _PROCESS, _GAUGE)
PROCESS_START = Signal("process start", ("process_start_time_seconds",), _PROCESS, _SETTING)
HEAP_LIVE = Signal("live heap", ("go_gc_heap_live_bytes",), _PROCESS, _FLOOR)
HEAP_ALLOC = Signal("allocated heap", ("go_memstats_heap_alloc_bytes",), _PROCESS, _GAUGE)
HEAP_GOAL = Signal("heap goal", ("go_memstats_next_gc_bytes",), _PROCESS, _FLOOR)
HEAP_RELEASED = Signal("released heap", ("go_memstats_heap_released_bytes",), _PROCESS, _FLOOR)
HEAP_IN_USE = Signal("heap spans in use", ("go_memstats_heap_inuse_bytes",), _PROCESS, _FLOOR)
HEAP_IDLE = Signal("idle heap", ("go_memstats_heap_idle_bytes",), _PROCESS, _FLOOR)
GO_RESERVED = Signal("Go's reserved memory", ("go_memstats_sys_bytes",), _PROCESS, _FLOOR)
STACKS = Signal("stacks", ("go_memstats_stack_sys_bytes",), _PROCESS, _FLOOR)
GOROUTINES = Signal("goroutines", ("go_goroutines",), _PROCESS, _FLOOR)
GOMEMLIMIT = Signal("GOMEMLIMIT", ("go_gc_gomemlimit_bytes",), _PROCESS, _SETTING)
JVM_HEAP = Signal(
    "JVM heap", ("jvm_memory_used_bytes", "jvm_memory_bytes_used"), _PROCESS, _GAUGE, {"area": "heap"}, has_parts=True
)
LEADER = Signal("leadership", ("leader_election_master_status",), _PROCESS, _SETTING, variant="name")
QUEUE_ADDS = Signal("queue adds", ("workqueue_adds_total",), _PROCESS, _COUNTER)
API_GETS = Signal("API requests", ("rest_client_requests_total",), _PROCESS, _COUNTER, {"method": "GET"})
API_BYTES = Signal("API response bytes", ("rest_client_response_size_bytes_sum",), _PROCESS, _COUNTER, {"verb": "GET"})

LIMIT = Signal("limit", ("kube_pod_container_resource_limits",), _STATUS, _SETTING, _MEMORY)
REQUEST = Signal("request", ("kube_pod_container_resource_requests",), _STATUS, _SETTING, _MEMORY)
IMAGE = Signal("image", ("kube_pod_container_info",), _STATUS, _SETTING, variant="image")
STARTED = Signal("start", ("kube_pod_container_state_started",), _STATUS, _SETTING)
RESTARTS = Signal("restarts", ("kube_pod_container_status_restarts_total",), _STATUS, _SETTING)
ENDED = Signal("last end", ("kube_pod_container_status_last_terminated_timestamp",), _STATUS, _SETTING)
END_REASON = Signal(
    "last end's reason", ("kube_pod_container_status_last_terminated_reason",), _STATUS, _SETTING, variant="reason"
)
# That a container was scraped although none of its samples could be used, so that it is still listed.
SCRAPED = Signal("scrape", (), _STATUS, _SETTING)
# The times of a run's start and of a kill, as the pod's own status gives them.
RUN_STARTED = Signal("run's start", (), _STATUS, _SETTING)
KILLED = Signal("kill", (), _STATUS, _SETTING)

OBJECTS = Signal("object counts", ("apiserver_storage_objects", "apiserver_resource_objects"), _CLUSTER, _COUNT)

SIGNALS = tuple(value for value in list(globals().values()) if isinstance(value, Signal))
_BY_METRIC = {metric: signal for signal in SIGNALS for metric in signal.metrics}


def signal_of(labels: Mapping[str, str]) -> Signal | None:
    """The signal that a series belongs to, if MemoryWatch reads it."""
    signal = _BY_METRIC.get(labels.get("__name__", ""))
    if signal and all(labels.get(name) == value for name, value in signal.where.items()):
        return signal
    return None
