"""The command that repeats a `stackmeter run`, without its secrets."""

from collections.abc import Iterator
from typing import Any

from stackmeter.config.comparison import ComparisonKeys
from stackmeter.config.harmless import is_a_place, is_wordlike
from stackmeter.config.secrets import (
    MASK,
    masked,
    masked_body,
    masked_header,
    masked_url,
    only_words,
)

_OF_THE_RUN = ("plan", "name", "site", "method", "body_file", "expect_status", "user_agent")


def repeat_command(flags: dict[str, Any]) -> list[str]:
    command = ["stackmeter", "run", *map(masked_url, flags["urls"])]
    for key, given in flags.items():
        if key == "overwrite":  # it goes with --out, which is left out
            continue
        if key == "keepalive":
            command += [] if given else ["--no-keepalive"]
        elif isinstance(given, bool):
            command += [_flag(key)] if given else []
        elif key not in ("urls", "out") and given is not None:
            for name, value in _each(key, given):
                command += [_flag(name), _shown(name, value)]
    return command


def _each(key: str, given: Any) -> Iterator[tuple[str, str]]:
    """`data` has all of curl's flags for data, each with its name, in the order typed."""
    for value in given if isinstance(given, list | tuple) else [given]:
        yield value if isinstance(value, tuple) else (key, str(value))


def _flag(key: str) -> str:
    return "-J" if key == "jmeterproperty" else f"--{key.replace('_', '-')}"


def _shown(key: str, value: str) -> str:
    """A flag that is not known to be harmless has its value masked."""
    if key in _OF_THE_RUN or key in ComparisonKeys.model_fields:
        return value
    if key == "header":
        name, colon, text = value.partition(":")
        return (
            f"{name}: {masked_header(name, text.strip())}".strip() if colon else only_words(value)
        )
    if key in ("param", "jmeterproperty"):
        name, _, text = value.partition("=")
        return f"{name}={masked(name, text)}"
    if key in ("user", "cookie"):
        return MASK
    if key == "expect_text":
        return value if is_wordlike(value) else MASK
    is_a_file = value.startswith("@") and is_a_place(value[1:])
    return value if is_a_file else masked_body(value)
