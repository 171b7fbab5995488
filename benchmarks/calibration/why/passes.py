"""The explaining pass with no run before it, on two unchanged services and two with a loss.

One pass gives two pairs of twins and two planted losses, and no process is in two pairs of a kind.
Each service gets the turns, rounds and time that it would get after a failed gate.
"""

import random
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from urllib.request import ProxyHandler, build_opener

from pydantic import BaseModel

from benchmarks.calibration.lab import CORES
from benchmarks.calibration.sitting import Sitting
from benchmarks.calibration.why.shops import FUNCTIONS, LANGUAGES, Language
from stackmeter.analysis.profiles import FunctionChange, compare_profiles
from stackmeter.config.target import resolve_targets
from stackmeter.explaining.explainer import AFTER_A_GATE_SECONDS
from stackmeter.explaining.sampling import RESERVE_SECONDS, sample
from stackmeter.explaining.time_limit import TimeLimit
from stackmeter.explaining.turns import WrkTurns
from stackmeter.generator import Exchange
from stackmeter.measuring.cores import pinned_to
from stackmeter.measuring.start import RunningTarget
from stackmeter.servers.fleet import Fleet
from stackmeter.store.profiles import Profile
from stackmeter.wrk.generator import WrkGenerator
from stackmeter.wrk.recordings import Recordings

LOSS, USERS = 0.10, 10
_NAMES = ("main", "main-twin", "slowed", "slowed-twin")
_REQUEST = Exchange("", "GET", "http://127.0.0.1:1/", (), "", 200, "", 2, "", False, False)


class Pass(BaseModel):
    planted: str
    extra_share: float  # of the slowed service's steps
    seconds: float
    profiles: list[Profile]
    clocked: dict[str, float]  # the µs a request that each service found its functions to take


class _ClockedTurns(WrkTurns):
    """It reads each service's own clock before every round."""

    def __init__(self, wrk: WrkGenerator) -> None:
        recordings = Recordings(wrk)
        for name in _NAMES:
            recordings.keep("shop", name, 1, [_REQUEST])
        super().__init__(recordings, "shop", USERS)
        self.clocks: dict[str, list[list[int]]] = {name: [] for name in _NAMES}

    def prepare(self, running: RunningTarget) -> None:
        super().prepare(running)
        with build_opener(ProxyHandler({})).open(f"{running.server.address}/clock") as answer:
            self.clocks[running.target.name].append(list(map(int, answer.read().split())))

    def microseconds(self, profile: Profile) -> float:
        own = self.clocks[profile.target][-max(len(profile.rounds), 2) :]
        return (own[-1][0] - own[0][0]) / (own[-1][1] - own[0][1]) / 1000


def functions(sitting: Sitting) -> None:
    """`--runs` counts passes."""
    for name in sitting.chosen(LANGUAGES):
        first = close = silent = pairs = 0
        seconds = []
        for number in range(1, (10 if sitting.runs is None else sitting.runs) + 1):
            done = _pass(sitting.folder / f"why-{name}" / str(number), LANGUAGES[name])
            main, main_twin, slowed, slowed_twin = done.profiles
            for baseline, target in ((main, slowed), (main_twin, slowed_twin)):
                truth = done.extra_share * done.clocked[target.target]
                named = _named(baseline, target)
                is_first = [each.frame.name for each in named or ()][:1] == [done.planted]
                error = (named[0].change.value or 0) / truth - 1 if named and is_first else 1
                first, close = first + is_first, close + (abs(error) <= 1 / 3)
                sitting.say(
                    f"{name} {number}, {truth:.1f} µs planted in {done.planted}, "
                    f"{truth / (_cpu(target) - truth):.0%} of a request: {_shown(named, target)}"
                )
            for baseline, target in ((main, main_twin), (slowed, slowed_twin)):
                named = _named(baseline, target)
                silent, pairs = silent + (named == []), pairs + 1
                sitting.say(f"{name} {number}, twins: {_shown(named, target)}")
            seconds.append(done.seconds)
        if pairs:
            sitting.say(
                f"{name}, of {pairs} pairs each: the loss was named first in {first}, and within a "
                f"third of its size in {close} (goal: 9 of 10). Twins had nothing named in "
                f"{silent} (goal: 19 of 20). Median {median(seconds):.0f} s for four services."
            )


def _pass(folder: Path, language: Language) -> Pass:
    if (file := folder / "pass.json").exists():
        return Pass.model_validate_json(file.read_bytes())
    planted = random.Random(folder.name).choice(FUNCTIONS)
    usual, more = language.usual_steps(), language.steps_with_loss(planted, LOSS)
    entries = [language.write(folder / n, more if "slowed" in n else usual) for n in _NAMES]
    targets, wrk = resolve_targets(entries, folder), WrkGenerator()
    profiles, turns = [Profile(plan="shop", target=name) for name in _NAMES], _ClockedTurns(wrk)
    with Fleet(targets, folder / "logs", CORES.targets) as fleet, pinned_to(CORES.generator):
        fleet.prepare()
        wrk.start()
        limit = TimeLimit(AFTER_A_GATE_SECONDS * 2 - RESERVE_SECONDS)
        try:
            sample(zip(targets, profiles, strict=True), fleet, turns, limit)
        finally:
            wrk.stop()
    done = Pass(
        planted=planted,
        extra_share=1 - sum(usual.values()) / sum(more.values()),
        seconds=limit.spent,
        profiles=profiles,
        clocked={each.target: turns.microseconds(each) for each in profiles},
    )
    file.write_text(done.model_dump_json(exclude_defaults=True))
    return done


def _named(baseline: Profile, target: Profile) -> Sequence[FunctionChange] | None:
    """None without both profiles, which counts as a miss for twins too."""
    found = compare_profiles(baseline, target) if baseline.stacks and target.stacks else None
    return found.functions if found else None


def _cpu(profile: Profile) -> float:
    requests = sum(each.requests for each in profile.rounds)
    return sum(each.cpu_seconds for each in profile.rounds) * 1e6 / max(requests, 1)


def _shown(named: Sequence[FunctionChange] | None, target: Profile) -> str:
    if named is None:
        return f"no profile ({target.obstacle})"
    each = (
        f"{f.frame.name} {f.change.value:+.1f} ({f.change.low:.1f} to {f.change.high:.1f})"
        for f in named
    )
    return ", ".join(each) or "nothing named"
