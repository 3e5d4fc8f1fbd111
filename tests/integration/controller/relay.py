"""A relay in front of a real server, at which a test can hold up a request or act at a chosen point."""

import threading
from collections.abc import Mapping
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

import requests
import urllib3


class Passing(NamedTuple):
    method: str
    path: str
    headers: Mapping[str, str]
    body: bytes
    # Whether the server has acted on it. The client has no answer yet either way.
    is_done: bool


class _Handler(BaseHTTPRequestHandler):
    def relay(self):
        server = self.server
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if refusal := server.hook(Passing(self.command, self.path, self.headers, body, is_done=False)):
            self.send_error(refusal)
            return
        headers = {name: value for name, value in self.headers.items() if name != "Host"} | server.headers
        url = server.upstream + (
            self.path.removeprefix(server.prefix) if self.path.startswith(server.prefix) else "/no"
        )
        options = {"stream": True, "verify": server.verify, "timeout": 120}
        with requests.Session() as session:
            session.trust_env = False
            with session.request(self.command, url, data=body, headers=headers, **options) as answer:
                server.hook(Passing(self.command, self.path, self.headers, body, is_done=True))
                self.send_response(answer.status_code)
                self.send_header("Content-Type", answer.headers.get("Content-Type", ""))
                self.end_headers()
                for chunk in answer.iter_content(None):
                    self.wfile.write(chunk)

    do_GET = do_POST = do_PATCH = relay  # noqa: N815

    def handle(self):
        with suppress(OSError, urllib3.exceptions.HTTPError):
            super().handle()

    def log_message(self, *_):
        pass


@contextmanager
def relay_to(upstream, *, verify=True, headers=None, tls=None, prefix=""):
    """Set `hook` to see each request before and after it is passed on. It may return a status to refuse it with."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.upstream, server.verify, server.headers = upstream, verify, headers or {}
        server.prefix, server.hook = prefix, lambda _: None
        server.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
