"""The end of what a JMeter printed and logged, for an error message."""

from pathlib import Path

_LINES = 12


def last_words(*files: Path) -> str:
    """Without stack traces, routine lines and repeats. A file may never have been made."""
    texts = [file.read_text(errors="replace") for file in files if file.exists()]
    lines = [line for text in texts for line in text.splitlines()]
    said = [line for line in lines if line and " INFO " not in line and not line.startswith("\t")]
    return "\n".join(list(dict.fromkeys(said))[-_LINES:])
