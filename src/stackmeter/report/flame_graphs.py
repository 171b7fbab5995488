"""Turn profiles into the trees that `templates/flame_graph.js` draws."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field

from stackmeter.analysis.results import Explanation
from stackmeter.report.text import one_line
from stackmeter.store.profiles import Frame, Profile

_NARROWEST = 0.001  # of a request. Anything thinner is left in its caller.
_DEEPEST = 300  # calls


@dataclass
class _Call:
    """A function, as it is reached by one chain of callers."""

    name: str
    place: str
    caller: int | None  # its position in the list, always an earlier one
    times: list[float]  # CPU µs a request with all that it calls, for each target
    verdict: str = ""  # on the function's own time, wherever it is called


@dataclass(frozen=True)
class FlameGraph:
    """Of one target, or of the baseline and a target laid over each other."""

    targets: list[str]
    calls: list[dict[str, object]] = field(repr=False)


def flame_graphs(
    baseline: Profile | None, target: Profile | None, rows: Sequence[Explanation]
) -> list[FlameGraph]:
    """One where the functions can be matched, and otherwise one for each that has a profile."""
    profiles = [each for each in (baseline, target) if each and each.microseconds_by_stack()]
    if len(profiles) == 2 and (_mostly_in(*profiles) or _mostly_in(*reversed(profiles))):
        return [_graph(profiles, rows)]
    return [_graph([each], ()) for each in profiles]


def place_of(function: Frame | Explanation) -> str:
    return ":".join(str(part) for part in (function.file, function.line) if part)


def _mostly_in(profile: Profile, other: Profile) -> bool:
    """Whether most of its time is in code that the other has too, and not in another framework."""
    files, times = {frame.file for frame in other.frames}, profile.microseconds_by_stack()
    shared = sum(time for stack, time in times.items() if files >= {f.file for f in stack})
    return profile.runtime == other.runtime and shared > sum(times.values()) / 2


def _graph(profiles: Sequence[Profile], rows: Sequence[Explanation]) -> FlameGraph:
    verdicts = {(row.name, row.file): row.verdict for row in rows if row.kind == "function"}
    calls = [_Call("the whole request", "", None, [0] * len(profiles))]
    positions: dict[tuple[int, str, str | None], int] = {}
    for side, profile in reversed([*enumerate(profiles)]):  # the target's lines are today's
        for stack, time in profile.microseconds_by_stack().items():
            calls[at := 0].times[side] += time
            for frame in stack[:_DEEPEST]:
                caller, at = at, positions.setdefault((at, frame.name, frame.file), len(calls))
                if at == len(calls):
                    texts = one_line(frame.name), one_line(place_of(frame))
                    verdict = verdicts.get((frame.name, frame.file), "")
                    calls.append(_Call(*texts, caller, [0] * len(profiles), verdict))
                calls[at].times[side] += time
    least = _NARROWEST * max(calls[0].times)
    kept = [at for at, call in enumerate(calls) if max(call.times) >= least]
    moved: dict[int | None, int] = {old: new for new, old in enumerate(kept)}
    return FlameGraph(
        [one_line(each.target) for each in profiles],
        [
            asdict(call)
            | {"caller": moved.get(call.caller), "times": [round(t, 3) for t in call.times]}
            for call in (calls[at] for at in kept)
        ],
    )
