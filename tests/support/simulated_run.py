"""A seeded, made-up run whose truth is known, in memory or as a run folder.

SimulatedRun(rates={"old": 1000, "new": 1200}, users=[10, 100]).write(tmp_path / "run")
"""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import count as count_from
from itertools import islice, product
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from stackmeter.analysis.results import Results
from stackmeter.config.loads import Level
from stackmeter.report.results import analyse
from stackmeter.samples.table import SCHEMA
from stackmeter.store.records import (
    Environment,
    Manifest,
    PlanRecord,
    Settings,
    TargetRecord,
    Trial,
    Usage,
    Warmup,
)
from stackmeter.store.run_folder import RunFolder

BEGAN = datetime(2025, 3, 1, 9, 30, tzinfo=UTC)
ENVIRONMENT = Environment(
    cpu="Simulated CPU",
    cores=2,
    memory_bytes=8 << 30,
    system="Linux",
    kernel="6.1.0",
    generator_cpus=[0],
    target_cpus=[1],
    versions={"stackmeter": "0.1.0", "JMeter": "5.6.3"},
)

# One number for all, one for each target (others get 0), or a function of plan, target and level.
Figure = float | Mapping[str, float] | Callable[[str, str, Level], float]


@dataclass
class SimulatedRun:
    targets: Sequence[str] = ()  # by default, the keys of `rates`
    plans: Sequence[str] = ("page",)
    users: Sequence[int] = (10, 50)
    requests: int = 200
    rounds: int = 6
    starts: int = 3
    rates: Figure = field(default_factory=lambda: {"old": 1000, "new": 1300})
    failing: Figure = 0  # the share of requests that fail
    failure: tuple[str, str] = ("500", "Internal Server Error")  # response code and message
    assertion: str | None = None  # the message of the one that those requests fail
    labels: Sequence[str] = ()  # by default one, named as the plan
    transaction: str | None = None  # the label of a row around each pass through the labels
    scatter: float = 0.03
    start_spread: float = 0.01
    drift: float = 0  # the change in every rate from the first round to the last
    reach: Figure = 1  # the share of the users that are in flight at once
    target_cores: Figure = 0.97  # 0 leaves a side's usage unknown
    database_cores: Figure = 0
    generator_cores: Figure = 0.4
    wrk_rates: Figure = 0  # what a cross-check reads; 0 leaves it out
    wrk_failing: Figure = 0
    wrk_cores: Figure = 0.4
    # Megabytes, by target, start, users and requests served. Plans then begin with warm-up trials.
    memory: Callable[[str, int, int, int], float] | None = None
    warmup_trials: Figure = 3  # each as large as a measured one
    urls: Sequence[str] = ()  # the targets that were already running
    cut_after: int | None = None  # trials
    settings: Mapping[str, Any] = field(default_factory=dict)  # fields of Settings
    manifest: Mapping[str, Any] = field(default_factory=dict)  # fields of Manifest
    seed: int = 1

    def build(self) -> tuple[Manifest, list[Trial], pl.DataFrame]:
        random = np.random.default_rng(self.seed)
        trials, frames, clock = [], [pl.DataFrame(schema=SCHEMA)], BEGAN.timestamp() + 5
        for plan, target, level, start, round_, rate in islice(
            self._schedule(random), self.cut_after
        ):
            place = plan, target, level
            samples = self._samples(len(trials) + 1, place, rate, clock, random)
            trials.append(self._trial(samples, place, start, round_, random))
            frames += [samples, *self._transactions(samples)]
            clock += trials[-1].seconds + 0.1
        if self.wrk_rates:
            trials += list(self._cross_check(trials, random))
        if self.memory:
            trials = self.with_memory(list(self._with_warmups(trials)), self.memory)
        return self._manifest(clock), trials, pl.concat(frames)

    def analyse(self) -> Results:
        return analyse(*self.build())

    def write(self, path: Path) -> RunFolder:
        manifest, trials, samples = self.build()
        folder = RunFolder(path)
        (path / "samples").mkdir(parents=True, exist_ok=True)
        folder.write_manifest(manifest)
        for trial in trials:
            folder.add_trials([trial])
        for plan in manifest.plans:
            own = pl.col("trial").is_in([t.id for t in trials if t.plan == plan.name])
            self._as_jmeter_writes(samples.filter(own)).write_csv(path / plan.samples)
        return folder

    @property
    def _names(self) -> list[str]:
        keys = self.rates if isinstance(self.rates, Mapping) else ["old", "new"]
        return list(self.targets or keys)

    @property
    def _levels(self) -> list[Level]:
        return [Level(users=users, requests=self.requests) for users in self.users]

    def _schedule(self, random: np.random.Generator) -> Iterator[tuple]:
        spans = np.array_split(np.arange(1, self.rounds + 1), min(self.starts, self.rounds))
        for (start, rounds), plan in product(enumerate(spans, 1), self.plans):
            luck = {name: random.normal(0, self.start_spread) for name in self._names}
            for round_, level in product(rounds.tolist(), self._levels):
                drifted = (1 + self.drift) ** ((round_ - 1) / max(1, self.rounds - 1))
                for target in random.permutation(self._names).tolist():
                    noise = math.exp(luck[target] + random.normal(0, self.scatter))
                    rate = _figure(self.rates, plan, target, level) * drifted * noise
                    yield plan, target, level, start, round_, rate

    def _samples(
        self, trial: int, place: tuple, rate: float, clock: float, random: np.random.Generator
    ) -> pl.DataFrame:
        """Each user sends one request after another, and all finish together."""
        plan, _, level = place
        labels = list(self.labels or [plan])
        length = level.requests * len(labels) / rate * 1000
        users = max(1, round(level.users * _figure(self.reach, *place)))
        edges = []
        for passes in np.array_split(np.arange(level.requests), min(users, level.requests)):
            ends = random.lognormal(0, 0.4, len(passes) * len(labels)).cumsum()
            edges.append(np.rint(np.append(0, ends) / ends[-1] * length).astype(int))
        count = level.requests * len(labels)
        success = random.permutation(count) >= round(count * _figure(self.failing, *place))
        return pl.DataFrame(
            {
                "trial": np.full(count, trial),
                "start": np.concatenate([user[:-1] for user in edges]) + round(clock * 1000),
                "elapsed": np.concatenate([np.diff(user) for user in edges]),
                "label": labels * level.requests,
                "success": success,
                "cause": [None if fine else " ".join(self.failure) for fine in success],
                "status": [None if fine else self.failure[0] for fine in success],
                "assertion": [None if fine else self.assertion for fine in success],
                "bytes": np.where(success, 1200, 90),
                "transaction": np.full(count, False),
            }
        ).cast(SCHEMA)

    def _transactions(self, samples: pl.DataFrame) -> Iterator[pl.DataFrame]:
        if self.transaction:
            passes = (pl.int_range(pl.len()) // max(1, len(self.labels))).alias("pass")
            yield (
                samples.group_by(passes, maintain_order=True)
                .agg(
                    pl.col("trial", "start").first(),
                    pl.col("elapsed", "bytes").sum(),
                    pl.col("success").all(),
                    pl.col("cause", "status", "assertion").drop_nulls().first(),
                )
                .with_columns(label=pl.lit(self.transaction), transaction=True)
                .select(SCHEMA.names())
                .cast(SCHEMA)
            )

    def _trial(
        self, samples: pl.DataFrame, place: tuple, start: int, round_: int, random: Any
    ) -> Trial:
        plan, target, level = place
        first = samples["start"].min()
        seconds = ((samples["start"] + samples["elapsed"]).max() - first) / 1000

        def usage(cores: Figure, megabytes: int) -> Usage | None:
            cpu = _figure(cores, *place) * seconds * random.uniform(0.99, 1.01)
            return Usage(cpu_seconds=cpu, peak_bytes=megabytes << 20) if cpu else None

        return Trial(
            id=samples["trial"][0],
            kind="measured",
            plan=plan,
            target=target,
            level=level,
            start=start,
            round=round_,
            began=first / 1000,
            requests=samples.height,
            failed=(~samples["success"]).sum(),
            seconds=seconds,
            window_seconds=seconds * 1.02,
            target_usage=None if target in self.urls else usage(self.target_cores, 80),
            database_usage=usage(self.database_cores, 400),
            generator_usage=usage(self.generator_cores, 600),
        )

    def _cross_check(self, trials: list[Trial], random: np.random.Generator) -> Iterator[Trial]:
        """Two trials of about 0.2 s for each of JMeter's."""
        for number, (trial, half) in enumerate(product(trials, (1, 0)), len(trials) + 1):
            place = trial.plan, trial.target, trial.level
            rate = _figure(self.wrk_rates, *place)
            requests = round(rate * 0.2)
            seconds = requests / rate * random.lognormal(0, self.scatter)
            failed = round(requests * _figure(self.wrk_failing, *place))
            yield Trial(
                **trial.model_dump(include={"plan", "target", "level", "start", "began"}),
                id=number,
                kind="cross-check",
                round=2 * trial.round - half,
                requests=requests,
                failed=failed,
                causes=["Status 503"] if failed else [],
                seconds=seconds,
                target_usage=Usage(cpu_seconds=0.98 * seconds),
                generator_usage=Usage(cpu_seconds=_figure(self.wrk_cores, *place) * seconds),
            )

    def _with_warmups(self, trials: list[Trial]) -> Iterator[Trial]:
        warmed, ids = set(), count_from(len(trials) + 1)
        for trial in trials:
            if (visit := (trial.plan, trial.target, trial.start)) not in warmed:
                warmed.add(visit)
                for _ in range(int(_figure(self.warmup_trials, *visit[:2], trial.level))):
                    changes = {"id": next(ids), "kind": "warmup", "round": None}
                    yield trial.model_copy(update=changes, deep=True)
            yield trial

    def with_memory(self, trials: list[Trial], megabytes: Callable[..., float]) -> list[Trial]:
        """In the order of a real run, whose levels ascend once in each start."""
        trials.sort(
            key=lambda t: (t.start, self.plans.index(t.plan), t.kind == "cross-check", t.level.key)
        )
        served = Counter()
        for trial in trials:
            life = trial.target, trial.start
            served[life] += trial.requests
            if usage := trial.target_usage:
                usage.peak_bytes = round(1e6 * megabytes(*life, trial.level.users, served[life]))
        return trials

    def _manifest(self, clock: float) -> Manifest:
        complete = self.cut_after is None
        fields = {
            "began": BEGAN,
            "ended": datetime.fromtimestamp(clock, UTC) if complete else None,
            "complete": complete,
            "command": f"bzt taurus.yml -o comparison.seed={self.seed}",
            "settings": Settings(**{"seed": self.seed, "starts": self.starts, **self.settings}),
            "environment": ENVIRONMENT,
            "targets": [
                TargetRecord(name=name, url=f"http://127.0.0.1:{port}")
                if name in self.urls
                else TargetRecord(name=name, use=name, versions={"runtime": "1.0"})
                for port, name in enumerate(self._names, 8080)
            ],
            "plans": [
                PlanRecord(
                    name=name, levels=self._levels, rounds=self.rounds, samples=f"samples/{n}.csv"
                )
                for n, name in enumerate(self.plans, 1)
            ],
            "warmups": [
                Warmup(plan=plan, target=target, start=1, seconds=4, levelled=True)
                for plan, target in product(self.plans, self._names)
            ],
        }
        return Manifest(**{**fields, **self.manifest})

    def _as_jmeter_writes(self, samples: pl.DataFrame) -> pl.DataFrame:
        code, message = self.failure
        success = pl.col("success")
        summary = pl.format(
            "Number of samples in transaction : {}, number of failing samples : {}",
            pl.lit(max(1, len(self.labels))),
            (~success).cast(pl.Int8),
        )
        return samples.sort(pl.col("start") + pl.col("elapsed"), maintain_order=True).select(
            timeStamp=pl.col("start").cast(pl.Int64),
            elapsed=pl.col("elapsed").cast(pl.Int64),
            label="label",
            responseCode=pl.when(success).then(pl.lit("200")).otherwise(pl.lit(code)),
            responseMessage=pl.when("transaction")
            .then(summary)
            .when(success)
            .then(pl.lit("OK"))
            .otherwise(pl.lit(message)),
            threadName=pl.lit("Users 1-1"),
            dataType=pl.when(~pl.col("transaction")).then(pl.lit("text")),
            success="success",
            failureMessage=pl.col("assertion").cast(pl.String),
            bytes="bytes",
            trial="trial",
        )


def _figure(figure: Figure, plan: str, target: str, level: Level) -> float:
    if callable(figure):
        return figure(plan, target, level)
    return figure.get(target, 0) if isinstance(figure, Mapping) else figure
