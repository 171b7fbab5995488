"""What a user may choose about how a source is read."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Choices:
    static: bool = False
    writes: bool = False
    site: str | None = None
    params: Mapping[str, str] = field(default_factory=dict)
    with_base: bool = True  # False where the targets' URLs have a path of their own
