"""Each kind of caveat as a clause, such as "branch failed 12 of 2,400 requests"."""

from stackmeter.analysis import caveats
from stackmeter.analysis.caveats import AnswerMix, Caveat
from stackmeter.analysis.timings import LEAST_BEYOND
from stackmeter.report.wording.phrases import GENERATORS, listed
from stackmeter.store.records import AnswerOutline, UnlikeAnswers

_MOST_KEYS = 6
_NOT_MEASURED = {
    "one-target": "there is only one target, and so no baseline",
    "cut-short": "the run was cut short",
    "search": "a capacity search sends each target different rates",
    "url": "it is read only from targets that stackmeter starts, not from a URL",
    "usage-unknown": "the processes of {} could not be read",
}
_DIFFERENCES = {
    "status": "with another status",
    "url": "from another URL",
    "type": "with another type",
    "size": "with a far different size",
    "keys": "with other JSON",
}


def clause(caveat: Caveat) -> str:
    name = caveat.target
    match caveat:
        case caveats.GeneratorBound():
            generator = GENERATORS[caveat.generator]
            return f"{generator} was the limit for {name}, whose figure is only a lower bound"
        case caveats.SlowedAlike():
            return "the load generator was the limit, which can hide a difference"
        case caveats.CapacityAtLeast():
            return f"the capacity of {name} is only a lower bound"
        case caveats.Paced():
            return f"the plan set the rate of {name}, so equal rates do not show equal servers"
        case caveats.GeneratorsDisagree():
            return (
                f"JMeter read a ratio of {caveat.speed_under_jmeter:.2f} and wrk "
                f"{caveat.speed_under_wrk:.2f}, which JMeter's own cost does not explain"
            )
        case caveats.BurstsOnly():
            return "it is known only from short trials, and this plan needed unbroken load"
        case caveats.BelowClock():
            resolution = f"{caveat.resolution_ms:g} ms"
            return f"{caveat.metric} is under {resolution}, which is too quick for the clock"
        case caveats.TooFewRequests():
            return (
                f"a trial has {caveat.count:,.0f} such requests, and {caveat.metric} needs "
                f"{caveat.needed:,} so that {LEAST_BEYOND} lie beyond it"
            )
        case caveats.NotMeasured():
            return _NOT_MEASURED[caveat.because].format(name)
    return f"{name} {deed(caveat)}"


def deed(caveat: Caveat) -> str:
    """What a target did, to follow its name."""
    match caveat:
        case caveats.FailedRequests(failed=failed, requests=requests):
            count = f"{failed:,} of {requests:,} requests"
            if caveat.generator_ran_out:
                return f"was not sent {count}, as the generator ran out of ports or files"
            return f"failed {count}"
        case caveats.UnsentArrivals():
            return f"was never sent {caveat.unsent:,} of {caveat.due:,} arrivals"
        case caveats.NoResult(lacking=lacking, levels=levels):
            return "gave no result" + f" at {lacking} of {levels} levels" * (lacking < levels)
        case caveats.NoCapacity(empty=empty, searches=searches):
            some = f" in {empty} of {searches} searches" * (empty < searches)
            return f"met {caveat.objective} at no rate{some}"
        case caveats.ChangedAnswers():
            first, later = _mix(caveat.first), _mix(caveat.later)
            return f"first answered {caveat.label!r} with {first}, and later with {later}"
        case caveats.OtherAnswers():
            return _unlike(caveat)
        case caveats.BusyWhileIdle():
            return f"kept {caveat.cores:.2f} cores busy while it had no requests"
    raise NotImplementedError(f"{type(caveat).__name__} has no wording")


def _unlike(caveat: caveats.OtherAnswers) -> str:
    seen, label = caveat.seen, caveat.label
    if not isinstance(seen, UnlikeAnswers):
        theirs, ours = map(_mix, seen)
        return f"answered {label!r} with {ours}, and {caveat.baseline} with {theirs}"
    return (
        f"answered {label!r} {_DIFFERENCES[seen.difference]}: "
        f"{_outline(seen.of_target)}, where {caveat.baseline} gave {_outline(seen.of_baseline)}"
    )


def _mix(answers: AnswerMix) -> str:
    kinds = " or ".join(" ".join(kind).strip() for kind in answers.kinds[:2])
    return f"{kinds} of {answers.size:,.0f} bytes"


def _outline(answer: AnswerOutline) -> str:
    text = f"{answer.status} {answer.content_type}".strip() + f" of {answer.size:,} bytes"
    text += f" from {answer.final_path}" if answer.final_path else ""
    more = [f"{len(answer.keys) - _MOST_KEYS} more"] if answer.keys[_MOST_KEYS:] else []
    return text + (f" (keys: {listed(answer.keys[:_MOST_KEYS] + more)})" if answer.keys else "")
