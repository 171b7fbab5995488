"""Which side held the rate down, judged from the CPU time of a cell's trials."""

import math
import re
from collections.abc import Callable, Sequence
from statistics import fmean

import polars as pl

from stackmeter.analysis.caveats import GeneratorBound, without
from stackmeter.analysis.trials import Run, valid
from stackmeter.store.records import Environment, Trial, Usage

# Shares of the cores that the generator can use. With ASP.NET Core, JMeter's ratio was right at
# 22 to 33%, up to 30% low at 43 to 60%, and half of wrk's at 74 to 93%.
WORTH_A_CROSS_CHECK = 0.40
WORTH_ONE_WITH_ROOM = 0.25  # where the servers' cores were not seen to be busy
JMETER_HOLDS_BACK = 0.50  # a server that computes; one that waits on many users loses little
JMETER_BUSY = 0.80
WRK_BUSY = 0.90
TARGET_BUSY = 0.85  # of its cores
TARGET_SATURATED = 0.95  # of its cores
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
    return _server_share(trials, environment) >= TARGET_SATURATED


def may_be_held_back(trials: Sequence[Trial], environment: Environment) -> bool:
    """Whether one target's trials at one level call for a cross-check. It errs towards yes."""
    busy = _server_share(trials, environment) >= TARGET_BUSY
    least = WORTH_A_CROSS_CHECK if busy else WORTH_ONE_WITH_ROOM
    return _generator_share(trials, environment) >= least


def generator_was_limit(trials: Sequence[Trial], environment: Environment) -> bool:
    """Whether one target's trials at one level give only a lower bound on its speed.

    Busy cores on its own side prove nothing against that, since idle threads may spin.
    """
    share = _generator_share(trials, environment)
    if not share:
        return False
    if trials[0].generator == "wrk":
        return share >= WRK_BUSY
    computing = 2 * _server_cores(trials) >= (generator_cores(trials) or 0) > 0
    users = trials[0].level.users
    # About share / (1 - share) users queue in the generator, which matters where they are few.
    feels_it = users is not None and (computing or 2 * share >= users * (1 - share))
    return share >= (JMETER_HOLDS_BACK if feels_it else JMETER_BUSY)


def generator_bound(name: str, trials: Sequence[Trial], environment: Environment) -> GeneratorBound:
    """How far the generator can have held back one target's trials at one level.

    While it was idle, every user was waiting for the server. So with fixed users, the server needs
    at least that part of the time. At a rate, a late generator can add any time to an answer.
    """
    users, requests = trials[0].level.users, sum(trial.requests for trial in valid(trials))
    share = _generator_share(trials, environment)
    cost = share * sum(trial.seconds for trial in valid(trials)) / max(1, requests)
    most = without(share) if users else math.inf
    return GeneratorBound(name, trials[0].generator, users, cost, better_by=most)


def generator_ran_out(run: Run, trials: Sequence[Trial]) -> bool:
    """Whether every request that failed did so for the generator's want of ports or files."""
    if run.samples.is_empty():
        return False
    failed = run.samples.filter(pl.col("trial").is_in([t.id for t in trials]), ~pl.col("success"))
    causes = failed.filter(~pl.col("transaction"))["cause"].drop_nulls().unique()
    return not causes.is_empty() and all(map(GENERATOR_RAN_OUT.search, causes))


def cores_for_targets(environment: Environment) -> int | None:
    return len(environment.target_cpus or ()) or environment.cores


def database_was_limit(trials: Sequence[Trial], environment: Environment) -> bool:
    """The database runs on the targets' cores, so it is the limit when it takes most of them."""
    database = database_cores(trials) or 0
    return (
        database >= DATABASE_BUSY
        and database > (target_cores(trials) or 0)
        and not generator_was_limit(trials, environment)
    )


def _generator_share(trials: Sequence[Trial], environment: Environment) -> float:
    if (load := worker_load(trials)) is not None:
        return load
    if not (busy := generator_cores(trials)):
        return 0
    cores: float = len(environment.generator_cpus or []) or environment.cores or math.inf
    if not environment.target_cpus:  # shared: it has what the servers leave, or else its half
        cores = max(cores - _server_cores(trials), cores / 2)
    # A user is one thread, so a few of them cannot fill many cores.
    return busy / min(cores, trials[0].level.users or cores)


def _server_share(trials: Sequence[Trial], environment: Environment) -> float:
    cores = cores_for_targets(environment)
    return _server_cores(trials) / cores if cores else 0


def _server_cores(trials: Sequence[Trial]) -> float:
    return (target_cores(trials) or 0) + (database_cores(trials) or 0)


def _cores_busy(
    trials: Sequence[Trial], reading: Callable[[Trial], tuple[Usage | None, float]]
) -> float | None:
    known = [(usage.cpu_seconds, span) for usage, span in map(reading, valid(trials)) if usage]
    seconds = sum(span for _, span in known)
    return sum(cpu for cpu, _ in known) / seconds if seconds else None
