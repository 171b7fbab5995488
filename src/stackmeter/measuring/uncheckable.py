"""Limits that a run could never check, which are refused before any load."""

from collections import Counter
from collections.abc import Iterator, Sequence

from stackmeter.analysis.timings import PERCENTILES, requests_needed
from stackmeter.config.comparison import ComparisonKeys
from stackmeter.config.loads import CapacitySearch, Level, Rate
from stackmeter.config.options import Options
from stackmeter.config.target import Target
from stackmeter.jmeter.plan import Plan

# One iteration may then send a request any number of times.
_REPEATING = ("LoopController", "WhileController", "ForeachController", "RunTime")


def uncheckable(
    comparison: ComparisonKeys, targets: Sequence[Target], plans: Sequence[Plan], options: Options
) -> Iterator[str]:
    """Each with its cause and its remedy."""
    if comparison.fail_if_slower is None and not comparison.fail_if_worse:
        return
    key = options.key("fail-if-worse" if comparison.fail_if_worse else "fail-if-slower")
    if len(targets) == 1:
        yield (
            f"{key} sets a target against a baseline, and {targets[0].name} is the only target. "
            "Add the baseline before it, or leave the limit out."
        )
    yield from _on_targets(comparison, targets, key)
    for plan in plans:
        yield from _on_plan(comparison, plan, key, options)


def _on_targets(comparison: ComparisonKeys, targets: Sequence[Target], key: str) -> Iterator[str]:
    for target in targets[1:]:
        if target.url and target.is_same_as(targets[0]):
            yield (
                f"{key} would set {target.name} against itself, since {targets[0].name} has the "
                "same URL. Give the URL of the other service."
            )
    of_processes = [name for name in comparison.fail_if_worse if name in ("cpu", "memory")]
    if of_processes and (by_url := [target.name for target in targets if target.url]):
        yield (
            f"{key} has a limit on {' and '.join(of_processes)}, which cannot be read from a URL, "
            f"as {by_url[0]} is. Give the target as a command, or leave that limit out."
        )


def _on_plan(comparison: ComparisonKeys, plan: Plan, key: str, options: Options) -> Iterator[str]:
    keys, limits = plan.scenario.keys, comparison.fail_if_worse
    if keys.rounds == 1:
        yield (
            f"{key} cannot be checked on plan {plan.name}, since one round cannot show how much "
            f"trials vary. Raise {options.key('rounds')}, or leave it unset."
        )
    if isinstance(plan.load, CapacitySearch):
        if others := [name for name in limits if name != "throughput"]:
            yield (
                f"{key} has a limit on {others[0]}, but the capacity search of plan {plan.name} "
                "sends each target different rates. Limit only throughput, or run at a fixed rate."
            )
        return
    if not (sent := _most_in_an_iteration(plan)):
        return
    label, times = sent.most_common()[-1]
    asked: list[tuple[str, str, int]] = [
        (name, f"'{label}'", times) for name in limits if name in PERCENTILES
    ]
    if keys.percentile and comparison.fail_if_slower is not None:
        asked.append((f"p{keys.percentile}", "its requests", sent.total()))
    counted = [level for level in plan.load.levels if isinstance(level, Level | Rate)]
    if not (asked and counted):
        return
    name, whose, times = max(asked, key=lambda each: requests_needed(each[0]) / each[2])
    shortest, needed = min(counted, key=lambda level: level.requests), requests_needed(name)
    if shortest.requests * times < needed:
        least = -(-needed // times)
        remedy = (
            f"{options.key('duration')} to {least / shortest.rate:.3g} s"
            if isinstance(shortest, Rate)
            else f"{options.key('requests')} to {least}"
        )
        yield (
            f"A limit on {name} needs {needed} requests in each trial, and plan {plan.name} sends "
            f"{shortest.requests * times} of {whose}. Raise {remedy}, or put the limit on mean."
        )


def _most_in_an_iteration(plan: Plan) -> Counter[str]:
    """By label. Empty where only the running plan can tell."""
    nodes = [node for group in plan.groups_of("load") for node in group.node.descendants()]
    if any(node.kind.endswith(_REPEATING) for node in nodes):
        return Counter()
    labels = {label for group in plan.groups_of("load") for label in group.labels}
    return Counter(node.name for node in nodes if node.name in labels)
