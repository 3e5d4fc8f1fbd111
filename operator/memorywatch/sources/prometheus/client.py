"""The three calls that MemoryWatch makes to the store."""

import math
from collections.abc import Callable

from prometheus_api_client import PrometheusConnect

from memorywatch.model.units import moment
from memorywatch.sources.matrix import Row
from memorywatch.sources.prometheus.settings import PrometheusSettings
from memorywatch.sources.prometheus.transport import RETRY, Cost, Transport


class PrometheusClient:
    """Each call raises SourceError if it gets no whole answer."""

    def __init__(self, settings: PrometheusSettings, on_request: Callable[[Cost], None] = lambda cost: None) -> None:
        self.settings = settings
        self._api = PrometheusConnect(settings.url, retry=RETRY, session=Transport(settings, on_request), method="POST")

    def raw(self, selector: str, start: float, end: float) -> list[Row]:
        """The samples as they were scraped."""
        time = math.ceil(end)
        rows: list[Row] = self._api.custom_query(f"{selector}[{time - math.floor(start)}s]", {"time": time})
        return rows

    def stepped(self, query: str, first: float, last: float, step: int) -> list[Row]:
        rows: list[Row] = self._api.custom_query_range(query, moment(first), moment(last), str(step))
        return rows

    def label_names(self, selector: str, start: float, end: float) -> list[str]:
        names: list[str] = self._api.get_label_names({"match[]": selector, "start": int(start), "end": int(end)})
        return names

    def close(self) -> None:
        self._api.close()
