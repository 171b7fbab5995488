"""The run beside its study: claims, figures and delays, and what differs."""

from collections import Counter

from stackmeter.analysis.metrics import metric_of_study
from stackmeter.analysis.results import (
    ClaimResult,
    Delay,
    Estimate,
    FigureRow,
    FigureTable,
    Finding,
    Results,
    StudyResult,
)
from stackmeter.analysis.trials import grouped
from stackmeter.report import figures
from stackmeter.report.blocks import Badge, Entry, Noted, Panel, Section, Table, TargetName, Tone
from stackmeter.report.loads import study_level
from stackmeter.report.results.study import sides_of
from stackmeter.report.wording.phrases import NOUNS, listed

_TONES: dict[str, Tone] = {"reproduced": "good", "contradicted": "bad", "cannot tell": "unsure"}
_MOST_ROWS_UNFOLDED = 6
_IN_WORDS = {
    "throughput": "{} served {} times as many requests as {}",
    "total-time": "{} took {} times as long in all as {}",
    "mean-latency": "{} took {} times as long on average as {}",
    "worst-latency": "{} took {} times as long at worst as {}",
    "cpu-per-request": "{} used {} times as much CPU time for a request as {}",
    "cpu-use": "{} kept the CPU {} times as busy as {}",
}


def study_section(results: Results, study: StudyResult) -> Section:
    order = [target.name for target in results.run.targets]
    panels = [
        *map(_delay_panel, _by_question(study)),
        *(_figure_panel(table, study, order) for table in study.figures),
    ]
    if study.claims:
        panels.append(Panel("The claims as a table", "", table=claims_table(study), folded=True))
    context = {"study": study, "counts": outcome_counts(study), "found": found, "badge": badge}
    intro = " ".join(filter(None, [stand_ins(results), f"The study: {study.citation}"]))
    return Section("study", study_heading(study), intro, panels, "study.html.j2", context)


def stand_ins(results: Results) -> str:
    """Which of our servers takes the place of which of the study's."""
    originals = results.study.originals if results.study else {}
    clauses = [
        f"{target.name}{f' ({target.title})' if target.title else ''} "
        f"{'for' if place else 'stands in for'} {originals[target.name]}"
        for place, target in enumerate(t for t in results.run.targets if t.name in originals)
    ]
    return f"Here {'; '.join(clauses)}." if clauses else ""


def study_heading(study: StudyResult) -> str:
    return "Against the study" if study.claims or study.figures else "The study"


def outcome_counts(study: StudyResult) -> str:
    """The study's title, and how many of its claims had each outcome."""
    sentences = [f"{study.title}."]
    for name, findings in (
        ("which is ahead", [claim.direction for claim in study.claims]),
        ("the size of the gap", [claim.size for claim in study.claims if claim.size]),
    ):
        if counts := Counter(badge(finding).text for finding in findings).most_common():
            outcomes = ", ".join(f"{count} {word}" for word, count in counts)
            sentences.append(f"Claims about {name}: {outcomes}.")
    return " ".join(sentences)


def badge(finding: Finding) -> Badge:
    if finding.doubt == "untestable-here":
        return Badge("untestable here", "plain")
    return Badge(finding.outcome, _TONES[finding.outcome])


def found(claim: ClaimResult) -> str:
    """What this run measured, with the ratio the same way up as in the rest of the report."""
    if not claim.ratio.value or claim.direction.doubt == "failures":
        return ""
    subject, other = sides_of(claim)[:: -1 if claim.inverted else 1]
    ratio = figures.ratio(claim.ratio.inverse() if claim.inverted else claim.ratio)
    where = f" at {claim.users} users" if claim.users and not claim.against_users else ""
    return (
        f"On {claim.label or claim.plan}{where}, "
        f"{_IN_WORDS[claim.metric].format(subject, ratio.value, other)}{ratio.bracket}"
        f"{_by(claim.generator)}."
    )


def _by(generator: str) -> str:
    return ", measured with wrk" if generator == "wrk" else ""


def claims_table(study: StudyResult) -> Table:
    """The findings in plain text, for outputs that have no room for more."""

    def finding(each: Finding | None) -> str:
        if each is None:
            return figures.UNKNOWN
        text = badge(each).text
        return f"{text}. {each.reason}" if each.doubt else text

    rows: list[list[Entry]] = [
        [claim.says, finding(claim.direction), finding(claim.size), found(claim)]
        for claim in study.claims
    ]
    return Table(["Claim", "Direction", "Size", "This run"], rows, text_columns=4)


def _figure_panel(table: FigureTable, study: StudyResult, order: list[str]) -> Panel:
    """`order` has the run's targets. A later one goes over an earlier one, as elsewhere."""
    first = next((name for name in order if name in (table.against, table.target)), None)
    inverted = first == table.target
    step = -1 if inverted else 1
    under, over = (table.against, table.target)[::step]
    lengths_vary = len({row.level.requests for row in table.rows}) > 1
    rows: list[list[Entry]] = [
        [
            study_level(row.level, lengths_vary),
            *(f"{value:,.10g}" for value in row.published[::step]),
            figures.number(row.published_ratio**step),
            _ours(row, row.our_ratio.inverse() if inverted else row.our_ratio),
        ]
        for row in table.rows
    ]
    theirs = [study.originals.get(name, name) for name in (under, over)]
    headings = ["Level", *theirs, "The study's ratio", "Our ratio"]
    caption = (
        f"The study's own figures, in {table.unit}. Its ratio is its second server over its "
        f"first, and ours is {over} over {under}{_by(table.generator)}."
    )
    return Panel(
        f"Published {NOUNS[metric_of_study(table.metric).name]}: {table.plan}",
        f"{caption} {table.note}" if table.note else caption,
        table=Table(headings, rows),
        folded=len(rows) > _MOST_ROWS_UNFOLDED,
    )


def _ours(row: FigureRow, ratio: Estimate) -> Entry:
    if row.our_level is None:
        return "not run"
    note = "" if row.our_level == row.level else f"at {row.our_level.requests:,} requests"
    return Noted(figures.ratio(ratio), note)


def delay_sentences(study: StudyResult | None, plan: str) -> list[str]:
    """The delays in `plan`, at the heaviest level."""
    sentences = []
    for delays in _by_question(study) if study else []:
        last = delays[-1]
        if last.plan == plan:
            costs = listed(_cost(each) for each in delays if each.level == last.level)
            load = study_level(last.level, lengths_vary=False)
            sentences.append(f"{last.says} delayed {last.label} by {costs}, with {load}.")
    return sentences


def _by_question(study: StudyResult) -> list[list[Delay]]:
    return list(grouped(study.delays, lambda d: (d.says, d.label, d.plan, d.against)).values())


def _cost(delay: Delay) -> str:
    added = figures.estimate(delay.added_ms)
    return f"{added.value} ms{added.bracket} on {delay.target}"


def _delay_panel(delays: list[Delay]) -> Panel:
    first = delays[0]
    lengths_vary = len({delay.level.key[1] for delay in delays}) > 1
    rows: list[list[Entry]] = [
        [
            study_level(delay.level, lengths_vary),
            TargetName(delay.target),
            *map(figures.estimate, (delay.without_ms, delay.with_ms, delay.added_ms)),
        ]
        for delay in delays
    ]
    headings = ["Level", "Target", f"In {first.against}", f"In {first.plan}", "Delay"]
    caption = (
        f"The mean time of {first.label} in milliseconds, and how much longer it was in "
        f"{first.plan}. Where the interval includes 0, this run cannot tell that there is a delay."
    )
    title = f"{first.says}: the delay to {first.label}"
    return Panel(title, caption, table=Table(headings, rows, text_columns=2), wide=True)
