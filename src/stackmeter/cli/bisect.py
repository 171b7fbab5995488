"""`stackmeter bisect`."""

from stackmeter.errors import StackmeterError


def bisect() -> None:
    """Find the commit that broke a limit."""
    raise StackmeterError("This command is not built yet.")
