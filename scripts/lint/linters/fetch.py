"""The linters that come from conda-forge. The catalogue holds only the tools of users' runs.

`fetch.py NAME...` prints a PATH that holds them, and `fetch.py --lock` locks their newest versions.
"""

import hashlib
import json
import os
import sys
from functools import partial
from pathlib import Path

from stackmeter.tools import conda
from stackmeter.tools.cache import cached
from stackmeter.tools.catalogue import Lock, Tool

_PACKAGES = {
    "actionlint": "actionlint=1.7",
    "shellcheck": "shellcheck=0.11",
    "staticcheck": "staticcheck=2026.1",
}


def _installed(name: str) -> Path:
    content = _lock_file(name).read_bytes()
    install = partial(conda.install, name, Lock.model_validate_json(content))
    return cached(f"{name}-{hashlib.sha256(content).hexdigest()[:12]}", install)


def _lock(name: str) -> None:
    solved = conda.solve(Tool(name=name, package=_PACKAGES[name]))
    _lock_file(name).write_text(json.dumps(solved.model_dump(), indent=2) + "\n", encoding="utf-8")


def _lock_file(name: str) -> Path:
    return Path(__file__).with_name(f"{name}.json")


if __name__ == "__main__":
    if sys.argv[1:] == ["--lock"]:
        for each in _PACKAGES:
            _lock(each)
    else:
        print(os.pathsep.join(str(_installed(name) / "bin") for name in sys.argv[1:]))
