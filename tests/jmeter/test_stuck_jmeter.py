"""No trial is waited for without end, and none that sent nothing is taken for a result."""

import os
import signal
import subprocess
from contextlib import contextmanager

import psutil
import pytest

from stackmeter.config.loads import Level
from stackmeter.generator import GeneratorStoppedError, Order
from stackmeter.jmeter import local, wrapping
from stackmeter.jmeter.barrier import BarrierGenerator
from stackmeter.jmeter.jar import elements_jar
from stackmeter.jmeter.jmx import plan_xml, read_plan
from stackmeter.jmeter.local import last_words
from stackmeter.tools.jmeter import jmeter_home
from tests.support.plans import element, feed, group, write_plan

pytestmark = pytest.mark.integration

ONCE = Order(Level(users=1, requests=1), {})


def sleeper(milliseconds):
    script = {"BeanShellSampler.query": f"Thread.sleep({milliseconds});"}
    return element("BeanShellSampler", "Sleeper", gui="BeanShellSamplerGui", **script)


class PlainLauncher:
    def __init__(self, folder):
        self.folder = folder

    def launch(self, properties):
        flags = [f"-J{key}={value}" for key, value in properties.items()]
        command = [jmeter_home() / "bin" / "jmeter", "-n", "-t", "plan.jmx", "-LWARN", *flags]
        with (self.folder / "output").open("wb") as output:
            return psutil.Popen(  # as Taurus does
                [*command, f"-Juser.classpath={elements_jar()}"],
                cwd=self.folder,
                env=os.environ | {"JVM_ARGS": "-XX:TieredStopAtLevel=1"},
                stdin=subprocess.PIPE,
                stdout=output,
            )

    def output(self):
        return last_words(self.folder / "output", self.folder / "jmeter.log")


@contextmanager
def gathered(folder, workload, *, barrier):
    file = folder / "plan.jmx"
    write_plan(file, group(workload))
    plan = read_plan(file)
    wrapping.set_timeout(plan, 0.1, override=False)
    wrapping.add_recorder(plan)
    parts = PlainLauncher(folder), folder / "samples.jtl", folder
    if barrier:
        wrapping.add_barrier(plan, 1, {})
    file.write_bytes(plan_xml(plan))
    generator = BarrierGenerator(*parts, 1, {}) if barrier else local.FreshGenerator(*parts)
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


def test_an_unchanged_plan_that_sends_nothing_is_an_error_though_jmeter_exits_0(tmp_path):
    with (
        gathered(tmp_path, feed("absent.csv") + sleeper(0), barrier=False) as generator,
        pytest.raises(GeneratorStoppedError, match=r"(?s)sent no request.*absent\.csv"),
    ):
        generator.run()
