"""Texts, shares, durations and counts, in the spellings that people use for them."""

import re
from datetime import date
from typing import Annotated

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

_NUMBER = r"\d+(?:\.\d*)?|\.\d+"
_SECONDS_IN = {
    **dict.fromkeys(["ms"], 0.001),
    **dict.fromkeys(["", "s", "sec", "secs", "second", "seconds"], 1),
    **dict.fromkeys(["m", "min", "mins", "minute", "minutes"], 60),
    **dict.fromkeys(["h", "hour", "hours"], 3600),
}


class Block(BaseModel):
    """A mapping in a Taurus file, whose keys are written with hyphens."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, alias_generator=lambda name: name.replace("_", "-")
    )


def share(value: object, *, any_size: bool = False) -> float:
    match = re.fullmatch(rf"({_NUMBER})\s*(%?)", str(value).strip().replace(",", "."))
    if not match:
        raise ValueError(f"{value!r} is not a share; write it as 10% or 0.1")
    fraction = float(match[1]) / (100 if match[2] else 1)
    if fraction >= 1 and not any_size:
        sign = "" if match[2] else "; write a percentage with its sign, as in 10%"
        raise ValueError(f"{value} is out of range: it must be from 0% to below 100%{sign}")
    return fraction


def _seconds(value: object) -> float:
    text = str(value).strip().lower()
    part = rf"({_NUMBER})\s*([a-z]+|$)\s*"
    parts = re.findall(part, text)
    if not re.fullmatch(f"(?:{part})+", text) or any(u not in _SECONDS_IN for _, u in parts):
        raise ValueError(f"{value!r} is not a duration; write it as 30s, 5m, or 30 for seconds")
    return sum(float(amount) * _SECONDS_IN[unit] for amount, unit in parts)


def _per_second(value: object) -> float:
    match = re.fullmatch(rf"({_NUMBER})\s*(?:rps|/\s*([a-z]+))?", str(value).strip().lower())
    if not match or (match[2] or "") not in _SECONDS_IN:
        raise ValueError(f"{value!r} is not a rate; write it as 200, 200/s or 600/min")
    return float(match[1]) / _SECONDS_IN[match[2] or ""]


def _not_yes_or_no(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("needs a number, not true or false")
    return value


def _listed(value: object) -> object:
    """One value needs no list. `10,100` and `10 100` are lists, but `30 s` is one value."""
    if isinstance(value, str):
        return re.split(r"\s*,\s*|(?<=\d)\s+(?=\d)", value.strip(", "))
    return value if isinstance(value, list | tuple) else [value]


def words(value: object) -> object:
    """One name needs no list, and `a,b` and `a b` are lists."""
    if isinstance(value, str):
        return value.replace(",", " ").split()
    return value if isinstance(value, list | tuple) else [] if value is None else [value]


def as_text(value: object) -> object:
    """YAML reads `4` and `true` as a number and a truth value, but here they are text."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str) and "\0" in value:
        raise ValueError("cannot hold a NUL character")
    return str(value) if isinstance(value, int | float | date) else value


def _variable(name: str) -> str:
    if not name or "=" in name:
        raise ValueError("write each variable as NAME: value")
    return name


def _ascending(counts: list[float]) -> list[float]:
    return sorted(set(counts))


Text = Annotated[str, BeforeValidator(as_text)]
VariableName = Annotated[Text, AfterValidator(_variable)]
Share = Annotated[float, BeforeValidator(share)]
Seconds = Annotated[float, BeforeValidator(_seconds)]
PerSecond = Annotated[float, BeforeValidator(_per_second)]
Whole = Annotated[int, BeforeValidator(_not_yes_or_no)]
LISTED = (Field(min_length=1), BeforeValidator(_listed), AfterValidator(_ascending))
