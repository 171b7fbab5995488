"""One plan's share of the results, and what each kind of load in `loads/` must say about it."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from pathlib import Path
from typing import ClassVar, NamedTuple

from stackmeter.analysis.files.imported import PLAN as IMPORTED
from stackmeter.analysis.results import Cell, ComparisonRow, Estimate, Results, Verdict
from stackmeter.analysis.sources import MEASURED, Source
from stackmeter.config.loads import AnyLevel
from stackmeter.config.secrets import MASK
from stackmeter.report import figures
from stackmeter.report.blocks import Entry, Panel, Table
from stackmeter.report.bounds import is_vague, short_ratio, shown_ratio
from stackmeter.report.charts.palette import Palette
from stackmeter.report.failing import failure_mark, refused_answers, time_of
from stackmeter.report.text import shortened
from stackmeter.report.units import Unit
from stackmeter.report.wording.phrases import listed, what_failed
from stackmeter.slug import slug

_OF_URLS = (
    "request"  # the plan that `stackmeter run URL` makes, whose properties are not the user's
)
_UNNAMED = (IMPORTED, _OF_URLS, "requests")  # what a plan is called for want of a name
_LONGEST_PROPERTIES = 48
NOT_COMPARED, OTHER_ANSWERS, GATE_FAILED = "not compared", "other answers", "gate failed"


class RatioWording(NamedTuple):
    name: str
    ratio_is: str
    in_short: str = ""  # takes {ratio}
    in_full: str = ""  # also takes {requests}, {baseline} and {on}, which names the plan
    if_slower: str = ""  # takes the place of `in_full` below 1, with {ratio} the other way up


class PlanView(ABC):
    wording: RatioWording
    level_parts: ClassVar[tuple[str, str]]  # what the two parts of a level's key count
    preposition: ClassVar[str] = "at"  # comes before a level's name
    # The verdicts of single levels that are worth a note when the plan's own is another.
    notable: ClassVar[tuple[Verdict, ...]] = ("faster", "slower")
    overloads: ClassVar[bool] = False  # on purpose, so that failed requests are no fault
    stalls_lead: ClassVar[bool] = False  # where a stall delays all that arrives meanwhile
    failures_count = "counting only the successful ones"  # in the figure that `alone` gives
    bar_cue = ""  # for above the bars, where a longer one is not the better

    def __init__(self, results: Results, name: str) -> None:
        self.name = name
        self.anchor = f"plan-{slug(name)}"
        self.results = results
        self.record = next((plan for plan in results.run.plans if plan.name == name), None)
        self.margin = results.run.settings.margin if results.run.settings else None
        self.targets = target_names(results)
        cells = self._in_order(results.cells)
        # With imported files, `totals` has one for each file, and a target's own is its only cell.
        self.totals = [c for c in cells if c.level is None] or self._in_order(results.totals)
        self.measured = [total.target for total in self.totals]
        self.refused = refused_answers(results, name)
        failed = (c for c in results.gate if c.plan == name and c.outcome == "failed")
        self.failed_gate = {check.target for check in failed}
        self.failing = {t.target: mark for t in self.totals if (mark := self.failure(t))}
        # Of the whole run's targets, so that each keeps its colour.
        self.palette = Palette(self.targets, self.failing)
        self.cells = cells or self.totals
        self.levels = list(dict.fromkeys(cell.level for cell in cells if cell.level))
        self.labels = [label for label in results.labels if label.plan == name]
        self.trials = [trial for trial in results.trials if trial.plan == name]
        self.standing = [each for each in results.standing() if each.plan == name]
        self.overall = [each for each in self.standing if each.level is None]
        self.by_level = sorted((c for c in self.standing if c.level), key=lambda c: _order(c.level))
        self.by_jmeter = [each for each in results.comparisons if each.plan == name]
        self.cross_checks = [each for each in results.cross_checks if each.plan == name]
        self.source = MEASURED  # of the figures that the run stands by
        if check := next(iter(self.cross_checks), None):
            self.source = Source("sustained" if check.unbroken else "cross-check", check.generator)
        self._checked = {
            (c.target, c.level): c for c in results.cross_check_cells if c.plan == name
        }

    @abstractmethod
    def load_name(self, level: AnyLevel) -> str:
        """A level without its length, such as "10 users"."""

    def full_name(self, level: AnyLevel) -> str:
        return str(level)

    @abstractmethod
    def figure(self, total: Cell) -> Estimate:
        """What this target is judged by."""

    @abstractmethod
    def shown(self, total: Cell, unit: Unit) -> tuple[figures.Rounded, str]:
        """That figure as text and its unit, while the page's switch is on `unit`."""

    @abstractmethod
    def alone(self, total: Cell) -> str:
        """A clause on how this target did, for when there is no ratio."""

    def preface(self) -> list[str]:
        """The first notes under the answer."""
        return []

    def postscript(self) -> list[str]:
        """The last ones before any advice."""
        return []

    def table(self) -> Table | None:
        """For the terminal and `summary.md`. None shares the one table of throughputs."""
        return None

    @abstractmethod
    def panels(self) -> list[Panel]:
        """The plan's section of the page."""

    def extent(self) -> str:
        """Ends the phrase "in 12 trials"."""
        if len(self.levels) == 1:
            return f" {self.preposition} {self.level_name(self.levels[0])}"
        return f" at {len(self.levels)} levels" if self.levels else ""

    def method(self) -> Iterator[str]:
        """How such trials are run and judged."""
        yield from ()

    def load_asked(self, levels: Sequence[AnyLevel]) -> str:
        """For the Method section."""
        load, length = self.level_parts
        loads, lengths = (
            listed(f"{each:.12g}" for each in sorted({level.key[part] for level in levels}))
            for part in (0, 1)
        )
        return f"{load}: {loads}. {length.capitalize()} a trial: {lengths}"

    @abstractmethod
    def connections(self) -> str:
        """When connections were opened, if they were kept alive."""

    def checks(self) -> Iterator[tuple[str, bool, str]]:
        """JUnit's cases where there is no gate: a name, whether it passed, and a message."""
        for total in self.totals:
            message = f"{total.failed:,} of {total.requests:,} requests failed."
            if total.failures:
                message += f" {what_failed(total.failures[0])}"
            yield f"{total.target} answered every request", not total.failed, message

    @property
    def title(self) -> str:
        """With the properties that were set for the plan, but not JMeter's own or secret ones."""
        if self.results.files:
            return "Result files"
        properties = self.record.properties.items() if self.record and self.name != _OF_URLS else ()
        swept = self.record.variant.values if self.record and self.record.variant else ()
        unsaid = [(key, value) for key, value in properties if key not in swept]
        own = ", ".join(f"{k}={v}" for k, v in unsaid if "." not in k and v != MASK)
        return f"{self.name} ({shortened(own, _LONGEST_PROPERTIES)})" if own else self.name

    def titled(self, title: str) -> str:
        """For a chart, which may be seen apart from its plan's section."""
        return f"{self.title}: {title}"

    @property
    def requests(self) -> str:
        return "requests" if self.name in _UNNAMED else f"{self.name} requests"

    @property
    def on(self) -> str:
        return "" if self.name in _UNNAMED else f" on {self.name}"

    @property
    def loads_vary(self) -> bool:
        return len({level.key[0] for level in self.levels}) > 1

    @property
    def lengths_vary(self) -> bool:
        return len({level.key[1] for level in self.levels}) > 1

    def level_name(self, level: AnyLevel | None) -> str:
        if level is None:
            return "All levels"
        return self.full_name(level) if self.lengths_vary else self.load_name(level)

    @property
    def mark(self) -> str:
        """Follows its name, where the figures are not those of JMeter's short trials."""
        words = ["wrk"] * (self.source.generator == "wrk") + ["unbroken"] * self.source.unbroken
        return f" ({', '.join(words)})" if words else ""

    def checked(self, cell: Cell) -> Cell | None:
        """The same cell or total in the cross-check."""
        return self._checked.get((cell.target, cell.level))

    def timed(self, cell: Cell) -> Cell:
        """The cell whose response times the run stands by."""
        checked = self.checked(cell)
        return checked if checked and checked.latency_ms.mean and not failure_mark(cell) else cell

    def time(self, cell: Cell, figure: str) -> float | None:
        """For a summary, in which a target that failed has none."""
        return None if self.failure(cell) else time_of(self.timed(cell), figure)

    def speed(self, total: Cell, unit: Unit) -> figures.Rounded:
        """For a summary, in which a target that failed has none."""
        return (
            figures.Rounded(figures.UNKNOWN) if self.failure(total) else self.shown(total, unit)[0]
        )

    def comparison(self, cell: Cell) -> ComparisonRow | None:
        """How this cell or total stands against the baseline's."""
        return row_of(self.standing, cell)

    @abstractmethod
    def held_back(self, total: Cell) -> bool:
        """Whether the figure that this target is judged by is only a lower bound."""

    def failure(self, cell: Cell) -> str | None:
        """Words such as "12% failed", where too many did for the cell to have a verdict."""
        mark = None if self.overloads and cell.failed < cell.requests else failure_mark(cell)
        return mark or (OTHER_ANSWERS if cell.target in self.refused else None)

    def failure_of(self, target: str, level: AnyLevel | None) -> str | None:
        cells = self.cells if level else self.totals
        found = (cell for cell in cells if (cell.target, cell.level) == (target, level))
        return next(map(self.failure, found), None)

    def outcome(self, comparison: ComparisonRow) -> str:
        """The verdict, unless failed requests or a failed gate say more."""
        if failed := self.failure_of(comparison.target, comparison.level):
            return failed
        if self.failure_of(comparison.baseline, comparison.level):
            return NOT_COMPARED
        is_whole = comparison.level is None or len(self.levels) == 1
        undecided = comparison.verdict not in ("faster", "slower")
        if is_whole and undecided and comparison.target in self.failed_gate:
            return GATE_FAILED
        return verdict_name(comparison)

    def is_sound(self, comparison: ComparisonRow) -> bool:
        """Failing can be quick, so a ratio means nothing where either side failed."""
        sides = comparison.baseline, comparison.target
        return not any(self.failure_of(side, comparison.level) for side in sides)

    def ratio(self, comparison: ComparisonRow) -> figures.Rounded:
        sound = self.is_sound(comparison)
        return shown_ratio(comparison) if sound else figures.Rounded(figures.UNKNOWN)

    def is_turned(self, comparison: ComparisonRow) -> bool:
        """Whether its sentence gives the ratio the other way up, as how much longer it took."""
        is_slower = comparison.verdict != "equivalent" and (comparison.ratio.value or 1) < 1
        is_open = comparison.lower_bounds or comparison.verdict == "inconclusive"
        return bool(self.wording.if_slower) and is_slower and not is_open

    def beside_bar(self, comparison: ComparisonRow) -> str:
        """The number that the sentence has."""
        if not self.is_sound(comparison):
            return ""
        turned = self.is_turned(comparison)
        return figures.times(comparison.ratio.inverse()) if turned else short_ratio(comparison)

    def drawable(self, comparisons: Iterable[ComparisonRow]) -> list[ComparisonRow]:
        return [
            c for c in comparisons if c.ratio.value and self.is_sound(c) and not is_vague(c.ratio)
        ]

    def ratio_and_verdict(self, cell: Cell) -> list[Entry]:
        if comparison := self.comparison(cell):
            return [self.ratio(comparison), self.outcome(comparison)]
        return ["", self.failure(cell) or ("baseline" if self.is_baseline(cell.target) else "")]

    def share_of_highest(self, total: Cell) -> float:
        """For its bar. A target that failed has none."""
        sound = {t.target: self.figure(t).value or 0 for t in self.totals if not self.failure(t)}
        own = sound.get(total.target)
        return own / max(sound.values()) if own else 0

    def is_baseline(self, target: str) -> bool:
        return any(comparison.baseline == target for comparison in self.overall)

    def _in_order(self, cells: Iterable[Cell]) -> list[Cell]:
        mine = (cell for cell in cells if cell.plan == self.name and cell.requests)
        return sorted(mine, key=lambda cell: (_order(cell.level), self.targets.index(cell.target)))


def row_of(comparisons: Iterable[ComparisonRow], cell: Cell) -> ComparisonRow | None:
    return next((c for c in comparisons if (c.target, c.level) == (cell.target, cell.level)), None)


def verdict_name(comparison: ComparisonRow | None) -> str:
    return (comparison.verdict or "no verdict") if comparison else ""


def report_title(results: Results) -> str:
    """Names what the report sets side by side: the targets, or two runs."""
    names = target_names(results)
    if runs := results.two_runs:
        paths = [Path(run.path) for run in (runs.old, runs.new)]
        alike = takewhile(bool, map(str.__eq__, *(reversed(path.parts) for path in paths)))
        parts = 1 + len([*alike])
        names = [str(Path(*path.parts[-parts:])) for path in paths]
    if len(names) > 3:
        return f"{names[0]} vs {len(names) - 1} others"
    return " vs ".join(names) or "stackmeter"


def baseline_name(comparisons: Iterable[ComparisonRow]) -> str:
    """Only where two runs are compared does each target have a baseline of its own."""
    first, *others = {comparison.baseline for comparison in comparisons}
    return "the old run" if others else first


def target_names(results: Results) -> list[str]:
    named = [target.name for target in results.run.targets]
    return list(dict.fromkeys(named + [total.target for total in results.totals]))


def _order(level: AnyLevel | None) -> tuple[float, float]:
    return level.key[::-1] if level else (0, 0)
