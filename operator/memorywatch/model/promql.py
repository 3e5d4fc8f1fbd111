"""The only place where text becomes PromQL."""

import json
import re
from collections.abc import Iterable
from typing import NamedTuple

_LABEL_NAME = re.compile(r"[a-zA-Z_][a-zA-Z0-9_]*")
_SPECIAL = re.compile(r"[\\.+*?()|\[\]{}^$]")


class Matcher(NamedTuple):
    label: str
    operator: str
    value: str

    def __str__(self) -> str:
        # A JSON string is a PromQL string, as long as nothing is written as a surrogate pair.
        return f"{label_name(self.label)}{self.operator}{json.dumps(self.value, ensure_ascii=False)}"


def label_name(name: str) -> str:
    if not _LABEL_NAME.fullmatch(name):
        raise ValueError(f"{name!r} is not a label name")
    return name


def equals(label: str, value: str) -> Matcher:
    return Matcher(label, "=", value)


def matches(label: str, *patterns: str) -> Matcher:
    regex = "|".join(patterns)
    return Matcher(label, "=~" if _SPECIAL.search(regex) else "=", regex)


def selector(matchers: Iterable[Matcher]) -> str:
    return "{" + ",".join(map(str, matchers)) + "}"
