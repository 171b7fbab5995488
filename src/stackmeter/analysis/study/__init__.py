"""Set a run beside a study: its claims, figures and delays, and what differs."""

from stackmeter.analysis.results import FigureRow, FigureTable, StudyResult
from stackmeter.analysis.study.claims import judge_claims
from stackmeter.analysis.study.contrasts import Contrast, contrast, trials_at
from stackmeter.analysis.study.delays import delays_of
from stackmeter.analysis.study.differences import other_differences, scale_differences
from stackmeter.analysis.trials import Run
from stackmeter.config.study import Figures, Scale


def set_beside_study(run: Run) -> StudyResult | None:
    """A run with no study gives None."""
    study = run.manifest.study
    if study is None:
        return None
    return StudyResult(
        title=study.title,
        citation=study.citation,
        claims=judge_claims(study, run),
        figures=[_figure_table(each, study.plans[each.plan], run) for each in study.figures],
        delays=[delay for each in study.delays for delay in delays_of(each, run)],
        scale=scale_differences(study, run.manifest.plans),
        differences=other_differences(study, run.manifest),
        originals=study.targets,
    )


def _figure_table(figures: Figures, scale: Scale, run: Run) -> FigureTable:
    """As ratios, since absolute figures from other machines say little."""
    against, target = figures.values
    over, under = (trials_at(run, figures.plan, name) for name in (target, against))
    contrasts = contrast(run, over, under, figures.metric)
    ours = contrasts.levels
    rows = []
    for level, first, second in zip(figures.levels(scale), *figures.values.values(), strict=True):
        gaps = {at: abs(at.requests - level.requests) for at in ours if at.users == level.users}
        nearest = min(gaps, key=gaps.__getitem__, default=None)
        rows.append(
            FigureRow(
                level=level,
                published=[first, second],
                published_ratio=second / first,
                our_level=nearest,
                our_ratio=(ours[nearest] if nearest else Contrast()).estimate(),
            )
        )
    return FigureTable(
        **figures.model_dump(include={"plan", "metric", "unit", "note"}),
        against=against,
        target=target,
        rows=rows,
        generator=contrasts.generator,
    )
