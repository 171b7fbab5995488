"""Each target's colour and shape, which it keeps in every chart and table."""

from collections.abc import Iterable, Mapping, Sequence

from stackmeter.report.charts.chart import Spec
from stackmeter.report.text import one_line, shortened

INK = "#1c2330"
MUTED = "#5b6576"
GRID = "#e4e8ee"
BAND = "#e9edf3"
SURFACE = "#ffffff"
BLUE = "#0072b2"

# Okabe and Ito's colour-blind-safe set, with indigo and grey for its yellow and black, which
# vanish on one background or the other. Each is paired with its tint for dark mode.
_COLOURS = {
    BLUE: "#3d9be0",
    "#d55e00": "#f08138",
    "#009e73": "#2bbf94",
    "#cc79a7": "#e096c0",
    "#e69f00": "#f0c24b",
    "#56b4e9": "#a5dcfa",
    "#332288": "#9488f0",
    "#7a7a7a": "#b0b0b0",
}
# A target that failed gives up its own colour, which might be a reassuring green.
_REDS = {"#b3261e": "#ff8a80", "#5c0f0b": "#c9504a", "#e0776f": "#ffc9c4"}
IN_THE_DARK = (
    _COLOURS
    | _REDS
    | {
        INK: "#e7ebf2",
        MUTED: "#9ba6b8",
        GRID: "#2a3241",
        BAND: "#2b3445",
        SURFACE: "#181e29",
    }
)

# Shapes tell targets apart on a monochrome print. These are SVG paths, 2 units across.
_SHAPES = [
    "M-1,0A1,1 0 1 0 1,0A1,1 0 1 0 -1,0Z",
    "M-.9,-.9H.9V.9H-.9Z",
    "M0,-1.1L1.15,.9H-1.15Z",
    "M0,-1.2L1.2,0L0,1.2L-1.2,0Z",
    "M0,1.1L1.15,-.9H-1.15Z",
    "M-.4,-1.1H.4V-.4H1.1V.4H.4V1.1H-.4V.4H-1.1V-.4H-.4Z",
    "M1.1,0L-.9,1.15V-1.15Z",
    "M-1.1,0L.9,1.15V-1.15Z",
]
_CROSS = "M0,-.4L.8,-1.2L1.2,-.8L.4,0L1.2,.8L.8,1.2L0,.4L-.8,1.2L-1.2,.8L-.4,0L-1.2,-.8L-.8,-1.2Z"
_LONGEST_LABEL = 26


class Palette:
    def __init__(self, targets: Sequence[str], failed: Mapping[str, str] | None = None) -> None:
        """A target in `failed` is drawn as a red cross, and its label ends in those words."""
        self._failed = failed or {}
        self._labels: dict[str, str] = {}
        for place, name in enumerate(targets, 1):
            mark = f" ({self._failed[name]})" if name in self._failed else ""
            label = shortened(one_line(name), max(_LONGEST_LABEL - len(mark), 18)) + mark
            self._labels[name] = f"{label} ({place})" if label in self._labels.values() else label

    def has_failed(self, target: str) -> bool:
        return target in self._failed

    def label(self, target: str) -> str:
        """Its name in a chart: short, and unlike any other's."""
        return self._labels[target]

    def look(self, target: str) -> tuple[str, str]:
        """Its colour and shape. Past the eighth target, they pair up anew."""
        if self.has_failed(target):
            return list(_REDS)[list(self._failed).index(target) % len(_REDS)], _CROSS
        lap, place = divmod(list(self._labels).index(target), len(_COLOURS))
        return list(_COLOURS)[place], _SHAPES[(place + lap) % len(_SHAPES)]

    def colour(self, only: Iterable[str]) -> Spec:
        """The encoding of each row's "target", with a legend of `only` these."""
        return self._encoding(0, set(only))

    def shape(self, only: Iterable[str]) -> Spec:
        return self._encoding(1, set(only))

    def _encoding(self, aspect: int, only: set[str]) -> Spec:
        targets = [name for name in self._labels if name in only]
        scale = {
            "domain": [self.label(name) for name in targets],
            "range": [self.look(name)[aspect] for name in targets],
        }
        return {"field": "target", "type": "nominal", "scale": scale}
