"""Search every trend for shifts, as one family of tests, and group those at one commit."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from statistics import median
from typing import NamedTuple

import numpy as np

from stackmeter.analysis.history.model import Change, Figure, Move, Series, Step
from stackmeter.analysis.history.series import (
    Entry,
    Gathered,
    free_of_doubt,
    half_width,
    runs_needed,
)
from stackmeter.analysis.history.shifts import Bar, Shift, level_shifts, link_shifts
from stackmeter.analysis.timings import PERCENTILES

PAGE_ALPHA = 0.05  # shared among all trends, and all places in them
_PERCENTILE_SHARE = 0.1  # of a mean's, since percentiles are many and have heavy tails
_DRIFT = 0.05  # of a machine between runs, which no run's interval shows and only a ratio cancels
_CORROBORATED = 5  # a link's bar is so many times lower, since other runs have to agree with it
_TYPICAL_T = 2.2  # a run's interval is about so many standard errors each way
_CLOCK_MS = 1
_NEIGHBOURS = 3
# Misfits, which are twice a log likelihood.
_LIKELY = 6  # a step is reported as lying among the runs that fit this well
_SAME_STEP = 12  # a shift joins a clearer one unless it fits there worse than this


class _Found(NamedTuple):
    series: Series
    figure: Figure
    shift: Shift  # its misfits are by run


def find_steps(gathered: Sequence[Gathered], changes: Sequence[Change]) -> list[Step]:
    trends = [
        (each.series, figure, free_of_doubt(entries))
        for each in gathered
        for figure, entries in each.entries.items()
    ]
    shares = sum(_share(figure) for _, figure, entries in trends if entries)
    by_target = defaultdict(list)
    for series, figure, entries in trends:
        if entries:
            runs = runs_needed(figure)
            bar = Bar(PAGE_ALPHA * _share(figure) / shares, _least(series, figure, entries), runs)
            drift = _DRIFT if series.basis == "own" and figure.metric != "memory" else 0
            chained = series.basis == "chained"
            for shift in _in_chain(entries, bar) if chained else _in_levels(entries, bar, drift):
                by_target[series.target].append(_Found(series, figure, shift))
    steps = [_step(group, changes) for found in by_target.values() for group in _grouped(found)]
    return sorted(steps, key=lambda step: step.run)


def _share(figure: Figure) -> float:
    return _PERCENTILE_SHARE if figure.metric in PERCENTILES else 1


def _least(series: Series, figure: Figure, entries: Sequence[Entry]) -> float:
    """The margin. A percentile can also move by a tick of JMeter's clock for no reason."""
    values = [entry.own for entry in entries if entry.own]
    tick = 1.5 * _CLOCK_MS / min(values) if values and figure.metric in PERCENTILES else 0
    return math.log1p(max(series.margin, tick))


def _logs(entries: Sequence[Entry]) -> tuple[np.ndarray, np.ndarray]:
    figures = [entry.reading.figure for entry in entries]
    errors = [half_width(figure) / _TYPICAL_T for figure in figures]
    return np.log([figure.value or 1 for figure in figures]), np.array(errors, dtype=float)


def _in_levels(entries: Sequence[Entry], bar: Bar, drift: float) -> Iterator[Shift]:
    """Runs are set only against those of the same conditions, even if others lie between."""
    alike: dict[Hashable, list[Entry]] = defaultdict(list)
    for entry in entries:
        alike[entry.conditions].append(entry)
    for own in alike.values():
        values, errors = _logs(own)
        share = bar._replace(alpha=bar.alpha * len(own) / len(entries))
        for shift in level_shifts(values, np.hypot(errors, drift), share):
            by_run = {
                run: misfit
                for place, misfit in shift.misfit.items()
                for run in range(own[place - 1].run + 1, own[place].run + 1)
            }
            yield shift._replace(misfit=by_run)


def _in_chain(entries: Sequence[Entry], bar: Bar) -> Iterator[Shift]:
    lowered = bar._replace(alpha=bar.alpha * _CORROBORATED)
    for place, shift in link_shifts(*_logs(entries), lowered).items():
        if _lasts(entries, place, shift.size.mean):
            yield shift._replace(misfit={entries[place].run: 0})


def _lasts(entries: Sequence[Entry], place: int, size: float) -> bool:
    """A link is one run, so the target's own figures in the runs around it have to agree."""
    sides: dict[Hashable, tuple[list[float], list[float]]] = defaultdict(lambda: ([], []))
    for other in range(max(0, place - _NEIGHBOURS), min(len(entries), place + _NEIGHBOURS + 1)):
        if other != place and (own := (entry := entries[other]).own):
            sides[entry.machine, entry.conditions][other > place].append(math.log(own))
    moves = [median(after) - median(before) for before, after in sides.values() if before and after]
    return bool(moves) and median(moves) / size > 0.5


def _grouped(found: Sequence[_Found]) -> list[list[_Found]]:
    """Noise puts one step a run or two apart in different trends. The sharpest one places it."""
    groups: list[list[_Found]] = []
    for each in sorted(found, key=lambda each: each.shift.size.p_value or 0):
        fits = [
            (_joint_misfit(group, each), place)
            for place, group in enumerate(groups)
            if not any(o.series is each.series and o.figure == each.figure for o in group)
        ]
        misfit, place = min(fits, default=(math.inf, 0))
        if misfit <= _SAME_STEP:
            groups[place].append(each)
        else:
            groups.append([each])
    return groups


def _totals(group: Sequence[_Found]) -> dict[int, float]:
    """The misfit of all the trends together, at each run that all of them allow."""
    runs = set.intersection(*(set(each.shift.misfit) for each in group))
    return {run: sum(each.shift.misfit[run] for each in group) for run in sorted(runs)}


def _joint_misfit(group: Sequence[_Found], other: _Found) -> float:
    """How much worse everything fits if `other` has to share the group's place."""
    together = min(_totals([*group, other]).values(), default=math.inf)
    return together - min(_totals(group).values())


def _clearest_first(group: Sequence[_Found]) -> list[_Found]:
    """Under load, a label that only waits can move the most. With one user, none has to wait."""
    ranked = sorted(group, key=lambda each: -each.shift.clearance)
    cause = next((each.figure.label for each in ranked if each.figure.one_user), None)
    lead = next(each for each in ranked if cause in (None, each.figure.label))
    return [lead, *(each for each in ranked if each is not lead)]


def _step(group: Sequence[_Found], changes: Sequence[Change]) -> Step:
    measured = {run: target for each in group for run, target in each.series.measured.items()}
    totals = {run: total for run, total in _totals(group).items() if run in measured}
    # Of runs that fit alike, only the last has a figure.
    run = min(reversed(totals), key=totals.__getitem__)
    # Trends share their noise, so many of them are surer than one by less than their number.
    limit = totals[run] + _LIKELY * math.sqrt(len(group))
    likely = [each for each, total in totals.items() if total <= limit]
    previous = max(each for each in measured if each < likely[0])
    commit = measured[run].commit
    plans = {None, *(each.series.plan for each in group)}
    between = [c for c in changes if previous < c.run <= likely[-1] and c.plan in plans]
    return Step(
        target=group[0].series.target,
        run=run,
        earliest=likely[0],
        latest=likely[-1],
        previous=previous,
        commit=None if commit == measured[previous].commit else commit,
        coincides=list(dict.fromkeys(change.kind for change in between)),
        moves=[
            Move(
                **dict(figure),
                plan=series.plan,
                ratio=shift.size.estimate(),
                worse=(shift.size.mean > 0) != figure.higher_is_better,
            )
            for series, figure, shift in _clearest_first(group)
        ],
    )
