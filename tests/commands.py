"""Ways to run the command line, and to read what it printed."""

import json
import os
import pty
import subprocess
import sys
from contextlib import suppress
from typing import NamedTuple

from click.testing import CliRunner

from dev.recordings import FOLDER
from memorywatch.cli import main

COMMAND = (sys.executable, "-m", "memorywatch")
COUNTS = FOLDER / "cluster.json.gz"


class Ran(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def report(self):
        assert self.code == 0, self.err
        return json.loads(self.out)

    @property
    def targets(self):
        return self.report["targets"]

    @property
    def refusal(self):
        """The one line with which bad input was refused."""
        assert (self.code, self.out) == (2, ""), self.err
        (line,) = (line for line in self.err.splitlines() if not line.startswith("Using "))
        return line


def recorded(case):
    return FOLDER / f"{case}.json.gz"


def run(*words, stdin=None, env=None):
    """In this process, which is quick. An exception that escapes fails the test."""
    result = CliRunner().invoke(main, list(map(str, words)), input=stdin, env=env, catch_exceptions=False)
    return Ran(result.exit_code, result.stdout, result.stderr)


def spawn(*words, env=None, command=COMMAND, **more):
    environment = {**os.environ, "NO_PROXY": "127.0.0.1", **{name: str(value) for name, value in (env or {}).items()}}
    done = subprocess.run([*command, *map(str, words)], env=environment, capture_output=True, encoding="utf-8", **more)
    return Ran(done.returncode, done.stdout, done.stderr)


def on_terminal(*words, env=None):
    """All that a terminal gets."""
    ours, theirs = pty.openpty()
    environment = {**os.environ, "NO_PROXY": "127.0.0.1", "TERM": "xterm", "NO_COLOR": "", **(env or {})}
    shown = b""
    with subprocess.Popen([*COMMAND, *map(str, words)], env=environment, stdout=theirs, stderr=theirs):
        os.close(theirs)
        with suppress(OSError):
            while chunk := os.read(ours, 65536):
                shown += chunk
    os.close(ours)
    return shown.decode()


def finding_of(target, kind):
    (finding,) = (finding for finding in target["findings"] if finding["type"] == kind)
    return finding
