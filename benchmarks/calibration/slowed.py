"""A server made to lose a tenth of its rate: how often is it found slower?"""

from collections import Counter
from pathlib import Path
from statistics import geometric_mean, median

from benchmarks.calibration.lab import compare, serving, twins, wrk
from benchmarks.calibration.scatter import trial_scatter

PLAN, LOSS = "record", 0.10


def slowed(folder: Path, runs: int) -> str:
    settings = {"targets": _with_loss(folder, PLAN, LOSS), "fail-if-slower": "5%"}
    done = [compare(folder / f"run-{n}", [PLAN], **settings) for n in range(1, runs + 1)]
    verdicts = Counter(run.overall.verdict for run in done)
    ratios = [run.overall.ratio.value or 0 for run in done]
    return f"""\
The plan's verdicts were {dict(verdicts)}.
The ratio averaged {geometric_mean(ratios):.3f}, from {min(ratios):.3f} to {max(ratios):.3f}.
The gate failed {sum(run.status == 3 for run in done)} of {runs} runs.
Trial scatter {trial_scatter(done):.1%}; a run took {median(r.seconds for r in done):.0f} s."""


def gate(folder: Path) -> str:
    settings = {"users": 10, "requests": 500, "rounds": 6, "warmup": "2s", "fail-if-slower": "10%"}
    pairs = {"slowed": _with_loss(folder, "fibonacci", 0.4), "unchanged": twins("express")}
    runs = {k: compare(folder / k, ["fibonacci"], targets=v, **settings) for k, v in pairs.items()}
    return "\n".join(
        f"{name}: exit {run.status}. {run.results.gate[-1].message}" for name, run in runs.items()
    )


def _with_loss(folder: Path, plan: str, loss: float) -> list[object]:
    """Express and a slowed copy. The extra work is sized once, by wrk, before any run is seen."""
    sized = folder / "extra-microseconds.txt"
    if not sized.exists():
        folder.mkdir(parents=True, exist_ok=True)
        with serving(["express"]) as (address,):
            _, *warm_rates = (wrk(address, plan, 100, seconds=2) for _ in range(6))
        sized.write_text(f"{1e6 / median(warm_rates) * loss / (1 - loss):.0f}")
    preload = Path(__file__).with_name("extra-work.mjs").as_uri()
    env = {"NODE_OPTIONS": f"--import={preload}", "EXTRA_MICROSECONDS": sized.read_text()}
    return ["express", {"name": "slowed", "use": "express", "env": env}]
