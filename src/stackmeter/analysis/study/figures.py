"""A study's published tables beside this run's figures."""

from stackmeter.analysis.comparisons import compare
from stackmeter.analysis.evidence import Evidence
from stackmeter.analysis.results import Estimate, FigureRow, FigureTable
from stackmeter.analysis.study.claims import side_of
from stackmeter.config.study import Figures, Scale


def figure_table(figures: Figures, scale: Scale, evidence: Evidence | None) -> FigureTable:
    """As ratios, since absolute figures from other machines say little."""
    against, target = figures.values
    over, under = (side_of(evidence, name, figures.metric) for name in (target, against))
    parts = compare(figures.plan, under, over).parts if over and under else []
    ours = {part.level: part.ratio.estimate() for part in parts if part.level and part.ratio}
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
                our_ratio=ours[nearest] if nearest else Estimate(value=None),
            )
        )
    return FigureTable(
        **figures.model_dump(include={"plan", "metric", "unit", "note"}),
        against=against,
        target=target,
        rows=rows,
        generator=over.source.generator if over else "jmeter",
    )
