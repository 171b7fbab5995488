import os
import socket
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

from stackmeter.config.target import resolve_targets
from stackmeter.errors import StackmeterError
from stackmeter.servers.fleet import Fleet
from stackmeter.servers.usage import Meter
from tests.support.targets import environment_of, eventually, write_target

pytestmark = pytest.mark.integration

FILES = ["$PYTHON", "-m", "http.server", "--bind", "$HOST", "$PORT"]
FILES_BY_SHELL = 'exec "$PYTHON" -m http.server --bind $HOST $PORT'
# Leaves an orphan in a session of its own, which ignores SIGTERM.
UNRULY = f"""(setsid sh -c 'trap "" TERM; echo $$ > orphan; exec sleep 120' &); {FILES_BY_SHELL}"""


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setenv("STACKMETER_CACHE", str(tmp_path / "caché dir"))
    (tmp_path / "my projéct").mkdir()
    return tmp_path / "my projéct"


@contextmanager
def fleet_of(project, cpus=None, listen=None, **keys):
    [target] = resolve_targets([{"name": "mine", **keys}], project)
    with Fleet([target], project.parent / "logs", cpus, listen) as fleet:
        fleet.prepare()
        yield fleet, target


def orphan_in(project):
    file = project / "orphan"
    assert eventually(lambda: file.exists() and file.read_text())
    return psutil.Process(int(file.read_text()))


def ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_every_start_has_its_own_port_session_and_scratch_folder_on_the_given_core(project):
    core = max(os.sched_getaffinity(0))
    with fleet_of(project, [core], command=FILES) as (fleet, target):
        first = fleet.start(target)
        scratch = Path(environment_of(first)["SCRATCH_DIR"])
        assert scratch.stat().st_mode & 0o777 == 0o700
        assert os.sched_getaffinity(first.pid) == {core}
        assert os.getsid(first.pid) == first.pid
        first.stop()
        assert not (first.alive() or scratch.exists() or first.address.accepts_connections())
        second = fleet.start(target)
        assert second.alive()
        assert second.address.port != first.address.port
    assert not (second.alive() or scratch.parent.exists())


def test_an_interrupt_stops_even_an_orphan_that_ignores_sigterm(project):
    with pytest.raises(KeyboardInterrupt), fleet_of(project, command=UNRULY) as (fleet, target):
        fleet.start(target)
        orphan = orphan_in(project)
        raise KeyboardInterrupt
    assert ended(orphan)


def test_nothing_is_left_after_the_driver_is_killed(project):
    write_target(project, "mine", {"command": UNRULY, "dir": "../.."})
    driver_code = """
import pathlib, time
from stackmeter.config.target import resolve_targets
from stackmeter.servers.fleet import Fleet
[target] = resolve_targets(["mine"], pathlib.Path())
with Fleet([target], None) as fleet:
    print(fleet.start(target).pid, flush=True)
    time.sleep(120)
"""
    command = [sys.executable, "-c", driver_code]
    with subprocess.Popen(command, cwd=project, stdout=subprocess.PIPE) as driver:
        try:
            server = psutil.Process(int(driver.stdout.readline()))
            workspace = Path(server.environ()["SCRATCH_DIR"]).parent
            processes = [orphan_in(project), *psutil.Process(driver.pid).children(recursive=True)]
        finally:
            driver.kill()
    assert server in processes
    assert eventually(lambda: all(map(ended, processes)))
    assert not workspace.exists()


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"build": "echo no $((6*7)); exit 3"}, r"build command .* status 3(?s:.*)no 42"),
        ({"setup": "echo no $((6*7)); exit 4"}, r"setup command .* status 4(?s:.*)no 42"),
        ({"command": "echo no $((6*7)); exit 5"}, r"status 5 before it was ready(?s:.*)no 42"),
        ({"command": f"({FILES_BY_SHELL}) &"}, "must stay in the foreground"),
        ({"command": ["no-such-program"]}, "Cannot run no-such-program"),
        ({"command": "sleep 120", "ready-timeout": 0.2}, "nothing accepts connections"),
        ({"setup": "true", "env": {"PORT": 3000}}, "PORT is chosen anew"),
        ({"tools": ["nod"]}, "no tool called"),
    ],
)
def test_a_target_that_does_not_come_up_is_explained(project, keys, message):
    before = psutil.Process().children()
    with (
        pytest.raises(StackmeterError, match=message),
        fleet_of(project, **{"command": FILES} | keys) as (fleet, target),
    ):
        fleet.start(target)
    assert psutil.Process().children() == before


def test_a_server_is_not_ready_until_its_ready_path_answers_200_and_the_waits_are_shown(
    project, monkeypatch, capsys
):
    monkeypatch.setattr("stackmeter.tools.progress._LEAST_GAP_SECONDS", 0)
    late = f"(sleep 1; touch ready) & {FILES_BY_SHELL}"
    with fleet_of(project, command=late, ready="/ready", setup=["sleep 1.3"]) as (fleet, target):
        fleet.start(target)
        assert (project / "ready").exists()
    said = capsys.readouterr().err
    assert "Waiting for mine: its setup command `sleep 1.3` (" in said
    assert "Waiting for mine: nothing accepts connections on port" in said


def test_a_server_that_is_never_ready_since_it_speaks_only_http2_is_named_as_such(project):
    (project / "h2.py").write_text(
        "import os, socketserver\n"
        "def greet(c, *_): c.recv(999); c.sendall(bytes([0, 0, 0, 4, 0, 0, 0, 0, 0]))\n"
        "socketserver.TCPServer(('127.0.0.1', int(os.environ['PORT'])), greet).serve_forever()\n"
    )
    keys = {"command": ["$PYTHON", "h2.py"], "ready": "/", "ready-timeout": 3}
    with (
        fleet_of(project, **keys) as (fleet, target),
        pytest.raises(StackmeterError, match="speaks only HTTP/2"),
    ):
        fleet.start(target)


def test_a_build_is_done_in_the_cache_and_again_only_when_its_sources_change(project):
    count = project.parent / "builds"
    keys = {"command": FILES, "build": [f"echo >> '{count}'", "cp source built"]}
    keys["versions"] = {"App": "cat built"}
    for content, builds in (("1.0", 1), ("1.0", 1), ("2.0", 2)):
        (project / "source").write_text(content)
        with fleet_of(project, **keys) as (fleet, target):
            (project / "source").write_text("edited during the run")
            assert fleet.versions(target) == {"App": content}
        assert len(count.read_text()) == builds
    assert [file.name for file in project.iterdir()] == ["source"]


def test_a_service_is_started_once_and_hands_its_settings_to_those_that_need_it(project):
    provides = {"STORE": "${HOST}:${PORT}", "STORE_KEY": "${AUTH_PASSWORD}"}
    write_target(project, "store", {"command": FILES, "credentials": True, "provides": provides})
    with fleet_of(project, command=FILES, needs="store") as (fleet, target):
        starts = [environment_of(fleet.start(target)) for _ in range(2)]
        [store] = fleet.services(target)
        assert {env["STORE"] for env in starts} == {f"127.0.0.1:{store.address.port}"}
        assert starts[0]["STORE_KEY"] in fleet.secrets()


def test_a_target_listens_where_it_is_asked_to_and_its_service_stays_on_loopback(project):
    write_target(project, "store", {"command": FILES})
    with fleet_of(project, listen="127.0.0.2", command=FILES, needs="store") as (fleet, target):
        server = fleet.start(target)
        assert server.address.host == "127.0.0.2"
        assert server.address.accepts_connections()
        assert not replace(server.address, host="127.0.0.1").accepts_connections()
        assert fleet.services(target)[0].address.host == "127.0.0.1"


def test_a_log_is_published_as_it_grows_but_never_with_half_a_secret(project):
    command = f"printf 'one\\nopen-'; {FILES_BY_SHELL} >/dev/null"
    with fleet_of(project, command=command, env={"WORD": "open-sesame"}) as (fleet, target):
        server = fleet.start(target)
        fleet.publish_logs()
        [log] = (project.parent / "logs").iterdir()
        assert log.read_text() == "one\n"
        with Path(f"/proc/{server.pid}/fd/2").open("a") as output:
            output.write("sesame")
    assert log.read_text() == "one\n***"


def test_logs_hold_no_secret_and_a_name_never_becomes_a_path(project):
    command = f'echo "saw $TOKEN and $AUTH_PASSWORD"; {FILES_BY_SHELL}'
    keys = {"name": "../<b>", "credentials": True, "env": {"TOKEN": "pa$HOME$(id)"}}
    with fleet_of(project, command=command, **keys) as (fleet, target):
        server = fleet.start(target)
        assert environment_of(server)["TOKEN"] == "pa$HOME$(id)"
        assert environment_of(server)["AUTH_PASSWORD"] == server.properties["password"]
        assert "saw *** and ***" in server.log_tail()
    [log] = (project.parent / "logs").iterdir()
    assert "saw *** and ***" in log.read_text()


def test_reset_sees_its_own_start_and_its_failure_is_an_error(project):
    reset = "test ! -e port && echo $PORT > port"
    with fleet_of(project, command=FILES, reset=reset) as (fleet, target):
        server = fleet.start(target)
        server.reset()
        assert int((project / "port").read_text()) == server.address.port
        with pytest.raises(StackmeterError, match="Target mine: its reset command"):
            server.reset()


@pytest.mark.parametrize(("family", "host"), [("AF_INET", "127.0.0.1"), ("AF_INET6", "::1")])
def test_localhost_reaches_a_running_service_of_either_family(project, family, host):
    try:
        service = socket.create_server((host, 0), family=getattr(socket, family))
    except OSError:
        pytest.skip(f"this machine has no {host}")
    url = f"http://localhost:{service.getsockname()[1]}"
    with service, fleet_of(project, url=url) as (fleet, target):
        server = fleet.start(target)
        assert server.pid is None
        assert server.address.accepts_connections()


def test_a_url_where_nothing_listens_is_refused(project):
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{held.getsockname()[1]}"
        with (
            fleet_of(project, url=url) as (fleet, target),
            pytest.raises(StackmeterError, match="Start that server"),
        ):
            fleet.start(target)


def test_the_cpu_time_of_a_worker_that_left_its_parent_counts_for_the_server(project):
    (project / "worker.py").write_text(
        "import os, time\n"
        "while not os.path.exists('go'): time.sleep(0.02)\n"
        "until = time.process_time() + 0.3\n"
        "while time.process_time() < until: pass\n"
        "open('done', 'w')\n"
    )
    command = f'(setsid "$PYTHON" worker.py &); {FILES_BY_SHELL}'
    with fleet_of(project, command=command) as (fleet, target):
        meter = Meter([fleet.start(target).pid])
        meter.begin()
        (project / "go").touch()
        assert eventually((project / "done").exists)
        assert meter.end().cpu_seconds >= 0.3
