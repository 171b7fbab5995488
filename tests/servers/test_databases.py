"""The managed MySQL and PostgreSQL, as a target's own driver finds them."""

import json
import subprocess
from contextlib import closing, contextmanager
from pathlib import Path

import pg8000.dbapi
import psutil
import pymysql
import pytest

from stackmeter.config.target import resolve_targets
from stackmeter.errors import StackmeterError
from stackmeter.servers.fleet import Fleet
from tests.support.targets import environment_of, eventually

FILES = ["$PYTHON", "-m", "http.server", "--bind", "$HOST", "$PORT"]
BOTH = pytest.mark.parametrize("engine", ["mysql", "postgres"])
# As Go's and PHP's drivers send every statement that has a parameter.
PREPARED_AND_CLOSED = """
const e = process.env, mysql = require(e.TARGET_DIR + "/node_modules/mysql2/promise");
const login = { host: e.DB_HOST, port: e.DB_PORT, user: e.DB_USER, password: e.DB_PASSWORD };
mysql.createConnection({ ...login, database: e.DB_NAME }).then(async (database) => {
  for (const city of JSON.parse(process.argv[1])) {
    await database.execute("SELECT id FROM records WHERE city = ?", [city]);
    database.unprepare("SELECT id FROM records WHERE city = ?");
  }
  await database.end();
});
"""


def target_needing(engine, **keys):
    entry = {"name": engine, "command": FILES, "needs": engine, **keys}
    return resolve_targets([entry], Path(__file__).parent)[0]


@pytest.fixture(scope="module")
def fleet():
    with Fleet([], logs=None) as fleet:
        fleet.count_statements()
        yield fleet


@contextmanager
def session_of(server):
    env = environment_of(server)
    driver = pg8000.dbapi if server.name == "postgres" else pymysql
    login = {key: env[f"DB_{key.upper()}"] for key in ("host", "user", "password")}
    with closing(driver.connect(**login, port=int(env["DB_PORT"]), database=env["DB_NAME"])) as db:
        db.autocommit = True

        def run(sql):
            cursor = db.cursor()
            cursor.execute(sql)
            return [tuple(row) for row in cursor.fetchall()] if cursor.description else None

        yield run


def test_a_target_that_takes_database_for_needs_is_told_so(tmp_path):
    with pytest.raises(StackmeterError, match=r"needs: \[postgres\]"):
        resolve_targets([{"name": "a", "command": "x", "database": "postgres"}], tmp_path)


@pytest.mark.integration
def test_both_databases_begin_with_the_same_records(fleet):
    tables = []
    for engine in ("mysql", "postgres"):
        with session_of(fleet.start(target_needing(engine))) as run:
            tables.append(run("SELECT * FROM records ORDER BY id"))
    assert tables[0] == tables[1]
    assert len(tables[0]) == 10_000


@pytest.mark.integration
@BOTH
def test_each_start_has_a_database_of_its_own_and_only_its_own_statements(fleet, engine):
    first, second = (fleet.start(target_needing(engine)) for _ in range(2))
    with session_of(first) as mine, session_of(second) as other:
        for run in (mine, other):
            run("CREATE TABLE items (id INT, price INT)")
        with first.databases[0].counting() as read:
            other("DELETE FROM records")
            for id_ in range(-1, 2):
                mine(f"SELECT price /* for ann */ FROM items WHERE id = {id_}")
            assert read() == {"SELECT price FROM items WHERE id = ?": 3}
            assert mine("SELECT COUNT(*) FROM records") == [(10_000,)]
            assert read().total() == 1
            assert not read()
    name = first.databases[0].name
    first.stop()
    with session_of(second) as run:
        listing = "SHOW DATABASES" if engine == "mysql" else "SELECT datname FROM pg_database"
        assert (name,) not in run(listing)


@pytest.mark.integration
def test_mysql_counts_a_statement_that_is_prepared_and_closed_each_time(fleet, tmp_path):
    server = fleet.start(resolve_targets(["express"], tmp_path)[0])
    cities = json.dumps(["Oslo", "it's \\", '"\n東京', None])
    with server.databases[0].counting() as read:
        command = ["node", "--eval", PREPARED_AND_CLOSED, cities]
        subprocess.run(command, env=environment_of(server), check=True)
        assert read() == {"SELECT id FROM records WHERE city = ?": 4}


@pytest.mark.integration
def test_a_value_that_mysql_would_take_for_a_name_is_not_shown(fleet):
    server = fleet.start(target_needing("mysql"))
    with session_of(server) as run:
        run("SET sql_mode = NO_BACKSLASH_ESCAPES")
        with server.databases[0].counting() as read:
            run(r"SELECT 'a\', 'open sesame'")
            [statement] = read()
        assert run("SELECT @@general_log") == [(0,)]
    assert "sesame" not in statement


@pytest.mark.integration
def test_postgres_is_seeded_by_setup_counts_nothing_while_measured_and_leaves_nothing():
    setup = """psql "$DATABASE_URL" -c 'CREATE TABLE a (b INT)' && psql -c 'TABLE a'"""
    target = target_needing("postgres", tools="postgres", setup=setup)
    with Fleet([target], logs=None) as fleet:
        with session_of(fleet.start(target)) as run:
            run("SET timezone = 'Europe/Berlin'")
            assert run("TABLE a") == []
            assert run("SHOW pg_stat_statements.track") == [("none",)]
        killed = psutil.Process(fleet.services(target)[0].pid)
        assert killed.uids().effective != 0
        segments = [_shared_memory_of(killed)]
        processes = killed.children()
        killed.kill()
        assert eventually(lambda: not fleet.services(target)[0].alive())
        fleet.start(target)
        again = psutil.Process(fleet.services(target)[0].pid)
        segments.append(_shared_memory_of(again))
        processes += [again, *again.children()]
    assert all(map(_has_ended, processes))
    left = [line.split()[1] for line in Path("/proc/sysvipc/shm").read_text().splitlines()]
    assert not set(segments) & set(left)


def _has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def _shared_memory_of(server):
    lock = Path(server.cwd(), "postmaster.pid")
    return lock.read_text().splitlines()[6].split()[1]
