"""The shape of `results.json`, smallest parts first. What cannot be known is None, never zero."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from stackmeter.config.limits import LimitName
from stackmeter.config.loads import AnyLevel
from stackmeter.config.objective import Objective
from stackmeter.config.study import StudyMetric
from stackmeter.store.records import (
    Endurance,
    Environment,
    Found,
    GeneratorName,
    PlanRecord,
    Probe,
    RunWhole,
    Settings,
    TargetRecord,
    TrialKind,
)


class Described(BaseModel):
    """The text under each field becomes its description in the JSON Schema."""

    model_config = ConfigDict(use_attribute_docstrings=True)


class Estimate(Described):
    """A value and its 95% interval. One trial gives no interval."""

    value: float | None
    """The estimate. It always lies within its interval."""
    low: float | None = None
    """The lower end of the interval."""
    high: float | None = None
    """The upper end of the interval."""

    def inverse(self) -> "Estimate":
        """Of a ratio: the same, the other way up."""
        value, low, high = (1 / end if end else None for end in (self.value, self.high, self.low))
        return Estimate(value=value, low=low, high=high)


class Latency(Described):
    """Milliseconds, over all requests, failed ones included. Percentiles are by nearest rank."""

    mean: float | None
    """The arithmetic mean."""
    min: float | None
    """The quickest request."""
    p50: float | None
    """The median."""
    p90: float | None
    """The 90th percentile."""
    p95: float | None
    """The 95th percentile."""
    p99: float | None
    """The 99th percentile."""
    max: float | None
    """The slowest request."""


class Failure(Described):
    """Requests that failed for one reason."""

    cause: str
    """The reason, in a line."""
    count: int
    """How many."""
    label: str | None = None
    """The kind of request that failed most often for that reason."""
    other_labels: int = 0
    """How many other kinds failed for it too."""
    status: str | None = None
    """The response code of such a request. Null if it got no answer."""
    assertion: str | None = None
    """The message of the assertion that it failed, if the plan has one."""


class Resources(Described):
    """What one side (target, database or generator) used."""

    cpu_ms_per_request: Estimate
    """Milliseconds of CPU time for each successful request, over the whole process tree."""
    cores_busy: float | None
    """CPU time over elapsed time."""
    peak_bytes: int | None
    """The most memory seen in any trial."""


class ArrivalFigures(Described):
    """The schedule of a level that is a rate. An arrival is one iteration of the workload."""

    offered: float
    """Arrivals scheduled for each second."""
    achieved: float | None
    """Arrivals completed a second with no failed request, without invalid trials."""
    due: int
    """Arrivals scheduled, in all trials."""
    late: int
    """Those sent over 10 ms after they were due."""
    unsent: int
    """Those never sent, because the generator was too far behind."""
    worst_late_ms: int
    """The longest that one waited to be sent."""


class Cell(Described):
    """One target on one plan, at one level or (with no level) at all of them."""

    plan: str
    """The plan's name."""
    target: str
    """The target's name."""
    level: AnyLevel | None
    """The load, or null for all levels together."""
    trials: int
    """Measured trials, invalid ones included."""
    requests: int
    """Requests sent, failed ones included."""
    failed: int
    """Requests that got no answer or a wrong one."""
    seconds: float | None
    """The trials' lengths added up, without the other targets' slices."""
    throughput: Estimate
    """Successful requests a second: (requests - failed) / seconds, without invalid trials."""
    latency_ms: Latency
    """Response times over every request."""
    mean_latency_ms: Estimate
    """The mean response time, with an interval from its scatter across trials."""
    bytes_per_request: float | None = None
    """The mean size of a response."""
    concurrency: int | None = None
    """The most requests in flight at once: in the median trial, or in any trial for a total."""
    failures: list[Failure] = Field(default=[])
    """Why requests failed, the commonest cause first."""
    target_usage: Resources | None = None
    """What the target used. Null for a `url` target."""
    database_usage: Resources | None = None
    """What the services that the target needs used."""
    generator_usage: Resources | None = None
    """What the load generator used."""
    generator: GeneratorName = "jmeter"
    """What sent the requests."""
    file: str | None = None
    """The result file, in the total of one that was imported."""
    arrivals: ArrivalFigures | None = None
    """The rate offered and achieved, where the level is a rate."""
    generator_bound: bool = False
    """Whether the generator held the target back (in a total, at any level): a lower bound."""
    too_few_starts: bool = False
    """Whether it rests on two starts. Its intervals are then left out if those two disagree."""


class LabelCell(Cell):
    """A cell for one kind of request, or for a transaction, which is not counted as requests."""

    label: str
    """The name of the sampler or transaction."""
    transaction: bool = False
    """Whether this is a Transaction Controller's row."""


class TrialResult(Described):
    """One measured trial."""

    id: int
    """Its number in the samples' `trial` column."""
    plan: str
    """The plan's name."""
    target: str
    """The target's name."""
    level: AnyLevel | None
    """The load."""
    start: int | None
    """Which start of the servers it belongs to, from 1."""
    round: int | None
    """Its round at this level, from 1, counted across starts."""
    at_seconds: float | None
    """When it began, in seconds since the run did."""
    requests: int
    """Requests sent, failed ones included."""
    failed: int
    """Requests that got no answer or a wrong one."""
    seconds: float | None
    """From its first request's start to its last one's end, added up over its slices."""
    throughput: float | None
    """Successful requests a second. Null for an invalid trial."""
    mean_latency_ms: float | None = None
    """The mean response time of its requests."""
    invalid: str | None = None
    """Why its rate is not used."""
    probe: Probe | None = None
    """How it stood against the objective, in a capacity search. `round` then numbers the search."""
    slices: int = 1
    """How many pieces it ran in, with the other targets' pieces in between."""


class CapacityResult(Described):
    """The highest rate at which one target met the objective on one plan."""

    plan: str
    """The plan's name."""
    target: str
    """The target's name."""
    objective: Objective
    """What had to be met."""
    rate: Estimate
    """Arrivals a second: the geometric mean of the searches. It is 0 if no rate met it."""
    at_least: bool
    """Whether the generator or `max-rate` was the limit. The interval then has no upper end."""
    searches: list[Found]
    """What each search found."""
    too_few_starts: bool = False
    """Whether it rests on two starts. Its interval is then left out if those two disagree."""


Verdict = Literal["faster", "slower", "equivalent", "inconclusive"]
Measure = Literal["throughput", "latency", "capacity"]


class CaveatRow(Described):
    """A reason to doubt a ratio besides chance."""

    code: str
    """A stable name for the kind of caveat."""
    target: str
    """Whose figure it is about."""
    message: str
    """What was seen, as a clause."""


class ComparisonRow(Described):
    """A target against the baseline, at one level or (with no level) on the plan as a whole."""

    plan: str
    """The plan's name."""
    level: AnyLevel | None
    """The load, or null for the plan as a whole."""
    baseline: str
    """The first target's name."""
    target: str
    """The name of the target that is set against it."""
    ratio: Estimate
    """Of `measure`, so that above 1 is faster: of sums, and then a geometric mean over levels."""
    measure: Measure = "throughput"
    """Throughput and capacity are target over baseline. Latency is baseline over target."""
    verdict: Verdict | None
    """What can be said of the target. Null when there was only one round."""
    p_value: float | None = None
    """Two-sided, against a ratio of 1, before any correction for the number of comparisons."""
    cpu_ratio: Estimate | None = None
    """CPU time per request, target over baseline. Null where the generator held either back."""
    generator_bound: bool = False
    """Whether the generator was the limit for either target here, which rules out `equivalent`."""
    advice: str | None = None
    """What it would take to decide, when the verdict is `inconclusive`."""
    lower_bounds: list[str] = Field(default=[])
    """Those of the two that may be faster than they read. Such a target cannot lose."""
    cannot_win: list[str] = Field(default=[])
    """Those of the two that can neither win nor tie, as for failures or changed answers."""
    caveats: list[CaveatRow] = Field(default=[])
    """All that limits the verdict besides chance."""
    generator: GeneratorName = "jmeter"
    """What sent the requests."""

    @property
    def is_understated(self) -> bool:
        """Whether the generator pulled the ratio towards 1, though either side can still lose."""
        return self.generator_bound and not self.lower_bounds


class CrossCheck(ComparisonRow):
    """The same comparison, measured again: with a lighter generator, or under unbroken load."""

    unbroken: bool = False
    """Whether each target carried the load for seconds on end, and not in short turns."""
    baseline_throughput: Estimate
    """The baseline's successful requests a second."""
    target_throughput: Estimate
    """The target's successful requests a second."""


MetricVerdict = Literal["better", "worse", "equivalent", "inconclusive"]


class MetricComparison(Described):
    """A target against the baseline in one metric, for a whole plan or for one of its labels."""

    plan: str
    """The plan's name."""
    level: AnyLevel | None
    """The load, or null for all levels together."""
    label: str | None
    """The sampler or transaction, or null for all of the plan's requests."""
    metric: str
    """`mean`, `p50`, `p90`, `p95` or `p99` for response time, `cpu` a request, or `memory`."""
    baseline: str
    """The first target's name."""
    target: str
    """The name of the target that is set against it."""
    ratio: Estimate
    """The target's figure over the baseline's, so that above 1 is worse."""
    verdict: MetricVerdict
    """What can be said of the target. Rows are tested together, as a family."""
    baseline_value: float | None = None
    """The baseline's figure behind the ratio, in milliseconds or bytes."""
    target_value: float | None = None
    """The same for the target."""
    reason: str | None = None
    """What limits the verdict besides chance, such as too few samples."""
    caveats: list[CaveatRow] = Field(default=[])
    """The same, one by one."""
    generator: GeneratorName = "jmeter"
    """What sent the requests. Only JMeter tells labels apart."""


class Place(Described):
    """One target's place in a ranking."""

    target: str
    """The target's name."""
    rank: int
    """From 1, for the fastest."""
    tier: int | None = None
    """From 1. It is shown to be faster than every target of a later tier. Null if set aside, or
    with one round."""
    faster_than: list[str] = Field(default=[])
    """All that it is shown to be faster than. A chain of ties can put some in its own tier."""
    ahead_by: Estimate | None = None
    """Its speed over that of the next target. Null for the last."""
    verdict: Verdict | None = None
    """What can be said of it against the next target. Null for the last, or with one round."""
    note: str | None = None
    """Why its place is in doubt for another reason than chance, such as failed requests."""
    lower_bound: bool = False
    """Whether it may be faster than it reads."""
    set_aside: bool = False
    """Whether it comes last because its figure cannot be trusted."""


class Ranking(Described):
    """Three or more targets on one plan, in order of speed."""

    plan: str
    """The plan's name."""
    measure: Measure
    """What they are ranked by."""
    generator: GeneratorName = "jmeter"
    """What sent the requests behind the ranking."""
    places: list[Place]
    """The fastest first."""


class SweepPoint(Described):
    """One target at one value of a sweep. Its figures are in the totals of its plan and target."""

    value: str
    """The parameter's value."""
    others: dict[str, str]
    """The values of the other parameters, where several are swept together."""
    plan: str
    """The plan's name, which holds the value if the plan is swept."""
    target: str
    """The target's name, which holds the value if the target is swept."""
    ratio: Estimate
    """Its speed over that of `reference`. Null where either failed or has no figure."""
    verdict: Verdict | None = None
    """Against `reference`. A target's variant is `slower` if it is so against any other."""
    within_margin: bool | None = None
    """In a target's sweep: whether that is shown against every other variant."""
    lower_bound: bool = False
    """Whether it may be faster than it reads."""
    note: str | None = None
    """Why its figure is in doubt for another reason than chance."""


class Crossing(Described):
    """Two targets that change places as a plan's property does."""

    ahead: str
    """The target that is shown to be faster at the first of `between`."""
    overtaker: str
    """The one that is shown to be faster at the second."""
    between: tuple[str, str]
    """The nearest values on either side that have a winner."""
    others: dict[str, str]
    """The values of the other parameters, where several are swept together."""


class SweepResult(Described):
    """One parameter of a swept target on one plan, or of a swept plan. Values are text."""

    plan: str
    """The plan's name. If the plan is swept, its name without the values."""
    parameter: str
    """The environment variable or the property."""
    target: str | None = None
    """The swept target's name without the values. Null if the plan is swept."""
    best: str | None = None
    """The value that read fastest, which may be by chance. Null if the plan is swept."""
    enough: str | None = None
    """The first value listed that is shown to be within the margin of the best, or null."""
    reference: str | None
    """The target under each ratio: the best variant, or the baseline if the plan is swept."""
    points: list[SweepPoint]
    """The curve."""
    crossings: list[Crossing] = Field(default=[])
    """Where targets change places, if the plan is swept."""


class MemoryCourse(Described):
    """How one target's memory moved while it served one plan, between two restarts."""

    plan: str
    """The plan's name."""
    target: str
    """The target's name."""
    start: int
    """Which start of the servers, from 1."""
    requests: list[int]
    """The requests that it had served in this start by the end of each trial."""
    peak_bytes: list[int]
    """The most memory that it held in each of those trials."""
    warm_after: int
    """The requests that it had served by the end of its warm-up."""


GateOutcome = Literal["passed", "failed", "undecided"]
Role = Literal["cause", "victim", "unknown"]


class GateCheck(Described):
    """One check of the gate."""

    plan: str
    """The plan's name. Empty for a criterion of Taurus's `passfail`."""
    target: str
    """The target's name. The baseline is checked for failures only. Empty for `passfail`."""
    passed: bool
    """False if it fails the run. An undecided check does so only with `if-undecided: fail`."""
    message: str
    """The reason, in a sentence."""
    outcome: GateOutcome | None = None
    """Undecided where a limit is neither shown to be broken nor shown to be kept."""
    metric: LimitName | None = None
    """The key of `fail-if-worse`. Null for the check on failures and `fail-if-slower`."""
    label: str | None = None
    """The sampler or transaction, or null for all of the plan's requests."""
    level: AnyLevel | None = None
    """The load at which the limit was broken, where that was not all levels together."""
    ratio: Estimate | None = None
    """The target's figure over the baseline's."""
    limit: float | None = None
    """How much worse the target may be, as a fraction."""
    role: Role | None = None
    """For a label that failed: whether it is slower with one user too, or only waits for others."""
    reason: str | None = None
    """Why a limit is undecided, where a longer run would not change that."""
    caveat: str | None = None
    """The code of that reason, or of the fault that failed the check."""
    generator: GeneratorName | None = None
    """What sent the requests behind `ratio`."""


class Explanation(Described):
    """A function or a query in which a target differs from the baseline."""

    plan: str
    """The plan's name."""
    baseline: str
    """The first target's name."""
    target: str
    """The name of the target that is set against it."""
    kind: Literal["function", "queries", "query"]
    """A function's own CPU µs a request, a label's statements a request, or one statement's."""
    name: str
    """The function, the label, or the statement without its values."""
    label: str | None = None
    """The kind of request that makes the queries. Null for a function."""
    baseline_value: float
    """The baseline's figure."""
    target_value: float
    """The target's figure."""
    change: Estimate
    """The second less the first."""
    verdict: MetricVerdict
    """What can be said of the target. A function has a row only if it is better or worse."""
    file: str | None = None
    """The function's file, or on the JVM its class."""
    line: int | None = None
    """Its line in that file."""
    caller: str | None = None
    """For a function of a library: the target's own function from which most of the change came."""
    share: float | None = None
    """A function's change over that of the whole request's CPU time, where that is shown."""
    message: str = ""
    """The finding, in a sentence. Empty where another row's sentence holds it."""


class Profiled(Described):
    """What profiling found of a target as a whole, or why it found nothing."""

    plan: str
    """The plan's name."""
    baseline: str
    """The first target's name."""
    target: str
    """The name of the target that is set against it."""
    finding: Literal["functions", "waiting", "spread", "nothing", "other-runtime", "no-profile"]
    """`spread` is more CPU time with no function to name. `waiting` is more time, but not CPU's."""
    baseline_cpu: float | None = None
    """The baseline's CPU µs a request while it was profiled."""
    target_cpu: float | None = None
    """The same for the target."""
    obstacle: str | None = None
    """The code of the reason why one of the two has no profile."""
    message: str = ""
    """The finding, in a sentence or two. Empty where `explanations` say it all."""


class RunWarning(Described):
    """A reason for doubt, given once for all the places where it was seen."""

    code: str
    """A stable name for the kind of warning."""
    severity: Literal["warning", "note"] = "warning"
    """A warning changes what a reader should conclude. A note does not."""
    plan: str | None = None
    """The plan, when it concerns exactly one."""
    target: str | None = None
    """The target, when it concerns exactly one."""
    level: AnyLevel | None = None
    """The level, when it concerns exactly one."""
    plans: list[str] = Field(default=[])
    """Every plan that it concerns. Empty when it is not particular to any."""
    targets: list[str] = Field(default=[])
    """Every target that it concerns. Empty when it is not particular to any."""
    levels: list[AnyLevel] = Field(default=[])
    """Every level that it concerns. Empty when it is not particular to any."""
    message: str
    """The symptom, cause and remedy in one."""
    symptom: str
    """What was seen."""
    cause: str
    """The likely reason."""
    remedy: str
    """What to do about it."""


class Pass(Described):
    """All the trials of one kind that one generator ran on one plan, timed or not."""

    plan: str
    """The plan's name."""
    kind: TrialKind
    """As in `trials.jsonl`."""
    generator: GeneratorName
    """What sent the requests."""
    trials: int
    """Of all targets together."""
    requests: int
    """Requests sent, failed ones included."""
    starts: int
    """How many starts of the servers had such trials."""


class RunDescription(Described):
    """What was run, and how to run it again."""

    began: datetime | None
    """When the run began."""
    seconds: float | None
    """How long it took."""
    command: str
    """The command that repeats it."""
    settings: Settings | None
    """Its settings as resolved."""
    targets: list[TargetRecord]
    """Its targets. The first is the baseline."""
    plans: list[PlanRecord]
    """Its plans."""
    left_out: list[str] = Field(default=[])
    """Targets that could not be built or started, and that the run went on without."""
    own_baseline: str | None = None
    """The run's own baseline, where the report has another. The gate is still against this one."""
    start_seconds: dict[str, list[float]] = Field(default={})
    """By target: the time from its command until it was ready, in each start."""
    not_cross_checked: dict[str, str] = Field(default={})
    """What stood in the way of a cross-check, by plan."""
    run_whole: list[RunWhole] = Field(default=[])
    """Why trials were not cut into slices, for a plan or for one of its levels."""
    endurance: list[Endurance] = Field(default=[])
    """What each target did under unbroken load, and for how long it lasted."""
    passes: list[Pass] = Field(default=[])
    """All that was sent, in the order that each kind first ran."""
    taurus_file: str | None = None
    """The Taurus file's `comparison` and `execution` as YAML, with what may be secret masked."""
    provisional: dict[str, str] = Field(default={})
    """By plan, a rough reading in words, where the run ended before the plan had figures."""


class Moment(Described):
    """One step in the course of an imported file."""

    at_seconds: float
    """When the step began, in seconds since the file's first request did."""
    seconds: float
    """How long the step is."""
    requests: int
    """Requests that ended in it, failed ones included."""
    failed: int
    """Those that failed."""
    throughput: float
    """Successful requests a second."""
    p50_ms: float | None
    """The median response time."""
    p95_ms: float | None
    """The 95th percentile of the response time."""
    users: int | None
    """The most users at once, summed across workers."""


class FileResult(Described):
    """One imported file. Its figures are in the total with the same `file`."""

    file: str
    """Its path, as it was given."""
    target: str
    """The side whose trial it is."""
    began: datetime | None
    """When its first request began. A date without a zone is taken as UTC."""
    users: int | None
    """The most users at once, summed across workers."""
    timeline: list[Moment]
    """Its course over time. Empty without timestamps."""


class Difference(Described):
    """Something besides their figures in which two runs differ."""

    kind: str
    """What it belongs to: `environment`, `settings`, `target` or `plan`."""
    subject: str | None
    """The name of the target or plan."""
    name: str
    """The field of the manifest, such as `versions.Java`."""
    old: str | None
    """Its value in the old run."""
    new: str | None
    """Its value in the new run."""


class ComparedRun(Described):
    """One of two runs that were compared."""

    path: str
    """Its folder, as it was given."""
    began: datetime
    """When it began."""
    unmatched: list[str]
    """What it measured and the other did not, which is left out."""


class TwoRuns(Described):
    """The runs behind `stackmeter compare`."""

    old: ComparedRun
    """The baseline."""
    new: ComparedRun
    """The run that is set against it."""
    differences: list[Difference]
    """What differs in their environments, settings, targets and plans."""


Doubt = Literal[
    "untestable-here",
    "not-run",
    "failures",
    "generator-bound",
    "interval-too-wide",
    "within-margin",
]


class Finding(Described):
    """What a run says of a published claim."""

    outcome: Literal["reproduced", "contradicted", "cannot tell"]
    """Judged from intervals, never from estimates alone."""
    doubt: Doubt | None = None
    """Why it cannot tell."""
    reason: str
    """The grounds, in a sentence or two."""


class ClaimResult(Described):
    """One claim of a published study."""

    says: str
    """The claim in words."""
    plan: str
    """The plan that it is about."""
    label: str | None
    """The kind of request that it is about, if only one."""
    metric: StudyMetric
    """What the ratio is of."""
    target: str
    """The target that it is about."""
    against: str
    """The target that `target` is set against, which may be itself under another load."""
    ratio: Estimate
    """`target` over `against`, in this run."""
    direction: Finding
    """Whether the ratio lies on the claimed side of 1."""
    size: Finding | None
    """Whether it is of the claimed size. Null when no size is claimed."""
    generator: GeneratorName = "jmeter"
    """What sent the requests behind `ratio`."""
    users: int | None = None
    """The users of `target`, where the claim is about one number of them."""
    against_users: int | None = None
    """The users of `against`, where they are another number."""
    inverted: bool = False
    """Whether `target` comes first in the run. The reasons are then about 1 over `ratio`."""


class FigureRow(Described):
    """One level of a published table."""

    level: AnyLevel
    """The study's level."""
    published: list[float]
    """The study's figure for `against`, then for `target`."""
    published_ratio: float
    """The second of those over the first."""
    our_level: AnyLevel | None
    """This run's level with the same users and the nearest count of requests."""
    our_ratio: Estimate
    """`target` over `against` at `our_level`."""


class FigureTable(Described):
    """One published table beside this run."""

    plan: str
    """The plan that it is about."""
    metric: StudyMetric
    """What its figures measure."""
    unit: str
    """The unit of the published figures."""
    note: str | None
    """What to know when reading them."""
    against: str
    """The target under each ratio."""
    target: str
    """The target over each ratio."""
    rows: list[FigureRow]
    """One for each published level."""
    generator: GeneratorName = "jmeter"
    """What sent the requests behind this run's ratios."""


class Delay(Described):
    """How much longer one kind of request took on one target in one plan than in another."""

    says: str
    """What the difference is due to, in words."""
    label: str
    """The kind of request."""
    plan: str
    """The plan with the cause of the delay."""
    against: str
    """The plan without it."""
    target: str
    """The target's name."""
    level: AnyLevel
    """The load in both plans."""
    with_ms: Estimate
    """The mean response time in `plan`."""
    without_ms: Estimate
    """The mean response time in `against`."""
    added_ms: Estimate
    """The first less the second, with an interval from its scatter across starts."""


class StudyResult(Described):
    """A run set beside a published study."""

    title: str
    """A short name for the study."""
    citation: str
    """Where it was published."""
    claims: list[ClaimResult]
    """Each claim, with this run's finding."""
    figures: list[FigureTable]
    """Its figures beside this run's, as ratios."""
    scale: list[str]
    """A sentence for each plan whose load was not the study's."""
    differences: list[str]
    """What else differs: versions, cores and settings."""
    originals: dict[str, str] = Field(default={})
    """The study's own server that each target stands in for."""
    delays: list[Delay] = Field(default=[])
    """What one kind of request loses to the others, on each target at each level."""


class Results(Described):
    """Everything that a report shows."""

    format: int = 1
    """The version of this layout."""
    complete: bool
    """False when the run was cut short, or its folder has lost a part."""
    run: RunDescription
    """What was run."""
    environment: Environment
    """The machine and the versions."""
    cells: list[Cell]
    """One for each plan, target and level that was measured, or for each side's imported files."""
    labels: list[LabelCell]
    """Cells for each kind of request, where a plan has several."""
    totals: list[Cell]
    """One for each plan and target, or for each imported file."""
    comparisons: list[ComparisonRow]
    """Each target against the baseline, per plan and per level."""
    warnings: list[RunWarning]
    """Warnings and notes, the gravest first."""
    trials: list[TrialResult]
    """Every measured trial, in the order that they ran."""
    cross_checks: list[CrossCheck] = Field(default=[])
    """Comparisons measured again, per plan and per level. A plan that has any stands by them."""
    cross_check_cells: list[Cell] = Field(default=[])
    """The totals and cells of those trials. Their percentiles are those of the median trial."""
    capacities: list[CapacityResult] = Field(default=[])
    """One for each target on each plan that has an objective."""
    gate: list[GateCheck] = Field(default=[])
    """The gate's checks, if there is one. With `fail-if-worse`, the gravest come first."""
    gate_outcome: GateOutcome | None = None
    """The gravest outcome among those checks. A run that was cut short has not passed."""
    metrics: list[MetricComparison] = Field(default=[])
    """Each target against the baseline in every metric: per plan, label and level."""
    explanations: list[Explanation] = Field(default=[])
    """The functions and queries that changed, the largest change first."""
    profiled: list[Profiled] = Field(default=[])
    """One for each plan and target that the run set out to explain."""
    rankings: list[Ranking] = Field(default=[])
    """One for each plan, where there are three or more targets."""
    sweeps: list[SweepResult] = Field(default=[])
    """One for each swept parameter: of a target on each plan, and then of each plan."""
    memory: list[MemoryCourse] = Field(default=[])
    """One for each plan, target and start in which memory could be read."""
    files: list[FileResult] = Field(default=[])
    """The result files, when the report is on imported ones."""
    two_runs: TwoRuns | None = None
    """The runs, when the report compares two."""
    study: StudyResult | None = None
    """Set when the run names a study."""

    def standing(self) -> list[ComparisonRow]:
        """The comparisons that the run stands by: a plan's cross-checks, if it has any."""
        rows: list[ComparisonRow] = []
        for key in dict.fromkeys((row.plan, row.target) for row in self.comparisons):
            checked = [row for row in self.cross_checks if (row.plan, row.target) == key]
            rows += checked or [row for row in self.comparisons if (row.plan, row.target) == key]
        return rows
