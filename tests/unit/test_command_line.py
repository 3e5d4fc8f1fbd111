"""Help, completion, and the flags that are checked before anything is read."""

import sys

import pytest

from memorywatch import __version__
from memorywatch.cli import main
from tests.commands import recorded, run, spawn

TRACED = (sys.executable, "-X", "importtime", "-m", "memorywatch")


def imported_by(*words):
    ran = spawn(*words, command=TRACED)
    assert ran.code == 0
    modules = {line.rpartition("|")[2].strip().partition(".")[0] for line in ran.err.splitlines()}
    assert "click" in modules
    return modules


@pytest.mark.parametrize("command", ["", *main.commands])
def test_every_command_has_help_with_an_example(command):
    assert f"memorywatch {command}" in run(*command.split(), "--help").out.partition("Example:")[2]


def test_version():
    assert run("--version").out == f"memorywatch, version {__version__}\n"


def test_help_imports_nothing_heavy():
    assert not imported_by("--help") & {"kopf", "kubernetes", "numpy"}


def test_analyze_imports_no_client_and_no_charts():
    assert not imported_by("analyze", recorded("relist")) & {"kopf", "kubernetes", "requests", "plotly", "jinja2"}


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_the_completion_script_asks_the_command(shell):
    assert f"_MEMORYWATCH_COMPLETE={shell}_complete" in run("completion", shell).out


def test_a_flag_s_values_are_completed():
    asked = {"_MEMORYWATCH_COMPLETE": "bash_complete", "COMP_WORDS": "memorywatch scan --fail-on c", "COMP_CWORD": 3}
    assert spawn(env=asked).out == "plain,critical\n"


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("web", "Write deploy/NAME"),
        ("job/web", "Write deploy/NAME"),
        ("pod/..", "Write deploy/NAME"),
        ("deploy/web -A", "Give -n"),
        ("deploy/web -l a=b", "only one of"),
        ("-l a=(b", "not a label selector"),
        ("--at teatime", "not a time"),
        ("--at 2070-01-01T00:00Z", "in the future"),
        ("--window 7", "--window"),
        ("--window 1m", "--window"),
        ("", "Cannot use the kubeconfig"),
    ],
)
def test_scan_refuses_what_it_cannot_mean(words, said, tmp_path):
    assert said in run("scan", "--kubeconfig", tmp_path / "absent", *words.split()).refusal
