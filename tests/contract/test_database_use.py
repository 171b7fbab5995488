"""The paper's two targets against a MySQL whose state changes under them."""

import json
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest

from stackmeter.config.target import resolve_targets
from stackmeter.measuring.machine import allow_connections
from stackmeter.servers.fleet import Fleet
from tests.support.targets import client_of, environment_of, eventually

pytestmark = pytest.mark.integration

TARGETS = ["express", "aspnet"]
each_target = pytest.mark.parametrize("target", TARGETS)
GREETING = 10  # the version of the protocol; a refusal has 255 there
AS_ROOT = """
const mysql = require(process.argv[1] + "/node_modules/mysql2/promise");
const login = { socketPath: "mysql.sock", user: "root", password: process.env.DB_PASSWORD };
mysql.createConnection(login).then(async (database) => {
  console.log(JSON.stringify((await database.query(process.argv[2]))[0]));
  await database.end();
});
"""


@pytest.fixture
def as_root(started):
    """Runs SQL over MySQL's private socket, with the driver that express has installed."""
    env = environment_of(started("express"))
    data = Path(env["DB_PUBLIC_KEY_FILE"]).parent

    def run(sql):
        command = ["node", "--eval", AS_ROOT, env["TARGET_DIR"], sql]
        return json.loads(subprocess.check_output(command, cwd=data, env=env))

    return run


@each_target
def test_it_logs_in_again_after_losing_its_connections_and_the_authentication_cache(http, as_root):
    assert http.get("/records/1").status_code == 200
    as_root("FLUSH PRIVILEGES")
    sessions = "SELECT id FROM information_schema.processlist WHERE user LIKE 'stackmeter%'"
    open_now = as_root(sessions)
    assert open_now
    for session in open_now:
        as_root(f"KILL {session['id']}")
    assert eventually(lambda: not as_root(sessions))
    assert http.get("/records/1").status_code == 200


@each_target
def test_a_record_is_fetched_on_every_request(http, as_root, started, target):
    own = environment_of(started(target))["DB_NAME"]
    before = http.get("/records/2").json()["quantity"]
    as_root(f"UPDATE {own}.records SET quantity = quantity + 1 WHERE id = 2")
    assert http.get("/records/2").json()["quantity"] == before + 1


@each_target
def test_mysql_has_room_for_a_connection_from_each_of_1000_users_beside_the_pools(http, started):
    allow_connections(1000)
    env = environment_of(started("express"))
    with ExitStack() as connections:
        for _ in range(1000):
            line = socket.create_connection((env["DB_HOST"], int(env["DB_PORT"])), timeout=60)
            assert connections.enter_context(line).recv(5)[4] == GREETING
        assert http.get("/records/1").status_code == 200


def test_a_dead_database_gives_failures_and_is_started_again_with_the_next_start(tmp_path):
    targets = resolve_targets([{"use": name, "env": {"WORKERS": 2}} for name in TARGETS], tmp_path)
    with Fleet([], logs=None) as fleet, ExitStack() as clients:

        def start_all():
            return [clients.enter_context(client_of(fleet.start(each))) for each in targets]

        first = start_all()
        [database] = fleet.services(targets[0])
        command_line = " ".join(psutil.Process(database.pid).cmdline())
        assert not any(secret in command_line for secret in fleet.secrets())
        assert statuses(first, "/records/1") == [200, 200]
        psutil.Process(database.pid).kill()
        assert eventually(lambda: not database.alive())
        assert statuses(first, "/records/1") == [500, 500]
        assert statuses(first, "/page") == [200, 200]
        assert statuses(start_all(), "/records/1") == [200, 200]


def statuses(clients, path):
    return [each.get(path).status_code for each in clients]


def every_thread_stopped(process):
    """SIGSTOP only asks. On a busy machine, a thread can answer a query before it takes effect."""
    threads = (psutil.Process(thread.id) for thread in process.threads())
    return all(thread.status() == psutil.STATUS_STOPPED for thread in threads)


def test_a_database_that_stops_answering_gives_500_in_ten_seconds_even_past_the_pool(
    fleet, started, tmp_path
):
    with ExitStack() as stack, ThreadPoolExecutor(80 * len(TARGETS)) as users:
        clients = [stack.enter_context(client_of(started(name))) for name in TARGETS]
        database = psutil.Process(fleet.services(resolve_targets(TARGETS, tmp_path)[0])[0].pid)
        assert statuses(clients, "/records/1") == [200, 200]
        database.suspend()
        try:
            assert eventually(lambda: every_thread_stopped(database))
            # The second turn of the pool would end after 20 s, and the third after 30.
            answers = list(users.map(lambda each: each.get("/records/1", timeout=19), clients * 80))
        finally:
            database.resume()
        assert {answer.status_code for answer in answers} == {500}
        assert eventually(lambda: statuses(clients, "/records/1") == [200, 200])
