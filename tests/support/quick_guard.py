"""Keep `make quick` true to its name: a test that is not marked `integration` gets no tools.

The environment does most of it, so that it holds for the programs that a test starts too.
"""

import os
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support.dead_ends import dead_end

REMEDY = "mark this test with pytest.mark.integration"
_NO_CACHE = f"{os.devnull}/{REMEDY}"  # it cannot be made, and the error will quote it
_PROGRAMS = {"java", "javac", "jmeter", "node", "chromium", "chromium-browser"}

_guarding = False


@contextmanager
def without_tools():
    global _guarding
    with dead_end() as proxy, pytest.MonkeyPatch.context() as patch:
        patch.setenv("STACKMETER_CACHE", _NO_CACHE)
        # A test may make a cache of its own, but can fetch nothing into it.
        network = {"http_proxy": proxy, "https_proxy": proxy, "no_proxy": "127.0.0.1,localhost"}
        for name, value in network.items():
            patch.setenv(name, value)
            patch.setenv(name.upper(), value)
        _guarding = True
        try:
            yield
        finally:
            _guarding = False


def _refuse_the_systems_own(event, arguments):
    """Playwright counts as `node`, which it brings with it."""
    if event == "subprocess.Popen" and _guarding:
        program = Path(os.fsdecode(arguments[0])).name
        if program in _PROGRAMS:
            raise PermissionError(f"To start {program}, {REMEDY}.")


sys.addaudithook(_refuse_the_systems_own)
