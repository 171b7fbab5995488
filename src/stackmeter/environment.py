"""The user's own environment variables, which are what targets and git are to be given."""

import os
import platform
from collections.abc import Mapping

_declared: dict[str, object] = {}


def declare(variables: Mapping[str, object]) -> None:
    """Those that the user set in a Taurus file. None removes one."""
    _declared.update(variables)


def users_environment() -> dict[str, str]:
    """Not `os.environ`, where Taurus, polars and Python itself put settings of their own."""
    variables = {**at_start(), **_declared}
    return {name: str(value) for name, value in variables.items() if value is not None}


def at_start() -> Mapping[str, str]:
    if platform.system() != "Linux":  # only reports are made there, with no Taurus
        return os.environ
    import psutil

    return psutil.Process().environ()
