import sys

import psutil
import pytest

from stackmeter.config.target import resolve_targets
from stackmeter.servers.fleet import Fleet
from stackmeter.servers.jit import Jit
from tests.support.targets import client_of, environment_of, eventually

pytestmark = pytest.mark.integration

SETTING = "DOTNET_TC_DelaySingleProcMultiplier"
FILES = ["-m", "http.server", "--bind", "$HOST", "$PORT"]
JAVA = """
import com.sun.net.httpserver.HttpServer;
import java.net.InetSocketAddress;

class Main {
  public static void main(String[] args) throws Exception {
    int port = Integer.parseInt(System.getenv("PORT"));
    var server = HttpServer.create(new InetSocketAddress(System.getenv("HOST"), port), 0);
    server.createContext("/", exchange -> {
      var pattern = java.util.regex.Pattern.compile("(1+|2)*3");
      for (int i = 0; i < 200_000; i++) pattern.matcher(String.format("%x", i)).find();
      exchange.sendResponseHeaders(200, -1);
      exchange.close();
    });
    server.start();
  }
}
"""


@pytest.fixture(scope="module")
def fleet():
    with Fleet([], logs=None) as fleet:
        yield fleet


@pytest.fixture
def start(fleet, tmp_path, monkeypatch):
    monkeypatch.delenv(SETTING, raising=False)
    servers = []

    def start(**keys):
        servers.append(fleet.start(resolve_targets([{"name": "mine", **keys}], tmp_path)[0]))
        return servers[-1]

    yield start
    for server in servers:
        server.stop()


def compiles_under_load(server, path):
    before = server.jit()
    with client_of(server) as client:
        return eventually(
            lambda: (
                client.get(path).raise_for_status()
                and server.jit().compiler_seconds > before.compiler_seconds
            )
        )


def test_a_jvm_is_watched_behind_a_shell_and_as_a_url_on_this_machine(start, tmp_path):
    (tmp_path / "Main.java").write_text(JAVA)
    server = start(tools=["java"], command="java Main.java; exit")
    assert psutil.Process(server.pid).name() != "java"
    assert compiles_under_load(server, "/")
    for seen in (server, start(url=server.address.url)):
        jit = seen.jit()
        assert (jit.runtime, jit.may_pause, jit.includes_gc) == ("JVM", False, False)
        assert 0 < jit.compiler_seconds < jit.cpu_seconds
        assert seen.notes() == []


def test_dotnet_is_watched_and_its_setting_is_disclosed(start):
    server = start(use="aspnet")
    assert compiles_under_load(server, "/page")
    assert (server.jit().runtime, server.jit().may_pause) == (".NET", False)
    assert environment_of(server)[SETTING] == "1"
    [note] = server.notes()
    assert f"{SETTING}=1" in note


def test_a_users_own_setting_wins_and_its_pauses_are_expected(start):
    server = start(use="aspnet", env={SETTING: 10})
    assert environment_of(server)[SETTING] == "10"
    assert server.notes() == []
    with client_of(server) as client:
        assert eventually(lambda: client.get("/page") and server.jit().may_pause)


def test_node_is_watched_by_threads_that_also_collect_garbage(start):
    server = start(use="express")
    assert compiles_under_load(server, "/fibonacci/25")
    assert (server.jit().runtime, server.jit().includes_gc) == ("Node.js", True)
    assert server.notes() == []


def test_bun_is_watched_by_its_compilers_own_threads(start):
    server = start(use="hono", env={"WORKERS": 1})
    assert compiles_under_load(server, "/table/100")
    assert (server.jit().runtime, server.jit().includes_gc) == ("Bun", False)


def test_another_runtime_has_nothing_to_watch_or_disclose(start):
    server = start(command=["$PYTHON", *FILES])
    for seen in (server, start(url=server.address.url)):
        assert (seen.jit(), seen.notes()) == (None, [])


def test_a_server_behind_a_forwarder_is_out_of_sight(start, tmp_path):
    # Linux names a process after the link that it was started by.
    (tmp_path / "docker-proxy").symlink_to(sys.executable)
    forwarder = start(command=[str(tmp_path / "docker-proxy"), *FILES])
    for seen in (forwarder, start(url=forwarder.address.url)):
        assert seen.jit() == Jit(may_pause=True)
        assert "out of sight" in seen.notes()[0]
