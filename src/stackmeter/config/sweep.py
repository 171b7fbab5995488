"""The key `sweep`, which makes a variant of a target or a plan for each of some values."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Annotated, NamedTuple

from pydantic import AfterValidator, BaseModel, BeforeValidator

from stackmeter.config.harmless import is_plain
from stackmeter.config.known_secrets import Secrets
from stackmeter.config.secrets import MASK
from stackmeter.config.values import Text, VariableName
from stackmeter.errors import StackmeterError


class Variant(BaseModel, frozen=True):
    """Which part of a sweep a target or a plan is."""

    of: str  # the name of what is swept
    values: dict[str, str]  # by parameter, as they may be shown

    @property
    def name(self) -> str:
        return " ".join([self.of, *(f"{key}={value}" for key, value in self.values.items())])


class Combination(NamedTuple):
    values: dict[str, str]
    shown: dict[str, str]  # the same, without any secret


def _mapping(value: object) -> object:
    if not isinstance(value, dict):
        raise ValueError("write a name and its values, as in {POOL: [2, 4, 8]}")
    return value


def _values(value: object) -> object:
    given = re.split(r"\s*,\s*|\s+", value.strip(", ")) if isinstance(value, str) else value
    if not isinstance(given, list) or len(given) < 2:
        raise ValueError("list two values or more with commas between them, as in [2, 4, 8]")
    if any(each in (None, "~") for each in given):
        raise ValueError('one value is missing; write "" for an empty one')
    if any(isinstance(each, list | dict) for each in given):
        raise ValueError("each value is one text; quote any that holds a colon or a bracket")
    return given


def _distinct(values: list[str]) -> list[str]:
    if "000" in values[1:]:
        raise ValueError("a comma ends a value, so write a thousand as 1000 and not as 1,000")
    if (times := Counter(values).most_common(1)[0])[1] > 1:
        first, again = [place for place, each in enumerate(values, 1) if each == times[0]][:2]
        raise ValueError(f"values {first} and {again} are the same; list each once")
    return values


Sweep = Annotated[
    dict[VariableName, Annotated[list[Text], BeforeValidator(_values), AfterValidator(_distinct)]],
    BeforeValidator(_mapping),
]


def combinations(
    sweep: Mapping[str, Sequence[str]], most: int, what: str, where: str
) -> list[Combination]:
    """In the order written, the last parameter changing fastest. A run has `most` of `what`."""
    counts = [len(values) for values in sweep.values()]
    if (count := math.prod(counts)) > most:
        how = f" ({' times '.join(map(str, counts))} values)" if len(counts) > 1 else ""
        raise StackmeterError(
            f"{where}.sweep makes {count:,} variants{how}, and a run can have at most {most} "
            f"{what}. List fewer values, and then sweep again around the one that matters."
        )
    secrets = Secrets.inherited()
    shown = [list(_shown(name, values, secrets)) for name, values in sweep.items()]
    return [
        Combination(dict(zip(sweep, values, strict=True)), dict(zip(sweep, names, strict=True)))
        for values, names in zip(product(*sweep.values()), product(*shown), strict=True)
    ]


def _shown(name: str, values: Sequence[str], secrets: Secrets) -> Iterator[str]:
    """A value becomes part of a name, so one that may be a secret goes by its place in the list."""
    for place, value in enumerate(values, 1):
        setting = f"{name}={value}"
        is_open = is_plain(value) or secrets.scrub(setting) == setting
        yield value if is_open else f"{MASK}{place}"
