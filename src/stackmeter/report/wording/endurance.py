"""What the servers did under unbroken load."""

from collections.abc import Iterator

from stackmeter.analysis.results import Results
from stackmeter.analysis.trials import grouped
from stackmeter.report import figures
from stackmeter.store.records import Endurance


def habits(results: Results, plan: str) -> list[str]:
    """A sentence for each target that did otherwise than in short turns."""
    found = (each for each in results.run.endurance if each.plan == plan and each.habit)
    by_target = grouped(found, lambda each: each.target).values()
    return [f"{own[0].target} {_habit(own[0])}." for own in by_target]


def endurance_notes(results: Results, plan: str) -> Iterator[str]:
    found = [each for each in results.run.endurance if each.plan == plan]
    if not (found and (settings := results.run.settings)):
        return
    lasted = figures.duration(settings.sustain)
    if any(each.habit for each in found):
        yield (
            f"That showed in {lasted} of unbroken load. Short turns would misread it, so {plan} "
            "was measured in unbroken stretches."
        )
    else:
        yield f"Unbroken load lasted {lasted}, and agreed with the short trials."


def _habit(found: Endurance) -> str:
    """To follow its target's name."""
    share = figures.percent(found.size)
    match found.habit:
        case "stalls":
            longest = figures.milliseconds(found.longest_ms)
            return (
                f"kept a few requests waiting for up to {longest} ms, which took {share} of its "
                "users' time"
            )
        case "works-on":
            return f"kept {figures.number(found.size, 2)} cores busy while it had no requests"
        case "slows" if found.after_seconds:
            return f"slowed to {share} after {figures.duration(found.after_seconds)} of steady load"
        case "slows":
            return f"kept up only {share} of the rate that it reached in short turns"
        case _:
            times = figures.number(found.size, 2)
            return f"served {times} times as much under steady load as in short turns"
