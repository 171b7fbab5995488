"""Targets whose speed may not be earned: they changed their answers, or slowed the others."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from statistics import median

from stackmeter.analysis.bottleneck import cores_for_targets
from stackmeter.analysis.caveats import (
    AnswerMix,
    BusyWhileIdle,
    Caveat,
    ChangedAnswers,
    OtherAnswers,
    without,
)
from stackmeter.analysis.trials import Run, grouped, measured
from stackmeter.store.records import Trial, UnlikeAnswers

RESIZED = math.log(1.25)
FAR_RESIZED = math.log(4)
SLACK_BYTES = 8  # added to both sizes, so that a tiny answer may gain a digit or two
CHANGED_SHARE = 0.25  # of a label's answers
BUSY_WHILE_IDLE = 0.10  # of the targets' cores
MOST_IDLE_CORES = 0.5  # however many they have


@dataclass(frozen=True)
class _Answers:
    """One label's successful answers in some trials."""

    kinds: Counter[tuple[str, str]]  # by status and media type
    size: float  # the mean, in bytes

    def beyond(self, other: "_Answers") -> float:
        """The share that is of a kind that `other` lacks."""
        return sum(n for kind, n in self.kinds.items() if kind not in other.kinds) / self.count

    def unlike(self, other: "_Answers") -> float:
        """The share that would have to change kind for the two mixes to be the same."""
        return sum(
            max(0, n / self.count - other.kinds[k] / other.count) for k, n in self.kinds.items()
        )

    def growth(self, other: "_Answers") -> float:
        """In logs, from the size of `other`."""
        return math.log((self.size + SLACK_BYTES) / (other.size + SLACK_BYTES))

    @property
    def count(self) -> int:
        return self.kinds.total()

    @property
    def status_class(self) -> str:
        return self.kinds.most_common(1)[0][0][0][:1]

    @property
    def mix(self) -> AnswerMix:
        return AnswerMix(tuple(kind for kind, _ in self.kinds.most_common()), self.size)


@dataclass(frozen=True)
class _History:
    """How one target answered one label."""

    first: _Answers  # when it was verified
    warming: _Answers | None  # in its first trial of warm-up
    trials: list[_Answers]  # the measured ones
    overall: _Answers


def suspicions(run: Run, plan: str, target: str) -> list[Caveat]:
    trials = [trial for trial in run.trials if trial.plan == plan]
    return [*_of_answers(run, plan, trials, target), *_of_idle_cpu(run, trials, target)]


def _of_answers(run: Run, plan: str, trials: Sequence[Trial], target: str) -> Iterator[Caveat]:
    by_target = grouped((trial for trial in trials if trial.answers), lambda trial: trial.target)
    histories = {name: _histories(own) for name, own in by_target.items()}
    name, baseline = run.name(target), run.own_baseline or run.manifest.targets[0].name
    unlike: dict[str, UnlikeAnswers | tuple[AnswerMix, AnswerMix]] = {
        each.label: each
        for each in run.manifest.unlike_answers
        if (each.plan, each.target) == (plan, target)
    }
    changed = []
    for label, own in histories.get(target, {}).items():
        peers = {
            other: h[label] for other, h in histories.items() if other != target and label in h
        }
        if label in run.manifest.settings.may_differ or label in unlike:
            peers = {}  # they show nothing of how its answers may vary
        theirs = peers.get(baseline)
        if later := _changed(own, list(peers.values())):
            changed.append(ChangedAnswers(name, label, own.first.mix, later.mix, worse_by=math.inf))
        elif theirs and _is_unlike(own.overall, theirs.overall) and not _changed(theirs, [own]):
            unlike[label] = theirs.overall.mix, own.overall.mix
    yield from changed[:1]
    # Beside another run, a target is set against its earlier self and not against the baseline.
    for label, seen in unlike.items() if not run.age else ():
        if label not in run.manifest.settings.may_differ:
            yield OtherAnswers(name, label, baseline, seen, worse_by=math.inf)


def _changed(own: _History, peers: Sequence[_History]) -> _Answers | None:
    """A trial whose answers changed. The peers got the same data, so show how answers may vary."""
    for later in own.trials:
        if own.warming and all(_is_gone(early, later) for early in (own.first, own.warming)):
            return later
    for peer in peers:
        usual_share = max(each.beyond(peer.first) for each in peer.trials)
        usual_growth = max(abs(each.growth(peer.first)) for each in peer.trials)
        for later in own.trials:
            # An unlucky first answer is no change, so it must differ from the peer's too.
            share = min(later.beyond(own.first), later.unlike(peer.overall))
            growth = min(abs(later.growth(each)) for each in (own.first, peer.overall))
            if share > CHANGED_SHARE + 2 * usual_share or growth > RESIZED + 3 * usual_growth:
                return later
    return None


def _is_gone(early: _Answers, later: _Answers) -> bool:
    """So far from what it was that it needs no peer, as when every target turns to error pages."""
    return later.beyond(early) > 1 - CHANGED_SHARE or later.growth(early) < -FAR_RESIZED


def _is_unlike(own: _Answers, baseline: _Answers) -> bool:
    """Honest stacks label one body with different types, and lay the same data out differently."""
    other_kind = own.unlike(baseline) > 1 - CHANGED_SHARE
    if other_kind and own.status_class != baseline.status_class:
        return True
    return abs(own.growth(baseline)) > (RESIZED if other_kind else FAR_RESIZED)


def _histories(trials: Sequence[Trial]) -> dict[str, _History]:
    first = _by_label(trial for trial in trials if trial.kind == "verify")
    warming = _by_label([trial for trial in trials if trial.kind == "warmup"][:1])
    each = [_by_label([trial]) for trial in measured(trials)]
    histories = {}
    for label, overall in _by_label(measured(trials)).items():
        own = [trial[label] for trial in each if label in trial]
        # Verification cannot reach every request.
        earliest = first.get(label) or warming.get(label) or own[0]
        histories[label] = _History(earliest, warming.get(label), own, overall)
    return histories


def _by_label(trials: Iterable[Trial]) -> dict[str, _Answers]:
    kinds: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
    sizes: dict[str, float] = defaultdict(float)
    for each in (each for trial in trials for each in trial.answers if each.count):
        media_type = each.content_type.partition(";")[0].strip().lower()
        kinds[each.label][each.status, media_type] += each.count
        sizes[each.label] += each.count * each.mean_bytes
    return {label: _Answers(own, sizes[label] / own.total()) for label, own in kinds.items()}


def _of_idle_cpu(run: Run, trials: Sequence[Trial], target: str) -> Iterator[Caveat]:
    """A compiler or a collector finishes within a few trials, which does not move the median."""
    cores = [
        trial.idle_cpu_seconds[target] / trial.window_seconds
        for trial in measured(trials)
        if target in trial.idle_cpu_seconds and trial.window_seconds
    ]
    available = cores_for_targets(run.manifest.environment) or 1
    if len(cores) > 1 and (busy := median(cores)) > min(
        BUSY_WHILE_IDLE * available, MOST_IDLE_CORES
    ):
        yield BusyWhileIdle(run.name(target), busy, worse_by=without(busy / available))
