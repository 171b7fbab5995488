"""Choose what to profile once a run has its verdict, and keep what was seen in its folder."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import polars as pl

from stackmeter.analysis.gate import checks_in, is_one_user
from stackmeter.analysis.judge import Check
from stackmeter.analysis.run import judge_run
from stackmeter.analysis.trials import Run, valid
from stackmeter.config.harmless import is_wordlike
from stackmeter.config.loads import Level
from stackmeter.config.target import Target
from stackmeter.console import console, printable
from stackmeter.errors import StackmeterError
from stackmeter.explaining.sampling import sample
from stackmeter.explaining.server import ProfiledServer
from stackmeter.explaining.time_limit import OutOfTime, TimeLimit
from stackmeter.explaining.turns import JMeterTurns, Turns, WrkTurns
from stackmeter.generator import SteppingGenerator
from stackmeter.jmeter.plan import Plan
from stackmeter.measuring.loads import procedure_for
from stackmeter.measuring.request import RunRequest
from stackmeter.measuring.stages import Stages
from stackmeter.measuring.statements import count_statements
from stackmeter.measuring.writer import RunWriter
from stackmeter.servers.fleet import Fleet
from stackmeter.store.profiles import Obstacle, Profile, Profiling, write_profiling
from stackmeter.wrk.recordings import Recordings

AFTER_A_GATE_SECONDS = 30
_SECONDS_FOR_A_TARGET = 45  # on each plan, where profiles were asked for
_LONGEST_NAME = 300


@dataclass(frozen=True)
class _Subject:
    plan: Plan
    targets: Sequence[Target]  # the baseline first
    seconds: float
    users: int | None  # with which a limit was broken, if that was at one level only


class Explainer:
    """It uses a run's generators, recordings and services once the run is over."""

    def __init__(self, request: RunRequest, writer: RunWriter, recordings: Recordings) -> None:
        self._request, self._writer, self._recordings = request, writer, recordings

    def explain(self, fleet: Fleet) -> None:
        """It raises nothing, not even for Ctrl-C, since the run's outcome must stand."""
        profiles: list[Profile] = []
        limits: list[TimeLimit] = []
        obstacle = None
        try:
            work = [(each, self._blank_profiles(each)) for each in self._subjects()]
            profiles = [profile for _, own in work for profile in own]
            for subject, own in work:
                limits.append(TimeLimit(subject.seconds))
                self._profile(subject, own, fleet, limits[-1])
        except KeyboardInterrupt:
            obstacle = Obstacle(code="interrupted")
        except OutOfTime:  # a generator was left in the middle of a turn, so nothing can follow
            obstacle = Obstacle(code="out-of-time")
        except Exception as error:
            said = str(error) if isinstance(error, StackmeterError | OSError) else repr(error)
            obstacle = Obstacle(code="error", detail=said.partition("\n")[0])
        for profile in profiles:
            profile.obstacle = profile.obstacle or (None if profile.stacks else obstacle)
        seconds = limits[0].spent if limits else 0
        with suppress(KeyboardInterrupt):
            self._keep(Profiling(seconds=seconds, profiles=profiles))

    def _subjects(self) -> Iterator[_Subject]:
        """Unasked, there is time only for the plan and the target that lost most."""
        request = self._request
        if request.comparison.explain is False:
            return
        measured = [each.name for each in self._writer.manifest.targets]
        targets = [each for each in request.targets if each.name in measured]
        for plan in request.plans if request.comparison.explain is True else ():
            yield _Subject(plan, targets, _SECONDS_FOR_A_TARGET * len(targets), None)
        if request.comparison.explain == "auto" and (check := self._gravest_loss()):
            lost = check.part
            plan = next(each for each in request.plans if each.name == lost.plan)
            pair = [each for each in targets if each.name in (lost.baseline, lost.target)]
            users = lost.level.users if lost.level and not is_one_user(lost) else None
            yield _Subject(plan, pair, AFTER_A_GATE_SECONDS, users)

    def _gravest_loss(self) -> Check | None:
        """A profile says nothing of failed requests or of memory, so those do not count."""
        manifest = self._writer.manifest
        if not manifest.settings.has_gate:
            return None
        run = Run(manifest, self._writer.folder.read_trials(manifest), pl.DataFrame())
        checks = checks_in(judge_run(run).decisions)
        broken = [c for c in checks if c.outcome == "failed" and c.limit.key != "memory"]
        return max(broken, key=lambda c: c.part.cost.mean if c.part.cost else 0, default=None)

    def _blank_profiles(self, subject: _Subject) -> list[Profile]:
        profiles = [Profile(plan=subject.plan.name, target=each.name) for each in subject.targets]
        for target, profile in zip(subject.targets, profiles, strict=True):
            if target.url:
                profile.obstacle = Obstacle(code="url")
            elif not subject.plan.has_barrier:
                profile.obstacle = Obstacle(code="runs-unchanged")
        return profiles

    def _profile(
        self, subject: _Subject, profiles: Sequence[Profile], fleet: Fleet, limit: TimeLimit
    ) -> None:
        pairs = [
            pair for pair in zip(subject.targets, profiles, strict=True) if not pair[1].obstacle
        ]
        if len(pairs) < (1 if self._request.comparison.explain is True else 2):
            return
        plan, targets = subject.plan, [target for target, _ in pairs]
        console.print(
            printable(
                f"Profiling {', '.join(target.name for target in targets)} on {plan.name}, for at "
                f"most {subject.seconds:g} s. Ctrl-C skips this, and keeps the verdict."
            )
        )
        jmeter, turns = self._turns(subject, targets)

        def tear_down(servers: Sequence[ProfiledServer]) -> None:
            for server in servers:
                jmeter.stages.tear_down(plan, server.profile.target)
            jmeter.jmeter.disconnect()
            self._request.replayer.disconnect()

        fleet.count_statements()
        sample(pairs, fleet, turns, limit, partial(self._count_statements, jmeter), tear_down)

    def _count_statements(self, turns: JMeterTurns, servers: Sequence[ProfiledServer]) -> None:
        own = {each.profile.target: each for each in servers if each.running.server.databases}
        if len(own) < 2 or not isinstance(turns.jmeter, SteppingGenerator):
            return
        for each in own.values():
            turns.prepare(each.running)
        one_each = Level(users=turns.plan.least_users, requests=turns.plan.least_users)
        orders = {name: turns.order(each.running, one_each) for name, each in own.items()}
        databases = {name: each.running.server.databases for name, each in own.items()}
        try:
            found = count_statements(turns.jmeter, orders, databases, self._writer.secrets)
        except StackmeterError as error:  # the functions are still worth having
            said = self._writer.secrets.scrub(f"Queries were not counted. {error}")
            console.print(printable(said), style="yellow")
            return
        for name, statements in found.items():
            own[name].profile.statements = statements

    def _turns(self, subject: _Subject, targets: Sequence[Target]) -> tuple[JMeterTurns, Turns]:
        """JMeter's, and those that load the servers: wrk's, if it served in the run."""
        request, manifest, plan = self._request, self._writer.manifest, subject.plan
        trials = self._writer.folder.read_trials(manifest)
        load = procedure_for(plan, manifest).warmup_load(targets[0])
        users = subject.users or (load if isinstance(load, int) else load.users) or 1
        resets = any(target.reset for target in targets)
        jmeter = JMeterTurns(
            request.generators[plan.name],
            Stages(request.generators),
            plan,
            start=1 + max(trial.start for trial in trials),
            users=users,
            after_reset=next(iter(plan.load.levels), None) if resets else None,
        )
        by_wrk = [t for t in valid(trials) if (t.plan, t.generator) == (plan.name, "wrk")]
        served = {trial.target for trial in by_wrk} - {t.target for t in by_wrk if t.failed}
        served = {name for name in served if self._recordings.has(plan.name, name)}
        if resets or any(target.name not in served for target in targets):
            return jmeter, jmeter
        return jmeter, WrkTurns(self._recordings, plan.name, users)

    def _keep(self, profiling: Profiling) -> None:
        for profile in profiling.profiles:
            self._mask(profile)
        try:
            if profiling.profiles:
                write_profiling(self._writer.folder, profiling)
        except (StackmeterError, OSError) as error:
            console.print(printable(f"The profiles could not be kept. {error}"), style="yellow")

    def _mask(self, profile: Profile) -> None:
        secrets = self._writer.secrets

        def shown(name: str) -> str:
            """A name of plain words is from the source, even if a setting has it for its value."""
            is_plain = name.isidentifier() and is_wordlike(name)
            return (name if is_plain else secrets.hide(name))[:_LONGEST_NAME]

        profile.frames = [
            frame.model_copy(update={"name": shown(frame.name), "file": file and shown(file)})
            for frame in profile.frames
            for file in [frame.file]
        ]
        if profile.obstacle:
            detail = secrets.scrub(profile.obstacle.detail)
            profile.obstacle = Obstacle(code=profile.obstacle.code, detail=detail)
