"""Run a plan's setUp and tearDown groups, once for each start of each target and unmeasured."""

from collections.abc import Mapping
from dataclasses import replace

from stackmeter.config.loads import Level
from stackmeter.generator import Generator, Order, Outcome, Stage
from stackmeter.jmeter.plan import Plan
from stackmeter.measuring.start import RunningTarget

_NO_LEVEL = Level(users=1, requests=1)


class Stages:
    def __init__(self, generators: Mapping[str, Generator]) -> None:
        self._generators = generators
        self._set_up: dict[tuple[str, str], Order] = {}  # by plan and target

    def prepare(self, plan: Plan, running: RunningTarget, start: int) -> Outcome | None:
        """Call it before each trial. A `reset` undoes a setUp, so that follows every one."""
        target = running.target
        running.server.reset()
        start = running.users_of(start)
        order = Order(_NO_LEVEL, running.properties, target.name, start, keep_exchanges=True)
        if self._set_up.get((plan.name, target.name)) == order and not target.reset:
            return None
        self._set_up[plan.name, target.name] = order
        return self._run(plan, order, "setUp")

    def tear_down(self, plan: Plan, target: str) -> Outcome | None:
        order = self._set_up.pop((plan.name, target), None)
        return self._run(plan, order, "tearDown") if order else None

    def _run(self, plan: Plan, order: Order, stage: Stage) -> Outcome | None:
        if not plan.groups_of(stage):
            return None
        self._generators[plan.name].gather(replace(order, stage=stage))
        return self._generators[plan.name].run()
