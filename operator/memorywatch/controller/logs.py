"""Logging, plain or as JSON. At the default level an operator with nothing to report says nothing."""

import logging

from pythonjsonlogger.json import JsonFormatter


def configure_logs(level: str, form: str) -> None:
    handler = logging.StreamHandler()
    names = {"levelname": "level", "name": "logger"}
    as_json = JsonFormatter("{levelname}{name}{message}", style="{", rename_fields=names, timestamp=True)
    handler.setFormatter(as_json if form == "json" else logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
    # The libraries stay at WARNING whatever the level: below it they log each request, some with its headers.
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("urllib3").setLevel(logging.ERROR)
    logging.getLogger("memorywatch").setLevel(level.upper())
    logging.captureWarnings(True)
