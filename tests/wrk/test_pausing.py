"""The real wrk, on servers that are paused in turn."""

import time
from contextlib import ExitStack

import psutil
import pytest

from stackmeter.config.loads import Level
from stackmeter.config.target import Target
from stackmeter.generator import Exchange, Order, Pausing
from stackmeter.servers.fleet import Fleet
from stackmeter.servers.pausing import Pauser
from stackmeter.wrk.generator import WrkGenerator
from tests.support.runs import TOY_SERVER, requests_in, wait_until

pytestmark = pytest.mark.integration


@pytest.fixture
def servers(tmp_path):
    targets = [
        Target(name=name, command=TOY_SERVER, folder=tmp_path, env={"LOG": str(tmp_path / name)})
        for name in "ab"
    ]
    with Fleet(targets, None) as fleet:
        yield {target.name: fleet.start(target) for target in targets}


def is_paused(server):
    return psutil.Process(server.pid).status() == psutil.STATUS_STOPPED


def test_a_server_answers_only_in_its_own_slices_and_is_charged_only_for_those(servers, tmp_path):
    wrk, level, outcomes = WrkGenerator(), Level(users=50, requests=5000), {}
    spent = dict.fromkeys(servers, 0.0)
    with ExitStack() as stack:
        stack.callback(wrk.stop)
        for name, server in servers.items():
            sent = ("page", "GET", f"{server.address.url}/", (), "")
            wrk.replay(name, [Exchange(*sent, 200, "", 20, "", False, False)])
            wrk.gather(Order(level, {}, name, slices=4, pausing=Pausing(server.pid, 0.002)))
        for sweep in range(4):
            for name, server in servers.items():
                began = time.monotonic()
                outcomes[name] = wrk.run_slice(name)
                spent[name] += time.monotonic() - began
                if sweep < 3:
                    wait_until(lambda server=server: is_paused(server), "the pause")
                    time.sleep(0.05)
    for name, outcome in outcomes.items():
        assert (outcome.counts.requests, outcome.counts.failed) == (5000, 0)
        assert len(requests_in(tmp_path / name)) == 5000 + 50  # one opened each connection
        assert 0 < outcome.counts.seconds <= spent[name]
        assert outcome.slicing.count == 4
        assert not is_paused(servers[name])


def test_a_server_that_is_stopped_while_paused_gets_to_handle_the_signal(servers):
    server = servers["a"]
    Pauser(server.pid).pause()
    wait_until(lambda: is_paused(server), "the pause")
    server.stop()
    assert server._process.status() == 128 + 15  # and not the 9 of a kill
