"""Finds out how this store spells the namespace and pod labels."""

import threading

from memorywatch.model import signals
from memorywatch.model.promql import equals, matches, selector
from memorywatch.model.signals import Scope
from memorywatch.model.units import DAY, HOUR, MINUTE
from memorywatch.sources.labels import Spelling
from memorywatch.sources.prometheus.client import PrometheusClient

Spellings = dict[Scope, tuple[Spelling, ...]]

_ANCHORS = {
    Scope.CONTAINER: (signals.WORKING_SET, signals.RSS),
    Scope.STATUS: (signals.IMAGE, signals.LIMIT, signals.RESTARTS),
    Scope.PROCESS: (signals.PROCESS_RSS, signals.HEAP_ALLOC, signals.HEAP_LIVE),
}


class SpellingFinder:
    def __init__(self, client: PrometheusClient) -> None:
        self._client = client
        self._lock = threading.Lock()
        self._found: Spellings = {}
        self._good_until = 0.0

    def at(self, now: float) -> Spellings:
        with self._lock:
            if now >= self._good_until:
                found = {scope: self._ask(scope, now) for scope in _ANCHORS}
                self._good_until = now + (HOUR if found[Scope.CONTAINER] else MINUTE)
                names = self._client.settings.labels
                usual = Spelling(names.namespace or "namespace", names.pod or "pod")
                self._found = {scope: spellings or (usual,) for scope, spellings in found.items()}
                self._found[Scope.POD] = self._found[Scope.CONTAINER]
            return self._found

    def _ask(self, scope: Scope, now: float) -> tuple[Spelling, ...]:
        settings = self._client.settings
        anchors = [matches("__name__", *(signal.metrics[0] for signal in _ANCHORS[scope])), *settings.matchers]
        # Any pod can export a series that ends up with exported_* labels, so they count only where all have them.
        for matchers in ([*anchors, equals("exported_namespace", ""), equals("exported_pod", "")], anchors):
            present = self._client.label_names(selector(matchers), now - DAY, now)
            if spellings := settings.labels.spellings(scope, present):
                return spellings
        return ()
