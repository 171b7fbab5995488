"""Two real workers on loopback serve three runs in turn, with requests counted at the server.

The first run is killed, the second is whole, and the third loses a worker.
"""

import csv
import os
import socket
import ssl
import stat
from collections import Counter
from contextlib import closing, suppress
from itertools import pairwise
from types import SimpleNamespace

import psutil
import pytest

from stackmeter.errors import StackmeterError
from stackmeter.jmeter.remote import client
from stackmeter.jmeter.remote.key import Key, make_key
from tests.support import runs
from tests.support.plans import element, feed, group, request, write_plan
from tests.support.runs import BIN, BLANK_CHARTS, COLD, bzt_command, requests_in, toy, wait_until

pytestmark = pytest.mark.integration

# Which worker sent a request. A user's thread is named after it.
SENDER = "${__BeanShell(ctx.getThread().getThreadName().split(&quot;-&quot;)[0])}"
# Run as a JMeter starts, this sets the clock that stamps its samples an hour ahead.
AN_HOUR_AHEAD = """
new org.apache.jmeter.samplers.SampleResult();
Thread.sleep(300);
offset = Class.forName("org.apache.jmeter.samplers.SampleResult$NanoOffset", true,
    org.apache.jmeter.samplers.SampleResult.class.getClassLoader()).getDeclaredField("nanoOffset");
offset.setAccessible(true);
offset.setLong(null, offset.getLong(null) + 3600000L);
new File("%s").createNewFile();
"""
RMI_OPENING, WORKER_OPENING = b"JRMI\0\2K", b'{"build": "", "run": "", "bytes": 0}\n'


@pytest.fixture(scope="module")
def workers(tmp_path_factory):
    """With no key given, as on one machine. The second one's clock is wrong."""
    home = tmp_path_factory.mktemp("workers")
    env = {"XDG_CONFIG_HOME": str(home / "my config é"), "TMPDIR": str(home / "tmp é")}
    (home / "tmp é").mkdir()
    (home / "clock.bsh").write_text(AN_HOUR_AHEAD % (home / "shifted"))
    usual = os.environ["JVM_ARGS"]
    flags = [usual, f"{usual} -Dbeanshell.init.file={home / 'clock.bsh'}"]
    command = [BIN / "stackmeter", "worker", "--port", "0"]
    processes = [runs.start(command, home, env=env | {"JVM_ARGS": each}) for each in flags]
    try:
        names = [
            next(line for line in process.stdout if "ready at" in line).split()[-1]
            for process in processes
        ]
        key = Key(home / "my config é" / "stackmeter" / "worker-key.p12")
        yield SimpleNamespace(processes=processes, names=names, key=key, home=home, env=env)
    finally:
        for process in processes:
            process.kill()
            process.communicate()


def start_run(workers, scratch, comparison, **config):
    comparison = COLD | {"workers": workers.names} | comparison
    command = bzt_command({"comparison": comparison, **config}, scratch)
    env = BLANK_CHARTS | {"XDG_CONFIG_HOME": workers.env["XDG_CONFIG_HOME"]}
    return runs.start(command, scratch, env=env)


def start_slow_trial(workers, scratch, requests):
    """Returns once both workers are sending. It has settings that ask JMeter to let anyone in."""
    log = scratch / "a.log"
    comparison = {"targets": [toy("a", LOG=log, DELAY=0.1)], "users": 2, "requests": requests}
    careless = {"server.rmi.ssl.disable": True, "server.rmi.ssl.keystore.file": "other.jks"}
    careless |= {"beanshell.server.port": 19_000}
    scenario = {"script": "plans/page.jmx", "properties": careless}
    process = start_run(workers, scratch, comparison, execution=[{"scenario": scenario}])

    def sending():
        assert process.poll() is None, process.stdout.read()
        return log.exists() and len({each["client"] for each in requests_in(log)[1:]}) == 2

    wait_until(sending, "both workers to send")
    return process


def jmeters(worker):
    return [each for each in runs.survivors(worker.marker) if each.pid != worker.pid]


def lets_in(address, opening, key):
    """Whether the port answers `opening` after a TLS handshake with `key`, or with none."""
    tls = key.tls(worker=False) if key else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    tls.check_hostname, tls.verify_mode = False, ssl.CERT_NONE
    with suppress(OSError), tls.wrap_socket(socket.create_connection(address, 30)) as line:
        line.sendall(opening)
        return bool(line.recv(1))
    return False


def refusal(name, key):
    with pytest.raises(StackmeterError) as error:
        worker = client.Client(name, key)
        with closing(worker.connection):
            worker.engage("another run")
    return str(error.value)


@pytest.fixture(scope="module")
def killed_run(workers, tmp_path_factory):
    """What the first worker does with other callers in the middle of a trial."""
    scratch = tmp_path_factory.mktemp("killed")
    make_key(scratch / "other.p12")
    other, worker = Key(scratch / "other.p12"), workers.processes[0]
    process = start_slow_trial(workers, scratch, 100_000)
    try:
        admitted = {}
        for each in runs.survivors(worker.marker):
            for listener in (c for c in each.net_connections() if c.status == psutil.CONN_LISTEN):
                port = listener.laddr.ip.removeprefix("::ffff:"), listener.laddr.port
                opening = WORKER_OPENING if each.pid == worker.pid else RMI_OPENING
                admitted[port] = [lets_in(port, opening, key) for key in (workers.key, other, None)]
        told = {"busy": refusal(workers.names[0], workers.key)}
        told["key"] = refusal(workers.names[0], other)
    finally:
        process.kill()
    runs.finish(process, scratch)
    wait_until(lambda: not any(map(jmeters, workers.processes)), "their JMeters to end", 20)
    return SimpleNamespace(admitted=admitted, told=told)


@pytest.fixture(scope="module")
def run(workers, killed_run, tmp_path_factory):
    scratch = tmp_path_factory.mktemp("whole")
    (scratch / "data").mkdir()
    (scratch / "data" / "words.csv").write_text("north\nsouth\n")
    (scratch / "data" / "ids.csv").write_text("id\n17\n")
    fragment = element(
        "TestFragmentController",
        "Part",
        request(f"/crowd/${{word}}/${{__counter(FALSE)}}/${{__threadNum}}/{SENDER}"),
        gui="TestFragmentControllerGui",
    )
    write_plan(scratch / "plans" / "part.jmx", fragment)
    path = {"IncludeController.includepath": "part.jmx"}
    part = element("IncludeController", "Part", gui="IncludeControllerGui", **path)
    crowd = write_plan(scratch / "plans" / "crowd.jmx", group(feed("../data/words.csv") + part))
    process = start_run(
        workers,
        scratch,
        {"targets": [toy(name, LOG=scratch / f"{name}.log", DELAY=0.01) for name in "ab"]},
        execution=[
            {"scenario": "crowd", "comparison": {"users": [1, 5], "requests": 23}},
            {"scenario": "rate", "comparison": {"rate": 25, "duration": 1}},
        ],
        scenarios={
            "crowd": {"script": crowd},
            "rate": {"requests": ["/rate/${id}"], "data-sources": ["data/ids.csv"]},
        },
    )
    run = runs.finish(process, scratch)
    assert run.status == 0, run.output
    return run


def samples(run, plan):
    with (run.folder / "samples" / f"{plan}.jtl").open(encoding="utf-8") as file:
        return sorted(csv.DictReader(file), key=lambda row: int(row["timeStamp"]))


def test_every_port_of_a_worker_is_on_loopback_and_lets_in_only_its_own_key(killed_run):
    assert len(killed_run.admitted) == 3  # its own, and JMeter's registry and engine
    for (host, _), admitted in killed_run.admitted.items():
        assert (host, admitted) == ("127.0.0.1", [True, False, False])


def test_a_second_run_and_one_with_another_key_are_told_why(killed_run, workers):
    assert f"Worker {workers.names[0]}: it is busy with a run from" in killed_run.told["busy"]
    assert f"Worker {workers.names[0]} has another key" in killed_run.told["key"]


def test_another_version_is_refused(workers, monkeypatch):
    monkeypatch.setattr(client, "build", lambda: "0.0.1")
    assert "this is 0.0.1. Install the same version" in refusal(workers.names[0], workers.key)


def test_the_server_counts_the_totals_shared_between_the_workers(run, workers):
    log = requests_in(run.folder.parent / "a.log")
    crowd = [each for each in log if each["path"].startswith("/crowd/")]
    first, second = workers.names
    trials = crowd[:1], crowd[1:24], crowd[24:]
    senders = [Counter(each["path"].split("/")[-1] for each in trial) for trial in trials]
    assert senders == [{first: 1}, {first: 23}, {first: 5 + 5 + 4, second: 5 + 4}]
    assert len({each["client"] for each in crowd[24:]}) == 5
    assert len(log) - len(crowd) == 1 + 25
    assert [cell["requests"] for cell in run.results["cells"]] == [23] * 4 + [25] * 2


def test_both_targets_get_the_same_counter_values_once_each_across_the_workers(run):
    first, second = (
        [each["path"].split("/") for each in requests_in(run.folder.parent / log)]
        for log in ("a.log", "b.log")
    )
    values = [sorted(path[3] for path in sent if path[1] == "crowd") for sent in (first, second)]
    assert values[0] == values[1] == sorted(set(values[0]))
    assert {path[4] for path in first if path[1] == "crowd"} == set("12345")


def test_data_files_reach_the_workers(run):
    paths = [each["path"] for each in requests_in(run.folder.parent / "b.log")]
    assert {path.split("/")[2] for path in paths} == {"north", "south", "17"}


def test_the_workers_take_turns_at_the_arrivals(run, workers):
    rows = [row for row in samples(run, "rate") if row["trial"] == str(run.trials[-1]["id"])]
    senders = Counter(row["threadName"].split("-")[0] for row in rows)
    assert senders == dict(zip(workers.names, (13, 12), strict=True))


def test_a_clock_that_is_an_hour_ahead_moves_no_sample_out_of_its_trial(run, workers):
    assert (workers.home / "shifted").exists()
    rows = samples(run, "crowd") + samples(run, "rate")
    trials = [trial for trial in run.trials if trial["kind"] == "measured"]
    assert [int(row["trial"]) for row in rows] == [
        trial["id"] for trial in trials for _ in range(trial["requests"])
    ]
    assert {trial["tick_ms"] for trial in trials} == {0.001}
    for trial, following in pairwise(trials):
        assert trial["seconds"] < following["began"] - trial["began"] + 0.1


def test_the_results_name_the_workers_and_hold_their_load_but_no_key(run, workers):
    assert run.results["run"]["settings"]["workers"] == workers.names
    assert all(name in (run.folder / "index.html").read_text("utf-8") for name in workers.names)
    assert all(0 < t["generator_load"] <= 1 for t in run.trials if t["kind"] == "measured")
    assert stat.S_IMODE(workers.key.path.stat().st_mode) == 0o600
    assert not [path for path in run.folder.rglob("*") if path.suffix in (".p12", ".jks", ".pem")]


def test_a_killed_worker_spoils_its_trial_by_name_and_neither_leaves_anything(
    run, workers, tmp_path
):
    kept, lost = workers.processes
    wait_until(lambda: not list((workers.home / "tmp é").iterdir()), "their files to go", 20)
    process = start_slow_trial(workers, tmp_path, 60)
    lost.kill()
    spoilt = runs.finish(process, tmp_path)
    assert spoilt.status == 1, spoilt.output
    assert not spoilt.results["complete"]
    assert f"Worker {workers.names[1]} was lost" in spoilt.trials[-1]["invalid"]
    assert not any(cell["throughput"]["value"] for cell in spoilt.results["cells"])
    assert any(workers.names[1] in each["message"] for each in spoilt.results["warnings"])
    runs.finish(lost, tmp_path)
    kept.terminate()
    assert runs.finish(kept, tmp_path).status == 2
