"""A result file, how to read it, and the flaws found on the way."""

from dataclasses import dataclass, field
from pathlib import Path

from stackmeter.errors import StackmeterError
from stackmeter.store.records import INCOMPLETE

_ROUNDED = "timestamps-rounded"
NEGATIVE_TIME = "negative-time"
WHY_NEGATIVE = (
    "JMeter can write one for a transaction whose pauses it subtracts, or when the clock is set.",
    "Nothing needs doing, unless there are many.",
)


@dataclass(frozen=True)
class Flaw:
    """Something about a file that its figures should be read with. It becomes a warning."""

    code: str
    symptom: str
    cause: str
    remedy: str


@dataclass
class ResultFile:
    path: Path
    stamps_at_end: bool = False
    date_format: str | None = None  # as in JMeter's `timestamp_format`
    keep_sub_results: bool = False  # count the rows that only look like sub-results too
    flaws: dict[str, Flaw] = field(default_factory=dict)  # the first of each code
    negative_times: int = 0

    @property
    def is_cut_short(self) -> bool:
        return INCOMPLETE in self.flaws

    @property
    def has_rounded_stamps(self) -> bool:
        return _ROUNDED in self.flaws

    def note(self, code: str, symptom: str, cause: str, remedy: str) -> None:
        self.flaws.setdefault(code, Flaw(code, f"{self.path} {symptom}", cause, remedy))

    def note_cut_short(self) -> None:
        self.note(
            INCOMPLETE,
            "stops before its end, so only its whole samples were read.",
            "JMeter was killed or is still running, or the file was not copied whole.",
            "Read it again when the test has ended, or repeat the test.",
        )

    def note_rounded_stamps(self, example: str) -> None:
        self.note(
            _ROUNDED,
            f"has timestamps such as {example}, which have lost their last digits, so its "
            "throughput is unknown.",
            "A spreadsheet rounded them when it saved the file.",
            "Give the file as JMeter wrote it.",
        )

    def note_negative_times(self, count: int, place: str, label: str) -> None:
        self.negative_times += count
        rows = "a row" if self.negative_times == 1 else f"{self.negative_times:,} rows"
        self.flaws.pop(NEGATIVE_TIME, None)
        symptom = f"has {rows} with a negative time, left out of every figure: see {place}"
        self.note(NEGATIVE_TIME, f"{symptom}, {label[:80]!r}.", *WHY_NEGATIVE)

    def refusal(self, problem: str) -> StackmeterError:
        return StackmeterError(f"{self.path}: {problem}")

    def not_utf8(self) -> StackmeterError:
        return self.refusal(
            "this is not UTF-8 text, which is what JMeter writes. Give the file as JMeter wrote "
            'it, unpacked, or save it from the spreadsheet as "CSV UTF-8".'
        )
