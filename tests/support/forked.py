"""Run `bzt` or `stackmeter` in a fork of a Python that has imported them already.

Importing is half of what a small run costs. A fork still has its own environment, signals and
state, which a call in the test's process would not. It cannot show a fault in how Python starts
or ends, so a test of the process itself uses `runs.start`.
"""

import gc
import importlib
import multiprocessing
import os
import sys
import tempfile
from pathlib import Path

from stackmeter import environment

_ENTRY_POINTS = {"bzt": "bzt.cli", "stackmeter": "stackmeter.cli.main"}
_SERVER = multiprocessing.get_context("forkserver")
_SERVER.set_forkserver_preload(
    [
        *_ENTRY_POINTS.values(),
        "bzt.modules.aggregator",
        "bzt.modules.monitoring",
        "pytest",  # each fork repeats the imports of the test runner's script
        "scipy.special",
        "stackmeter.taurus.provisioning",
        "stackmeter.taurus.session",
    ]
)


def run_forked(command, cwd, env, timeout):
    """The exit status, and all that it printed."""
    with tempfile.NamedTemporaryFile("r", encoding="utf-8") as output:
        words = [str(word) for word in command]
        process = _SERVER.Process(target=_become, args=[words, cwd, env, output.name])
        process.start()
        try:
            process.join(timeout)
            assert process.exitcode is not None, f"It did not end:\n{output.read()}"
        finally:
            process.kill()
        return process.exitcode, output.read()


def _become(words, cwd, env, output):
    gc.freeze()  # or a collection would copy every page that it shares
    with Path(output).open("ab") as file:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(file.fileno(), stream.fileno())
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    environment.at_start = lambda: env  # the kernel's copy is that of the Python that was forked
    if "PYTHONPATH" in env:  # as in `runs.BLANK_CHARTS`
        sys.path[:0] = env["PYTHONPATH"].split(os.pathsep)
        importlib.reload(importlib.import_module("vl_convert"))
    sys.argv = words
    importlib.import_module(_ENTRY_POINTS[Path(words[0]).name]).main()
