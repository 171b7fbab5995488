"""Run the chart library in a process of its own, as `python -m` of this module.

It takes most of a second to get ready, which another core can spend meanwhile. It also aborts its
whole process if `ulimit -v` keeps it from reserving address space.
"""

import json
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import Any

from stackmeter.environment import users_environment
from stackmeter.errors import StackmeterError


class NoChartsError(StackmeterError):
    pass


@cache
def renderer() -> "subprocess.Popen[bytes]":
    """The first call starts it. It is idle between requests, and ends when this process does."""
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        env=users_environment(),  # Taurus's has the current folder in PYTHONPATH
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,  # a run that Ctrl-C ends still needs its charts
    )


def render(specs: Sequence[dict[str, Any]]) -> list[str]:
    """Each Vega-Lite specification as SVG."""
    if not specs:
        return []
    process, answer = renderer(), b""
    assert process.stdin and process.stdout
    try:
        with suppress(BrokenPipeError):
            process.stdin.write(json.dumps(specs).encode() + b"\n")
            process.stdin.flush()
            answer = process.stdout.readline()
    finally:
        if not answer:
            renderer.cache_clear()
            process.kill()
            process.communicate()
    if not answer:
        raise NoChartsError(
            "The charts could not be drawn, because their library stopped. It does so where it "
            "may not reserve address space, though it uses little of it. If `ulimit -v` is set, "
            "run the command again without that limit."
        )
    match json.loads(answer):
        case {"error": error}:
            raise ValueError(error)
        case svgs:
            return list(svgs)


def _serve() -> None:
    import vl_convert

    def svg(spec: dict[str, Any]) -> str:
        return vl_convert.vegalite_to_svg(spec, allowed_base_urls=[])

    svg({"data": {"values": [{"x": 1}]}, "mark": "point", "encoding": {"x": {"field": "x"}}})
    for line in sys.stdin:
        try:
            answer: object = [svg(spec) for spec in json.loads(line)]
        except ValueError as error:
            answer = {"error": str(error)}
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    _serve()
