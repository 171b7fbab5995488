import re
import shlex
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest

from stackmeter.bundled import bundled
from stackmeter.servers.address import Address, Ports
from tests.support.targets import write_target

pytestmark = pytest.mark.integration

STACKMETER = Path(sys.executable).with_name("stackmeter")
FILES = ["$PYTHON", "-m", "http.server", "--bind", "$HOST", "$PORT"]


@contextmanager
def running(project, *arguments, port=None):
    command = [STACKMETER, *arguments, "--port", str(port or Ports().take())]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=project, text=True, **pipes) as process:
        try:
            yield process
        finally:
            process.terminate()


def test_the_manual_adds_a_stack_from_nothing(tmp_path):
    page = bundled("docs", "architecture.md").read_text(encoding="utf-8")
    for path, content in re.findall(r"Save this as `(.+?)`:\n\n```\w+\n(.*?)```", page, re.DOTALL):
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(content, encoding="utf-8")
    path, command = re.search(r"Try it at `.*:8080(.+)`:\n\n```sh\nstackmeter (.+)", page).groups()
    with running(tmp_path, *shlex.split(command)) as process:
        url = process.stdout.readline().split()[1]
        assert httpx.get(url + path, trust_env=False).text == '{"n":25,"value":75025}'


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_it_prints_the_flags_that_a_plan_needs_and_stops_cleanly(tmp_path, stop):
    write_target(tmp_path, "mine", {"command": FILES, "credentials": True})
    with running(tmp_path, "serve", "mine") as process:
        line = process.stdout.readline()
        flags = r"-Jport=\2 -Jusername=stackmeter -Jpassword=[0-9a-f]{32}"
        assert (found := re.fullmatch(rf"mine  (http://127.0.0.1:(\d+))  {flags}\n", line))
        process.send_signal(stop)
        assert "Traceback" not in process.stderr.read()
        assert process.wait() == 2
    assert not Address.of_url(found[1]).accepts_connections()


def test_a_busy_port_is_refused(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        with running(tmp_path, "serve", "express", port=port) as process:
            assert f"Cannot listen on port {port}" in process.stderr.read()
            assert process.wait() == 1


def test_a_target_that_dies_ends_it_with_the_log(tmp_path):
    once = (
        "import os, socket; socket.create_server(('127.0.0.1', int(os.environ['PORT']))).accept()"
    )
    write_target(tmp_path, "mine", {"command": ["$PYTHON", "-c", f"{once}; exit('out of tea')"]})
    with running(tmp_path, "serve", "mine") as process:
        assert re.search(r"Target mine has stopped(?s:.*)out of tea", process.stderr.read())
        assert process.wait() == 1
