"""Do slices change what is measured? Sliced and whole rounds take turns on the same servers."""

import math
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean, stdev
from typing import Any
from unittest.mock import patch

import numpy as np
import polars as pl

from benchmarks.calibration.lab import JMETER_ALONE, comparison_config, with_loss
from benchmarks.calibration.uneven_server import KINDS
from stackmeter.analysis.sample_figures import latency_of
from stackmeter.analysis.statistics import log_mean
from stackmeter.measuring import slices
from stackmeter.measuring.cross_check import CrossChecking
from stackmeter.measuring.steps import RunSlices, RunTrial, Step
from stackmeter.samples.recorded import read_run_samples
from stackmeter.store.records import Trial
from stackmeter.store.run_folder import RunFolder
from stackmeter.taurus.embedded import run_taurus

SERVERS = ("cpu", "database", *KINDS, "paused")
# Each user sends the fewest requests that a slice may have, which is when slices do most harm.
LOAD = {"users": 20, "requests": 800, "starts": 1}
_FEW_ROUNDS = 2  # for a server that turns out to run whole


def fidelity(folder: Path, servers: Sequence[str], rounds: int) -> Iterator[str]:
    for server in servers:
        run = RunFolder(folder / server / "run")
        if not (run.path / "results.json").exists():
            if server == "paused":
                _measure_paused(run.path.parent, rounds)
            else:
                _measure(run.path.parent, server, rounds)
        yield f"{server}: {_paused_summary(run) if server == 'paused' else _summary(run)}"


def _measure(place: Path, server: str, rounds: int) -> None:
    decide = slices.sliced

    def every_other(round_: Sequence[RunTrial], trials: Sequence[Trial], seed: int) -> Step:
        step = decide(round_, trials, seed)
        timed = isinstance(step, RunSlices) and step.trials[0].round
        return round_[0] if timed and timed % 4 > 1 else step

    if server in KINDS:  # most of these are expected to run whole, which a short run shows
        run_taurus(_config(place / "short", server, _FEW_ROUNDS))
        if RunFolder(place / "short" / "run").read_manifest().run_whole:
            (place / "short" / "run").rename(place / "run")
            return
    with patch.object(slices, "sliced", every_other):
        run_taurus(_config(place, server, rounds))


def _measure_paused(place: Path, rounds: int) -> None:
    """The cross-check of two unlike runtimes, with the servers paused in every other round."""
    paused = CrossChecking._paused

    def every_other(it: CrossChecking, due: Sequence[RunTrial], seconds: dict[str, float]) -> Step:
        return paused(it, due, seconds) if (due[0].round or 0) % 2 else due[0]

    load = {"users": 100, "requests": 100, "starts": 1, "rounds": 2 * rounds, "cross-check": True}
    with patch.object(CrossChecking, "_paused", every_other):
        run_taurus(comparison_config(place, ["fibonacci"], targets=["express", "aspnet"], **load))


def _paused_summary(run: RunFolder) -> str:
    trials = [trial for trial in run.read_trials() if trial.kind == "cross-check"]
    cut, whole = ([t for t in trials if bool(t.slicing) is kind] for kind in (True, False))
    return _ratios(cut, whole) if cut else "The servers were not busy enough to be paused."


def _config(place: Path, server: str, rounds: int) -> dict[str, Any]:
    targets = with_loss(0.2)
    scenario: dict[str, Any] = {"script": "plans/record.jmx"}
    if server == "cpu":
        scenario = {"script": "plans/fibonacci.jmx", "properties": {"n": 22}}
    elif server in KINDS:
        command = [sys.executable, str(Path(__file__).with_name("uneven_server.py"))]
        scenario = {"requests": ["/"]}
        targets = [
            {"name": name, "command": command, "env": {"KIND": server, "SLOWER": factor}}
            for name, factor in (("unchanged", 1), ("slowed", 1.25))
        ]
    config = comparison_config(place, [], targets=targets, rounds=rounds, **LOAD, **JMETER_ALONE)
    return config | {"execution": [{"scenario": scenario}]}


def _summary(run: RunFolder) -> str:
    manifest = run.read_manifest()
    trials = [trial for trial in run.read_trials() if trial.kind == "measured"]
    reasons = "".join(f" It was run whole: {each.reason}." for each in manifest.run_whole)
    cut, whole = ([t for t in trials if bool(t.slicing) is kind] for kind in (True, False))
    if len(cut) < 4:
        return reasons.strip()
    lines = [_ratios(cut, whole) + reasons]
    samples = read_run_samples(run, manifest)
    for target in manifest.targets:
        ours, theirs = (_figures(own, target.name, samples) for own in (cut, whole))
        pairs = (
            f"{k} {ours[k]:.4g} / {theirs[k]:.4g} ({ours[k] / theirs[k] - 1:+.1%})" for k in ours
        )
        lines.append(f"{target.name}: {', '.join(pairs)}")
    return "\n  ".join(lines)


def _ratios(cut: Sequence[Trial], whole: Sequence[Trial]) -> str:
    ours, theirs = _log_ratios(cut), _log_ratios(whole)
    change = log_mean(ours).over(log_mean(theirs)).estimate()
    return (
        f"{len(ours)} rounds in slices and {len(theirs)} whole. "
        f"Ratio {math.exp(fmean(ours)):.3f} against {math.exp(fmean(theirs)):.3f}, or "
        f"{change.value:.3f} of it ({change.low:.3f} to {change.high:.3f}). "
        f"A round's scattered by {stdev(ours):.1%} against {stdev(theirs):.1%}."
    )


def _log_ratios(trials: Sequence[Trial]) -> list[float]:
    under = {t.round: t.rate for t in trials if t.target in ("unchanged", "express")}
    return [math.log(t.rate / under[t.round]) for t in trials if t.target in ("slowed", "aspnet")]


def _figures(trials: Sequence[Trial], target: str, samples: pl.DataFrame) -> dict[str, float]:
    own = [trial for trial in trials if trial.target == target]
    elapsed = samples.filter(pl.col("trial").is_in([t.id for t in own]))["elapsed"]
    rate = sum(trial.requests for trial in own) / sum(trial.seconds for trial in own)
    # One of JMeter's whole milliseconds can be a sixth of a median, so each is also spread out.
    spread = elapsed.to_numpy() + np.random.default_rng(1).uniform(-0.5, 0.5, len(elapsed))
    finer = {f"finer p{each}": float(np.percentile(spread, each)) for each in (50, 99)}
    return {"rate": rate} | latency_of(elapsed).model_dump(include={"mean", "p50", "p99"}) | finer
