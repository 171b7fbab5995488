"""The one exception that is shown to users as a message, with no traceback."""


class StackmeterError(Exception):
    """Something the user can put right. The message names the cause and the remedy."""
