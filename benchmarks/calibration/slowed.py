"""A server made to lose a tenth of its rate: how often is it found slower?"""

from collections import Counter
from pathlib import Path
from statistics import geometric_mean, median

from benchmarks.calibration.lab import compare, serving, wrk
from benchmarks.calibration.scatter import trial_scatter

PLAN, LOSS = "record", 0.10


def slowed(folder: Path, runs: int) -> str:
    extra = _extra_microseconds(folder)
    preload = Path(__file__).with_name("extra-work.mjs")
    env = {"NODE_OPTIONS": f"--import={preload.as_uri()}", "EXTRA_MICROSECONDS": f"{extra:.0f}"}
    settings = {
        "targets": ["express", {"name": "slowed", "use": "express", "env": env}],
        "fail-if-slower": "5%",
    }
    done = [compare(folder / f"run-{n}", [PLAN], **settings) for n in range(1, runs + 1)]
    verdicts = Counter(run.overall.verdict for run in done)
    ratios = [run.overall.ratio.value or 0 for run in done]
    return f"""\
With {extra:.0f} microseconds more for each request, the plan's verdicts were {dict(verdicts)}.
The ratio averaged {geometric_mean(ratios):.3f}, from {min(ratios):.3f} to {max(ratios):.3f}.
The gate failed {sum(run.status == 3 for run in done)} of {runs} runs.
Trial scatter {trial_scatter(done):.1%}; a run took {median(r.seconds for r in done):.0f} s."""


def _extra_microseconds(folder: Path) -> float:
    """Sized once, from wrk's reading of the plain server, before any run is seen."""
    sized = folder / "extra-microseconds.txt"
    if not sized.exists():
        folder.mkdir(parents=True, exist_ok=True)
        with serving(["express"]) as (address,):
            _, *warm_rates = (wrk(address, PLAN, 100, seconds=2) for _ in range(6))
        sized.write_text(str(1e6 / median(warm_rates) * LOSS / (1 - LOSS)))
    return float(sized.read_text())
