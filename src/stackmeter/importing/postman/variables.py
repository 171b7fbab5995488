"""Fill in a request's {{variables}}."""

import re
from collections.abc import Mapping

from stackmeter.importing.parameters import Parameters
from stackmeter.importing.requests import stand_in
from stackmeter.importing.selection import LeftOutError

# Postman makes these anew for each request, and so does JMeter.
_DYNAMIC = {
    "$guid": "${__UUID()}",
    "$randomUUID": "${__UUID()}",
    "$timestamp": "${__time(/1000,)}",
    "$randomInt": "${__Random(0,1000,)}",
}
FUNCTIONS = {stand_in(name): function for name, function in _DYNAMIC.items()}
VARIABLE = re.compile(r"\{\{([^{}]+)\}\}")

_DEEPEST = 20
_MOST_CHARACTERS = 10_000_000  # that variables add to one text


class CollectionVariables:
    """For one request."""

    def __init__(self, values: Mapping[str, str], parameters: Parameters) -> None:
        self.lacking: list[str] = []
        self.from_the_file: list[str] = []
        self._values = values
        self._parameters = parameters

    def knows(self, name: str) -> bool:
        return bool(self._parameters.get(name) or self._values.get(name))

    def given(self, name: str) -> str | None:
        return self._parameters.get(name)

    def filled(self, text: str, *, may_be_empty: bool = True) -> str:
        """A variable's value, and even its name, may hold others."""
        added = 0

        def value(variable: re.Match[str]) -> str:
            nonlocal added
            found = self._value(variable[1], may_be_empty=may_be_empty)
            if (added := added + len(found)) > _MOST_CHARACTERS:
                raise LeftOutError("Its variables multiply beyond any use. Give them plain values.")
            return found

        for _ in range(_DEEPEST):
            if not VARIABLE.search(text):
                return text
            text = VARIABLE.sub(value, text)
        raise LeftOutError("Its variables go round in a circle. Give one of them with --param.")

    def _value(self, name: str, *, may_be_empty: bool) -> str:
        if (given := self._parameters.get(name)) is not None:
            return given
        if name in _DYNAMIC:
            return stand_in(name)
        value = self._values.get(name)
        usable = value or (value is not None and may_be_empty)
        (self.from_the_file if usable else self.lacking).append(name)
        return value or ""
