"""Check stackmeter's claims on this machine. Run it while nothing else does.

python -m benchmarks.calibration EXPERIMENT
"""

from collections.abc import Collection
from pathlib import Path

import typer

from benchmarks.calibration import (
    accuracy,
    capacity,
    ceiling,
    early_stopping,
    fidelity,
    identical,
    readings,
    regressions,
    scale,
    simulated,
    slowed,
    warm,
)

# Finished runs are kept here and reused, so delete an experiment's folder to repeat it.
FOLDER = Path("reports/calibration").absolute()

app = typer.Typer(no_args_is_help=True, help=__doc__, add_completion=False)


def _among(names: str, known: Collection[str]) -> list[str]:
    if not set(chosen := names.split(",")) <= set(known):
        raise typer.BadParameter(f"Choose among {', '.join(known)}.")
    return chosen


@app.command("simulated", help=simulated.__doc__)
def _simulated(runs: int = 400) -> None:
    print(simulated.markdown(simulated.calibrate(runs)))
    print(f"\n{simulated.coverage_table(runs)}")


@app.command("accuracy", help=accuracy.__doc__)
def _accuracy(
    parts: str = "reference,default,whole,stacks-reference,stacks,logins,simulated", runs: int = 5
) -> None:
    known = accuracy.parts(FOLDER / "accuracy", runs)
    for part in _among(parts, known):
        print(f"## {part}\n\n{known[part]()}\n", flush=True)


@app.command("warm", help=warm.__doc__)
def _warm(stacks: str = "", studies: str = "") -> None:
    chosen = (names.replace(",", " ").split() for names in (stacks, studies))
    for line in warm.warm(FOLDER / "warm", *chosen):
        print(line, flush=True)


@app.command("identical", help=identical.__doc__)
def _identical(runs: int = 20) -> None:
    print(identical.identical(FOLDER / "identical", runs))


@app.command("spread", help="How much two starts of one program differ, for each stack.")
def _spread(stacks: str = "express,aspnet,slim,jersey", starts: int = 6) -> None:
    print(identical.spread(FOLDER / "spread", starts, stacks.split(",")))


@app.command("slowed", help=slowed.__doc__)
def _slowed(
    cases: str = ",".join(slowed.CASES), runs: int | None = None, whole_runs: int | None = None
) -> None:
    for text in slowed.slowed(FOLDER / "slowed", _among(cases, slowed.CASES), runs, whole_runs):
        print(text, flush=True)


@app.command("gate", help="The cases of `slowed` that have a gate.")
def _gate() -> None:
    _slowed("loss-10,loss-50")


@app.command("regressions", help=regressions.__doc__)
def _regressions(
    cases: str = ",".join(regressions.CASES), runs: int | None = typer.Option(None, min=0)
) -> None:
    chosen = _among(cases, regressions.CASES)
    for text in regressions.regressions(FOLDER / "regressions", chosen, runs):
        print(text, flush=True)


@app.command("fidelity", help=fidelity.__doc__)
def _fidelity(servers: str = ",".join(fidelity.SERVERS), rounds: int = 80) -> None:
    for text in fidelity.fidelity(FOLDER / "fidelity", _among(servers, fidelity.SERVERS), rounds):
        print(text, flush=True)


@app.command("early-stopping", help=early_stopping.__doc__)
def _early_stopping(runs: int = 400) -> None:
    for line in early_stopping.table(runs):
        print(line, flush=True)


@app.command("wrk", help="Our reading beside wrk's, on one server, in turns.")
def _wrk(turns: int = 4) -> None:
    print(readings.against_wrk(FOLDER / "wrk", turns))


@app.command("counters", help="Whether reading CPU time and memory moves the result.")
def _counters(trials: int = 160) -> None:
    print(readings.counters(FOLDER / "counters", trials))


@app.command("ceiling", help=ceiling.__doc__)
def _ceiling(requests: int = 120_000) -> None:
    print(ceiling.ceiling(FOLDER / "ceiling", requests))


@app.command("capacity", help=capacity.__doc__)
def _capacity(rates: str = "800") -> None:
    print(capacity.capacity(FOLDER / "capacity", [int(rate) for rate in rates.split(",")]))


@app.command("tenfold", help="A run of the default's size, and one with ten times its requests.")
def _tenfold() -> None:
    print(scale.tenfold(FOLDER / "tenfold"))


@app.command("crowd", help="What happens with 5,000 users.")
def _crowd(users: int = 5000) -> None:
    print(scale.crowd(FOLDER / "crowd", users))


@app.command("six", help="The peak memory with six targets, each with 1,000 users of its own.")
def _six() -> None:
    print(scale.six(FOLDER / "six"))


app()
