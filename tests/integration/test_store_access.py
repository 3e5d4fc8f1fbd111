"""Each kind of credential and of TLS, given as a user gives it, against a server that demands it."""

import json
import re
import time

import pytest
import trustme
from click.testing import CliRunner

from dev.prometheus import running_prometheus
from dev.prometheus_gate import Gate, Reply
from dev.prometheus_reader import Reader, request_for
from dev.recordings import recording
from memorywatch.cli import main
from memorywatch.sources.errors import SourceError
from memorywatch.sources.prometheus.settings import PrometheusSettings

PASSWORD = "correct hörse"
PASSWORD_HASH = "$2b$04$Abe5dNFm8qTvip0onq3JkO5as8fc8nMHfdLk/lvHB9xR3gXvLvFPW"
ANSWERS = "ok      Prometheus answers at"


@pytest.fixture
def doctor(tmp_path):
    def run(url, env=None, **options):
        flags = [f"--prometheus-{name.replace('_', '-')}={value}" for name, value in {"url": url, **options}.items()]
        env = {"KUBECONFIG": str(tmp_path / "none"), "KUBERNETES_SERVICE_HOST": None, **(env or {})}
        return CliRunner().invoke(main, ["doctor", *flags], env=env, catch_exceptions=False).output

    return run


@pytest.fixture
def file(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content.bytes())
        return path

    return write


def locked(folder, web_config, *flags):
    (folder / "web.yml").write_text(json.dumps(web_config))
    return running_prometheus(folder, [f"--web.config.file={folder / 'web.yml'}", *flags], is_locked=True)


def demanding(header, wanted):
    return lambda call: call.forwarded() if call.headers.get(header) == wanted else Reply(401)


def test_basic_auth(tmp_path, doctor, file):
    with locked(tmp_path, {"basic_auth_users": {"reader": PASSWORD_HASH}}) as store:
        files = {"username_file": file("user", "reader\n"), "password_file": file("password", f"{PASSWORD}\n")}

        assert ANSWERS in doctor(store.url, **files)
        assert ANSWERS in doctor(store.url, {"MEMORYWATCH_PROMETHEUS_PASSWORD": PASSWORD}, username="reader")
        assert "PrometheusUnauthorized" in doctor(store.url)
        assert "PrometheusUnauthorized" in doctor(store.url, username="reader", password_file=file("wrong", "wrong"))


def server_tls(file, authority):
    own = authority.issue_cert("127.0.0.1")
    return {
        "cert_file": str(file("tls.crt", own.cert_chain_pems[0])),
        "key_file": str(file("tls.key", own.private_key_pem)),
    }


def test_a_custom_ca(tmp_path, doctor, file):
    authority = trustme.CA()
    with locked(tmp_path, {"tls_server_config": server_tls(file, authority)}) as store:
        url = store.url.replace("http", "https")

        assert ANSWERS in doctor(url, ca_file=file("ca.crt", authority.cert_pem))
        assert "is not trusted" in doctor(url)
        assert "is not trusted" in doctor(url, ca_file=file("other.crt", trustme.CA().cert_pem))
        assert "HTTPS" in doctor(store.url)


def test_a_client_certificate(tmp_path, doctor, file):
    authority = trustme.CA()
    ca_file = file("ca.crt", authority.cert_pem)
    demand = {"client_auth_type": "RequireAndVerifyClientCert", "client_ca_file": str(ca_file)}
    ours, foreign = authority.issue_cert("memorywatch"), trustme.CA().issue_cert("memorywatch")
    pair = {"cert_file": file("our.crt", ours.cert_chain_pems[0]), "key_file": file("our.key", ours.private_key_pem)}
    with locked(tmp_path, {"tls_server_config": server_tls(file, authority) | demand}) as store:
        url = store.url.replace("http", "https")

        assert ANSWERS in doctor(url, ca_file=ca_file, **pair)
        assert ANSWERS in doctor(url, ca_file=ca_file, cert_file=file("both", ours.private_key_and_cert_chain_pem))
        assert re.search("PrometheusUnauthorized.*client certificate", doctor(url, ca_file=ca_file))
        refused = file("foreign", foreign.private_key_and_cert_chain_pem)
        assert "client certificate" in doctor(url, ca_file=ca_file, cert_file=refused)


def test_a_path_prefix(tmp_path, doctor):
    with locked(tmp_path, {}, "--web.route-prefix=/prometheus") as store:
        assert ANSWERS in doctor(store.url, path_prefix="/prometheus")
        assert ANSWERS in doctor(f"{store.url}/prometheus/api/v1/")
        assert "path prefix" in doctor(store.url)


def test_a_bearer_token(prometheus, doctor, file):
    with Gate(prometheus.url, demanding("authorization", "Bearer s3cret")) as gate:
        assert ANSWERS in doctor(gate.url, {"MEMORYWATCH_PROMETHEUS_TOKEN": "s3cret"})
        assert ANSWERS in doctor(gate.url, token_file=file("token", "s3cret\n"))
        assert "PrometheusUnauthorized" in doctor(gate.url)
        broken = doctor(gate.url, token_file=file("token", "s3cret\nmore"))
        assert "line break" in broken
        assert "s3cret" not in broken


def test_a_token_file_is_read_again_when_it_rotates(prometheus, file):
    now = time.time()
    played = recording("heap-leak", ending=now)
    prometheus.load(played)
    request, token = request_for(played, now), file("token", "first")
    with (
        Gate(prometheus.url, demanding("authorization", "Bearer first")) as gate,
        Reader(PrometheusSettings(gate.url, token=token)) as reader,
    ):
        assert reader.history(request, now).lifetimes
        gate.answer = demanding("authorization", "Bearer second")
        with pytest.raises(SourceError, match="401"):
            reader.history(request, now + 1)
        token.unlink()
        with pytest.raises(SourceError, match="Cannot read the credential"):
            reader.history(request, now + 2)
        token.write_text("second")
        assert reader.history(request, now + 3).lifetimes


def test_headers(prometheus, doctor, file):
    with Gate(prometheus.url, demanding("x-scope-orgid", "team-a|team-b")) as gate:
        assert ANSWERS in doctor(gate.url, header="X-Scope-OrgID=team-a|team-b")
        assert ANSWERS in doctor(gate.url, header_file=f"X-Scope-OrgID={file('tenant', 'team-a|team-b')}")
        assert "PrometheusUnauthorized" in doctor(gate.url)


def test_a_redirect_takes_no_credential_elsewhere(prometheus, doctor):
    with Gate(prometheus.url) as other, Gate("", lambda _: Reply(307, headers={"Location": other.url})) as gate:
        assert "a redirect" in doctor(gate.url, header="X-Scope-OrgID=team")
        assert other.calls == []


@pytest.mark.parametrize(
    ("url", "options", "cause"),
    [
        ("http://me:s3cret@127.0.0.1:1", {}, "holds a credential"),
        ("127.0.0.1:1", {}, "must be an address"),
        ("http://127.0.0.1:1?key=s3cret", {}, "with no query"),
        ("http://127.0.0.1:1", {"header": "Authorization=Bearer s3cret"}, "--prometheus-header-file"),
        ("http://127.0.0.1:1", {"header": "s3cret"}, "NAME=VALUE"),
        ("http://127.0.0.1:1", {"username": "me"}, "--prometheus-password-file"),
        ("http://127.0.0.1:1", {"username": "me", "token_file": __file__}, "not both"),
        ("http://127.0.0.1:1", {"matcher": 'a="b"} or up{c="d"'}, "is not one matcher"),
        ("http://127.0.0.1:1", {"ca_file": __file__}, "holds no certificate"),
        ("http://127.0.0.1:1", {"cert_file": __file__}, "must be a PEM certificate"),
        ("http://127.0.0.1:1", {"key_file": __file__}, "needs --prometheus-cert-file"),
    ],
)
def test_a_bad_setting_is_named_in_one_line(doctor, url, options, cause):
    (line,) = doctor(url, **options).splitlines()

    assert cause in line
    assert "s3cret" not in line
