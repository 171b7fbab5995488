"""The sentences that the history's page and terminal summary share."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

from stackmeter.analysis.history.model import Change, Figure, History, Move, Series, Step
from stackmeter.analysis.history.shifts import FEWEST
from stackmeter.report import figures
from stackmeter.report.text import label_shown, shortened
from stackmeter.report.wording.phrases import listed
from stackmeter.store.records import TargetRecord

_MOST_SPANS = 6
_METRICS = {
    "latency": "mean time (the judged figure)",
    "mean": "mean time",
    "cpu": "CPU time per request",
}
_OMITTED = {
    "cut-short": "the run was cut short",
    "no-answer": "{target} answered no request",
    "failures": "{target} failed {failed_share:.1%} of its requests",
    "untrusted": "{target} could not be trusted, as when its answers change",
    "no-figure": "the run has no figure for it",
}
_CHANGED = {"machine": "the machine", "settings": "the settings", "load": "the load"}


def worded(history: History) -> History:
    """With the clauses that `history.json` holds."""
    for series in history.series:
        omitted = series.omissions.items()
        series.left_out = {run: _OMITTED[each.code].format(**dict(each)) for run, each in omitted}
        for trend in series.trends:
            searched = trend.metric == "capacity"
            limit = (
                "the search ended at a limit" if searched else "the load generator was the limit"
            )
            for point in (each for each in trend.points if each.is_bound):
                point.doubt = f"{limit}, so the figure is only a bound"
    return history


def metric_name(figure: Figure) -> str:
    return _METRICS.get(figure.metric, figure.metric) + " with one user" * figure.one_user


def trend_name(figure: Figure, plan: str) -> str:
    return f"{plan if figure.label is None else label_shown(figure.label)}: {metric_name(figure)}"


def short_commit(target: TargetRecord) -> str:
    return (target.commit or "")[:7] + "+" * (target.dirty and bool(target.commit))


def measured_in(history: History, run: int, name: str | None = None) -> TargetRecord:
    """The target of that name in a run, or else the run's last."""
    own = (s.measured[run] for s in history.series if s.target == name and run in s.measured)
    return next(own, history.runs[run].targets[-1])


def run_name(history: History, run: int, target: str | None = None) -> str:
    began = history.runs[run].began.strftime("%Y-%m-%d %H:%M")
    commit = short_commit(measured_in(history, run, target))
    return f"run {run + 1} ({commit or began})"


def headline(history: History) -> str:
    runs = figures.counted(len(history.runs), "run")
    if history.steps:
        return f"{figures.counted(len(history.steps), 'step')} in {runs}"
    if not any(trend.searched for series in history.series for trend in series.trends):
        return "Too few runs that are alike to look for steps"
    return f"No step found in {runs}" + ", but not all was searched" * any(not_searched(history))


def not_searched(history: History) -> Iterator[str]:
    """Where a step in what a plan is judged by could not have been found."""
    for series in history.series:
        for trend in (each for each in series.trends if each.judged):
            name = f"The {metric_name(trend)} of {series.target} on {series.plan}"
            by_wrk = [point.run for point in trend.points if point.generator == "wrk"]
            doubted = [point.run for point in trend.points if point.doubt]
            mixed = 0 < len(by_wrk) < len(trend.points) and series.basis != "chained"
            if mixed:
                yield (
                    f"{name} is wrk's in {_runs(by_wrk)}, and JMeter's in the rest. "
                    "One generator's figure is not set against the other's, so it was "
                    + ("not searched where they change." if trend.searched else "not searched.")
                )
            if doubted:
                reason = next(point.doubt for point in trend.points if point.doubt)
                yield f"{name} was not searched in {_runs(doubted)}: {reason}."
            elif not (trend.searched or mixed) and len(history.runs) >= 2 * FEWEST:
                yield f"{name} was not searched, since under {2 * FEWEST} of its runs are alike."


def _runs(places: Sequence[int]) -> str:
    spans = [list(own) for _, own in groupby(enumerate(places), lambda each: each[1] - each[0])]
    ends = [(own[0][1] + 1, own[-1][1] + 1) for own in spans]
    names = [str(first) if first == last else f"{first} to {last}" for first, last in ends]
    named = [*names[:_MOST_SPANS], *["others"] * bool(names[_MOST_SPANS:])]
    return f"run{'s' * (len(places) > 1)} {listed(named)}"


def movement(move: Move) -> str:
    ratio = figures.ratio(move.ratio)
    way = "rose" if (move.ratio.value or 1) > 1 else "fell"
    return f"{trend_name(move, move.plan)} {way} to {ratio.value} times what it was{ratio.bracket}"


def step_place(history: History, step: Step) -> str:
    """Where a step lies, as surely as that is known."""
    new = measured_in(history, step.run, step.target)
    old = run_name(history, step.previous, step.target)
    if step.commit:
        subject = f' "{shortened(new.commit_subject, 80)}"' if new.commit_subject else ""
        place = f"commit {step.commit[:7]}{subject}{' with uncommitted changes' * new.dirty}"
        place += f", run {step.run + 1}"
    else:
        place = run_name(history, step.run, step.target)
    if step.earliest < step.latest:
        last = run_name(history, step.latest, step.target)
        text = f"In {step.target}, after {old} and no later than {last}. The likeliest is {place}."
    else:
        text = f"In {step.target}, at {place}. The run before is {old}."
    if new.commit and not step.commit:
        text += " Both measured the same commit, so the cause lies elsewhere."
    label = step.moves[0].label
    if label is not None and not any(move.one_user and move.label == label for move in step.moves):
        text += f" No trend with one user confirms it, so {label} may only be waiting for others."
    if step.coincides:
        changed = " and ".join(_CHANGED[kind] for kind in step.coincides)
        text += f" There, {changed} changed too, which may be the cause."
    return text


def change_sentence(history: History, change: Change) -> str:
    what = _CHANGED[change.kind].capitalize() + (f" of {change.plan}" if change.plan else "")
    parts = [
        f"{name} from {shortened(old or 'none', 60)} to {shortened(new or 'none', 60)}"
        for name, (old, new) in change.differences.items()
    ]
    return f"{what} changed at {run_name(history, change.run)}: {'; '.join(parts)}."


def change_effect(history: History) -> str:
    own = any(series.basis == "own" for series in history.series)
    if own or any(change.kind == "load" for change in history.changes):
        return (
            "Figures are not compared across a change of load, nor own figures across a change of "
            "machine or settings. A commit that made a step just there would be missed."
        )
    return "Ratios are still compared across it, since both targets of a run share a machine."


def basis_sentence(series: Series) -> str:
    if series.baseline is None:
        return f"These are the own figures of {series.target}, which was measured alone."
    commit = short_commit(series.baseline)
    first = series.baseline.name + (f" at {commit}" if commit else "")
    if series.basis == "fixed":
        unsure = "" if commit else " It has no commit, and is known by its name and versions."
        return f"These are ratios to {first}, the baseline of every run.{unsure}"
    if series.basis == "chained":
        return (
            f"Each run's baseline is the previous run's target, so the ratios are chained back to "
            f"{first}. Their errors add up, and a run that is left out counts as no change."
        )
    return (
        f"The runs do not share one baseline, so these are the own figures of {series.target} and "
        "not ratios. They move with the machine as well as with the code."
    )


def order_sentence(history: History) -> str:
    if history.order == "began":
        return "Runs are in the order that they began, since not all of them have a commit."
    guess = (
        " Commits of the same second are in the order of their runs. To order them by ancestry, "
        "run this command inside their repository."
    )
    return "Runs are in the order of their commits." + guess * history.guessed_order


def left_out(history: History) -> Iterator[str]:
    """The latest first, since that is the one that a reader is waiting for."""
    plans = defaultdict(list)
    for series in history.series:
        for run, reason in series.left_out.items():
            plans[run, reason].append(series.plan)
    for (run, reason), names in sorted(plans.items(), reverse=True):
        own = ", ".join(dict.fromkeys(names))
        yield f"The figures of {run_name(history, run)} on {own} are left out: {reason}."


def skipped(history: History) -> list[str]:
    return [f"Skipped {each.path}: {each.reason}." for each in history.skipped]
