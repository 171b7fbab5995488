"""`stop-signal`, `teardown`, `RUN_DIR` and `TARGET_NAME`, which let other tools wrap a server."""

import signal
from contextlib import contextmanager

import pytest
import yaml

from stackmeter.config.target import resolve_targets
from stackmeter.errors import StackmeterError
from stackmeter.servers.fleet import Fleet
from tests.docs.examples import EXAMPLES

FILES = '"$PYTHON" -m http.server --bind $HOST $PORT'
WRITER = """
import os, signal, socket, sys, time
def write(number, _):
    time.sleep(float(sys.argv[1]))
    open(os.environ["SCRATCH_DIR"] + "/out", "w").write(signal.Signals(number).name)
    sys.exit()
signal.signal(signal.SIGQUIT, write)
with socket.create_server((os.environ["HOST"], int(os.environ["PORT"]))):
    time.sleep(120)
"""
BUSY = """
import os, socket, time
def warm_up():
    while time.process_time() < 0.7:
        pass
warm_up()
with socket.create_server((os.environ["HOST"], int(os.environ["PORT"]))):
    time.sleep(120)
"""


@contextmanager
def fleet_of(project, **keys):
    (project / "writer.py").write_text(WRITER)
    (project / "run").mkdir()
    [target] = resolve_targets([{"name": "my branch", **keys}], project)
    with Fleet([target], project / "logs", run_dir=project / "run") as fleet:
        fleet.prepare()
        yield fleet, target


@pytest.mark.parametrize("written", ["SIGINT", "INT", "int", " sigint ", 2, "-INT"])
def test_a_signal_may_be_written_as_kill_takes_it(tmp_path, written):
    [target] = resolve_targets([{"name": "a", "command": "x", "stop-signal": written}], tmp_path)
    assert target.stop_signal == "SIGINT"


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"command": "x", "stop-signal": "KILL"}, "stop-signal.*SIGINT, SIGTERM"),
        ({"command": "x", "stop-signal": "Ctrl-C"}, "stop-signal.*SIGINT, SIGTERM"),
        ({"url": "http://127.0.0.1:1", "stop-signal": "INT"}, "takes no stop-signal"),
        ({"url": "http://127.0.0.1:1", "teardown": "true"}, "takes no teardown"),
    ],
)
def test_a_hook_that_could_never_work_is_refused(tmp_path, keys, message):
    with pytest.raises(StackmeterError, match=message):
        resolve_targets([{"name": "a", **keys}], tmp_path)


@pytest.mark.integration
def test_a_server_behind_a_shell_gets_its_signal_and_time_to_write_what_teardown_keeps(tmp_path):
    """It takes longer than a plain stop allows, and our own parent has ignored the signal."""
    keys = {
        "command": 'sleep 120 & "$PYTHON" writer.py 3.5; true',
        "stop-signal": "QUIT",
        "teardown": 'cp "$SCRATCH_DIR/out" "$RUN_DIR/$TARGET_NAME"',
    }
    before = signal.signal(signal.SIGQUIT, signal.SIG_IGN)
    try:
        with fleet_of(tmp_path, **keys) as (fleet, target):
            fleet.start(target)
    finally:
        signal.signal(signal.SIGQUIT, before)
    assert (tmp_path / "run" / "my branch").read_text() == "SIGQUIT"
    [log] = (tmp_path / "logs").iterdir()
    assert "Still running" not in log.read_text()


@pytest.mark.integration
def test_a_server_that_never_acts_on_its_signal_is_ended_all_the_same(tmp_path, monkeypatch):
    monkeypatch.setattr("stackmeter.servers.shell._STOP_SECONDS", 0.2)
    keys = {"command": ["$PYTHON", "writer.py", "120"], "stop-signal": "QUIT"}
    with fleet_of(tmp_path, **keys) as (fleet, target):
        server = fleet.start(target)
        server.stop()
        assert not server.address.accepts_connections()
        assert "Still running 0.2 s after SIGQUIT" in server.log_tail()


@pytest.mark.integration
def test_teardown_runs_once_after_every_stop_and_a_failed_step_only_warns(tmp_path, capsys):
    keys = {
        "setup": 'test ! -e "$RUN_DIR/refuse"',
        "teardown": ["exit 3", 'echo $PORT >> "$RUN_DIR/ports"'],
    }
    with fleet_of(tmp_path, command=FILES, **keys) as (fleet, target):
        first = fleet.start(target)
        first.stop()
        second = fleet.start(target)
        (tmp_path / "run" / "refuse").touch()
        with pytest.raises(StackmeterError, match="setup command"):
            fleet.start(target)
    stopped, _failed, left_running = map(int, (tmp_path / "run" / "ports").read_text().split())
    assert (stopped, left_running) == (first.address.port, second.address.port)
    assert "its teardown command `exit 3` exited with status 3" in capsys.readouterr().err


@pytest.mark.integration
def test_a_build_serves_many_runs_and_targets_so_it_is_told_of_neither(tmp_path, monkeypatch):
    monkeypatch.setenv("STACKMETER_CACHE", str(tmp_path / "cache"))
    keys = {
        "build": 'echo "[$RUN_DIR$TARGET_NAME]" > built',
        "versions": {"Build": "cat built", "Other": 'echo "$TARGET_NAME"'},
    }
    with fleet_of(tmp_path, command=FILES, **keys) as (fleet, target):
        assert fleet.versions(target) == {"Build": "[]", "Other": "my branch"}


@pytest.mark.integration
def test_the_manuals_example_leaves_a_flame_graph_in_the_run_folder(tmp_path):
    [example] = (each for each in EXAMPLES if "py-spy record" in each.text)
    (tmp_path / "server.py").write_text(BUSY)
    with fleet_of(tmp_path, **yaml.safe_load(example.text)) as (fleet, target):
        port = fleet.start(target).address.port
    assert "warm_up (server.py" in (tmp_path / f"run/py-spy/my branch/{port}.svg").read_text()
