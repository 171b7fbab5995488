"""What a run folder records. Released folders must keep opening, so new fields need defaults."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

from stackmeter.config.limits import LimitName
from stackmeter.config.loads import (
    AnyLevel,
    ArrivalRate,
    CapacitySearch,
    FixedUsers,
    Load,
    Rate,
)
from stackmeter.config.objective import Objective
from stackmeter.config.study import Study
from stackmeter.config.sweep import Variant
from stackmeter.generator import Answers, Slicing
from stackmeter.servers.jit import Jit

FORMAT = 5
INCOMPLETE = "incomplete"  # the code of an incident or a warning
OLDEST_RESUMABLE = 2  # in format 1, targets shared their users
LATE_MS = 10  # an arrival sent sooner than this after it was due only waited for a core

TrialKind = Literal[
    "verify",
    "warmup",
    "connect",
    "filling",  # untimed, while a pool of workers or a compiler adapts to a level or after a rest
    "stretch",  # unbroken load with no round, to see whether short turns agree with it
    "measured",
    "interrupted",  # it was measured, in a round that was cut short and then repeated
    "one-user",  # untimed without a round; it tells a slow label from those that wait for it
    "recording",  # JMeter sends the requests that wrk is to replay
    "cross-check",  # wrk's, timed
    "sustained",  # a timed stretch of unbroken load, from either generator
    "rehearsal",  # this and the next are untimed, and only formats 2 to 4 have them
    "lead-in",
]
GeneratorName = Literal["jmeter", "wrk"]
_BY_WRK = ("lead-in", "cross-check")  # before format 5, the kind alone told the generator
Difference = Literal["status", "url", "type", "size", "keys"]
Habit = Literal["stalls", "slows", "speeds-up", "works-on"]
Miss = Literal["latency", "failures", "backlog"]


class Usage(BaseModel):
    """What one process tree used during one trial."""

    cpu_seconds: float
    peak_bytes: int | None = None
    threads: int | None = None  # at its end


class Arrivals(BaseModel):
    """What became of the iterations that were scheduled in a trial at a rate."""

    succeeded: int
    seconds: float  # that those sent took to complete, and no less than their schedule
    unsent: int
    late: int  # sent over LATE_MS after they were due
    worst_late_ms: int


class Found(BaseModel):
    """The result of one capacity search."""

    rate: float  # 0 when even the lowest missed the objective
    at_least: bool  # it ended at the generator's limit or at `max-rate`, not at the target's


class Probe(BaseModel):
    """How one trial of a capacity search stood against the objective."""

    latency_ms: float | None  # at the objective's percentile
    missed: Miss | None = None
    generator_gave_out: bool = False
    found: Found | None = None  # on the last trial of a search


class Timing(BaseModel):
    """The response times of one label in one trial, in milliseconds."""

    label: str | None  # None for all of its requests
    count: int
    mean: float
    p50: float
    p90: float
    p95: float
    p99: float
    max: float | None = None


class Course(BaseModel):
    """How a stretch of unbroken load went."""

    steps: list[int]  # the good answers in each equal part of it
    stalled_share: float  # of its users' time, spent on rare requests far slower than the rest
    longest_ms: float


class Trial(BaseModel):
    """One line of `trials.jsonl`. Only measured trials keep their samples."""

    id: int
    kind: TrialKind
    plan: str
    target: str
    level: AnyLevel
    start: int  # from 1; a `url` target is never restarted, but is numbered like the rest
    round: int | None = None  # from 1 at each level, across starts; in timed trials only
    began: float  # seconds since the epoch
    requests: int  # failed ones included
    failed: int
    seconds: float  # from the first request's start to the last one's end, in each of its slices
    window_seconds: float | None = None  # between the readings of the counters below
    target_usage: Usage | None = None  # None for a `url` target
    database_usage: Usage | None = None  # the services that the target needs
    generator_usage: Usage | None = None
    invalid: str | None = None  # why its rate must not be used
    generator_load: float | None = None  # the busiest remote worker's share of its cores
    mean_latency_ms: float | None = None  # kept only where targets are judged by it
    # Kept only where a limit or the verdict is on them.
    timings: list[Timing] = Field(default_factory=list)
    arrivals: Arrivals | None = None
    probe: Probe | None = None  # its `round` then numbers the search
    found_closed: bool = False  # it failed only on idle connections that the server had closed
    answers: list[Answers] = Field(default_factory=list)  # the kinds of successful answer
    causes: list[str] = Field(default_factory=list)  # of failures, where no samples can tell
    jit: Jit | None = None  # what its target's compiler had done by its end
    # That the other targets used meanwhile, by name.
    idle_cpu_seconds: dict[str, float] = Field(default_factory=dict)
    usage_unknown: str | None = None  # why `target_usage` is missing
    slicing: Slicing | None = None  # None if it ran whole
    cpu_in_turn: float | None = None  # its own target's seconds, if the process is in sight
    course: Course | None = None  # of a stretch
    core_speed: float | None = None  # by the speed probe, in a start that has a stretch
    generator: GeneratorName = Field(
        default_factory=lambda own: "wrk" if own.get("kind") in _BY_WRK else "jmeter"
    )
    tick_ms: float = 1  # the step of the clock that timed its requests

    @property
    def rate(self) -> float:
        """Successful requests a second."""
        return (self.requests - self.failed) / self.seconds if self.seconds else 0.0


class Warmup(BaseModel):
    """How one target's warm-up on one plan ended, in one start."""

    plan: str
    target: str
    start: int
    seconds: float
    levelled: bool


class Endurance(BaseModel):
    """What one target did under a plan's unbroken load, at one level."""

    plan: str
    target: str
    level: AnyLevel
    generator: GeneratorName
    seconds: float  # that the load lasted without a break
    habit: Habit | None = None  # None if short turns agreed with it
    # stalls: the share of its users' time. works-on: cores, while it had no requests.
    # slows and speeds-up: its rate, over that in short turns or before `after_seconds`.
    size: float | None = None
    after_seconds: float | None = None  # when it slowed, if that was seen
    longest_ms: float | None = None  # of its stalls


class RunWhole(BaseModel):
    """Why a plan's trials at one level, or at all of them, are not cut into slices."""

    plan: str
    level: AnyLevel | None = None
    reason: str  # a clause


class AnswerOutline(BaseModel):
    """What an answer was like, with none of its values."""

    status: int
    content_type: str
    size: int  # of the body, in bytes
    final_path: str | None = None  # where redirects led, if anywhere
    keys: list[str] = []  # of its JSON


class UnlikeAnswers(BaseModel):
    """A label that a target answered, before any load, with something else than the baseline."""

    plan: str
    target: str
    label: str
    difference: Difference
    of_baseline: AnswerOutline
    of_target: AnswerOutline


class MachineLoad(BaseModel):
    """CPU that went to others (other processes, or the hypervisor) over a stretch of the run."""

    plan: str
    start: int
    seconds: float
    other_cpu_seconds: float


class Incident(BaseModel):
    """Something that only the driver could see. It becomes a warning as it stands."""

    code: str
    plan: str | None = None
    target: str | None = None
    symptom: str
    cause: str
    remedy: str

    @property
    def message(self) -> str:
        gap = "" if self.cause.endswith("\n") else " "
        return f"{self.symptom} {self.cause}{gap}{self.remedy}"


class TargetRecord(BaseModel):
    name: str
    title: str | None = None
    use: str | None = None  # the folder under `targets/` that it is, or is a variant of
    url: str | None = None  # set when it was already running, and so has one start
    command: str | None = None  # that starts it, masked
    env: dict[str, str] | None = None  # masked; None where it was not recorded
    versions: dict[str, str] = {}
    notes: list[str] = []  # what a reader should know before comparing it
    revision: str | None = None  # its `git` key, as the user wrote it
    commit: str | None = None  # in full, where its folder is in a git repository
    commit_subject: str | None = None
    committed: datetime | None = None
    dirty: bool = False  # its folder had changes that the commit lacks
    same_as: str | None = None  # the baseline, if this is the same program with the same settings
    variant: Variant | None = None  # set where a sweep made it


class ThreadGroupRecord(BaseModel):
    name: str
    users: int  # as in the plan; each level's users are shared out in these proportions
    labels: list[str]


class PlanRecord(BaseModel):
    name: str
    source: str | None = None  # the plan's path as the user wrote it
    levels: list[AnyLevel]  # none for a capacity search
    rounds: int | None = None  # None: as many as precision needed
    properties: dict[str, str] = {}
    keepalive: bool = True
    gated: bool = True  # False when it ran unchanged, in a new JMeter for each trial
    pauses: bool = False  # its users wait between requests, which sets most of its throughput
    by_latency: bool = False  # targets are judged by latency, not by throughput
    percentile: int | None = None  # of that latency; None for its mean
    objective: Objective | None = None  # set for a capacity search
    max_users: int | None = None  # set where iterations start at a fixed rate
    groups: list[ThreadGroupRecord] = []  # where it has several under load
    notes: list[str] = []  # what was changed or dropped in order to measure it
    variant: Variant | None = None  # set where a sweep made it
    samples: str  # its result file, relative to the run folder

    @property
    def load(self) -> Load:
        """The only place that tells the kinds apart by the fields above."""
        if self.objective:
            return CapacitySearch(self.objective, self.max_users or 0)
        if rates := tuple(level for level in self.levels if isinstance(level, Rate)):
            return ArrivalRate(rates, self.max_users or 0)
        levels = tuple(level for level in self.levels if not isinstance(level, Rate))
        return FixedUsers(levels, self.by_latency)


class Settings(BaseModel):
    """The run-wide settings as resolved. Shares are fractions, and times are seconds."""

    seed: int
    starts: int = 3
    warmup: float | None = None  # the limit for a target's warm-up; 0 is a cold run
    sustain: float = 0  # of unbroken load before short turns are trusted; 0 measures bursts only
    margin: float = 0.05
    precision: float = 0.05
    max_time: float = 300
    timeout: float = 30
    fail_if_slower: float | None = None
    fail_if_worse: dict[LimitName, float] = {}
    if_undecided: Literal["pass", "fail"] = "pass"
    may_differ: list[str] = []  # labels whose answers may be unlike the baseline's
    study: str | None = None
    workers: list[str] = []
    cross_check: Literal["auto"] | bool = "auto"
    slices: Literal["auto", False] = "auto"
    own_users: bool = False  # whether each target had users of its own, as since format 2

    @property
    def has_gate(self) -> bool:
        return self.fail_if_slower is not None or bool(self.fail_if_worse)


class Environment(BaseModel):
    cpu: str | None = None
    cores: int | None = None
    memory_bytes: int | None = None
    system: str | None = None
    kernel: str | None = None
    generator_cpus: list[int] | None = None  # None when the cores were shared
    target_cpus: list[int] | None = None
    versions: dict[str, str] = {}  # stackmeter, Taurus, JMeter, Java, and needed services


class Resume(BaseModel):
    """A pause in a run that was cut short and taken up again."""

    stopped: datetime
    resumed: datetime
    kept_trials: int  # measured ones that were not repeated
    repeated_trials: list[int] = []  # the ids of those whose round was not finished


class Manifest(BaseModel):
    """`manifest.json`: everything about a run but its trials and samples."""

    format: int = FORMAT
    began: datetime
    ended: datetime | None = None
    complete: bool = False
    trial_count: int | None = None  # in `trials.jsonl` when the run ended, so that a loss shows
    command: str  # repeats the run, with this seed
    taurus_file: str | None = None  # its `comparison` and `execution` as YAML, masked
    settings: Settings
    environment: Environment
    targets: list[TargetRecord]  # the first is the baseline
    plans: list[PlanRecord]
    left_out: list[str] = []  # targets that could not be built or started, and are not above
    start_seconds: dict[str, list[float]] = {}  # by target: until it was ready, in each start
    warmups: list[Warmup] = []
    machine_load: list[MachineLoad] = []
    incidents: list[Incident] = []
    resumes: list[Resume] = []
    not_cross_checked: dict[str, str] = {}  # what stood in the way, by plan
    run_whole: list[RunWhole] = []
    endurance: list[Endurance] = []
    unlike_answers: list[UnlikeAnswers] = []
    failed_criteria: list[str] = []  # those of Taurus's `passfail` that failed the run
    study: Study | None = None  # a copy, so that the run can be reported without its file


class Origin(BaseModel):
    """`origin.json`: what resuming needs to know about a run, and reports do not."""

    working_folder: str  # where the run's command was given
    digests: dict[str, str]  # of settings and files, by the words that name each in a message
