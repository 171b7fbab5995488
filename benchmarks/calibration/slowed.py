"""A server made to lose a known share of its rate: is that found, and how soon?

Every case runs in slices and with `slices: false`, in turns, on the Fibonacci plan with 10 users.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean, geometric_mean, median
from typing import Any

from benchmarks.calibration.lab import Kept, bzt, comparison_config, kept, with_loss
from benchmarks.calibration.scatter import round_scatter, start_scatter

FIBONACCI = {"script": "plans/fibonacci.jmx", "properties": {"n": 24}}  # about a millisecond
GATE = {"fail-if-slower": "5%"}
# The loss, the runs in slices, and the settings. No run may take over two minutes.
CASES: dict[str, tuple[float, int, dict[str, Any]]] = {
    "loss-5": (0.05, 10, {"margin": "2%", "max-time": "90s"}),
    "loss-10": (0.10, 10, GATE | {"max-time": "2m"}),
    "loss-50": (0.50, 2, GATE | {"max-time": "2m"}),
    "twins": (0, 20, {"max-time": "110s"}),
}


def slowed(
    folder: Path, cases: Sequence[str], runs: int | None, whole_runs: int | None
) -> Iterator[str]:
    for case in cases:
        loss, usual, settings = CASES[case]
        count = runs or usual
        wholes = count if whole_runs is None else whole_runs
        done: dict[str, list[Kept]] = {"auto": [], "false": []}
        for number in range(1, count + 1):
            for slices, own in done.items():
                if slices == "auto" or len(own) < number * wholes // count:
                    keys = settings | {"targets": with_loss(loss), "users": 10, "slices": slices}
                    own.append(_run(folder / case / f"slices-{slices}-{len(own) + 1}", keys))
        yield from (_summary(f"{case}, slices: {k}", own) for k, own in done.items() if own)


def _run(place: Path, keys: dict[str, Any]) -> Kept:
    config = comparison_config(place, [], requests=1000, **keys)
    return kept(place) or bzt(place, config | {"execution": [{"scenario": FIBONACCI}]})


def _summary(title: str, runs: Sequence[Kept]) -> str:
    verdicts = Counter(run.overall.verdict for run in runs)
    ratios = [run.overall.ratio.value or 1 for run in runs]
    reach = fmean((run.overall.ratio.high or 0) / (run.overall.ratio.value or 1) for run in runs)
    seconds = [run.seconds for run in runs]
    sliced = sum(all(trial.slicing for trial in run.measured) for run in runs)
    return f"""\
{title}: {dict(verdicts)}, and exit 3 in {sum(run.status == 3 for run in runs)} of {len(runs)}.
  Ratio {geometric_mean(ratios):.3f} ({min(ratios):.3f} to {max(ratios):.3f}), \
known to {reach - 1:.1%}.
  Median {median(seconds):.0f} s ({min(seconds):.0f} to {max(seconds):.0f}), \
{median(run.measured[-1].start for run in runs):g} starts; {sliced} runs were sliced throughout.
  A round's ratio scattered by {round_scatter(runs):.1%}, \
and a start's by {start_scatter(runs):.1%}."""
