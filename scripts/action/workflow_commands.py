"""How a step speaks to GitHub's runner."""

import os
import uuid
from pathlib import Path


def set_outputs(**outputs: object) -> None:
    end = uuid.uuid4().hex  # so that a value may hold line breaks
    for name, value in outputs.items():
        _append("GITHUB_OUTPUT", f"{name}<<{end}\n{value}\n{end}")


def add_to_summary(markdown: str) -> None:
    _append("GITHUB_STEP_SUMMARY", markdown)


def annotate(level: str, message: str) -> None:
    """The message may hold a user's labels, and must stay on the line of its own command."""
    escaped = message.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
    print(f"::{level} title=stackmeter::{escaped}", flush=True)


def _append(variable: str, text: str) -> None:
    with Path(os.environ[variable]).open("a", encoding="utf-8") as file:
        print(text, file=file)
