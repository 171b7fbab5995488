"""How a run departs from the study that it repeats."""

from collections.abc import Iterable, Iterator, Sequence

from stackmeter.analysis.bottleneck import cores_for_targets
from stackmeter.analysis.loads import judging
from stackmeter.config.study import Scale, Study
from stackmeter.store.records import Manifest, PlanRecord


def scale_differences(study: Study, plans: Sequence[PlanRecord]) -> list[str]:
    """A sentence for each plan whose load was not the study's."""
    run = {plan.name: plan for plan in plans}
    sentences = []
    for name, scale in study.plans.items():
        if name not in run:
            sentences.append(f"{name} was not run.")
        elif not judging(run[name]).fixed_users:
            sentences.append(f"{name} ran at arrival rates (the study: a fixed number of users).")
        elif departures := list(_departures(run[name], scale)):
            sentences.append(f"{name} ran with {'; '.join(departures)}.")
    return sentences


def other_differences(study: Study, manifest: Manifest) -> list[str]:
    sentences = []
    for target in manifest.targets:
        if original := study.targets.get(target.name):
            versions = ", ".join(f"{name} {version}" for name, version in target.versions.items())
            ours = f"{target.name} ({versions})" if versions else target.name
            sentences.append(" ".join([f"{ours} stands in for: {original}.", *target.notes]))
    if cores := cores_for_targets(manifest.environment):
        sharing = "" if manifest.environment.target_cpus else ", shared with the generator"
        sentences.append(
            f"The targets had {cores} cores{sharing}."
            if cores > 1
            else f"The targets had one core{sharing}, which hides any gain from threads or workers."
        )
    return sentences + study.differences


def _departures(plan: PlanRecord, scale: Scale) -> Iterator[str]:
    for noun, ours, theirs in (
        ("users", {level.users for level in plan.levels if level.users}, scale.users),
        ("requests a trial", {level.requests for level in plan.levels}, scale.requests),
    ):
        if not ours.issuperset(theirs):
            yield f"{_counts(ours)} {noun} (the study: {_counts(theirs)})"
    if scale.keepalive not in (None, plan.keepalive):
        yield f"keep-alive {'on' if plan.keepalive else 'off'}, unlike the study"
    for name, value in scale.properties.items():
        if plan.properties.get(name) != value:
            setting = plan.properties.get(name, "the plan's default")
            yield f"{name} = {setting} (the study: {value})"


def _counts(counts: Iterable[int]) -> str:
    return ", ".join(map(str, sorted(counts)))
