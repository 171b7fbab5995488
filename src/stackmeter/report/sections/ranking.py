"""Where three or more targets stand against each other: as a sentence, and as a table."""

from collections.abc import Sequence
from itertools import pairwise, zip_longest

from stackmeter.analysis.results import Place, Ranking, Verdict
from stackmeter.analysis.trials import grouped
from stackmeter.report import figures
from stackmeter.report.blocks import Entry, Panel, Table, TargetName
from stackmeter.report.plan_view import NOT_COMPARED, PlanView
from stackmeter.report.sections.layout import badge_for
from stackmeter.report.wording.phrases import listed

_LONGEST_CHAIN = 5
_MOST_NAMED = 3
_LINKS: dict[Verdict | None, str] = {
    "faster": "is faster than",
    "slower": "is slower than",  # in the rounds that they share, where one missed some
    "equivalent": "is equivalent to",
    "inconclusive": "cannot be told apart from",
    None: "is ahead, with no verdict, of",
}


def ranking_sentences(plan: PlanView) -> list[str]:
    if not (ranking := _ranking(plan)):
        return []
    sound = [place for place in ranking.places if not place.set_aside]
    if not sound:
        return []
    clauses = [_order(sound), _bounds(sound), _set_aside(ranking.places[len(sound) :])]
    return [f"Ranked by {_measure(ranking)}, {'; '.join(filter(None, clauses))}."]


def ranking_panels(plan: PlanView) -> list[Panel]:
    if not (ranking := _ranking(plan)):
        return []
    rows: list[list[Entry]] = [
        [
            TargetName(place.target),
            figures.whole(place.tier),
            *_against_next(plan, place, behind),
        ]
        for place, behind in zip_longest(ranking.places, ranking.places[1:])
    ]
    table = Table(["Target", "Tier", "Over the next", "Verdict"], rows)
    caption = (
        f"By {_measure(ranking)}, the fastest first. Each ratio is a target's speed over that of "
        "the next. A verdict allows for every pair that might have been neighbours, so it can be "
        "more cautious than one against the baseline. A target is shown to be faster than all in "
        "lower tiers, and a chain of ties stays in one."
    )
    for note, alike in grouped(ranking.places, lambda place: place.note).items():
        if note:
            who = listed(place.target for place in alike)
            caption += f" {'Each of ' * (len(alike) > 1)}{who} {note}."
    return [Panel("Ranking", caption, table=table, wide=True)]


def _ranking(plan: PlanView) -> Ranking | None:
    return next((each for each in plan.results.rankings if each.plan == plan.name), None)


def _measure(ranking: Ranking) -> str:
    return ranking.measure + " under wrk" * (ranking.generator == "wrk")


def _order(places: Sequence[Place]) -> str:
    first, pairs = places[0].target, list(pairwise(places))
    if not pairs:
        return f"{first} is first"
    judged = any(ahead.verdict for ahead, _ in pairs)
    if len(places) <= _LONGEST_CHAIN:
        if not judged:
            return f"with no verdict, the order is {listed(place.target for place in places)}"
        links = (f"{_LINKS[ahead.verdict]} {behind.target}" for ahead, behind in pairs)
        return f"{first} {', which '.join(links)}"
    leaders = listed(place.target for place in places[:_MOST_NAMED])
    opening = f"the first of {len(places)} are {leaders}"
    if not judged:
        return f"{opening}, with no verdict"
    return f"{opening}; of the {len(pairs)} pairs of neighbours, {_counts(pairs)}"


def _counts(pairs: Sequence[tuple[Place, Place]]) -> str:
    alike = grouped(pairs, lambda pair: pair[0].verdict)
    differing = alike.get("faster", []) + [pair[::-1] for pair in alike.get("slower", [])]
    named = ", ".join(f"{ahead.target} over {behind.target}" for ahead, behind in differing)
    which = f" ({named})" if len(differing) <= _MOST_NAMED else ""
    counts = [
        (len(differing), f"differs{which}", f"differ{which}"),
        (len(alike.get("equivalent", [])), "is equivalent", "are equivalent"),
        (len(alike.get("inconclusive", [])), "cannot be told apart", "cannot be told apart"),
        (len(alike.get(None, [])), "has no verdict", "have no verdict"),
    ]
    return listed(f"{count} {one if count == 1 else many}" for count, one, many in counts if count)


def _bounds(places: Sequence[Place]) -> str:
    names = [place.target for place in places if place.lower_bound]
    if len(names) <= 1:
        return "".join(f"{name} may be faster than it reads" for name in names)
    who = listed(names) if len(names) <= _MOST_NAMED else f"{len(names)} targets"
    return f"{who} may be faster than they read"


def _set_aside(places: Sequence[Place]) -> str:
    if len(places) <= 1:
        return "".join(f"{place.target} is last because it {place.note}" for place in places)
    names = [place.target for place in places]
    who = listed(names) if len(names) <= _MOST_NAMED else f"{len(names)} others"
    return f"{who} are last because their figures cannot be trusted"


def _against_next(plan: PlanView, place: Place, behind: Place | None) -> tuple[Entry, Entry]:
    if failed := plan.failing.get(place.target):
        return "", badge_for(failed)
    if place.ahead_by is None or behind is None:
        return "", ""
    if behind.target in plan.failing:
        return "", badge_for(NOT_COMPARED)
    ratio = figures.ratio(place.ahead_by) if place.ahead_by.value else "unknown"
    return ratio, badge_for(place.verdict or "no verdict")
