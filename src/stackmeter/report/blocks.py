"""What a page is made of. Sections fill these in, and the templates only lay them out."""

from dataclasses import dataclass, field
from typing import Literal

from stackmeter.report.charts.chart import Chart
from stackmeter.report.figures import Rounded

Tone = Literal["good", "bad", "even", "unsure", "plain"]
CHART_KEY = "In the chart,"  # begins the part of a caption that a table does without


@dataclass(frozen=True)
class Badge:
    text: str
    tone: Tone


@dataclass(frozen=True)
class TargetName:
    """Shown with the mark that the target has in every chart."""

    name: str


@dataclass(frozen=True)
class Noted:
    """A figure with a smaller one beneath it, or a badge beside it."""

    figure: str | Rounded
    note: str = ""
    badge: Badge | None = None


@dataclass(frozen=True)
class InUnits:
    """What to show for each position of the page's switch, by the unit's key."""

    entries: dict[str, str | Rounded]


Entry = str | Rounded | Badge | TargetName | Noted | InUnits


def parts_of(entry: Entry, unit: str = "per-second") -> dict[str, str]:
    """Its text under "", and any interval, verdict and note under their own names."""
    match entry:
        case Rounded(value, low, high):
            return {"": value, "low": low, "high": high}
        case Noted(figure, note, badge):
            return parts_of(figure) | {"note": note, "verdict": badge.text if badge else ""}
        case InUnits(entries):
            return parts_of(entries[unit])
        case Badge(text) | TargetName(text):
            return {"": text}
    return {"": entry}


@dataclass(frozen=True)
class Table:
    headings: list[str] | list[Entry]
    rows: list[list[Entry]]
    text_columns: int = 1  # these come first; the rest are figures
    key: str = ""  # what the first column holds, where its heading names the figures instead


@dataclass(frozen=True)
class Panel:
    """A chart above the table of its figures."""

    title: str
    caption: str
    chart: Chart | None = None
    table: Table | None = None
    wide: bool = False
    unit: str | None = None  # shown only while the switch is on this unit of throughput
    folded: bool = False  # opened by the reader
    saved: bool = True  # as files in charts/ and tables/
    name: str = ""  # the stem of the files that it is saved as; see `exports.Names`
    subject: str = ""  # its section's title, which a table that is saved has to carry

    @property
    def saves_table(self) -> bool:
        """A rate is saved in one unit."""
        return self.saved and self.table is not None and self.unit in (None, "per-second")


@dataclass(frozen=True)
class Opening:
    """One answer for several plans or many targets, which every output gives first."""

    title: str
    findings: list[str]
    notes: list[str]
    panels: list[Panel]
    tables: list[Table]  # in place of the panels, in the terminal and in `summary.md`
    key: str  # to those tables
    covers: set[str]  # the plans whose own answers it stands for


@dataclass(frozen=True)
class Section:
    anchor: str
    title: str
    intro: str = ""
    panels: list[Panel] = field(default_factory=list)
    template: str | None = None  # places the panels itself, and sees `section.context`
    context: dict[str, object] = field(default_factory=dict)
