"""The run beside its study: claims, figures and delays, and what differs."""

from collections import Counter

from stackmeter.analysis.metrics import METRICS
from stackmeter.analysis.results import (
    ClaimResult,
    Delay,
    FigureRow,
    FigureTable,
    Finding,
    StudyResult,
)
from stackmeter.analysis.trials import grouped
from stackmeter.analysis.warnings.wording import listed
from stackmeter.report import figures
from stackmeter.report.blocks import Badge, Entry, Noted, Panel, Section, Table, TargetName, Tone
from stackmeter.report.loads import study_level

_TONES: dict[str, Tone] = {"reproduced": "good", "contradicted": "bad", "cannot tell": "unsure"}
_MOST_ROWS_UNFOLDED = 6


def study_section(study: StudyResult) -> Section:
    return Section(
        "study",
        study_heading(study),
        study.citation,
        [*map(_delay_panel, _by_question(study)), *map(_figure_panel, study.figures)],
        "study.html.j2",
        {"study": study, "counts": outcome_counts(study), "measure": measure, "badge": badge},
    )


def study_heading(study: StudyResult) -> str:
    return "Against the study" if study.claims or study.figures else "The study"


def outcome_counts(study: StudyResult) -> str:
    """The study's title, and how many of its claims had each outcome."""
    sentences = [f"{study.title}."]
    for name, findings in (
        ("Directions", [claim.direction for claim in study.claims]),
        ("Sizes", [claim.size for claim in study.claims if claim.size]),
    ):
        if counts := Counter(badge(finding).text for finding in findings).most_common():
            sentences.append(f"{name} claimed: {', '.join(f'{n} {word}' for word, n in counts)}.")
    return " ".join(sentences)


def badge(finding: Finding) -> Badge:
    if finding.doubt == "untestable-here":
        return Badge("untestable here", "plain")
    return Badge(finding.outcome, _TONES[finding.outcome])


def measure(claim: ClaimResult) -> str:
    """What the claim's ratio is of."""
    sides = f"{claim.target} over {claim.against}"
    if claim.target == claim.against:
        sides = f"{claim.target} under one load over another"
    sides += " under wrk" if claim.generator == "wrk" else ""
    return f"{claim.label or claim.plan}, {METRICS[claim.metric].noun}: {sides}"


def claims_table(study: StudyResult) -> Table:
    """The findings in plain text, for outputs that have no room for more."""

    def finding(found: Finding | None) -> str:
        if found is None:
            return figures.UNKNOWN
        text = badge(found).text
        return f"{text}. {found.reason}" if found.doubt else text

    rows: list[list[Entry]] = [
        [
            claim.says,
            finding(claim.direction),
            finding(claim.size),
            measure(claim),
            figures.ratio(claim.ratio),
        ]
        for claim in study.claims
    ]
    return Table(["Claim", "Direction", "Size", "Ratio of", "This run"], rows, text_columns=4)


def _figure_panel(table: FigureTable) -> Panel:
    lengths_vary = len({row.level.requests for row in table.rows}) > 1
    rows: list[list[Entry]] = [
        [
            study_level(row.level, lengths_vary),
            *(f"{value:,.10g}" for value in row.published),
            figures.number(row.published_ratio),
            _ours(row),
        ]
        for row in table.rows
    ]
    # A target has a mark only if it was in the run.
    both_ran = any(row.our_level for row in table.rows)
    sides = [TargetName(name) if both_ran else name for name in (table.against, table.target)]
    headings: list[Entry] = ["Level", *sides, "Its ratio", "Ours"]
    caption = (
        f"The study's figures, in {table.unit}, under the targets that stand in for its servers. "
        f"Ratios are {table.target} over {table.against}."
    )
    caption += " Ours are measured with wrk." if table.generator == "wrk" else ""
    return Panel(
        f"Published {METRICS[table.metric].noun}: {table.plan}",
        f"{caption} {table.note}" if table.note else caption,
        table=Table(headings, rows),
        folded=len(rows) > _MOST_ROWS_UNFOLDED,
    )


def _ours(row: FigureRow) -> Entry:
    if row.our_level is None:
        return "not run"
    note = "" if row.our_level == row.level else f"at {row.our_level.requests:,} requests"
    return Noted(figures.ratio(row.our_ratio), note)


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
