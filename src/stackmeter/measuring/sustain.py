"""See whether short turns agree with unbroken load, and measure a plan unbroken if they do not."""

import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import fmean

from stackmeter.analysis.trials import valid
from stackmeter.config.loads import AnyLevel, TimedLevel
from stackmeter.measuring.habits import TurnsAndStretches, verdict
from stackmeter.measuring.rounds import shuffled
from stackmeter.measuring.steps import RunTrial, Step
from stackmeter.measuring.visit import Visit
from stackmeter.measuring.warmup import warm_at
from stackmeter.store.records import Trial

_HEAVIER = 1.5  # a level at which a target serves this much more may show another habit
_LEAST_PAIRS = 4  # of stretches in a start of the usual length, over all the levels
_LEAST_EACH, _LONGEST_SECONDS = 10, 30  # a stretch of a slow server grows to hold that many answers
_LEAST_RUN_IN = 0.4  # of `sustain`, after another target's stretch
_SHORT_RUN_IN = (0.1, 0.5)  # seconds; it varies, so that nothing periodic can keep in step


def stretch(visit: Visit) -> Iterator[Step]:
    """Each warm target carries the lightest level without a break. That alone can show a habit."""
    if _is_open(visit):
        yield from _check(visit, visit.plan.load.levels[0], with_turns=False)


def compare_with_turns(visit: Visit) -> Iterator[Step]:
    if not _is_open(visit):
        return
    lightest, heaviest = visit.plan.load.levels[0], visit.plan.load.levels[-1]
    yield from _check(visit, lightest, with_turns=True)
    rates = [[_rate(_turns(visit, n, at)) for at in (lightest, heaviest)] for n in visit.targets]
    if any(heavy > _HEAVIER * light > 0 for light, heavy in rates):
        yield from _check(visit, heaviest, with_turns=True)


def sustained_rounds(visit: Visit) -> Iterator[Step]:
    """Rounds go in the order A B, B A, so that two stretches in a row can share a run-in."""
    earlier = {t.generator for t in visit.history if t.kind == "sustained"}
    if not visit.has_habit or earlier - {visit.generator}:
        return
    levels, first = visit.plan.load.levels, visit.first_round("sustained")
    block = 1 if len(levels) == 1 else 2  # rounds at one level, before the next
    least = math.ceil(_LEAST_PAIRS * visit.length / len(levels))
    if visit.plan.scenario.keys.rounds:  # no more than were asked for
        least = min(least, len(visit.rounds))
    trials = visit.of("sustained")
    done = {(trial.level, trial.round, trial.target) for trial in trials}
    order = shuffled([*visit.targets], visit.manifest.settings.seed, visit.plan.name, None, first)
    for count in range(0, len(trials) + block, block):
        numbers = range(first + count, first + count + block)
        due = [
            (level, number, name)
            for level in levels
            for number in numbers
            for name in (order if (number - first) % 2 else order[::-1])
            if (level, number, name) not in done
        ]
        if not due:
            continue
        if count >= 2 and all(trial.round not in numbers for trial in trials):
            since = trials[0].began - _run_in(visit, trials[0].target, trials[0].level, None)
            if not visit.allows((visit.now - since) * block / count, count < least):
                return
        yield from warm_at(visit, due[0][0])
        yield _sustained(visit, *due[0])


def _is_open(visit: Visit) -> bool:
    return visit.procedure.is_checked(visit.targets.values()) and not visit.has_habit


def _check(visit: Visit, level: AnyLevel, *, with_turns: bool) -> Iterator[Step]:
    """All of a level's findings are logged together, since the targets are judged together."""
    known = {
        e.target for e in visit.endurance if (e.level, e.generator) == (level, visit.generator)
    }
    evidence = {}
    for name in (name for name in visit.targets if name not in known):
        stretches = [t for t in visit.of("stretch", name, level) if t.generator == visit.generator]
        if not stretches:
            yield from warm_at(visit, level)
            yield visit.unbroken("stretch", name, level, visit.manifest.settings.sustain)
        turns = _turns(visit, name, level) if with_turns else []
        others = [t for t in _turns(visit, None, None) if t.target != name] if with_turns else []
        evidence[name] = TurnsAndStretches(stretches, turns, others, visit.manifest.environment)
    everyones = list(evidence.values())
    found = {name: verdict(each, everyones) for name, each in evidence.items()}
    if any(each and each.habit for each in found.values()):
        yield [e if e and e.habit else evidence[n].at_a_glance(everyones) for n, e in found.items()]
    elif with_turns and found:
        for name in (name for name, each in found.items() if each is None):
            yield visit.unbroken("stretch", name, level, visit.manifest.settings.sustain)
        yield [each for each in found.values() if each]


def _turns(visit: Visit, name: str | None, level: AnyLevel | None) -> list[Trial]:
    own = visit.of("cross-check" if visit.generator == "wrk" else "measured", name, level)
    return [trial for trial in valid(own) if trial.rate]


def _rate(trials: Sequence[Trial]) -> float:
    return fmean(trial.rate for trial in trials) if trials else 0


def _sustained(visit: Visit, level: AnyLevel, number: int, name: str) -> RunTrial:
    last = next((t for t in reversed(visit.trials) if t.kind != "connect"), None)
    run_in = _run_in(visit, name, level, last)
    # Stalls come in lumps, which only a longer stretch evens out.
    is_lumpy = any(e.target == name and e.habit in ("stalls", "works-on") for e in visit.endurance)
    seconds = visit.manifest.settings.sustain * (1 if is_lumpy else 0.5)
    seconds = max(seconds, _LEAST_EACH * _answer_seconds(visit, level))
    if isinstance(level, TimedLevel):
        seconds = max(seconds, level.duration)
    step = visit.unbroken("sustained", name, level, run_in + seconds)
    return step if step.kind == "connect" else replace(step, round=number, run_in=run_in)


def _run_in(visit: Visit, name: str, level: AnyLevel, last: Trial | None) -> float:
    """Long enough to use up what a target saved while it rested, and for the others to finish."""
    chance = random.Random(f"{visit.manifest.settings.seed}/{len(visit.history)}")
    sustain, short = visit.manifest.settings.sustain, chance.uniform(*_SHORT_RUN_IN)
    short = min(short, sustain / 4) + _answer_seconds(visit, level)
    if last and (last.kind, last.target) == ("sustained", name):
        return short
    drifts = any(e.target == name and e.habit in ("slows", "speeds-up") for e in visit.endurance)
    return short + sustain * (1 if drifts else _LEAST_RUN_IN)


def _answer_seconds(visit: Visit, level: AnyLevel) -> float:
    """What a user waits for the slowest target, going by the best rate that it has shown."""
    loaded = [t for t in visit.history if t.kind in ("stretch", "measured") and t.rate]
    own = (
        [t.rate for t in loaded if t.target == n and t.level.key <= level.key]
        for n in visit.targets
    )
    slowest = min((max(rates) for rates in own if rates), default=math.inf)
    return min((level.users or 1) / slowest, _LONGEST_SECONDS / _LEAST_EACH)
