"""Run the chart library, which aborts the whole process if it cannot reserve address space.

Under `ulimit -v` it therefore runs in a process of its own, as `python -m` of this module.
"""

import json
import subprocess
import sys
from collections.abc import Sequence
from typing import Any

import vl_convert

from stackmeter.errors import StackmeterError


class NoChartsError(StackmeterError):
    pass


def render(specs: Sequence[dict[str, Any]]) -> list[str]:
    """Each Vega-Lite specification as SVG."""
    if not specs or not _address_space_is_limited():
        return _here(specs)
    command = [sys.executable, "-m", __name__]
    done = subprocess.run(command, input=json.dumps(specs).encode(), capture_output=True)
    if done.returncode:
        raise NoChartsError(
            "The charts could not be drawn, because their library reserves more address space "
            "than `ulimit -v` allows, though it uses little of it. Run the command again "
            "without that limit."
        )
    svgs: list[str] = json.loads(done.stdout)
    return svgs


def _here(specs: Sequence[dict[str, Any]]) -> list[str]:
    return [vl_convert.vegalite_to_svg(spec, allowed_base_urls=[]) for spec in specs]


def _address_space_is_limited() -> bool:
    try:
        import resource
    except ImportError:  # Windows has no such limit
        return False
    return resource.getrlimit(resource.RLIMIT_AS)[0] != resource.RLIM_INFINITY


if __name__ == "__main__":
    json.dump(_here(json.load(sys.stdin)), sys.stdout)
