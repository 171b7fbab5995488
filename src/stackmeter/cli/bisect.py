"""`stackmeter bisect`: find the commit that broke a limit."""

import shlex
import signal
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from stackmeter.config.commit_line import line_between
from stackmeter.config.repository import Commit, Repository
from stackmeter.console import printable
from stackmeter.errors import StackmeterError

if TYPE_CHECKING:
    from stackmeter.analysis.bisect.search import BisectStep, Ending, Log
    from stackmeter.report.bisect import Judgement
    from stackmeter.taurus.bisect.subject import Subject

_STATUS = {"culprit": 0, "range": 3, "unconfirmed": 3, "not-broken": 4}
_INTERRUPTED = 2


def bisect(
    good: Annotated[str, typer.Argument(help="A revision from before the loss.")],
    bad: Annotated[str, typer.Argument(help="A later one, which breaks a limit against GOOD.")],
    file: Annotated[Path, typer.Argument(help="A Taurus file with a limit.")],
    target: Annotated[
        str | None,
        typer.Option(
            help="The target whose settings every commit runs with.",
            show_default="the one with `git`",
        ),
    ] = None,
) -> None:
    """Find the commit that broke a limit, by measuring commits against GOOD."""
    from stackmeter.report.bisect import ending_lines
    from stackmeter.taurus.bisect.subject import read_subject

    subject = read_subject(file, target)
    repository = Repository.holding(subject.target.folder)
    line = line_between(repository, repository.commit(good), repository.commit(bad))
    for commit in (line[0], line[-1]):
        repository.check_folder(commit, subject.target.folder, commit.short)
    search = _Bisection(subject, line, [str(file), *(["--target", target] if target else [])])
    try:
        ending = search.run()
    except KeyboardInterrupt:
        search.say(["interrupted.", "", *search.what_is_left()])
        raise typer.Exit(_INTERRUPTED) from None
    lines = list(ending_lines(ending, line, search.steps))
    if ending.kind in ("culprit", "unconfirmed"):
        lines += _into_merge(repository, line[ending.good], line[ending.bad], search.arguments)
    search.say(["", *lines, f"Runs: {search.folder}"])
    raise typer.Exit(_STATUS[ending.kind])


class _Bisection:
    """Carries out the steps. All that it prints is kept in the folder too."""

    def __init__(self, subject: "Subject", line: list[Commit], arguments: list[str]) -> None:
        from stackmeter.store.new_run import claim_dated

        self._subject, self._line = subject, line
        self.arguments = arguments  # those after GOOD and BAD
        self.folder = claim_dated("-bisect")
        self.steps: list[tuple[BisectStep, Judgement]] = []

    def run(self) -> "Ending":
        from stackmeter.analysis.bisect.search import BisectStep, next_step
        from stackmeter.report.bisect import step_heading, step_outcome
        from stackmeter.report.figures import counted
        from stackmeter.taurus.bisect.measurer import Measurer

        for each in (signal.SIGINT, signal.SIGTERM):  # polars took the first on import
            signal.signal(each, signal.default_int_handler)
        line, measurer = self._line, Measurer(self._subject)
        commits, name = counted(len(line) - 1, "commit"), self._subject.target.name
        self.say(
            [f"Searching {commits} after {line[0].short}, with the settings of target {name}."]
        )
        while isinstance(step := next_step(len(line) - 1, self._log()), BisectStep):
            number, candidate = len(self.steps) + 1, line[step.candidate]
            self.say([step_heading(number, step, line)], end="")
            folder = self.folder / f"{number:02}-{candidate.short}"
            judgement = measurer.measure(
                line[step.baseline], candidate, folder, step.attempt > 1, step.purpose == "confirm"
            )
            self.steps.append((step, judgement))
            self.say([step_outcome(judgement)])
            if judgement.verdict == "skipped" and not measurer.symptom:
                raise StackmeterError(
                    "BAD could not be measured against GOOD, and a search needs both to work. "
                    f"{printable(judgement.reason)}"
                )
        return step

    def what_is_left(self) -> Iterator[str]:
        from stackmeter.analysis.bisect.search import bounds
        from stackmeter.report.bisect import range_lines

        if any(judgement.verdict == "bad" for _, judgement in self.steps):
            good, bad = bounds(len(self._line) - 1, self._log())
            yield from range_lines(good, bad, self._line, self.steps)
            yield f"To go on: {_command(self._line[good], self._line[bad], self.arguments)}"
        yield f"Runs: {self.folder}"

    def say(self, lines: Iterable[str], end: str = "\n") -> None:
        text = printable("\n".join(lines)) + end
        with (self.folder / "bisect.txt").open("a", encoding="utf-8") as kept:
            kept.write(self._subject.secrets.scrub(text))
        typer.echo(text, nl=False)

    def _log(self) -> "Log":
        return [(step, judgement.verdict) for step, judgement in self.steps]


def _into_merge(
    repository: Repository, parent: Commit, merge: Commit, arguments: list[str]
) -> Iterator[str]:
    for tip in merge.parents:
        fork = repository.answer("merge-base", parent.hash, tip)
        if tip != parent.hash and fork not in ("", tip):
            command = _command(repository.commit(fork), repository.commit(tip), arguments)
            yield f"It is a merge. To search the commits that it brought in: {command}"


def _command(good: Commit, bad: Commit, arguments: list[str]) -> str:
    return shlex.join(["stackmeter", "bisect", good.short, bad.short, *arguments])
