"""No trial is waited for without end, and none that sent nothing is taken for a result."""

import os
import signal
from contextlib import contextmanager

import pytest

from stackmeter.config.loads import Level
from stackmeter.generator import GeneratorStoppedError, Order
from stackmeter.jmeter import local, wrapping
from stackmeter.jmeter.barrier import BarrierGenerator
from stackmeter.jmeter.groups import read_groups
from stackmeter.jmeter.jmx import plan_xml, read_plan
from stackmeter.jmeter.variables import Variables
from tests.jmeter.launcher import PlainLauncher
from tests.support.plans import element, feed, group, write_plan

pytestmark = pytest.mark.integration

ONCE = Order(Level(users=1, requests=1), {})
PAUSE = element("ConstantTimer", "Pause", **{"ConstantTimer.delay": 50})


def sleeper(milliseconds):
    script = {"BeanShellSampler.query": f"Thread.sleep({milliseconds});"}
    return element("BeanShellSampler", "Sleeper", gui="BeanShellSamplerGui", **script)


@contextmanager
def gathered(folder, workload, *, barrier):
    file = folder / "plan.jmx"
    write_plan(file, group(workload))
    plan = read_plan(file)
    wrapping.set_timeout(plan, 0.1, override=False)
    wrapping.add_recorder(plan)
    parts = PlainLauncher(folder), folder / "samples.jtl", folder
    if barrier:
        wrapping.add_barrier(plan, read_groups("plan", plan, Variables(plan, {})), {})
    file.write_bytes(plan_xml(plan))
    generator = BarrierGenerator(*parts, 1) if barrier else local.FreshGenerator(*parts)
    try:
        generator.start()
        generator.gather(ONCE)
        yield generator
    finally:
        generator.stop()


def test_a_sampler_that_never_returns_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(wrapping, "LEAST_SECONDS_UNTIL_STUCK", 1)
    with (
        gathered(tmp_path, sleeper(3_600_000), barrier=False) as generator,
        pytest.raises(GeneratorStoppedError, match="'Sleeper' has not returned in 1 s"),
    ):
        generator.run()


def test_a_frozen_jmeter_is_ended_and_a_slow_one_is_not(tmp_path, monkeypatch):
    with gathered(tmp_path, sleeper(4000), barrier=True) as generator:
        monkeypatch.setattr(local, "FROZEN_SECONDS", 3)
        assert b"Sleeper" in generator.run().samples
        generator.gather(ONCE)
        os.kill(generator.pid, signal.SIGSTOP)
        monkeypatch.setattr(local, "FROZEN_SECONDS", 1)
        with pytest.raises(GeneratorStoppedError, match="no sign of life"):
            generator.run()
        assert generator.pid is None


def test_a_loop_that_never_ends_does_not_hang_the_trial(tmp_path, monkeypatch):
    monkeypatch.setattr(wrapping, "LEAST_SECONDS_UNTIL_STUCK", 1)
    condition = {"WhileController.condition": "true"}
    endless = element(
        "WhileController", "Poll", element("DebugSampler", "Look") + PAUSE, **condition
    )
    with (
        gathered(tmp_path, endless, barrier=True) as generator,
        pytest.raises(GeneratorStoppedError, match=r"No iteration has ended in 2 s.*a loop"),
    ):
        generator.run()


def test_an_unchanged_plan_that_sends_nothing_is_an_error_though_jmeter_exits_0(tmp_path):
    with (
        gathered(tmp_path, feed("absent.csv") + sleeper(0), barrier=False) as generator,
        pytest.raises(GeneratorStoppedError, match=r"(?s)sent no request.*absent\.csv"),
    ):
        generator.run()
