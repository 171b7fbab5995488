"""Read the kernel's small files, which another system or a container may not have."""

import re
from pathlib import Path


def text_of(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8").strip()
    except OSError:
        return ""


def numbers_in(file: Path) -> list[int]:
    return [int(number) for number in re.findall(r"-?\d+", text_of(file))]
