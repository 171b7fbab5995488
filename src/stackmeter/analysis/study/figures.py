"""A published table beside this run, as ratios: absolute figures from other machines say little."""

from stackmeter.analysis.results import FigureRow, FigureTable
from stackmeter.analysis.study.contrasts import Contrast, Readings
from stackmeter.config.study import Figures, Scale


def figure_table(figures: Figures, scale: Scale, readings: Readings) -> FigureTable:
    against, target = figures.values
    over, under = (readings.trials_of(figures.plan, name) for name in (target, against))
    ours = readings.contrast(over, under, figures.metric).levels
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
    )
