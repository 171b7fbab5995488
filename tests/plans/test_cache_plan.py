"""The cache plan, run on its own by JMeter against a server that notes how each request came."""

import base64
import csv
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from stackmeter.bundled import bundled
from stackmeter.servers.fleet import write_certificate
from stackmeter.tools.jmeter import jmeter_home

pytestmark = pytest.mark.integration

PASSES = 4
PASSWORD = "a,b'c\"d$e"
RIGHT = {
    "rest": [(204, ""), (200, '{"key":"111","value":"test111"}'), (204, "")],
    "soap": [(200, f"<n:return>{text}</n:return>") for text in ("true", "test111", "true")],
}
WRONG = {
    "rest": [(200, ""), (200, '{"key":"111","value":"test1110"}'), (404, "")],
    "soap": [(200, "<n:return>false</n:return>"), (200, "<n:return/>"), (500, "<return>true<")],
}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def answer(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.seen.append(
            {
                "request": f"{self.command} {self.path}",
                "authorization": self.headers["Authorization"],
                "connection": self.connection,
                "resumed": self.connection.session_reused,
            }
        )
        status, body = self.server.answers.pop(0)
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body.encode())

    do_GET = do_PUT = do_POST = do_DELETE = answer  # noqa: N815

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module", params=["rest", "soap"])
def run(request, tmp_path_factory):
    """The first pass is answered wrongly. The server would resume a TLS session if asked."""
    interface, folder = request.param, tmp_path_factory.mktemp("cache-plan")
    files = write_certificate(folder)
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    tls.load_cert_chain(files["TLS_CERT_FILE"], files["TLS_KEY_FILE"])
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.seen, server.answers = [], WRONG[interface] + RIGHT[interface] * (PASSES - 1)
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        properties = {"port": server.server_port, "requests": PASSES, "base": "/v2"}
        properties |= {"interface": interface, "username": "ann", "password": PASSWORD}
        command = [jmeter_home() / "bin" / "jmeter", "-n", "-t", bundled("plans", "cache.jmx")]
        command += ["-l", "samples.csv", *(f"-J{key}={value}" for key, value in properties.items())]
        subprocess.run(command, cwd=folder, check=True, timeout=180)
        server.shutdown()
    with (folder / "samples.csv").open(encoding="utf-8") as samples:
        return interface, server.seen, list(csv.DictReader(samples))


def test_each_pass_is_a_put_a_get_and_a_delete_by_the_chosen_interface(run):
    interface, seen, samples = run
    one_pass = {
        "rest": [f"{method} /v2/key/111" for method in ("PUT", "GET", "DELETE")],
        "soap": ["POST /v2/services/Cache"] * 3,
    }
    assert [each["request"] for each in seen] == one_pass[interface] * PASSES
    assert [sample["label"] for sample in samples] == ["put", "get", "delete"] * PASSES


def test_a_wrong_answer_fails_and_a_right_one_passes(run):
    *_, samples = run
    assert [sample["success"] for sample in samples] == ["false"] * 3 + ["true"] * 3 * (PASSES - 1)


def test_every_request_has_its_own_connection_and_a_full_handshake(run):
    _, seen, _ = run
    assert len({each["connection"] for each in seen}) == 3 * PASSES
    assert {each["resumed"] for each in seen} == {False}


def test_credentials_are_sent_without_being_asked_for(run):
    _, seen, _ = run
    expected = "Basic " + base64.b64encode(f"ann:{PASSWORD}".encode()).decode()
    assert {each["authorization"] for each in seen} == {expected}
