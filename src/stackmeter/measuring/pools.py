"""Give a server that adds a worker for each user the time to do so, before it is timed."""

import math
from collections.abc import Iterator, Sequence
from itertools import compress, pairwise

from stackmeter.config.loads import AnyLevel
from stackmeter.measuring.steps import Step
from stackmeter.measuring.visit import Visit
from stackmeter.store.records import Trial

_FILLING_SECONDS = 1.5  # Apache adds workers once a second
_NEARLY_FULL = 0.8  # of a pool's size


def fill_pools(visit: Visit, level: AnyLevel) -> Iterator[Step]:
    """A server with fewer threads than users may be adding a worker for each, slowly."""
    for name, target in visit.targets.items() if visit.warmup_limit else ():
        own = [t for t in visit.history if t.target == name and _threads(t)]
        now = [trial for trial in own if trial.start == visit.start]
        if not now or target.reset or not 1 < _threads(now[-1]) <= (level.users or 0):
            continue
        if level == visit.plan.load.levels[0] and not _has_grown(now[0], now[-1]):
            continue  # it would have begun to grow in its warm-up
        is_full = _threads(now[-1]) >= _NEARLY_FULL * _pool_size(own, visit.warmup_limit)
        spent = sum(trial.seconds for trial in visit.of("filling", name, level))
        if not is_full and spent < visit.warmup_limit:
            yield visit.unbroken("filling", name, level, min(_FILLING_SECONDS, visit.warmup_limit))


def _pool_size(trials: Sequence[Trial], warmup_limit: float) -> float:
    """Where it stopped short of its users, or infinity.

    A pool that grows does so by fits, and shrinks while it rests. So it must stop twice in a row,
    and not have grown much since.
    """
    stops = [
        after.kind in ("filling", "stretch")
        and before.start == after.start
        and after.seconds >= min(1, warmup_limit / 2)
        and _threads(after) <= min(_threads(before), after.level.users or 0)
        for before, after in pairwise(trials)
    ]
    if any(_has_grown(trials[0], later) for later in trials):
        stops = [earlier and later for earlier, later in pairwise([False, *stops])]
    sizes = [_threads(trial) for trial in trials]
    places = compress(range(1, len(sizes)), stops)
    lasting = (sizes[at] for at in places if sizes[at] >= _NEARLY_FULL * max(sizes[at:]))
    return min(lasting, default=math.inf)


def _has_grown(earlier: Trial, later: Trial) -> bool:
    """One more thread may be a helper's."""
    return _threads(later) - _threads(earlier) >= 2


def _threads(trial: Trial) -> int:
    return (trial.target_usage and trial.target_usage.threads) or 0
