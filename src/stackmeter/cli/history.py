"""`stackmeter history`."""

from stackmeter.errors import StackmeterError


def history() -> None:
    """Show trends over many runs."""
    raise StackmeterError("This command is not built yet.")
