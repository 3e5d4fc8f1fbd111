import os
import subprocess
import sys

import pytest

from dev.tools import ROOT


@pytest.mark.parametrize("given", [{}, {"E2E_KUBECONFIG": __file__}, {"E2E_PROMETHEUS_URL": "http://127.0.0.1:1"}])
def test_the_current_cluster_is_never_taken_for_a_missing_setting(given):
    env = {name: value for name, value in os.environ.items() if not name.startswith("E2E_")}
    env |= {"KUBECONFIG": __file__, **given}

    done = subprocess.run([sys.executable, "-m", "dev.e2e"], cwd=ROOT, env=env, capture_output=True, text=True)

    assert done.returncode == 1
    assert done.stderr.startswith("Set E2E_KUBECONFIG")
