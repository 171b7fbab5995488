"""Write numbers with no more digits than their intervals support."""

import math
from typing import Literal, NamedTuple

from stackmeter.analysis.results import Estimate
from stackmeter.analysis.statistics import USEFUL_SPAN

UNKNOWN = "\N{EN DASH}"
TIMES = "\N{MULTIPLICATION SIGN}"
_MOST_DIGITS = 4

Bound = Literal["at least", "at most"]


class Rounded(NamedTuple):
    """An estimate as text. The bounds are empty when it has no interval."""

    value: str
    low: str = ""
    high: str = ""

    @property
    def interval(self) -> str:
        return f"{self.low} to {self.high}" if self.low else ""

    @property
    def bracket(self) -> str:
        return f" ({self.interval})" if self.low else ""

    def __str__(self) -> str:
        return self.value + self.bracket

    def bounded(self, bound: Bound | None) -> "Rounded":
        """Where the truth may be any distance beyond a figure, its interval would mislead."""
        return Rounded(f"{bound} {self.value}") if bound and self.value != UNKNOWN else self


def number(value: float | None, digits: int = 3) -> str:
    """A figure that has no interval, to so many significant digits."""
    if value is None:
        return UNKNOWN
    if value == 0:
        return "0"
    return _to_place(value, _magnitude(float(f"{value:.{digits}g}")) - digits + 1)


def whole(value: float | None) -> str:
    return UNKNOWN if value is None else f"{value:,.0f}"


def milliseconds(value: float | None) -> str:
    """One response time. A clock that counts whole milliseconds gives no decimals."""
    return number(value, 2) if value and value < 10 and value != round(value) else whole(value)


def rate(per_second: float) -> str:
    """A rate that was asked for, and so is exact."""
    return f"{per_second:,g}"


def estimate(figure: Estimate | None) -> Rounded:
    """A value and its interval, ending at the first digit that is in doubt."""
    if figure is None or not figure.value or figure.low is None or figure.high is None:
        return Rounded(number(figure.value if figure else None))
    figures = (figure.value, figure.low, figure.high)
    return _rounded(figures, _doubtful_place(*figures))


def useful(figure: Estimate) -> Estimate:
    """A target's own figure, without an interval so wide that it says nothing."""
    is_vague = figure.low is not None and (figure.high or 0) > USEFUL_SPAN * figure.low
    return Estimate(value=figure.value) if is_vague else figure


def ratio(figure: Estimate | None, bound: Bound | None = None) -> Rounded:
    """As `estimate`, with a digit more where rounding would hide which side of 1 a figure is."""
    return _ratio(figure).bounded(bound or _open_end(figure))


def times(figure: Estimate, bound: Bound | None = None) -> str:
    """A ratio where there is little room."""
    sign = {"at least": "≥", "at most": "≤", None: ""}[bound or _open_end(figure)]
    return sign + _ratio(figure).value + TIMES


def _open_end(figure: Estimate | None) -> Bound | None:
    """An interval with only one end makes its figure a bound."""
    if figure is None or bool(figure.low) == bool(figure.high):
        return None
    return "at least" if figure.low else "at most"


def _ratio(figure: Estimate | None) -> Rounded:
    if figure is None or not figure.value:
        return estimate(figure)
    if figure.low is None or figure.high is None:
        return Rounded(number(figure.value, 3 if 1 <= figure.value < 2 else 2))
    figures = (figure.value, figure.low, figure.high)
    place = _doubtful_place(*figures)
    finest = -2 if figure.low <= 1 <= figure.high else -3
    while place > finest and any(round(each, -place) == 1 for each in figures):
        place -= 1
    return _rounded(figures, place)


def percent(share: float | None) -> str:
    if share is None:
        return UNKNOWN
    # Two digits, unless they would turn "nearly all" into "all".
    if 0.995 <= share < 1:
        return "over 99%"
    text = number(share * 100, 2 if share < 1 else 3)
    return (text.rstrip("0").rstrip(".") if "." in text else text) + "%"


def size(count: float | None) -> str:
    if count is None:
        return UNKNOWN
    for unit, bytes_in_unit in (("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if count >= bytes_in_unit:
            return f"{number(count / bytes_in_unit)} {unit}"
    return f"{whole(count)} B"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return UNKNOWN
    if seconds < 60:
        return f"{number(seconds, 2)} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _doubtful_place(value: float, low: float, high: float) -> int:
    """The power of ten of the last digit to show. The value keeps two to four digits."""
    leading = _magnitude(value)
    doubt = (high - low) / 2
    place = _magnitude(float(f"{doubt:.3g}")) if doubt > 0 else leading - 2
    return max(min(place, leading - 1), leading - _MOST_DIGITS + 1)


def _rounded(figures: tuple[float, float, float], place: int) -> Rounded:
    def own_place(figure: float) -> int:
        """A bound far below the value never reads as zero, nor one far above it as exact."""
        if abs(figure) > 10 * abs(figures[0]):
            return _magnitude(figure) - 1
        return min(place, _magnitude(figure)) if figure else place

    return Rounded(*(_to_place(figure, own_place(figure)) for figure in figures))


def _magnitude(value: float) -> int:
    return math.floor(math.log10(abs(value)))


def _to_place(value: float, place: int) -> str:
    return f"{round(value, -place):,.{max(0, -place)}f}"
