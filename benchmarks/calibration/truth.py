"""Is the answer what a server sustains? Real runs, against plain wrk under unbroken load.

With `--runs 0`, only the references are measured.
"""

from collections.abc import Callable
from functools import partial

from benchmarks.calibration.habits import HELD_OUT, KNOWN, MENDED, USERS, Habit
from benchmarks.calibration.lab import PATHS
from benchmarks.calibration.reference import reference
from benchmarks.calibration.sitting import Reading, Sitting, with_config
from benchmarks.calibration.stacks import default_against_reference, others_against_reference
from benchmarks.calibration.tidy import tidy_config, tidy_twins

_GOAL = 0.15
_LOSSES = {"loss-300": 300, "loss-1000": 1000}  # with the requests of a trial


def _habits(habits: dict[str, Habit], sitting: Sitting) -> None:
    for name in sitting.chosen(habits):
        _habit(name, habits[name], sitting)


def _habit(name: str, habit: Habit, sitting: Sitting) -> None:
    file = sitting.references / f"{name}.json"
    (truth,) = reference(file, habit.targets(), habit.paths, [USERS], sitting.rounds or 4)
    sitting.say(f"{name}, reference: {truth.in_full}")

    def error(run: Reading) -> float:
        return run.ratio.value / truth.ratio - 1

    sitting.repeat(
        name,
        3,
        with_config(habit.config(sitting.folder / name)),
        {
            "exit 3 (goal: all)": lambda run: run.run.status == 3,
            f"within {_GOAL:.0%} of the reference (goal: all)": lambda r: abs(error(r)) <= _GOAL,
        },
        lambda run: f"; {error(run):+.1%} from the reference",
    )


def _habit_twins(sitting: Sitting) -> None:
    for name in sitting.chosen(KNOWN):
        case = f"{name}-twins"
        sitting.repeat(
            case,
            1,
            with_config(KNOWN[name].config(sitting.folder / case, twins=True)),
            {"no winner and exit 0 (goal: all)": lambda r: not (r.has_winner or r.run.status)},
        )


def _losses(sitting: Sitting) -> None:
    for case in sitting.chosen(_LOSSES):
        config = tidy_config(0.05, {"requests": _LOSSES[case], "margin": "2%"})
        sitting.repeat(
            case,
            10,
            with_config(config),
            {"slower (goal: 9 of 10)": lambda run: run.ratio.verdict == "slower"},
        )


PARTS: dict[str, Callable[[Sitting], None]] = {
    "habits": partial(_habits, KNOWN),
    "held-out": partial(_habits, HELD_OUT),
    "mended": partial(_habits, MENDED),
    "habit-twins": _habit_twins,
    "default": default_against_reference,
    "twins": tidy_twins,
    "loss": _losses,
    "stacks": others_against_reference,
}
CASES = [*KNOWN, *HELD_OUT, *MENDED, *PATHS, *_LOSSES]
