"""Keep off the terminal what Taurus logs as a warning although nothing is wrong."""

from bzt.cli import CLI

_ROUTINE = ("Please wait for graceful shutdown", "Guessed location")


def hide_routine_warnings(*others: str) -> None:
    """They stay in its log file. `others` are the openings of more messages to hide."""
    openings = (*_ROUTINE, *others)
    CLI.console_handler.addFilter(lambda record: not record.getMessage().startswith(openings))
