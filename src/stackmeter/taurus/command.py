"""The command that repeats a run, with its seed and without its secrets."""

import re
import sys

from bzt.engine import Engine

from stackmeter.config.secrets import MASK, SECRET_NAME
from stackmeter.taurus.one_request import public_url

_SECRET_OVERRIDE = re.compile(rf"\b(env|headers?|cookies)\b|{SECRET_NAME.pattern}", re.IGNORECASE)
_URL = re.compile(r"\w+://(?:[^/\s]*@)?[^\s,]*")


def repeat_command(engine: Engine, seed: int) -> list[str]:
    """`stackmeter run` gives its own command line as `modules.stackmeter.command`."""
    given = engine.config["modules"]["stackmeter"].get("command", None)
    if given:
        return list(given)
    command = ["bzt", *map(_masked, sys.argv[1:])]
    pinned = f"comparison.seed={seed}"
    return command if pinned in command else [*command, "-o", pinned]


def _masked(argument: str) -> str:
    key, equals, _ = argument.partition("=")
    if equals and _SECRET_OVERRIDE.search(_URL.sub("", argument)):
        return f"{key}={MASK}"
    return _URL.sub(lambda url: public_url(url[0]), argument)
