"""Reads what a column's header, or a series' legend, says: a metric, labels, a name and a unit."""

import re
from typing import NamedTuple

from memorywatch.model.signals import SIGNALS
from memorywatch.sources.tables.amounts import factor_of

_METRIC_NAMES = "|".join(metric for signal in SIGNALS for metric in signal.metrics).replace("_", "[_ ]")
_METRIC = re.compile(rf"(?<!\w)({_METRIC_NAMES})(?!\w)", re.IGNORECASE)
_BRACES = re.compile(r"\{(.*)\}", re.DOTALL)
_PAIR = re.compile(r'(?<![\w.])([\w.]+)\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^,\s]*))')
# A hyphen does not set a unit off, since pods are named cache-gb too.
_UNIT = re.compile(r"(?:\bin |[(\[] ?(?:in )?)([a-z]+) ?[)\]]?$|(?:^|[ _,/])([a-z]{2,})$", re.IGNORECASE)
_NOT_UNITS = ("go", "to")
_PUNCTUATION = " -_:,/|()[]"


class Legend(NamedTuple):
    labels: dict[str, str]
    # What is left of the text, which names the target where no label does.
    name: str
    factor: float | None


def legend_of(text: str) -> Legend:
    labels: dict[str, str] = {}
    if braces := _BRACES.search(text):
        labels = {name.lower(): quoted or bare for name, quoted, bare in _PAIR.findall(braces[1])}
        text = f"{text[: braces.start()]} {text[braces.end() :]}".strip()
    if metric := _METRIC.search(text):
        labels["__name__"] = metric[1].replace(" ", "_")
        text = f"{text[: metric.start()]}{text[metric.end() :]}".strip()
    elif labels and (other := re.match(r"\w+_\w+", text)):
        labels.setdefault("__name__", other[0])
        text = text[other.end() :].strip()
    factor = None
    unit = _UNIT.search(text)
    if unit and (unit[2] or "").lower() not in _NOT_UNITS and (factor := factor_of(unit[1] or unit[2])):
        text = text[: unit.start()]
    if "__name__" in labels:
        labels["__name__"] = labels["__name__"].lower()
    return Legend(labels, text.strip(_PUNCTUATION) if factor or metric else text, factor)
