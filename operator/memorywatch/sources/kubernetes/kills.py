"""Notices kills in watched pods as they happen. Nothing is listed and nothing is cached."""

import logging
import random
import threading
from collections.abc import Callable, Collection
from contextlib import suppress

import msgspec
import urllib3

from memorywatch.sources.kubernetes.api import ApiError, KubernetesApi
from memorywatch.sources.kubernetes.discovery import PodQuery
from memorywatch.sources.kubernetes.objects import Named, Pod

_log = logging.getLogger(__name__)
_STREAM_SECONDS = 900
# Past this many selectors, one stream for the whole namespace is cheaper.
_MAX_STREAMS_PER_WATCH = 4


class _Event(msgspec.Struct):
    type: str
    object: msgspec.Raw


class KillWatcher:
    """Calls `on_kill` with a subscriber's key when one of its pods shows a kill that it does not know."""

    def __init__(self, api: KubernetesApi, on_kill: Callable[[str], None]) -> None:
        self._api, self._on_kill = api, on_kill
        self._lock = threading.Lock()
        self._subscribers: dict[str, tuple[frozenset[PodQuery], set[tuple[str, str, float]]]] = {}
        self._streams: dict[PodQuery, _Stream] = {}

    def subscribe(self, key: str, queries: frozenset[PodQuery], known: Collection[tuple[str, str, float]] = ()) -> None:
        """With no queries, unsubscribe."""
        if len(queries) > _MAX_STREAMS_PER_WATCH:
            queries = frozenset(PodQuery(query.namespace) for query in queries)
        with self._lock:
            before = self._subscribers.pop(key, (frozenset(), None))[0]
            if queries:
                self._subscribers[key] = (queries, set(known))
            if queries == before:
                return
            wanted = {query for own, _ in self._subscribers.values() for query in own}
            for query in self._streams.keys() - wanted:
                self._streams.pop(query).stop()
            for query in wanted - self._streams.keys():
                self._streams[query] = _Stream(self._api, query, self._saw)

    def _saw(self, query: PodQuery, pod: Pod) -> None:
        kills = {(pod.metadata.uid, *kill) for kill in pod.kills}
        with self._lock:
            news = [(key, known) for key, (own, known) in self._subscribers.items() if query in own and kills - known]
            for _, known in news:
                known.update(kills)
        for key, _ in news:
            self._on_kill(key)


class _Stream:
    def __init__(self, api: KubernetesApi, query: PodQuery, on_pod: Callable[[PodQuery, Pod], None]) -> None:
        self._api, self._query, self._on_pod = api, query, on_pod
        self._stopped = threading.Event()
        self._response: urllib3.BaseHTTPResponse | None = None
        self._version = ""
        threading.Thread(target=self._run, name="pod-watch", daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()
        with suppress(OSError, ValueError, RuntimeError):
            if self._response:
                self._response.shutdown()

    def _run(self) -> None:
        while not self._stopped.is_set():
            try:
                self._follow()
            except (ApiError, urllib3.exceptions.HTTPError, msgspec.DecodeError) as error:
                # The analysis meets the same fault, and reports it in the watch's status.
                _log.debug("The watch of pods in %s broke: %s", self._query.namespace, error)
                self._stopped.wait(random.uniform(4, 12))
            self._stopped.wait(1)

    def _follow(self) -> None:
        query = {
            **self._query.parameters,
            "watch": "true",
            # Bookmarks on a fresh start would make this a streaming list, which an older etcd cannot serve.
            "allowWatchBookmarks": "true" if self._version else "",
            # From "0" the server first sends each pod as it is, which closes the gap since the last look. With no
            # version at all it would wait for its cache to catch up, which over an older etcd it never does.
            "resourceVersion": self._version or "0",
            "timeoutSeconds": random.randint(_STREAM_SECONDS // 2, _STREAM_SECONDS),
        }
        with self._api.open("GET", self._query.path, query=query, timeout=_STREAM_SECONDS + 30) as self._response:
            for line in () if self._stopped.is_set() else self._response:
                event = msgspec.json.decode(line, type=_Event)
                # An error, such as a version that is too old, carries no version, so the next stream starts afresh.
                self._version = msgspec.json.decode(event.object, type=Named).metadata.resource_version
                if event.type == "ERROR":
                    raise ApiError(0, bytes(event.object).decode(errors="replace"))
                if b"OOMKilled" in line and event.type in ("ADDED", "MODIFIED"):
                    self._on_pod(self._query, msgspec.json.decode(event.object, type=Pod))
