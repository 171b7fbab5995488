"""The run beside its study: claims, figures and delays, and what differs."""

from collections import Counter

from stackmeter.analysis.metrics import METRICS
from stackmeter.analysis.results import ClaimResult, FigureRow, FigureTable, Finding, StudyResult
from stackmeter.report import figures
from stackmeter.report.blocks import Badge, Entry, Noted, Panel, Section, Table, TargetName, Tone
from stackmeter.report.loads import study_level
from stackmeter.report.sections.delays import delay_panels

_TONES: dict[str, Tone] = {"reproduced": "good", "contradicted": "bad", "cannot tell": "unsure"}
_MOST_ROWS_UNFOLDED = 6


def study_section(study: StudyResult) -> Section:
    return Section(
        "study",
        study_heading(study),
        study.citation,
        [*delay_panels(study), *map(_figure_panel, study.figures)],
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
