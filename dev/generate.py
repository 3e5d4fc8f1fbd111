"""Writes the files that are copies of others. With --check, only says which are stale."""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from dev.tools import ROOT, tool
from memorywatch import __version__

CRD = ROOT / "crds/memorywatches.yaml"
CHART = ROOT / "charts/memorywatch"


def _copies() -> Iterator[tuple[Path, str]]:
    """In order: deploy/ is rendered from the chart once that is up to date."""
    crd = "# Generated from crds/ by `make generate`.\n" + CRD.read_text().split("\n", 1)[1]
    yield CHART / "files/crd.yaml", crd
    yield ROOT / "deploy/crd.yaml", crd
    chart = CHART / "Chart.yaml"
    yield chart, re.sub(r"(?m)^(version|appVersion): .*", rf"\1: {__version__}", chart.read_text())
    command = [tool("helm"), "template", "memorywatch", str(CHART), "--namespace=memorywatch"]
    rendered = subprocess.check_output(
        [*command, "--set=prometheus.url=http://set-in-kustomization.invalid"], text=True
    )
    documents = [part.strip() for part in rendered.split("---\n") if part.strip() and "templates/crd.yaml" not in part]
    operator = re.sub(r"(?m)^(# Source: .*| *app.kubernetes.io/managed-by: Helm)\n", "", "\n---\n".join(documents))
    yield ROOT / "deploy/operator.yaml", f"# Generated from charts/memorywatch by `make generate`.\n{operator}\n"


def main() -> None:
    for path, text in _copies():
        if "--check" not in sys.argv:
            path.write_text(text)
        elif not path.exists() or path.read_text() != text:
            sys.exit(f"{path.relative_to(ROOT)} is stale. Run `make generate`")


if __name__ == "__main__":
    main()
