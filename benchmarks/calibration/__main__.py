"""Check stackmeter's claims on this machine. Run it while nothing else does.

python -m benchmarks.calibration EXPERIMENT
"""

from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from benchmarks.calibration import (
    capacity,
    ceiling,
    early_stopping,
    identical,
    league,
    logins,
    readings,
    regressions,
    scale,
    simulated,
    speed,
    sweeps,
    truth,
    warm,
    why,
)
from benchmarks.calibration.sitting import Sitting
from stackmeter.errors import StackmeterError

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


def _add_sitting(
    name: str, about: str | None, known: Mapping[str, Callable[[Sitting], None]], among: list[str]
) -> None:
    @app.command(name, help=about)
    def _sitting(
        parts: str = ",".join(known),
        cases: Annotated[str, Option(help=f"Only these, of {', '.join(among)}.")] = "",
        runs: Annotated[int | None, Option(min=0, help="Of each case.")] = None,
        beside: Annotated[
            Path | None, Option(exists=True, help="Another checkout to run too, with its .venv.")
        ] = None,
        folder: Annotated[
            Path, Option(help="For results.txt, and the runs. Those already there are reused.")
        ] = FOLDER / "sitting",
        references: Annotated[
            Path | None, Option(help="Where they are kept.", show_default="FOLDER/references")
        ] = None,
        rounds: Annotated[int | None, Option(min=2, help="Of each reference.")] = None,
    ) -> None:
        chosen = _among(cases, among) if cases else []
        saved = (references or folder / "references").absolute()
        other = beside and beside.resolve()
        sitting = Sitting(folder.absolute(), saved, runs, chosen, other, rounds)
        try:
            for part in _among(parts, known):
                known[part](sitting)
        except StackmeterError as error:
            raise SystemExit(f"{error}\nRun it again to go on from there.") from None


_add_sitting("truth", truth.__doc__, truth.PARTS, truth.CASES)
_add_sitting("speed", speed.__doc__, speed.PARTS, speed.CASES)
_add_sitting("league", league.__doc__, league.PARTS, league.CASES)
_add_sitting("sweeps", sweeps.__doc__, sweeps.PARTS, sweeps.CASES)
_add_sitting("why", why.__doc__, why.PARTS, why.CASES)


@app.command("logins", help=logins.__doc__)
def _logins() -> None:
    for kind in logins.LOGINS:
        print(logins.login(FOLDER / "logins" / kind, kind), flush=True)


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


@app.command("regressions", help=regressions.__doc__)
def _regressions(
    cases: str = ",".join(regressions.CASES), runs: int | None = typer.Option(None, min=0)
) -> None:
    chosen = _among(cases, regressions.CASES)
    for text in regressions.regressions(FOLDER / "regressions", chosen, runs):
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
