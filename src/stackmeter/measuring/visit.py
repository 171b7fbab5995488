"""One plan's part in one start, and the passes of which it is made."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from stackmeter.analysis.bottleneck import generator_was_limit, may_be_held_back
from stackmeter.analysis.trials import grouped, measured
from stackmeter.config.limits import LATENCY_METRICS
from stackmeter.config.loads import AnyLevel, TimedLevel
from stackmeter.config.target import Target
from stackmeter.jmeter.plan import Plan
from stackmeter.measuring.loads.procedure import Procedure, Round
from stackmeter.measuring.log import Log, NotCrossChecked, Started
from stackmeter.measuring.rounds import usual_rounds
from stackmeter.measuring.steps import RunTrial, Step
from stackmeter.store.records import Endurance, GeneratorName, Manifest, Trial, TrialKind

_TELLING_WARMUPS = 4  # trials, after as many in which JMeter itself was cold


def labels_have_limits(manifest: Manifest, trials: Sequence[Trial]) -> bool:
    """Only JMeter tells labels apart."""
    labels = {each.label for trial in trials for each in trial.timings} - {None}
    return bool(manifest.settings.fail_if_worse.keys() & LATENCY_METRICS) and len(labels) > 1


@dataclass(frozen=True)
class Visit:
    procedure: Procedure
    log: Log
    started: Started
    targets: Mapping[str, Target]  # those that are standing
    now: float
    warmup_limit: float  # for each target
    is_fixed: bool  # the user has set its rounds or starts
    # Whether to go on for that many more seconds, and whether they are a part of the usual length.
    allows: Callable[[float, bool], bool]

    @property
    def manifest(self) -> Manifest:
        return self.procedure.manifest

    @property
    def plan(self) -> Plan:
        return self.procedure.plan

    @property
    def start(self) -> int:
        return self.started.start

    @property
    def rounds(self) -> range:
        """JMeter's."""
        return self.started.rounds[self.plan.name]

    @property
    def length(self) -> float:
        """Of this start, where a usual one has 1."""
        record = next(each for each in self.manifest.plans if each.name == self.plan.name)
        return len(self.rounds) / usual_rounds(record)

    @cached_property
    def history(self) -> list[Trial]:
        """The plan's trials in every start."""
        return self.log.trials_of(self.plan.name)

    @cached_property
    def trials(self) -> list[Trial]:
        return [trial for trial in self.history if trial.start == self.start]

    def of(
        self, kind: TrialKind, target: str | None = None, level: AnyLevel | None = None
    ) -> list[Trial]:
        own = (t for t in self.trials if t.kind == kind and target in (None, t.target))
        return [trial for trial in own if level in (None, trial.level)]

    def first_round(self, kind: TrialKind) -> int:
        earlier = (t for t in self.history if t.kind == kind and t.start != self.start)
        return 1 + max((trial.round or 0 for trial in earlier), default=0)

    @cached_property
    def endurance(self) -> list[Endurance]:
        return [each for each in self.log.of(Endurance) if each.plan == self.plan.name]

    @property
    def has_habit(self) -> bool:
        return any(each.habit for each in self.endurance)

    @cached_property
    def can_replay(self) -> bool:
        barred = any(each.plan == self.plan.name for each in self.log.of(NotCrossChecked))
        return not barred and len(self.targets) > 1

    @cached_property
    def generator(self) -> GeneratorName:
        """The one whose trials are to stand. Once wrk has begun, it goes on in every start."""
        if not self.can_replay:
            return "jmeter"
        if stretches := [trial for trial in self.history if trial.kind == "sustained"]:
            return stretches[0].generator
        cells = list(grouped(measured(self.history), lambda t: (t.target, t.level)).values())
        was_limit = any(generator_was_limit(cell, self.manifest.environment) for cell in cells)
        if self.has_habit and not was_limit and labels_have_limits(self.manifest, self.history):
            return "jmeter"
        has_begun = any(trial.generator == "wrk" for trial in self.history)
        if has_begun or was_limit or self.manifest.settings.cross_check is True:
            return "wrk"
        # One that begins late puts a few starts in the place of all, so a doubt is not enough then.
        is_late = any(trial.start != self.start for trial in measured(self.history))
        for name in self.targets:
            if len(own := self.of("warmup", name)) >= 2 * _TELLING_WARMUPS:
                cells.append(own[-_TELLING_WARMUPS:])
        is_in_doubt = any(may_be_held_back(cell, self.manifest.environment) for cell in cells)
        return "wrk" if is_in_doubt and not is_late else "jmeter"

    def unbroken(self, kind: TrialKind, target: str, level: AnyLevel, seconds: float) -> RunTrial:
        """That much load from the generator that stands, or the trial that connects for it."""
        sent = TimedLevel(users=level.users or 1, duration=seconds)
        step = RunTrial(self.plan.name, target, kind, level, generator=self.generator, sent=sent)
        if self.generator == "wrk":
            return step
        next_ = self.procedure.next_trial(
            Round(self.start, level, 0, [target]), self.history, self.now
        )
        return next_ if next_.kind == "connect" else step


# A kind of pass yields the steps that the log lacks, with no side effect. Only the first is taken,
# and then every pass is asked again, in order.
Pass = Callable[[Visit], Iterator[Step]]
