"""The four file servers are one program, and give the same answers."""

import http.client
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from stackmeter.config.target import resolve_targets
from stackmeter.errors import StackmeterError
from tests.support.targets import client_of, environment_of, eventually

pytestmark = pytest.mark.integration

SEPARATOR = "This is text that is"
PATH = "/documents/document-07"


def variant(project, **env):
    return resolve_targets([{"name": "variant", "use": "documents", "env": env}], project)[0]


@pytest.fixture(scope="module", params=["async-1", "sync-1", "async-3", "sync-3"])
def server(request, fleet, tmp_path_factory):
    file_io, workers = request.param.split("-")
    started = fleet.start(variant(tmp_path_factory.mktemp("p"), FILE_IO=file_io, WORKERS=workers))
    forked = int(workers) if workers != "1" else 0
    assert eventually(lambda: len(psutil.Process(started.pid).children()) == forked)
    yield started
    started.stop()


@pytest.fixture
def client(server):
    server.reset()
    with client_of(server) as connected:
        yield connected


def folder_of(server):
    return Path(environment_of(server)["SCRATCH_DIR"], "documents")


def contents(server):
    return {file.name: file.read_bytes() for file in folder_of(server).iterdir()}


def test_a_read_sorts_the_document_as_it_is_on_disk_now(client, server):
    lines = [f"{SEPARATOR} line {n:03} of document-07\n" for n in range(1000)]
    assert contents(server)["document-07"].decode() != "".join(lines)
    assert client.get(PATH).text == "".join(lines)

    assert client.post(PATH, content=f"{SEPARATOR} après").json() == {"appended": 27}

    answer = client.get(PATH)
    assert answer.headers["content-type"] == "text/plain; charset=utf-8"
    assert answer.text == "".join([f"{SEPARATOR} après\n", *lines])


def test_concurrent_appends_lose_no_line(client):
    lines = [f"{SEPARATOR} added {n:03} {'x' * 5000}" for n in range(120)]

    with ThreadPoolExecutor(12) as users:
        statuses = set(users.map(lambda line: client.post(PATH, content=line).status_code, lines))

    assert statuses == {200}
    assert [line for line in client.get(PATH).text.splitlines() if "added" in line] == lines


def test_reset_restores_the_same_30_documents(client, server):
    before = contents(server)
    client.post(PATH, content="more")
    assert client.post("/documents/document-31", content="more").status_code == 404
    assert contents(server) != before

    server.reset()

    assert contents(server) == before
    assert len(before) == 30


@pytest.mark.parametrize("method", ["GET", "POST"])
def test_a_name_cannot_reach_outside_the_folder(server, method):
    outside = folder_of(server).with_name("outside")
    outside.write_text("private")
    names = ["../outside", "..%2Foutside", "%2e%2e/outside", "..\\outside", str(outside), "..", ""]
    # Unlike httpx, this client sends a path as it stands.
    connection = http.client.HTTPConnection(server.address.host, server.address.port, timeout=60)
    for name in [*names, "document-07%00", "x" * 65]:
        connection.request(method, f"/documents/{name}", "line" if method == "POST" else None)
        response = connection.getresponse()
        assert (response.status, b'"error"' in response.read()) == (400, True), name
    connection.close()
    assert outside.read_text() == "private"


def test_a_refused_request_changes_nothing(client, server):
    before = contents(server)

    assert client.get("/documents/absent").status_code == 404
    assert client.delete(PATH).status_code == 405
    assert client.post(PATH, content="x" * 65_537).status_code == 413
    assert contents(server) == before


@pytest.mark.parametrize("env", [{"FILE_IO": "blocking"}, {"WORKERS": "0"}])
def test_a_wrong_setting_is_named(env, fleet, tmp_path):
    with pytest.raises(StackmeterError, match=f"{next(iter(env))} must be"):
        fleet.start(variant(tmp_path, **env))
