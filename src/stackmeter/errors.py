"""The one exception that is shown to users as a message, with no traceback."""

from collections.abc import Iterator
from contextlib import contextmanager


class StackmeterError(Exception):
    """Something the user can put right. The message names the cause and the remedy."""


class Problems:
    """Gathers errors that do not depend on each other, so that one run shows them all."""

    def __init__(self) -> None:
        self.found: list[StackmeterError] = []

    def add(self, message: str) -> None:
        self.found.append(StackmeterError(message))

    @contextmanager
    def noting(self) -> Iterator[None]:
        try:
            yield
        except _SeveralError as error:
            self.found += error.each
        except StackmeterError as error:
            self.found.append(error)

    def raise_all(self) -> None:
        each = list({str(error): error for error in self.found}.values())
        if each:
            raise each[0] if len(each) == 1 else _SeveralError(each)


class _SeveralError(StackmeterError):
    def __init__(self, each: list[StackmeterError]) -> None:
        numbered = (f"{number}. {error}" for number, error in enumerate(each, start=1))
        super().__init__("\n\n".join([f"There are {len(each)} problems.", *numbered]))
        self.each = each
