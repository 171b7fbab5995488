"""Real processes and sockets: a server, and commands that only stand in for one."""

import http.client
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from stackmeter.config.target import resolve_targets
from stackmeter.servers.address import Ports
from stackmeter.servers.fleet import Fleet
from tests.support.runs import TOY_SERVER, running_toy, wait_until

pytestmark = [pytest.mark.integration, pytest.mark.skipif(sys.platform != "linux", reason="/proc")]

SERVER = """
import os, socket, sys
role, upstream = sys.argv[1], ("127.0.0.1", int(sys.argv[2]))
if role == "named":
    open("/proc/self/comm", "w").write("nginx")
listener = socket.create_server(("127.0.0.1", int(os.environ["PORT"])))
kept = socket.create_connection(upstream)
while client := listener.accept()[0]:
    while request := client.recv(9999):
        kept.sendall(request if role == "proxy" else b"GET /row HTTP/1.1\\r\\n\\r\\n")
        answer = kept.recv(9999)
        client.sendall(answer)
"""


def finding(folder, command):
    (target,) = resolve_targets([{"name": "mine", "command": command}], folder)
    with Fleet([target], None) as fleet:
        return asked(fleet.start(target))


def asked(server):
    client = http.client.HTTPConnection(server.address.host, server.address.port)
    with closing(client), server.watched():
        client.request("GET", "/orders")
        client.getresponse().read()
    return server.stands_in


def test_a_server_is_its_own_also_below_a_shell(tmp_path):
    assert finding(tmp_path, ["sh", "-c", '"$@"; true', "sh", *TOY_SERVER]) is None


@pytest.mark.parametrize(("role", "passes_on"), [("proxy", True), ("named", True), ("app", False)])
def test_a_proxy_is_told_from_a_server_that_asks_another(tmp_path, role, passes_on):
    (tmp_path / "server.py").write_text(SERVER)
    with running_toy() as port:
        found = finding(tmp_path, ["$PYTHON", "server.py", role, str(port)])
    assert ("passes the requests on" in (found or "")) == passes_on


def test_a_command_whose_port_another_process_serves_stands_in_for_it(tmp_path):
    """As a docker client does. The port is taken only once the command has been started."""
    (target,) = resolve_targets([{"name": "mine", "command": "echo > up; exec sleep 60"}], tmp_path)
    port = Ports().take()
    with Fleet([target], None) as fleet, ThreadPoolExecutor() as pool:
        starting = pool.submit(fleet.start, target, port)
        wait_until((tmp_path / "up").exists, "the command")
        with subprocess.Popen(TOY_SERVER, env={"PORT": str(port)}) as daemon:
            try:
                assert "listens on its port" in asked(starting.result())
            finally:
                daemon.kill()
