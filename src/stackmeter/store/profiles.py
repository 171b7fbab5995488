"""`profiling.json`: what the explaining pass saw. No measured figure comes from it."""

from collections import defaultdict
from typing import Literal

from pydantic import BaseModel, ValidationError

from stackmeter.store.own_files import OwnFiles
from stackmeter.store.records import GeneratorName
from stackmeter.store.run_folder import RunFolder

FILE_NAME = "profiling.json"

ObstacleCode = Literal[
    "url",  # somebody else started the server
    "runs-unchanged",  # the plan's load cannot be cut into turns
    "runtime",  # there is no profiler for it
    "kernel",
    "no-samples",
    "failures",
    "out-of-time",
    "interrupted",
    "error",
]


class Obstacle(BaseModel):
    """Why a target has no profile."""

    code: ObstacleCode
    detail: str = ""  # the runtime, the kernel's setting, or what a tool said


class Frame(BaseModel, frozen=True):
    """A function. All three fields are users' text."""

    name: str
    file: str | None = None  # with no trace of the checkout's folder; on the JVM, the class
    line: int | None = None
    library: bool = False  # it belongs to the runtime or to a dependency


Stack = tuple[Frame, ...]  # the outermost caller first


class ProfiledRound(BaseModel):
    """One target's turns in one round. Targets' rounds pair up by their place in the list."""

    requests: int
    seconds: float  # in which a request was waiting for its answer
    cpu_seconds: float  # without what the profiler and the compiler took
    stack_seconds: dict[int, float] = {}  # that CPU time, by the place in `stacks`


class Window(BaseModel):
    """What a target's database ran in some stretch of time."""

    seconds: float = 0
    counts: dict[str, int] = {}  # by the statement without its values


class Statements(BaseModel):
    engines: list[str]
    requests: dict[str, list[Window]] = {}  # by label; two targets' pair up by their place
    idle: Window = Window()  # all the time in which it had no request


class Profile(BaseModel):
    """One target on one plan."""

    plan: str
    target: str
    runtime: str | None = None  # two profiles' functions are compared only if it is the same
    profiler: str | None = None
    generator: GeneratorName = "jmeter"
    obstacle: Obstacle | None = None  # it may still have rounds and statements, but no stacks
    frames: list[Frame] = []
    stacks: list[list[int]] = []  # places in `frames`, the outermost caller first
    rounds: list[ProfiledRound] = []
    statements: Statements | None = None

    def microseconds_by_stack(self) -> dict[Stack, float]:
        """CPU time a request over all the rounds, spent in the last function of each stack."""
        requests = sum(each.requests for each in self.rounds)
        found: dict[Stack, float] = defaultdict(float)
        for each in self.rounds:
            for place, seconds in each.stack_seconds.items():
                found[tuple(self.frames[i] for i in self.stacks[place])] += seconds * 1e6 / requests
        return dict(found)


class Profiling(BaseModel):
    seconds: float  # that the pass took, without downloads
    profiles: list[Profile]

    def of(self, plan: str, target: str) -> Profile | None:
        return next((p for p in self.profiles if (p.plan, p.target) == (plan, target)), None)


def write_profiling(folder: RunFolder, profiling: Profiling) -> None:
    content = profiling.model_dump_json(exclude_defaults=True).encode()
    OwnFiles(folder.path).write({FILE_NAME: content})


def read_profiling(folder: RunFolder) -> Profiling | None:
    """None if the run had no such pass. A damaged file must not cost the report."""
    try:
        return Profiling.model_validate_json((folder.path / FILE_NAME).read_bytes())
    except (FileNotFoundError, ValidationError):
        return None
