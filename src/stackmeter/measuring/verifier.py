"""Verify all of a plan's targets together, since a fault of one shows only beside the baseline."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field

from stackmeter.config.options import Options
from stackmeter.jmeter.plan import Plan
from stackmeter.measuring import verification
from stackmeter.measuring.likeness import AnswerShape, Contrast, contrast
from stackmeter.measuring.loads.procedure import Result
from stackmeter.measuring.start import RunningTarget
from stackmeter.measuring.unfilled import unfilled_variables
from stackmeter.store.records import Incident, Manifest, UnlikeAnswers

_NO_SUCH_ENDPOINT = (404, 405)
# Of twins whose answers vary, fewer than 1 in 5,000 have most of this many unlike the other's.
_ENOUGH_ANSWERS = 16
# A slow plan stops short of that, and then every one of its answers has to be unlike.
_LEAST_PASSES = 5
_LONGEST_SECONDS = 20

_Place = tuple[str, str]  # a target and a label


@dataclass
class Verified:
    results: list[Result] = field(default_factory=list)  # in the order that they were sent
    refusals: dict[str, Incident] = field(default_factory=dict)  # by target
    warnings: list[Incident] = field(default_factory=list)
    unlike: list[UnlikeAnswers] = field(default_factory=list)

    def of(self, target: str) -> list[Result]:
        return [result for result in self.results if result.trial.target == target]


class Verifier:
    """Of one plan. It compares the answers only the first time that it sees several targets."""

    def __init__(self, plan: Plan, manifest: Manifest, options: Options) -> None:
        self._plan, self._options = plan, options
        self._baseline, self._settings = manifest.targets[0].name, manifest.settings
        self._shapes: dict[_Place, list[AnswerShape]] = defaultdict(list)
        self._succeeded: set[_Place] = set()
        self._failed: set[_Place] = set()
        self._unlike: dict[_Place, Contrast] = {}

    def verify(
        self, targets: Mapping[str, RunningTarget], send: Callable[[str], Result]
    ) -> Verified:
        """`send` takes one user through the plan on a target. Fills in the plan's `left_out`."""
        verified = Verified()
        if self._shapes or self._baseline not in targets or len(targets) < 2:
            verified.results += map(send, targets)
        else:
            self._compare(targets, send, verified)
            while self._leave_out(verified):
                self._compare(targets, send, verified)  # a failure may have hidden later requests
            verified.unlike += self._records()
            verified.warnings += self._small_differences(targets, verified)
        for name, running in targets.items():
            *earlier, last = verified.of(name)
            verified.warnings += unfilled_variables(self._plan, last)
            for result in [*earlier, last]:
                # What is left out failed before it was, but must not have been sent since.
                failing = _failing(result) - (set() if result is last else self._plan.left_out)
                refused = verification.refusal(running, result, self._options)
                if refused and self._is_for_the_gate(result, failing):
                    verified.warnings += [refused] if result is last else []
                elif refused and (failing or not _failing(result)):
                    verified.refusals.setdefault(name, refused)
        return verified

    def _compare(
        self,
        targets: Mapping[str, RunningTarget],
        send: Callable[[str], Result],
        verified: Verified,
    ) -> None:
        """One pass is all that like answers need. A difference has to show again and again."""
        asked, had, seconds = list(targets), dict[_Place, int](), 0.0
        for passes in range(1, _ENOUGH_ANSWERS + 1):
            results = [self._take_in(send(name), targets[name]) for name in asked]
            verified.results += results
            seconds += sum(result.trial.seconds for result in results)
            if any(map(self._is_beyond_comparing, results)):
                self._unlike = {}
                return
            suspects = dict(self._suspects())
            counts = {place: self._answers(*place) for place in suspects}
            # A request that is sent only once gives no more answers.
            open_ = [p for p, count in counts.items() if had.get(p, 0) < count < _ENOUGH_ANSWERS]
            if not open_ or (passes >= _LEAST_PASSES and seconds > _LONGEST_SECONDS):
                break
            asked, had = [self._baseline, *dict.fromkeys(name for name, _ in open_)], counts
        self._unlike = {
            place: found
            for place, found in suspects.items()
            if found.share == 1 or counts[place] >= _ENOUGH_ANSWERS
        }

    def _take_in(self, result: Result, running: RunningTarget) -> Result:
        for exchange in result.outcome.exchanges:
            if not exchange.kept:
                place = result.trial.target, exchange.label
                self._shapes[place].append(AnswerShape.of(exchange, running.server.address.base))
                (self._succeeded if exchange.success else self._failed).add(place)
        return result

    def _is_beyond_comparing(self, result: Result) -> bool:
        """Only a gate has a use for a target that fails with more than a missing endpoint."""
        judged = self._settings.has_gate and result.trial.target != self._baseline
        return any(
            not (each.status in _NO_SUCH_ENDPOINT or (judged and each.status))
            for each in result.outcome.exchanges
            if not (each.success or each.kept)
        )

    def _suspects(self) -> Iterator[tuple[_Place, Contrast]]:
        for (name, label), shapes in self._shapes.items():
            usual = self._shapes.get((self._baseline, label))
            found = contrast(usual, shapes) if usual and name != self._baseline else None
            if found and found.share > 0.5:
                yield (name, label), found

    def _answers(self, target: str, label: str) -> int:
        return min(len(self._shapes[name, label]) for name in (self._baseline, target))

    def _serves(self, target: str, label: str) -> bool:
        return (target, label) in self._succeeded - self._failed

    def _lacks(self, target: str, label: str) -> bool:
        statuses = {shape.status for shape in self._shapes[target, label]}
        return (target, label) not in self._succeeded and statuses <= {*_NO_SUCH_ENDPOINT}

    def _leave_out(self, verified: Verified) -> bool:
        """The endpoints that only one side has, unless nothing else would be left."""
        found: dict[str, Incident] = {}
        for name, label in self._unlike:
            for has, lacks in ((name, self._baseline), (self._baseline, name)):
                if self._serves(has, label) and self._lacks(lacks, label):
                    found.setdefault(label, self._one_sided(label, has, lacks))
        new = [label for label in found if label not in self._plan.left_out]
        if not new or {label for _, label in self._succeeded} <= found.keys():
            return False
        self._plan.left_out.update(new)
        verified.warnings += (found[label] for label in new)
        return True

    def _one_sided(self, label: str, has: str, lacks: str) -> Incident:
        is_new, status = lacks == self._baseline, self._shapes[lacks, label][0].status
        return Incident(
            code="new-endpoint" if is_new else "removed-endpoint",
            plan=self._plan.name,
            target=has if is_new else lacks,
            symptom=f"'{label}' is {f'new in {has}' if is_new else f'gone from {lacks}'}, "
            "and was not measured.",
            cause=f"{lacks} answers it with status {status}, so plan {self._plan.name} ran "
            "without it on every target.",
            remedy=f"It will be compared once {lacks} serves it too."
            if is_new
            else "If it was removed on purpose, take it out of the plan.",
        )

    def _records(self) -> Iterator[UnlikeAnswers]:
        for (name, label), found in self._unlike.items():
            if self._serves(self._baseline, label):
                yield UnlikeAnswers(
                    plan=self._plan.name,
                    target=name,
                    label=label,
                    difference=found.difference,
                    of_baseline=found.of_baseline,
                    of_target=found.of_target,
                )

    def _small_differences(
        self, targets: Mapping[str, RunningTarget], verified: Verified
    ) -> Iterator[Incident]:
        if self._plan.same_requests_every_iteration:
            known = {*self._settings.may_differ, *(label for _, label in self._unlike)}
            usual = verified.of(self._baseline)[0]
            for name in targets:
                if found := verification.answers_differ(verified.of(name)[0], usual, known):
                    yield found

    def _is_for_the_gate(self, result: Result, failing: set[str]) -> bool:
        """Whether each failure is recorded as an unlike answer, so that the run can go on."""
        unlike = (self._unlike.get((result.trial.target, label)) for label in failing)
        strayed = any(stray.kind != "resource" for stray in result.outcome.strays)
        recorded = all(found and found.difference == "status" for found in unlike)
        return self._settings.has_gate and bool(failing) and recorded and not strayed


def _failing(result: Result) -> set[str]:
    return {each.label for each in result.outcome.exchanges if not (each.success or each.kept)}
