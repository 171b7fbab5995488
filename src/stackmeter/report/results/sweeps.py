"""The rows of `sweeps`: one for each parameter of a swept target on each plan, or of a plan."""

from collections.abc import Iterator, Mapping

from stackmeter.analysis.ranking import RankedSides
from stackmeter.analysis.results import Crossing, Estimate, SweepPoint, SweepResult
from stackmeter.analysis.sweeps import TargetSweep, along_the_axis, crossings, sweeps_among
from stackmeter.analysis.trials import grouped
from stackmeter.config.sweep import Variant
from stackmeter.report.results.rows import OF_SPEED, place_of, speed_of
from stackmeter.store.records import Manifest


def sweep_rows(manifest: Manifest, ranked: Mapping[str, RankedSides]) -> list[SweepResult]:
    rows: list[SweepResult] = []
    for target, variants in sweeps_among(manifest.targets).items():
        for plan, order in ranked.items():
            sweep = TargetSweep([*variants], order, manifest.settings.margin)
            rows += _of_target(plan, target, variants, sweep)
    for plan, variants in sweeps_among(manifest.plans).items():
        if variants.keys() & ranked.keys():
            rows += _of_plan(plan, variants, ranked, [each.name for each in manifest.targets])
    return rows


def _of_target(
    plan: str, target: str, variants: Mapping[str, Variant], sweep: TargetSweep
) -> Iterator[SweepResult]:
    """With several parameters, a value is enough if it is so with some values of the others."""
    enough = list(filter(sweep.is_enough, variants))
    for parameter in _parameters(variants):
        points = [
            _point(plan, name, sweep.best, sweep.ranked, variant, parameter)
            for name, variant in variants.items()
        ]
        for point in points:
            point.within_margin = point.target in enough
            if point.target in sweep.sound and sweep.is_beaten(point.target):
                point.verdict = "slower"
        by_value = grouped(points, lambda point: point.value)
        yield SweepResult(
            plan=plan,
            parameter=parameter,
            target=target,
            best=variants[sweep.best].values[parameter] if sweep.best else None,
            enough=next(
                (v for v, own in by_value.items() if any(p.within_margin for p in own)), None
            ),
            reference=sweep.best,
            points=points,
        )


def _of_plan(
    plan: str,
    variants: Mapping[str, Variant],
    ranked: Mapping[str, RankedSides],
    targets: list[str],
) -> Iterator[SweepResult]:
    for parameter in _parameters(variants):
        values = {name: variant.values[parameter] for name, variant in variants.items()}
        axis = along_the_axis([*values.values()])
        in_order = sorted(variants, key=lambda name: axis.index(values[name]))
        lines: dict[tuple[tuple[str, str], ...], list[str]] = {}  # by the others' values
        for name in in_order:
            lines.setdefault((*_others(variants[name], parameter).items(),), []).append(name)
        yield SweepResult(
            plan=plan,
            parameter=parameter,
            reference=targets[0],
            points=[
                _point(name, target, targets[0], ranked[name], variants[name], parameter)
                for name in in_order
                if name in ranked
                for target in targets
            ],
            crossings=[
                Crossing(
                    ahead=each.ahead,
                    overtaker=each.overtaker,
                    between=(values[each.before], values[each.after]),
                    others=dict(others),
                )
                for others, plans in lines.items()
                for each in crossings(plans, ranked)
            ],
        )


def _point(
    plan: str,
    target: str,
    reference: str | None,
    ranked: RankedSides,
    variant: Variant,
    parameter: str,
) -> SweepPoint:
    place = place_of(next(side for side in ranked.sides if side.name == target), 0)
    point = SweepPoint(
        value=variant.values[parameter],
        others=_others(variant, parameter),
        plan=plan,
        target=target,
        ratio=Estimate(value=None),
        note=place.note,
        lower_bound=place.lower_bound,
    )
    if reference and {target, reference} <= {*ranked.sound}:
        point.ratio = Estimate(value=1)
        if target != reference:
            decision = ranked.against(target, reference)
            point.ratio = speed_of(decision.comparison, bounded=False)
            point.verdict = OF_SPEED.get(decision.verdict)
    return point


def _parameters(variants: Mapping[str, Variant]) -> list[str]:
    return [*next(iter(variants.values())).values]


def _others(variant: Variant, parameter: str) -> dict[str, str]:
    return {key: value for key, value in variant.values.items() if key != parameter}
