import subprocess
import sys

import pytest

from stackmeter.generator import Outcome
from stackmeter.measuring.cores import choose_cores, usable_cores
from stackmeter.measuring.instruments import Instruments
from stackmeter.servers.usage import Consumption, Meter

MEBIBYTE = 2**20
OBEY = """
import os, sys, threading, time
lifeline, held = os.pipe()
def burn(seconds):
    until = time.thread_time() + seconds
    while time.thread_time() < until: pass
def child(work):
    done, tell = os.pipe()
    if os.fork() == 0:
        os.close(held); work(); os.write(tell, b"."); os.read(lifeline, 1); os._exit(0)
    os.read(done, 1)
for line in sys.stdin:
    exec(line); print(flush=True)
"""


@pytest.fixture
def process():
    """It runs each line of Python that `obey` gives it."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", OBEY], text=True, **pipes) as process:
        obey(process, "pass")
        yield process


def obey(process, line):
    print(line, file=process.stdin, flush=True)
    assert process.stdout.readline()


@pytest.fixture
def measure(process):
    meter = Meter([process.pid])

    def measure(line):
        meter.begin()
        obey(process, line)
        return meter.end()

    return measure


@pytest.mark.parametrize("sliced", [False, True])
def test_a_worker_that_begins_during_a_turn_counts_towards_how_busy_its_server_was(process, sliced):
    instruments, pids = Instruments(choose_cores("shared", usable_cores())), (process.pid,)

    def run(*_):
        obey(process, "burn(0.05); child(lambda: burn(0.2))")
        return Outcome()

    if sliced:
        metered = instruments.meter_slices("a", run, {"a": {"own": pids}}, {"a": pids})["a"]
    else:
        metered = instruments.meter(run, {"own": pids}, {"a": pids})
    assert 0.25 <= metered.cpu_seconds["a"] < 0.4


def test_cpu_time_is_finer_than_a_clock_tick_and_includes_ended_threads(measure):
    line = "t = threading.Thread(target=burn, args=[0.003]); t.start(); t.join()"
    assert 0.003 <= min(measure(line).cpu_seconds for _ in range(5)) < 0.009


def test_cpu_time_includes_children_that_live_on_and_children_that_have_ended(measure):
    ended = "os.waitpid(os.fork() or burn(0.2) or os._exit(0), 0)"
    assert 0.17 < measure(ended).cpu_seconds < 0.35
    assert 0.2 <= measure("child(lambda: burn(0.2))").cpu_seconds < 0.35


def test_threads_are_counted_in_every_process(measure):
    assert measure("pass").threads == 1
    measure("[child(int) for _ in range(2)]")
    waiting = "threading.Thread(target=threading.Event().wait, daemon=True).start()"
    assert measure(waiting).threads == 4


def test_the_peak_is_that_of_this_trial_alone(measure):
    assert measure("b'x' * 100 * 2**20").peak_bytes > 100 * MEBIBYTE
    assert measure("pass").peak_bytes < 50 * MEBIBYTE


def test_pages_that_forked_workers_share_count_once(measure):
    measure("kept = b'x' * 100 * 2**20; [child(int) for _ in range(4)]")
    assert 100 * MEBIBYTE < measure("pass").peak_bytes < 150 * MEBIBYTE


def test_what_cannot_be_read_is_none_and_not_zero():
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as process:
        meters = [Meter([process.pid]), Meter([None])]
        for meter in meters:
            meter.begin()
        process.kill()
    assert [meter.end() for meter in meters] == [Consumption(None, None)] * 2


def test_cpu_time_is_unknown_with_the_reason_where_the_system_discards_that_of_workers(measure):
    measure("import signal; signal.signal(signal.SIGCHLD, signal.SIG_IGN)")
    worker = "done, tell = os.pipe(); os.fork() or burn(0.1) or os._exit(0); os.close(tell)"
    used = measure(f"{worker}; os.read(done, 1)")
    assert used.cpu_seconds is None
    assert "SIGCHLD" in used.unknown_because
    measure("signal.signal(signal.SIGCHLD, signal.SIG_DFL)")
    assert measure("burn(0.1)").cpu_seconds >= 0.1
