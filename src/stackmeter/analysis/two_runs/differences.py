"""List what differs between two runs besides their figures."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from pydantic import BaseModel

from stackmeter.analysis.results import Difference
from stackmeter.store.records import Manifest, PlanRecord, TargetRecord

# These choose the order of trials or what is said of them, and so cannot move a rate.
_IMMATERIAL = {"seed", "study", "fail_if_slower", "fail_if_worse", "if_undecided", "cross_check"}
_ONLY_DESCRIBE_A_TARGET = {"notes", "revision", "commit_subject", "committed"}


def differences(old: Manifest, new: Manifest, targets: Mapping[str, str]) -> list[Difference]:
    """`targets` maps the old run's names to the new one's."""
    found = [
        *_between("environment", None, old.environment, new.environment),
        *_between("settings", None, old.settings, new.settings, _IMMATERIAL),
    ]
    for name, before, after in (
        ("targets", [targets.get(t.name, t.name) for t in old.targets], _names(new.targets)),
        ("plans", _names(old.plans), _names(new.plans)),
    ):
        if set(before) != set(after):
            was, now = ", ".join(before), ", ".join(after)
            found.append(Difference(kind="settings", subject=None, name=name, old=was, new=now))
    later_targets = {target.name: target for target in new.targets}
    for target in old.targets:
        if later := later_targets.get(targets.get(target.name, "")):
            unknown = set() if target.commit and later.commit else {"commit", "dirty"}
            unknown |= {"command", "env"} if None in (target.env, later.env) else set()
            ignored = _ONLY_DESCRIBE_A_TARGET | unknown
            found += _between("target", later.name, target, later, ignored)
    later_plans = {plan.name: plan for plan in new.plans}
    for plan in old.plans:
        if later_plan := later_plans.get(plan.name):
            found += _between("plan", plan.name, plan, later_plan, {"levels", "samples"})
    return found


def _names(records: Sequence[TargetRecord] | Sequence[PlanRecord]) -> list[str]:
    return [each.name for each in records]


def _between(
    kind: str, subject: str | None, old: BaseModel, new: BaseModel, ignored: set[str] | None = None
) -> Iterator[Difference]:
    before, after = (dict(_flat(each.model_dump(exclude=ignored))) for each in (old, new))
    for name in before | after:
        if before.get(name) != after.get(name):
            yield Difference(
                kind=kind, subject=subject, name=name, old=before.get(name), new=after.get(name)
            )


def _flat(fields: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, value in fields.items():
        if isinstance(value, Mapping):
            yield from _flat(value, f"{prefix}{name}.")
        elif isinstance(value, bool):
            yield prefix + name, str(value).lower()
        elif value is not None:
            yield prefix + name, f"{value:g}" if isinstance(value, float) else str(value)
