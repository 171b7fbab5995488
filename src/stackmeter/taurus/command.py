"""The command and the settings that repeat a run, with its seed and without its secrets."""

import re
import sys

from bzt.engine import Engine

from stackmeter.config.masked_settings import masked_settings
from stackmeter.config.secrets import CREDENTIAL_NAME, masked, masked_urls_in

# The parts of a Taurus file that can hold what a plan sends, or a password.
_HOLDS_VALUES = re.compile(
    r"\b(env|properties|variables|headers?|cookies|body|authorization|scenarios|modules|services"
    r"|reporting|proxy)\b|\bscenario\W+requests"
)
_IS_A_FILE = re.compile(r".*\.(script|worker-key)")
_URL = re.compile(r"\w+://(?:[^/\s]*@)?[^\s,]*")


def repeat_command(engine: Engine, seed: int) -> list[str]:
    """`stackmeter run` gives its own command line as `modules.stackmeter.command`."""
    given = engine.config["modules"]["stackmeter"].get("command", None)
    if given:
        return list(given)
    command = ["bzt", *map(_masked, sys.argv[1:])]
    pinned = f"comparison.seed={seed}"
    return command if pinned in command else [*command, "-o", pinned]


def shown_settings(engine: Engine) -> dict[str, object]:
    """Nothing for `stackmeter run`, whose command says it all."""
    if engine.config["modules"]["stackmeter"].get("command", None):
        return {}
    keys = (key for key in ("comparison", "execution") if key in engine.config)
    return {key: masked_settings(engine.config[key], key) for key in keys}


def _masked(argument: str) -> str:
    key, equals, value = argument.partition("=")
    if key == "--option":
        return f"{key}={_masked(value)}"
    outline = _URL.sub("", argument)
    holds_values = _HOLDS_VALUES.search(outline) or CREDENTIAL_NAME.search(outline)
    if equals and holds_values and not _IS_A_FILE.fullmatch(key):
        is_login = CREDENTIAL_NAME.search(key)
        return f"{key}={masked(key if is_login else key.rpartition('.')[2], value)}"
    return masked_urls_in(argument)
