"""One thing that was looked at."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Finding:
    # A note is something that could not be read or that needs no action.
    state: Literal["ok", "note", "warning"]
    subject: str
    reading: str
    remedy: str = ""
