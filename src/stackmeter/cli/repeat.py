"""The command that repeats a `stackmeter run`, without its secrets."""

from collections.abc import Iterator
from typing import Any

from stackmeter.config.secrets import MASK


def repeat_command(flags: dict[str, Any]) -> list[str]:
    from stackmeter.taurus.one_request import public_url

    command = ["stackmeter", "run", *map(public_url, flags["urls"])]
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
    if key == "header":
        return f"{value.partition(':')[0]}: {MASK}"
    if key in ("param", "jmeterproperty"):
        return f"{value.partition('=')[0]}={MASK}"
    return MASK if key in ("user", "cookie") else value
