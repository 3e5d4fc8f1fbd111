"""The cluster under test. It is named by settings, so that the current one is never touched by accident."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from dev.image import IMAGE
from dev.tools import tool

Json = dict[str, Any]


class CheckError(Exception):
    pass


def require(is_true: object, complaint: object) -> None:
    if not is_true:
        raise CheckError(complaint)


@dataclass(frozen=True)
class Target:
    kubeconfig: Path
    prometheus_url: str
    image: str

    @classmethod
    def from_environment(cls) -> Self:
        kubeconfig, url = os.environ.get("E2E_KUBECONFIG"), os.environ.get("E2E_PROMETHEUS_URL")
        if not kubeconfig or not url:
            sys.exit(
                "Set E2E_KUBECONFIG to the kubeconfig of a cluster that may be changed, and E2E_PROMETHEUS_URL to "
                "its Prometheus as pods reach it. See docs/development.md"
            )
        if not Path(kubeconfig).is_file():
            sys.exit(f"E2E_KUBECONFIG: there is no file {kubeconfig}")
        return cls(Path(kubeconfig).resolve(), url, os.environ.get("E2E_IMAGE") or IMAGE)

    def run(self, *command: str, stdin: str = "") -> subprocess.CompletedProcess[str]:
        env = {name: value for name, value in os.environ.items() if not name.startswith(("HELM_KUBE", "MEMORYWATCH_"))}
        env["KUBECONFIG"] = str(self.kubeconfig)
        done = subprocess.run(command, input=stdin, text=True, capture_output=True, env=env, timeout=600)
        require(not done.returncode, f"{' '.join(command)} failed:\n{done.stdout}{done.stderr}")
        return done

    def kubectl(self, *words: str, stdin: str = "") -> str:
        return self.run(tool("kubectl"), *words, stdin=stdin).stdout

    def helm(self, *words: str) -> str:
        return self.run(tool("helm"), *words).stdout

    def get(self, *words: str) -> Json:
        """Empty if there is no such object."""
        found: Json = json.loads(self.kubectl("get", *words, "--ignore-not-found", "-o", "json") or "{}")
        return found

    def apply(self, *bodies: Json) -> None:
        self.kubectl("apply", "-f", "-", stdin=json.dumps({"apiVersion": "v1", "kind": "List", "items": bodies}))
