"""Which side held the rate down, judged from the CPU time of a cell's trials."""

import re
from collections.abc import Callable, Sequence
from statistics import fmean

from stackmeter.analysis.trials import valid
from stackmeter.store.records import Environment, Trial, Usage

GENERATOR_BUSY = 0.80  # of its cores; of the whole machine when cores are shared
TARGET_SATURATED = 0.95  # of its cores: it could have done no more, whatever the generator did
DATABASE_BUSY = 0.40  # cores
GENERATOR_RAN_OUT = re.compile(
    "BindException|Cannot assign requested address|NoRouteToHost|Too many open files"
)


def target_cores(trials: Sequence[Trial]) -> float | None:
    return _cores_busy(trials, lambda trial: (trial.target_usage, trial.seconds))


def database_cores(trials: Sequence[Trial]) -> float | None:
    return _cores_busy(trials, lambda trial: (trial.database_usage, trial.seconds))


def generator_cores(trials: Sequence[Trial]) -> float | None:
    # The counters are read a little outside the trial. Servers idle then; the generator does not.
    return _cores_busy(trials, lambda t: (t.generator_usage, t.window_seconds or t.seconds))


def worker_load(trials: Sequence[Trial]) -> float | None:
    loads = [trial.generator_load for trial in valid(trials) if trial.generator_load is not None]
    return fmean(loads) if loads else None


def target_was_saturated(trials: Sequence[Trial], environment: Environment) -> bool:
    cores = len(environment.target_cpus or []) or environment.cores
    return cores is not None and _server_cores(trials) >= TARGET_SATURATED * cores


def generator_was_limit(trials: Sequence[Trial], environment: Environment) -> bool:
    if target_was_saturated(trials, environment):
        return False
    if (load := worker_load(trials)) is not None:
        return load >= GENERATOR_BUSY
    generator = generator_cores(trials)
    if generator is None:
        return False
    if environment.generator_cpus and environment.target_cpus:
        return generator >= GENERATOR_BUSY * len(environment.generator_cpus)
    servers = _server_cores(trials)
    cores = len(environment.generator_cpus or []) or environment.cores
    return (
        cores is not None and generator > servers and generator + servers >= GENERATOR_BUSY * cores
    )


def database_was_limit(trials: Sequence[Trial], environment: Environment) -> bool:
    """The database runs on the targets' cores, so it is the limit when it takes most of them."""
    database = database_cores(trials) or 0
    return (
        database >= DATABASE_BUSY
        and database > (target_cores(trials) or 0)
        and not generator_was_limit(trials, environment)
    )


def _server_cores(trials: Sequence[Trial]) -> float:
    return (target_cores(trials) or 0) + (database_cores(trials) or 0)


def _cores_busy(
    trials: Sequence[Trial], reading: Callable[[Trial], tuple[Usage | None, float]]
) -> float | None:
    known = [(usage.cpu_seconds, span) for usage, span in map(reading, valid(trials)) if usage]
    seconds = sum(span for _, span in known)
    return sum(cpu for cpu, _ in known) / seconds if seconds else None
