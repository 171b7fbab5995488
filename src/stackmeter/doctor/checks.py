"""The outcome of one check, and the kernel's small files that many checks read."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal


@dataclass(frozen=True)
class Diagnosis:
    # A note is something that could not be read or that needs no action.
    state: Literal["ok", "note", "warning"]
    subject: str
    reading: str
    remedy: str = ""

    @classmethod
    def unless(cls, fine: bool, subject: str, reading: str, remedy: str) -> "Diagnosis":
        """A warning with its remedy, unless all is `fine`."""
        return cls("ok", subject, reading) if fine else cls("warning", subject, reading, remedy)


def text_of(file: Path) -> str:
    """Empty where another system or a container does not have the file."""
    try:
        return file.read_text(encoding="utf-8").strip()
    except OSError:
        return ""


def numbers_in(file: Path) -> list[int]:
    return [int(number) for number in re.findall(r"-?\d+", text_of(file))]
