"""Child processes that log to a file, listen on loopback, and are ended by their own id."""

import os
import socket
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Self, TypeVar

import requests

T = TypeVar("T")

# No proxy from the environment may come between us and our own servers.
http = requests.Session()
http.trust_env = False
http.headers["Connection"] = "close"
_handed_out: set[int] = set()


def free_port() -> int:
    while True:
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port: int = probe.getsockname()[1]
        if port not in _handed_out:
            _handed_out.add(port)
            return port


def wait_for(what: str, check: Callable[[], T | None], seconds: float = 60) -> T:
    """The first result of `check` that is true."""
    deadline = time.monotonic() + seconds
    while not (result := check()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {seconds:g} seconds for {what}")
        time.sleep(0.1)
    return result


class Process:
    def __init__(self, command: Sequence[str], log: Path, env: Mapping[str, str] | None = None) -> None:
        self.command, self.log, self._env = command, log, {**os.environ, "NO_PROXY": "127.0.0.1", **(env or {})}
        self.start()

    def start(self) -> None:
        with self.log.open("ab") as log:
            # In a session of its own, so that Ctrl-C reaches only us, and we stop things in order.
            self.child = subprocess.Popen(
                self.command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, env=self._env, start_new_session=True
            )

    def kill(self) -> None:
        self.child.kill()
        self.child.wait()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()

    def wait_until_ok(self, url: str, *, verify: str | bool = True, headers: Mapping[str, str] | None = None) -> None:
        def is_ok() -> bool:
            if self.child.poll() is not None:
                raise RuntimeError(f"{self.command[0]} ended:\n{self.log.read_text()[-2000:]}")
            try:
                return http.get(url, verify=verify, headers=headers, timeout=5).ok
            except requests.RequestException:
                return False

        try:
            wait_for(url, is_ok, 120)
        except BaseException:
            self.kill()
            raise
