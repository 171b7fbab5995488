"""What every output says of the gate, so that they all agree with the exit status."""

from dataclasses import dataclass, replace

from stackmeter.analysis.gate import GRAVITY
from stackmeter.analysis.results import GateCheck, Results
from stackmeter.analysis.trials import grouped
from stackmeter.config.options import option
from stackmeter.report import figures
from stackmeter.report.blocks import Entry, Table, Tone
from stackmeter.report.bounds import is_vague
from stackmeter.report.failing import failure_mark, refused_answers
from stackmeter.report.text import label_shown
from stackmeter.report.wording.phrases import NOUNS, listed

_MOST_FINDINGS = 6
_MOST_NAMED = 3
_MOST_ROWS = 25


@dataclass(frozen=True)
class GateView:
    headline: str
    tone: Tone
    findings: list[str]  # the first few that are behind the outcome, the culprit first
    advice: str
    checks: list[GateCheck]  # all of them, the gravest first

    @property
    def in_brief(self) -> str:
        return " ".join([self.headline, *self.findings[:1]])


def gate_view(results: Results) -> GateView:
    view = _view(results)
    if own := results.run.own_baseline:
        whose = f"It is against {own}, the run's own baseline."
        view = replace(view, headline=f"{view.headline} {whose}")
    twins = [f"{t.name} is the same as {t.same_as}" for t in results.run.targets if t.same_as]
    if twins:
        return replace(view, headline=f"{view.headline} No change was tested: {listed(twins)}.")
    return view


def _view(results: Results) -> GateView:
    checks = sorted(results.gate, key=lambda check: GRAVITY.index(check.outcome))
    behind = [check for check in _telling(results, checks) if check.outcome == results.gate_outcome]
    if results.gate_outcome == "passed":
        return GateView("The gate passed.", "good", [], "", checks)
    findings = [check.message for check in behind[:_MOST_FINDINGS]]
    if more := len(behind[_MOST_FINDINGS:]):
        findings.append(f"The page and junit.xml have {more:,} more.")
    if results.gate_outcome == "failed":
        return GateView("The gate failed.", "bad", findings, "", checks)
    if not results.complete:
        return GateView("The gate is undecided: the run was cut short.", "unsure", [], "", checks)
    key = option(results.run.command).key
    fails = not all(check.passed for check in checks)
    open_ = list(dict.fromkeys(map(_subject, behind)))
    if more := len(open_[_MOST_NAMED:]):
        open_ = [*open_[:_MOST_NAMED], f"{more:,} more"]
    headline = (
        f"The gate is undecided about {listed(open_)}{', which fails the run' if fails else ''}."
    )
    advice = (
        f"No limit was shown to be broken, but {len(behind)} of "
        f"{figures.counted(len(checks), 'check')} could not be shown to hold."
    )
    if any(check.ratio and not (check.caveat or check.reason) for check in behind):
        fixed = any(plan.rounds for plan in results.run.plans)
        advice += f" A longer run may decide: raise {key('rounds' if fixed else 'max-time')}."
    return GateView(headline, "bad" if fails else "unsure", findings, advice, checks)


def _telling(results: Results, checks: list[GateCheck]) -> list[GateCheck]:
    """Without the limits on figures that failed requests or other answers have made meaningless."""
    faults = {(c.plan, c.target) for c in checks if c.outcome == "failed" and c.caveat}
    failing = faults & {(t.plan, t.target) for t in results.totals if failure_mark(t)}
    refused = {plan: refused_answers(results, plan) for plan, _ in faults}

    def is_spoilt(check: GateCheck, side: str) -> bool:
        return (check.plan, side) in failing or check.label in refused.get(check.plan, {}).get(
            side, ()
        )

    return [
        each
        for each in checks
        if not (each.metric and any(is_spoilt(each, s) for s in (each.target, _baseline(results))))
    ]


def _baseline(results: Results) -> str:
    return results.run.own_baseline or results.run.targets[0].name


def _subject(check: GateCheck) -> str:
    noun = NOUNS[check.metric] if check.metric else "speed"
    return f"the {noun} of {check.target if check.label is None else label_shown(check.label)}"


def limits_table(results: Results) -> Table | None:
    """A row for each label, and a column for each limit of `fail-if-worse`."""
    checks = [check for check in _telling(results, results.gate) if check.metric]
    limits = results.run.settings.fail_if_worse if results.run.settings else {}
    if not checks:
        return None
    several = len(results.run.plans) > 1, len(results.run.targets) > 2
    rows: list[list[Entry]] = []
    for (*place, label), own in grouped(checks, lambda c: (c.plan, c.target, c.label)).items():
        name = [part for part, is_named in zip(place, several, strict=True) if is_named]
        cells = {check.metric: _cell(check) for check in own}
        name.append("all requests" if label is None else label_shown(label))
        rows.append([", ".join(map(str, name)), *(cells.get(metric, "") for metric in limits)])
    headings = [f"{NOUNS[metric]}, limit {limit * 100:g}%" for metric, limit in limits.items()]
    return Table([f"Ratio to {_baseline(results)}", *headings], rows[:_MOST_ROWS])


def _cell(check: GateCheck) -> str:
    figure = f"{figures.ratio(check.ratio)} " if check.ratio and not is_vague(check.ratio) else ""
    where = f" at {check.level}" if check.level and check.level.users != 1 else ""
    alone = " with one user" if check.level and check.level.users == 1 else ""
    return f"{figure}{check.outcome}{where}{alone}"
