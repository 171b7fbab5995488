"""What a run folder records. Released folders must keep opening, so new fields need defaults."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel

from stackmeter.config.level import Level
from stackmeter.config.study import Study

FORMAT = 1

TrialKind = Literal["verify", "warmup", "connect", "measured"]


class Usage(BaseModel):
    """What one process tree used during one trial."""

    cpu_seconds: float
    peak_bytes: int | None = None


class Trial(BaseModel):
    """One line of `trials.jsonl`. Only measured trials keep their samples."""

    id: int
    kind: TrialKind
    plan: str
    target: str
    level: Level
    start: int  # from 1; a `url` target is never restarted, but is numbered like the rest
    round: int | None = None  # from 1 at each level, across starts; measured trials only
    began: float  # seconds since the epoch
    requests: int  # failed ones included
    failed: int
    seconds: float  # from the first request's start to the last one's end
    window_seconds: float | None = None  # between the readings of the counters below
    target_usage: Usage | None = None  # None for a `url` target
    database_usage: Usage | None = None  # the services that the target needs
    generator_usage: Usage | None = None
    invalid: str | None = None  # why its rate must not be used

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


class TargetRecord(BaseModel):
    name: str
    title: str | None = None
    use: str | None = None  # the folder under `targets/` that it is, or is a variant of
    url: str | None = None  # set when it was already running, and so has one start
    versions: dict[str, str] = {}
    notes: list[str] = []  # what a reader should know before comparing it


class PlanRecord(BaseModel):
    name: str
    source: str | None = None  # the plan's path as the user wrote it
    levels: list[Level]
    rounds: int | None = None  # None: as many as precision needed
    properties: dict[str, str] = {}
    keepalive: bool = True
    gated: bool = True  # False when it ran unchanged, in a new JMeter for each trial
    samples: str  # its result file, relative to the run folder


class Settings(BaseModel):
    """The run-wide settings as resolved. Shares are fractions, and times are seconds."""

    seed: int
    starts: int = 3
    warmup: float | None = None  # the limit for a target's warm-up; 0 is a cold run
    margin: float = 0.05
    precision: float = 0.05
    max_time: float = 300
    timeout: float = 30
    fail_if_slower: float | None = None
    study: str | None = None


class Environment(BaseModel):
    cpu: str | None = None
    cores: int | None = None
    memory_bytes: int | None = None
    system: str | None = None
    kernel: str | None = None
    generator_cpus: list[int] | None = None  # None when the cores were shared
    target_cpus: list[int] | None = None
    versions: dict[str, str] = {}  # stackmeter, Taurus, JMeter, Java, and needed services


class Manifest(BaseModel):
    """`manifest.json`: everything about a run but its trials and samples."""

    format: int = FORMAT
    began: datetime
    ended: datetime | None = None
    complete: bool = False
    command: str  # repeats the run, with this seed
    settings: Settings
    environment: Environment
    targets: list[TargetRecord]  # the first is the baseline
    plans: list[PlanRecord]
    warmups: list[Warmup] = []
    machine_load: list[MachineLoad] = []
    incidents: list[Incident] = []
    study: Study | None = None  # a copy, so that the run can be reported without its file
