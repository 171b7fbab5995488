"""Installing from a small channel on loopback, which can misbehave."""

import hashlib
import io
import json
import random
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from stackmeter.errors import StackmeterError
from stackmeter.tools import conda
from stackmeter.tools.cache import cached
from stackmeter.tools.catalogue import Lock, Package

pytestmark = pytest.mark.usefixtures("empty_cache")

PAYLOAD = random.Random(1).randbytes(50_000)


def conda_package(payload: bytes) -> bytes:
    index = {"name": "tool", "version": "1", "build": "0", "build_number": 0, "subdir": "linux-64"}
    paths = {"paths_version": 1, "paths": [{"_path": "payload", "path_type": "hardlink"}]}
    files = {
        "info/index.json": json.dumps(index).encode(),
        "info/paths.json": json.dumps(paths).encode(),
        "payload": payload,
    }
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w:bz2") as tar:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    return archive.getvalue()


PACKAGE = conda_package(PAYLOAD)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.send_response(self.server.statuses.pop(0) if self.server.statuses else 200)
        self.end_headers()
        self.wfile.write(self.server.package)
        self.server.may_finish.wait(60)

    def log_message(self, *_: object) -> None:
        pass


@pytest.fixture
def channel(monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.package, server.statuses, server.may_finish = PACKAGE, [], threading.Event()
        server.may_finish.set()
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield server
        server.shutdown()


def fetch(channel: HTTPServer) -> Path:
    package = Package(
        name="tool",
        version="1",
        build="0",
        subdir="linux-64",
        file="tool-1-0.tar.bz2",
        size=len(PACKAGE),
        sha256=hashlib.sha256(PACKAGE).hexdigest(),
    )
    address = f"http://127.0.0.1:{channel.server_port}/channel"
    lock = Lock(channel=address, version="1", packages=[package])
    return cached("tool", lambda prefix: conda.install("tool", lock, prefix))


def test_a_locked_package_is_installed_with_progress_in_the_log(channel, capsys):
    assert (fetch(channel) / "payload").read_bytes() == PAYLOAD

    log = capsys.readouterr().err
    assert "Fetching tool 1" in log
    assert "100%" in log


@pytest.mark.parametrize(
    "served", [PACKAGE[:20_000], conda_package(b"other")], ids=["cut", "other"]
)
def test_a_download_that_is_not_the_locked_one_is_refused_and_the_next_run_works(channel, served):
    channel.package = served
    with pytest.raises(StackmeterError, match=r"Could not fetch tool.*Check the network"):
        fetch(channel)

    channel.package = PACKAGE
    assert (fetch(channel) / "payload").read_bytes() == PAYLOAD


def test_a_channel_that_is_briefly_unavailable_is_asked_again(channel):
    channel.statuses = [503]
    assert (fetch(channel) / "payload").read_bytes() == PAYLOAD


def test_a_download_that_stalls_is_given_up_and_the_next_run_works(channel, monkeypatch):
    channel.package = PACKAGE[:20_000]
    channel.may_finish.clear()
    with monkeypatch.context() as patched:
        patched.setattr(conda, "_STALL_SECONDS", 0.3)
        with pytest.raises(StackmeterError, match=r"Nothing has arrived for 0\.3 seconds"):
            fetch(channel)

    channel.package = PACKAGE
    channel.may_finish.set()
    assert (fetch(channel) / "payload").read_bytes() == PAYLOAD
