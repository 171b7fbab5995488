"""The sentences that say why a target is slower, or why profiling could not tell."""

from collections.abc import Sequence

from stackmeter.analysis.profiles import LEAST_SHARE, FunctionChange, ProfileComparison
from stackmeter.analysis.results import Estimate, Results
from stackmeter.analysis.trials import grouped
from stackmeter.config.options import Options
from stackmeter.report import figures
from stackmeter.report.text import shortened
from stackmeter.report.wording.phrases import listed
from stackmeter.store.profiles import Frame, Obstacle, Profile

_LONGEST_NAME = 80
_MICROSECONDS = "\N{MICRO SIGN}s"
_ALL_OF_IT = 0.95
_MOST_OF_A_KIND = 3


def why_sentences(results: Results, plan: str, target: str | None = None) -> list[str]:
    """The first few functions, the first few queries, and what was found of the whole."""
    rows = [row for row in results.explanations if row.message]
    kinds = (
        [row for row in results.profiled if row.finding == "waiting"],
        [row for row in rows if row.kind == "function"],
        [row for row in rows if row.kind != "function"],
        [row for row in results.profiled if row.finding != "waiting" and row.message],
    )
    found = (
        [row.message for row in own if row.plan == plan and target in (None, row.target)]
        for own in kinds
    )
    return list(dict.fromkeys(each for own in found for each in own[:_MOST_OF_A_KIND]))


def of_function(function: FunctionChange, share: float | None) -> str:
    change, way = function.change, "more"
    if function.verdict == "better":
        value, low, high = (-(end or 0) for end in (change.value, change.high, change.low))
        change, way = Estimate(value=value, low=low, high=high), "less"
    size, subject = figures.estimate(change), _named(function.frame)
    if function.caller:
        subject += f", called from {_named(function.caller)},"
    part = ""
    if share:
        part = f": {'about all' if share > _ALL_OF_IT else figures.percent(share)} of the change"
    return f"{subject} uses {size.value} {_MICROSECONDS} {way} CPU a request{size.bracket}{part}."


def of_cpu(found: ProfileComparison) -> str:
    each = found.cpu.comparison
    old, new = map(figures.number, each.values)
    return f"{each.target} uses {new} {_MICROSECONDS} of CPU a request, and {each.baseline} {old}."


def of_waiting(found: ProfileComparison) -> str:
    return (
        f"The server is waiting: its CPU time does not explain the loss. {of_cpu(found)} Look for "
        "a sleep, a lock, a slow query or a call to another service."
    )


def of_no_function(found: ProfileComparison) -> str:
    if found.cpu.verdict in ("better", "worse"):
        return f"{of_cpu(found)} No single function is shown to account for that."
    least = figures.percent(LEAST_SHARE)
    return f"No function is shown to have changed by {least} of a request or more. {of_cpu(found)}"


def of_runtimes(found: ProfileComparison, baseline: Profile, target: Profile) -> str:
    runtimes = f"{target.runtime} and {baseline.runtime}"
    return f"{of_cpu(found)} They run on {runtimes}, so their functions are not compared."


def of_obstacles(profiles: Sequence[Profile], options: Options) -> str:
    reasons = grouped(
        profiles, lambda each: _reason(each.obstacle, options) if each.obstacle else ""
    )
    return " ".join(
        f"There is no profile of {listed(each.target for each in own)}: {reason}"
        for reason, own in reasons.items()
    )


def _named(frame: Frame) -> str:
    name = shortened(frame.name, _LONGEST_NAME)
    line = f":{frame.line}" if frame.line else ""
    return f"{name} ({shortened(frame.file, _LONGEST_NAME)}{line})" if frame.file else name


def _reason(obstacle: Obstacle, options: Options) -> str:
    detail = obstacle.detail.rstrip(".")
    own = "To use a profiler of your own, wrap the target's command in it, and set its stop-signal."
    kernel = "lacks perf events. Profile on another machine."
    if detail:
        kernel = (
            f"refuses perf, with perf_event_paranoid at {detail}. It needs `sudo sysctl "
            "kernel.perf_event_paranoid=2`, and in a container the capability PERFMON."
        )
    empty = "the profiler took too few samples, as it does of a server that is nearly idle."
    if detail:
        empty = (
            f"the profiler did not reach the server. Have its command add to {detail}, and not "
            "replace it."
        )
    return {
        "url": "a server that is already running cannot be given a profiler. Name its `command` "
        "in a Taurus file, in place of its url.",
        "runs-unchanged": "the plan runs unchanged, so its load cannot be sent in short turns. "
        "Give it an ordinary thread group.",
        "runtime": f"stackmeter has no profiler for {detail}. {own}",
        "kernel": f"this kernel {kernel}",
        "no-samples": empty,
        "failures": "its requests failed under the profiler. Its log may say why.",
        "out-of-time": "starting, warming and loading the servers took all of the time. "
        f"{options.key('explain')} set to true allows 45 s for each target.",
        "interrupted": "profiling was interrupted.",
        "error": f"{detail}. The verdict does not depend on it.",
    }[obstacle.code]
