"""Say what a run does next, from its log alone. Nothing here has a side effect or reads a clock.

So a resumed run needs no code of its own: it is the same question, asked of a longer log.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from stackmeter.analysis.trials import timed_by_wrk
from stackmeter.config.target import Target
from stackmeter.measuring import cross_check, one_user, slices
from stackmeter.measuring.loads.procedure import Procedure, Round
from stackmeter.measuring.log import Dropped, GivenUp, Log, NotCrossChecked, Started, Stopped
from stackmeter.measuring.rounds import (
    Turn,
    ends_turn,
    finished_turns,
    planned_rounds,
    shuffled,
    turn_of,
)
from stackmeter.measuring.steps import EndPlan, RunTrial, StartServers, Step, verification_of
from stackmeter.measuring.stopping import Cost, Stopping
from stackmeter.measuring.warmup import Warming
from stackmeter.store.records import (
    MachineLoad,
    Manifest,
    PlanRecord,
    Resume,
    RunWhole,
    Trial,
    Warmup,
)


@dataclass(frozen=True)
class Scheduler:
    manifest: Manifest  # for what was asked: settings, targets and plans
    targets: Mapping[str, Target]
    procedures: Mapping[str, Procedure]  # by plan
    stopping: Stopping
    deadline: float  # no start is added that would end after it

    def next_step(self, log: Log, now: float) -> Step | None:
        """None when the run is over."""
        if len(log.of(Started)) == len(log.of(Stopped)):
            return self._next_start(log, now)
        return next(self._owed(log, log.of(Started)[-1], now))

    def is_complete(self, log: Log) -> bool:
        finished = finished_turns(log.of(Trial))
        return all(
            finished.issuperset(self._turns(plan.name, rounds))
            for plan in self.manifest.plans
            for rounds in self._planned(log, plan)
        )

    # Within a start. These yield the steps that the log lacks, and only the first is ever taken.

    def _owed(self, log: Log, started: Started, now: float) -> Iterator[Step]:
        over = {each.plan for each in log.of(GivenUp)}
        over |= {each.plan for each in log.of(MachineLoad) if each.start == started.start}
        plans = [plan for plan in started.rounds if plan not in over]
        for plan in plans:
            yield from self._verification(log, started, plan)
        for plan in plans:
            if self.manifest.settings.warmup:
                yield from self._warmup(log, started, plan)
            yield from self._rounds(log, started, plan, now)
            yield from self._one_user(log, started, plan)
            yield from self._cross_check(log, started, plan)
            yield EndPlan(plan)
        yield Stopped(started.start)

    def _verification(self, log: Log, started: Started, plan: str) -> Iterator[Step]:
        if not self.procedures[plan].plan.has_barrier:
            return  # it cannot be run with one user; its assertions still judge every trial
        seen = {trial.target for trial in _trials(log, plan, started.start)}
        for target in started.targets:
            if target not in seen:
                yield verification_of(self.procedures[plan].plan, target)

    def _warmup(self, log: Log, started: Started, plan: str) -> Iterator[Step]:
        """Targets take turns, so that none is left to warm the generator for the others."""
        start = started.start
        ended = [each for each in log.of(Warmup) if each.plan == plan]
        trials = [trial for trial in _trials(log, plan, start) if trial.kind == "warmup"]
        warmings = [
            Warming(
                self.targets[name],
                self.procedures[plan].warmup_load(self.targets[name]),
                limit_seconds=self.manifest.settings.warmup or 0,
                # Only a url target keeps its process from one start to the next.
                earlier_seconds=sum(
                    each.seconds for each in ended if each.target == name and self.targets[name].url
                ),
                trials=[trial for trial in trials if trial.target == name],
                precedent=_first_warmup(log, plan, name),
            )
            for name in _standing(log, started, plan)
            if not any((each.start, each.target) == (start, name) for each in ended)
        ]
        for each in warmings:
            if each.over:
                place = {"plan": plan, "target": each.target.name, "start": start}
                yield Warmup(**place, seconds=each.seconds, levelled=each.levelled)
        for each in sorted(warmings, key=lambda each: len(each.trials)):
            name = each.target.name
            yield RunTrial(plan, name, "warmup", each.next_level(), new_connections=not trials)

    def _rounds(self, log: Log, started: Started, plan: str, now: float) -> Iterator[Step]:
        """Levels ascend, so that no trial shares a server with idle connections."""
        procedure, rounds = self.procedures[plan], started.rounds[plan]
        trials, standing = _trials(log, plan), _standing(log, started, plan)
        # A turn that gave no result is tried again only when the run is resumed.
        over = {
            turn_of(trial)
            for trial in trials
            if trial.round in rounds and ends_turn(trial)
            if trial.start == started.start or not trial.invalid
        }
        for level in procedure.round_levels:
            for number in rounds:
                due = {name for name in standing if (plan, level, number, name) not in over}
                if due:
                    seed = self.manifest.settings.seed
                    order = shuffled(list(self.targets), seed, plan, level, number)
                    waiting = [name for name in order if name in due]
                    yield self._in_round(
                        log, plan, Round(started.start, level, number, waiting), now
                    )

    def _in_round(self, log: Log, plan: str, round_: Round, now: float) -> Step:
        procedure, trials = self.procedures[plan], _trials(log, plan)
        whole = {each.level for each in log.of(RunWhole) if each.plan == plan}
        if whole & {None, round_.level} or len(round_.waiting) < 2:
            return procedure.next_trial(round_, trials, now)
        alone = (replace(round_, waiting=[name]) for name in round_.waiting)
        steps = [procedure.next_trial(each, trials, now) for each in alone]
        opening = next((step for step in steps if step.kind != "measured"), None)
        return opening or slices.sliced(steps, trials, self.manifest.settings.seed)

    def _one_user(self, log: Log, started: Started, name: str) -> Iterator[Step]:
        plan, trials = self.procedures[name].plan, _trials(log, name)
        standing, seed = _standing(log, started, name), self.manifest.settings.seed
        if len(standing) > 1 and one_user.is_wanted(self.manifest, plan, trials):
            sliced = all((each.plan, each.level) != (name, None) for each in log.of(RunWhole))
            rounds = started.rounds[name]
            yield from one_user.owed(
                plan, started.start, rounds, standing, trials, seed, sliced=sliced
            )

    def _cross_check(self, log: Log, started: Started, plan: str) -> Iterator[Step]:
        standing = {name: self.targets[name] for name in _standing(log, started, plan)}
        barred = any(each.plan == plan for each in log.of(NotCrossChecked))
        if barred or len(standing) < 2:
            return
        if cross_check.is_wanted(self.manifest, _trials(log, plan)):
            record = next(each for each in self.manifest.plans if each.name == plan)
            trials = _trials(log, plan, started.start)
            warmups = [w for w in log.of(Warmup) if (w.plan, w.start) == (plan, started.start)]
            earlier = (t for t in timed_by_wrk(_trials(log, plan)) if t.start != started.start)
            first = 1 + max((trial.round or 0 for trial in earlier), default=0)
            yield from cross_check.CrossChecking(
                self.manifest, record, started.rounds[plan], first, standing, trials, warmups
            ).owed()

    # Between starts.

    def _next_start(self, log: Log, now: float) -> StartServers | None:
        given_up = {each.plan for each in log.of(GivenUp)}
        plans = [plan for plan in self.manifest.plans if plan.name not in given_up]
        waiting = {plan.name: rounds for plan in plans if (rounds := self._waiting(log, plan))}
        waiting = waiting or self._for_precision(log, plans, self.deadline - now)
        if not waiting:
            return None
        numbers = [each.start for each in log.of(Trial)] + [each.start for each in log.of(Started)]
        turns = {t for plan, all_ in waiting.items() for r in all_ for t in self._turns(plan, r)}
        return StartServers(
            start=1 + max(numbers, default=0),
            rounds={plan.name: waiting[plan.name][0] for plan in plans if plan.name in waiting},
            turns_left=len(turns - finished_turns(log.of(Trial))),
            warmups_left=sum(map(len, waiting.values())),
        )

    def _planned(self, log: Log, plan: PlanRecord) -> list[range]:
        trials = _trials(log, plan.name)
        begun = [trial.round or 0 for trial in trials if trial.kind != "cross-check"]
        begun += [each.rounds.get(plan.name, [0])[-1] for each in log.of(Started)]
        reached = max(begun, default=0)
        planned = planned_rounds(plan.rounds, self.manifest.settings.starts, reached)
        if planned[-1].start > reached and self.stopping.cuts_short(self.manifest, plan, trials):
            return [rounds for rounds in planned if rounds.start <= reached]
        return planned

    def _waiting(self, log: Log, plan: PlanRecord) -> list[range]:
        tried = {number for each in log.of(Started) for number in each.rounds.get(plan.name, ())}
        finished = finished_turns(_trials(log, plan.name))
        return [
            rounds
            for rounds in self._planned(log, plan)
            if rounds.start not in tried and not finished.issuperset(self._turns(plan.name, rounds))
        ]

    def _for_precision(
        self, log: Log, plans: Sequence[PlanRecord], seconds_left: float
    ) -> dict[str, list[range]]:
        """One more start for the least precise plans that there is time for."""
        restart = _restart_seconds(log)
        seconds_left -= restart
        shortfalls = [
            (shortfall, plan)
            for plan in plans
            if (shortfall := self.stopping.shortfall(self.manifest, plan, _trials(log, plan.name)))
        ]
        added = {}
        for shortfall, plan in sorted(shortfalls, key=lambda each: -each[0].width):
            cost = _cost(log, plan.name)
            if rounds := shortfall.rounds_to_add(cost, restart, seconds_left):
                seconds_left -= cost.of(rounds)
                first = self._planned(log, plan)[-1].stop
                added[plan.name] = [range(first, first + rounds)]
        return added

    def _turns(self, plan: str, rounds: range) -> Iterator[Turn]:
        for level in self.procedures[plan].round_levels:
            for number in rounds:
                for target in self.targets:
                    yield Turn(plan, level, number, target)


def _trials(log: Log, plan: str, start: int | None = None) -> list[Trial]:
    return [t for t in log.of(Trial) if t.plan == plan and start in (None, t.start)]


def _standing(log: Log, started: Started, plan: str) -> list[str]:
    dropped = log.of(Dropped)
    return [name for name in started.targets if Dropped(started.start, plan, name) not in dropped]


def _restart_seconds(log: Log) -> float:
    """What the last start took to bring up its servers and verify them."""
    if not log.of(Started):
        return 0
    last = log.of(Started)[-1]
    checks = (t for t in log.of(Trial) if t.start == last.start and t.kind == "verify")
    return max([last.ended, *(trial.began + trial.seconds for trial in checks)]) - last.began


def _cost(log: Log, plan: str) -> Cost:
    """The last start is the best guide, unless a resume may have left it only a part."""
    visits = [each for each in log.of(MachineLoad) if each.plan == plan]
    visit = max(visits if log.of(Resume) else visits[-1:], key=lambda v: v.seconds, default=None)
    trials = _trials(log, plan, visit.start) if visit else []
    rounds = {trial.round for trial in trials if trial.kind == "measured"}
    if not (visit and rounds):
        return Cost(visit.seconds if visit else 0, 0)
    # A trial also costs the wait that comes before the next one.
    timed = sum(b.began - a.began for a, b in pairwise(trials) if a.round) + trials[-1].seconds
    timed = min(timed, visit.seconds)
    return Cost(visit.seconds - timed, timed / len(rounds))


def _first_warmup(log: Log, plan: str, target: str) -> list[Trial]:
    """The trials of the first warm-up that levelled off."""
    levelled = (w for w in log.of(Warmup) if (w.plan, w.target, w.levelled) == (plan, target, True))
    if first := next(levelled, None):
        trials = _trials(log, plan, first.start)
        return [trial for trial in trials if (trial.kind, trial.target) == ("warmup", target)]
    return []
