"""What one kind of request loses to the others, on each target."""

from stackmeter.analysis.results import Delay, StudyResult
from stackmeter.analysis.trials import grouped
from stackmeter.analysis.warnings.wording import listed
from stackmeter.report import figures
from stackmeter.report.blocks import Entry, Panel, Table, TargetName
from stackmeter.report.loads import study_level


def delay_panels(study: StudyResult) -> list[Panel]:
    return [_panel(delays) for delays in _by_question(study)]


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


def _panel(delays: list[Delay]) -> Panel:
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
