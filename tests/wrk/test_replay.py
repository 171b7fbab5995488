"""The real wrk, checked against what a server counts for itself."""

import asyncio
import os
import pickle
import platform
import random
import signal
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import psutil
import pytest

from stackmeter.config.loads import Level, TimedLevel
from stackmeter.errors import StackmeterError
from stackmeter.generator import Order
from stackmeter.wrk.generator import WrkGenerator
from tests.support.runs import wait_until

pytestmark = pytest.mark.integration

GOOD = 200, b"x" * 100
WHOLE = b"HTTP/1.1 200 OK\r\nContent-Length: 100\r\n\r\n" + GOOD[1]


@pytest.fixture(params=[1, 3], ids=["one thread", "three threads"])
def wrk(request, monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(request.param)))
    generator = WrkGenerator()
    yield generator
    generator.stop()


def order(users, requests, target="a", patience=20):
    return Order(Level(users=users, requests=requests), {}, target=target, patience=patience)


def trial(wrk, *arguments, **options):
    wrk.gather(order(*arguments, **options))
    return wrk.run()


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("tls", [False, True], ids=["http", "https"])
def test_targets_take_turns_on_connections_that_last_and_each_counts_what_wrk_does(wrk, serve, tls):
    servers, dice = {name: serve(tls=tls) for name in "ab"}, random.Random(1)
    for name, server in servers.items():
        wrk.replay(name, [server.exchange()])
        wrk.gather(order(7, 1, name))
        assert server.used_connections == len(server.requests) == 7

    for _ in range(20):
        name, asked = dice.choice("ab"), dice.randint(1, 200)
        wrk.gather(order(7, asked, name))
        before = {each: len(server.requests) for each, server in servers.items()}
        counts = wrk.run().counts

        seen = {each: len(server.requests) - before[each] for each, server in servers.items()}
        assert seen == {"a": 0, "b": 0, name: counts.requests}
        assert asked <= counts.requests <= asked + 14
        assert (counts.failed, counts.causes, servers[name].in_flight) == (0, [], 0)
    assert [server.used_connections for server in servers.values()] == [7, 7]


def test_every_user_is_in_flight_at_once_and_the_time_is_the_servers(wrk, serve):
    async def answer(_):
        await asyncio.sleep(0.2)
        return GOOD

    server = serve(answer)
    wrk.replay("a", [server.exchange()])
    wrk.gather(order(200, 600))
    server.most_in_flight = 0
    time.sleep(0.3)  # held, which must not count

    began = time.monotonic()
    counts = wrk.run().counts

    assert (counts.requests, server.most_in_flight) == (600, 200)
    assert 3 * 0.2 <= counts.seconds <= time.monotonic() - began


def test_a_last_slow_answer_counts_in_the_time_and_in_the_response_times(wrk, serve):
    async def answer(number):
        await asyncio.sleep(0.8 if number == 6 + 120 else 0.002)
        return GOOD

    server = serve(answer)
    wrk.replay("a", [server.exchange()])
    counts = trial(wrk, 6, 120).counts

    assert (counts.requests, counts.failed, server.in_flight) == (120, 0, 0)
    assert 0.8 <= max(counts.times) / 1000 <= counts.seconds
    assert min(counts.times) >= 2
    assert sum(counts.times.values()) == 120 - 6  # each user's first met an empty server


def test_a_stretch_counts_what_the_server_answered_after_the_run_in(wrk, serve):
    answered = []

    async def answer(number):
        await asyncio.sleep(0.3 if number == 7 else 0.005)
        answered.append(time.monotonic())
        return GOOD

    server = serve(answer)
    wrk.replay("a", [server.exchange()])
    wrk.gather(Order(TimedLevel(users=6, duration=1.2), {}, target="a", run_in=0.6))
    began = time.monotonic()
    counts = wrk.run().counts

    expected = sum(0.6 <= each - began < 1.2 for each in answered)
    assert counts.requests == pytest.approx(expected, rel=0.2)
    assert counts.requests == sum(counts.steps) == sum(counts.times.values())
    assert (counts.seconds, server.in_flight) == (0.6, 0)


def test_slices_of_two_targets_alternate_and_each_trial_is_the_sum_of_its_own(wrk, serve):
    servers, outcomes = {name: serve() for name in "ab"}, {}
    for name, server in servers.items():
        wrk.replay(name, [server.exchange()])
        wrk.gather(Order(TimedLevel(users=3, duration=0.06), {}, target=name, slices=3))
    for name in "abbaab":
        other = servers["ab".replace(name, "")]
        before, outcomes[name] = len(other.requests), wrk.run_slice(name)
        assert len(other.requests) == before

    for name, outcome in outcomes.items():
        assert outcome.counts.requests == len(servers[name].requests) - 3
        assert (outcome.slicing.count, outcome.counts.seconds >= 0.06) == (3, True)


def test_another_level_goes_on_through_the_data_from_where_the_last_one_was(wrk, serve):
    server = serve()
    wrk.replay("a", [server.exchange(f"/{row}") for row in range(900)])
    for users in (3, 6, 9):
        trial(wrk, users, 90)
        wrk.disconnect()

    assert len(set(server.requests)) >= 0.97 * len(server.requests)


def test_requests_arrive_byte_for_byte_in_their_mix_and_off_the_command_line(wrk, serve):
    server = serve()
    text = "]]\"'\\ os.exit(3) --\xe9"
    body = "\n12 \x00\xff" + text + "z" * 200_000
    headers = (("Host", "shop.example"), ("Authorization", "s3cret"), ("X-Text", f"{text}\r\nX: 1"))
    post = server.exchange("/a%20b?key=s3cret#top", method="PURGE", headers=headers, body=body)
    wrk.replay("a", [post, server.exchange("?q"), server.exchange("?q")])

    assert trial(wrk, 3, 24).counts.failed == 0

    assert Counter(server.requests) == {
        (
            "PURGE /a%20b?key=s3cret HTTP/1.1\r\nHost: shop.example\r\nAuthorization: s3cret\r\n"
            f"X-Text: {text}  X: 1\r\nContent-Length: {len(body)}\r\n\r\n{body}"
        ).encode("latin-1"): 9,
        f"GET /?q HTTP/1.1\r\nHost: {server.url.removeprefix('http://')}\r\n\r\n".encode(): 18,
    }
    assert b"s3cret" not in Path(f"/proc/{wrk.pid}/cmdline").read_bytes()


@pytest.mark.parametrize("tls", [False, True], ids=["http", "https"])
def test_with_no_keep_alive_each_request_has_a_connection_and_none_is_left_open(wrk, serve, tls):
    server = serve(tls=tls, closes=True, workers=1)  # which an unused connection would take up
    wrk.replay("a", [server.exchange(headers=(("Connection", "close"),))])
    wrk.gather(order(6, 30))
    connections, requests = server.connections, len(server.requests)

    counts = [trial(wrk, 6, 30).counts for _ in range(3)]

    assert [(each.requests, each.failed) for each in counts] == [(30, 0)] * 3
    assert server.connections - connections == len(server.requests) - requests == 90
    wait_until(lambda: server.open == 0, "the connections to close", 10)


@pytest.mark.parametrize("tls", [False, True], ids=["http", "https"])
def test_connections_that_the_server_closed_while_idle_are_opened_again_untimed(wrk, serve, tls):
    server = serve(tls=tls, idle_seconds=0.5)
    wrk.replay("a", [server.exchange()])
    trial(wrk, 6, 30)
    wait_until(lambda: server.open == 0, "the connections to close", 10)
    time.sleep(0.1)

    wrk.gather(order(6, 30))
    assert server.used_connections == 12
    counts = wrk.run().counts

    assert (counts.requests, counts.failed) == (30, 0)


def test_only_answers_like_those_that_jmeter_accepted_are_good(wrk, serve):
    answers = [
        GOOD,
        (200, b"x" * 106),  # a longer date, say
        (404, b"gone"),
        (200, b"zip", "content-encoding: gzip"),
        (200, b"Sorry"),
        (500, b"x" * 100),
        (500, b"x" * 100),
        None,
    ]

    async def answer(number):
        return answers[number % 8] if 6 < number <= 6 + 80 else GOOD

    server = serve(answer)
    accepted = [server.exchange(), server.exchange(status=404, size=4)]
    wrk.replay("a", [*accepted, server.exchange(status=500, success=False)])

    outcome = trial(wrk, 6, 600)

    assert (outcome.counts.requests, outcome.counts.failed) == (len(server.requests) - 6, 40)
    assert not outcome.abandoned
    assert outcome.counts.causes[0].startswith("HTTP 500")
    assert {cause[:8] for cause in outcome.counts.causes} == {"HTTP 500", "HTTP 200", "The conn"}


@pytest.mark.parametrize(
    "answer",
    [
        b"HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n" + WHOLE,
        b"HTTP/1.1 200 OK\r\nA: b\r\n\r\n" + GOOD[1],
    ],
    ids=["early hints", "until close"],
)
def test_an_answer_that_wrk_may_misread_is_counted_rightly_or_fails(wrk, serve, answer):
    """A first trial that fails ends the replay."""

    async def raw(_):
        return answer

    server = serve(raw, closes=not answer.endswith(WHOLE))
    wrk.replay("a", [server.exchange()])
    wrk.gather(order(3, 30, patience=1))
    before, counts = len(server.requests), wrk.run().counts

    assert counts.failed or counts.requests in (0, len(server.requests) - before)


def test_large_answers_are_checked_without_a_copy_for_each_connection(wrk, serve):
    size = 3_000_000

    async def answer(number):
        return 200, bytes(size // 2 if number == 70 else size)

    server = serve(answer)
    wrk.replay("a", [server.exchange(size=size)])

    counts = trial(wrk, 45, 90).counts

    assert (counts.requests, counts.failed) == (90, 1)
    assert psutil.Process(wrk.pid).memory_info().rss < 45 * size / 2


def test_one_request_that_is_never_answered_fails_and_the_trial_stands(wrk, serve):
    async def answer(number):
        await asyncio.sleep(3600 if number == 8 else 0)
        return GOOD

    server = serve(answer)
    wrk.replay("a", [server.exchange()])

    outcome = trial(wrk, 6, 120, patience=1)

    assert (outcome.abandoned, outcome.counts.failed) == (False, 1)
    assert outcome.counts.causes == ["No answer came before the timeout"]
    assert trial(wrk, 6, 120).counts.failed == 0


@pytest.mark.parametrize("at", [1, 20], ids=["while gathering", "in the trial"])
@pytest.mark.parametrize(("fate", "cause"), [("hangs", "timeout"), ("dies", "refused")])
def test_a_trial_is_abandoned_when_its_server_hangs_or_dies(wrk, serve, at, fate, cause):
    async def answer(number):
        if number >= at:
            return server.die() if fate == "dies" else await asyncio.sleep(3600)
        return GOOD

    server = serve(answer)
    wrk.replay("a", [server.exchange()])

    outcome = trial(wrk, 6, 10**9, patience=0.5)

    assert outcome.abandoned
    assert outcome.counts.requests - outcome.counts.failed < at
    assert cause in outcome.counts.causes[0]
    assert wrk.pid is None
    if fate == "dies":
        assert "unable to connect" in trial(wrk, 6, 12).counts.causes[0]


def test_wrk_ends_when_it_is_disconnected_and_when_its_target_starts_again(wrk, serve):
    server, processes = serve(), []
    for name in "ab":
        wrk.replay(name, [server.exchange()])
        trial(wrk, 3, 6, name)
        processes.append(psutil.Process(wrk.pid))

    wrk.replay("a", [server.exchange()])
    assert list(map(has_ended, processes)) == [True, False]
    wrk.disconnect()
    assert has_ended(processes[1])


DRIVER = """
import pickle, sys
from stackmeter.wrk.generator import WrkGenerator
exchange, order = pickle.load(sys.stdin.buffer)
wrk = WrkGenerator()
wrk.replay("a", [exchange])
wrk.gather(order)
print(wrk.pid, flush=True)
wrk.run()
"""


def test_wrk_does_not_outlive_a_driver_that_is_killed_in_a_trial(serve):
    server, pipes = serve(), {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", DRIVER], **pipes) as driver:
        pickle.dump((server.exchange(), order(2, 10**7, patience=120)), driver.stdin)
        driver.stdin.flush()
        process = psutil.Process(int(driver.stdout.readline()))
        wait_until(lambda: len(server.requests) > 10, "the trial to begin")
        driver.send_signal(signal.SIGKILL)

    wait_until(lambda: has_ended(process), "wrk to end", 10)


def test_another_system_is_told_that_it_has_no_wrk(monkeypatch):
    monkeypatch.setattr(platform, "machine", lambda: "aarch64")

    with pytest.raises(StackmeterError, match=r"wrk only for Linux on x86-64.*aarch64\.$"):
        WrkGenerator().start()
