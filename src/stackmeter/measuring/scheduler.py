"""Say what a run does next, from its log alone. Nothing here has a side effect or reads a clock.

So a resumed run needs no code of its own: it is the same question, asked of a longer log.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from stackmeter.config.target import Target
from stackmeter.measuring import cross_check, one_user, slices, sustain, warmup
from stackmeter.measuring.budget import Budget, cost_of, least_seconds, restart_seconds
from stackmeter.measuring.loads.procedure import Procedure
from stackmeter.measuring.log import Dropped, GivenUp, Log, NotCrossChecked, Started, Stopped
from stackmeter.measuring.rounds import (
    ROUNDS_PER_START,
    Turn,
    finished_turns,
    planned_rounds,
    usual_rounds,
)
from stackmeter.measuring.steps import EndPlan, OutOfTime, StartServers, Step, verification_of
from stackmeter.measuring.stopping import Stopping
from stackmeter.measuring.visit import Pass, Visit
from stackmeter.store.records import MachineLoad, Manifest, PlanRecord, Trial

_WARMUP_SECONDS, _REPORT_SECONDS = 5, 2  # as they usually are

PASSES: Sequence[Pass] = (
    warmup.warm_jmeter,
    cross_check.record,
    warmup.warm_targets,
    sustain.stretch,
    warmup.warm_after_a_rest,
    cross_check.wrks_rounds,
    slices.jmeters_rounds,
    one_user.rounds,
    sustain.compare_with_turns,
    sustain.sustained_rounds,
)


@dataclass(frozen=True)
class Scheduler:
    manifest: Manifest  # for what was asked: settings, targets and plans
    targets: Mapping[str, Target]
    procedures: Mapping[str, Procedure]  # by plan
    stopping: Stopping
    budget: Budget

    def next_step(self, log: Log, now: float) -> Step | None:
        """None when the run is over."""
        if len(log.of(Started)) == len(log.of(Stopped)):
            return self._next_start(log, now)
        return next(self._owed(log, log.of(Started)[-1], now))

    def is_complete(self, log: Log) -> bool:
        """Ask once the run is over."""
        finished = finished_turns(log.of(Trial))
        for each in log.of(Started):
            for plan in (p for p in self.manifest.plans if p.name in each.rounds and not p.rounds):
                if len(each.targets) < len(self.targets) or self._dropped(log, each, plan.name):
                    return False
        return not log.of(GivenUp) and all(
            finished.issuperset(self._turns(plan.name, rounds))
            for plan in self.manifest.plans
            for rounds in self._due(log, plan)
        )

    def least_seconds(self) -> float:
        """That `max-time` must allow, as far as can be told before any load."""
        plans = (plan for plan in self.manifest.plans if not self._is_fixed(plan))
        return sum(self._least_seconds(Log(), plan) for plan in plans)

    def time_left(self, log: Log, now: float) -> tuple[float | None, bool]:
        """The seconds if they are known, and whether the run may well end sooner."""
        owed = self._expected_seconds(log, now, with_added=False)
        allowed = self.budget.latest_end - now
        if allowed <= owed or any(map(self._is_fixed, self.manifest.plans)):
            return owed or None, False
        if len(self.targets) > 1:
            return allowed, True
        return min(self._expected_seconds(log, now, with_added=True), allowed) or None, False

    # Within a start.

    def _owed(self, log: Log, started: Started, now: float) -> Iterator[Step]:
        """The steps that the log lacks, of which only the first is ever taken."""
        plans = self._unvisited(log, started)
        for plan in plans:
            seen = {
                trial.target for trial in log.trials_of(plan.name) if trial.start == started.start
            }
            # One that runs unchanged cannot have one user. Its assertions still judge every trial.
            for name in started.targets if self.procedures[plan.name].plan.has_barrier else ():
                if name not in seen:
                    yield verification_of(self.procedures[plan.name].plan, name)
        for plan in plans:
            visit = self._visit(log, started, plans, now)
            for step in (step for each in PASSES if visit.targets for step in each(visit)):
                if not (self._is_fixed(plan) or log.of(Stopped)):
                    needed = self._least_seconds(log, plan)
                    if now + needed > self.budget.last_moment and (needed or not visit.has_habit):
                        yield OutOfTime(plan.name, needed)
                yield step
            yield EndPlan(plan.name)
        yield Stopped(started.start)

    def _unvisited(self, log: Log, started: Started) -> list[PlanRecord]:
        over = {each.plan for each in log.of(GivenUp)}
        over |= {each.plan for each in log.of(MachineLoad) if each.start == started.start}
        return [p for p in self.manifest.plans if p.name in started.rounds and p.name not in over]

    def _visit(self, log: Log, started: Started, plans: Sequence[PlanRecord], now: float) -> Visit:
        """Of the first of `plans`, which leaves each of the others an equal share of the time."""
        plan, deadline = plans[0], self.budget.deadline
        deadline -= (deadline - started.began) * (len(plans) - 1) / len(started.rounds)
        limit = self.manifest.settings.warmup or 0
        if not self._is_fixed(plan):
            limit = min(limit, self.budget.warmup_limit(len(self.procedures) * len(self.targets)))

        def allows(seconds: float, is_usual: bool) -> bool:
            """An open question gets the time in which no other start would fit."""
            if self._is_fixed(plan) or (is_usual and now + seconds < deadline):
                return is_usual
            spare = (
                self.budget.last_moment - self.budget.deadline if self.budget.is_asked_for else 0
            )
            is_last = self.budget.deadline - now < now - started.began
            if not is_last or now + seconds > deadline + spare:
                return False
            return bool(self.stopping.shortfall(self.manifest, plan, log.trials_of(plan.name)))

        dropped = self._dropped(log, started, plan.name)
        standing = {name: self.targets[name] for name in started.targets if name not in dropped}
        procedure, is_fixed = self.procedures[plan.name], self._is_fixed(plan)
        return Visit(procedure, log, started, standing, now, limit, is_fixed, allows)

    @staticmethod
    def _dropped(log: Log, started: Started, plan: str) -> set[str]:
        return {e.target for e in log.of(Dropped) if (e.start, e.plan) == (started.start, plan)}

    # Between starts.

    def _next_start(self, log: Log, now: float) -> StartServers | None:
        given_up = {each.plan for each in log.of(GivenUp)}
        plans = [plan for plan in self.manifest.plans if plan.name not in given_up]
        waiting = {plan.name: all_[0] for plan in plans if (all_ := self._waiting(log, plan))}
        added = {} if waiting else self._added(log, plans, self.budget.deadline - now)
        if not (rounds := waiting or added):
            return None
        numbers = [each.start for each in log.of(Trial)] + [each.start for each in log.of(Started)]
        spared = (p.name for p in plans if p.name in added and not self._needs_jmeter(log, p))
        return StartServers(1 + max(numbers, default=0), rounds, frozenset(spared))

    def _is_fixed(self, plan: PlanRecord) -> bool:
        return bool(plan.rounds) or self.stopping.starts_are_set

    def _reached(self, log: Log, plan: PlanRecord) -> int:
        """The last of JMeter's rounds that has been begun."""
        begun = [
            t.round or 0 for t in log.trials_of(plan.name) if t.kind in ("measured", "interrupted")
        ]
        if self._is_fixed(plan):
            begun += [each.rounds.get(plan.name, [0])[-1] for each in log.of(Started)]
        return max(begun, default=0)

    def _due(self, log: Log, plan: PlanRecord) -> list[range]:
        """JMeter's rounds that the run must have, by start."""
        reached, starts = self._reached(log, plan), self.manifest.settings.starts
        if self._is_fixed(plan):
            return planned_rounds(plan.rounds, starts, reached)
        planned = planned_rounds(None, starts, reached)
        return [rounds for rounds in planned if rounds.start <= (reached or usual_rounds(plan))]

    def _waiting(self, log: Log, plan: PlanRecord) -> list[range]:
        starts = (each for each in log.of(Started) if plan.name not in each.without_jmeter)
        tried = {number for each in starts for number in each.rounds.get(plan.name, ())}
        finished = finished_turns(log.trials_of(plan.name))
        waiting = [
            rounds
            for rounds in self._due(log, plan)
            if rounds.start not in tried and not finished.issuperset(self._turns(plan.name, rounds))
        ]
        visited = {each.plan for each in log.of(MachineLoad)}
        visited.update(*(each.rounds for each in log.of(Started)))
        if plan.name not in visited and self.procedures[plan.name].is_checked(
            self.targets.values()
        ):
            waiting = waiting or self._due(log, plan)[:1]  # it was cut before its check was over
        if self._is_fixed(plan) or not waiting:
            return waiting
        return [range(waiting[0].start, waiting[-1].stop)]  # what one start left undone

    def _starts_lacking(self, log: Log, plan: PlanRecord) -> int:
        had = {trial.start for trial in log.trials_of(plan.name) if trial.round}
        had |= {each.start for each in log.of(Started) if plan.name in each.rounds}
        return 0 if self._is_fixed(plan) else max(0, self.manifest.settings.starts - len(had))

    def _added(self, log: Log, plans: Sequence[PlanRecord], seconds: float) -> dict[str, range]:
        """One more start for the plans that need one, the neediest first, while there is time."""
        restart, needs = restart_seconds(log), []
        for plan in plans:
            trials, lacking = log.trials_of(plan.name), self._starts_lacking(log, plan)
            if lacking and self.stopping.cuts_short(self.manifest, plan, trials):
                continue
            shortfall = self.stopping.shortfall(self.manifest, plan, trials)
            if lacking or shortfall:
                needs.append((lacking, shortfall.width if shortfall else 0, plan, shortfall))
        added, seconds = {}, seconds - restart
        for lacking, _, plan, shortfall in sorted(needs, key=lambda each: each[:2], reverse=True):
            cost = cost_of(log, plan.name, with_jmeter=self._needs_jmeter(log, plan))
            rounds = next(
                (n for n in (usual_rounds(plan), ROUNDS_PER_START) if cost.of(n) < seconds), 0
            )
            if shortfall and rounds:
                share = seconds / (lacking * len(needs)) if lacking else seconds
                rounds = max(rounds, shortfall.rounds_to_add(cost, restart, share))
            if rounds:
                seconds -= cost.of(rounds)
                first = self._due(log, plan)[-1].stop if self._reached(log, plan) else 1
                added[plan.name] = range(first, first + rounds)
        return {plan.name: added[plan.name] for plan in plans if plan.name in added}

    def _needs_jmeter(self, log: Log, plan: PlanRecord) -> bool:
        trials, barred = log.trials_of(plan.name), {each.plan for each in log.of(NotCrossChecked)}
        if plan.name in barred and any(t.round and t.generator == "wrk" for t in trials):
            return True
        return self.stopping.needs_jmeter(self.manifest, plan, trials)

    def _turns(self, plan: str, rounds: range) -> Iterator[Turn]:
        for level in self.procedures[plan].round_levels:
            for number in rounds:
                for target in self.targets:
                    yield Turn(plan, level, number, target)

    # How long it takes.

    def _least_seconds(self, log: Log, plan: PlanRecord) -> float:
        fixed = planned_rounds(plan.rounds, self.manifest.settings.starts)[0]
        rounds = len(fixed) if self._is_fixed(plan) else usual_rounds(plan)
        targets, trials = list(self.targets.values()), log.trials_of(plan.name)
        return least_seconds(self.procedures[plan.name], targets, rounds, trials)

    def _expected_seconds(self, log: Log, now: float, *, with_added: bool) -> float:
        """Of the starts that are due, and perhaps of those that an answer or `max-time` may spare.

        A plan that has had none is taken to be like the rest.
        """
        if not log.of(Started):
            return 0
        started, visits = log.of(Started)[-1], log.of(MachineLoad)
        firsts = [each.seconds for each in visits if each.start == visits[0].start]
        costs = {
            plan: cost_of(log, plan, with_jmeter=plan not in started.without_jmeter).of(
                len(started.rounds.get(plan, range(ROUNDS_PER_START)))
            )
            for plan in {each.plan for each in visits}
        }
        unvisited, seconds, restarts = self._unvisited(log, started), 0.0, 0
        for plan in self.manifest.plans:
            trials = [t for t in log.trials_of(plan.name) if t.kind != "verify"]
            spent = now - next((t.began for t in trials if t.start == started.start), now)
            if plan.name in costs:
                this = each = costs[plan.name]
            else:
                this = spent + self._least_seconds(log, plan) + self._warmup_seconds(trials)
                this = max(this, fmean(firsts or [0]))
                each = this * fmean(costs.values()) / fmean(firsts) if any(firsts) else this
            later = len(self._waiting(log, plan)) + with_added * self._starts_lacking(log, plan)
            seconds += later * each + (max(this - spent, this / 20) if plan in unvisited else 0)
            restarts = max(restarts, later)
        return seconds + restarts * restart_seconds(log) + _REPORT_SECONDS

    def _warmup_seconds(self, trials: Sequence[Trial]) -> float:
        """That a plan's first warm-up will probably still take."""
        usual = min(_WARMUP_SECONDS, self.manifest.settings.warmup or 0) * len(self.targets)
        spent = sum(trial.seconds for trial in trials)
        return 0 if any(trial.round for trial in trials) else max(usual - spent, usual / 4)
