"""The library that draws flame graphs in a page. npm fetches it once there is a profile."""

import hashlib
import os
import subprocess
import tarfile
import tempfile
from pathlib import Path

from stackmeter.console import console
from stackmeter.errors import StackmeterError
from stackmeter.tools.cache import cached
from stackmeter.tools.installed import is_managed
from stackmeter.tools.toolbox import require

# In the order of loading: the package, its SHA-256 and its script.
_PACKAGES = [
    (
        "d3@7.9.2",
        "f0c1d2c2479907a6e3265370d0fd715f7aef0f561cdd2b415df385ba7df9d1aa",
        "dist/d3.min.js",
    ),
    (
        "d3-flame-graph@5.0.0",
        "f12f7540b6e6e787277908d70b7169da7ced5be8737bcff2bd27f3fe4b9961c9",
        "dist/d3-flamegraph.umd.min.js",
    ),
]
_SCRIPT = "flame-graph.js"
_TIMEOUT_SECONDS = 120


def flame_graph_library() -> str:
    """One script, with each package's licence."""
    if not is_managed("node"):
        raise StackmeterError("stackmeter fetches its library only on Linux on x86-64.")
    name = f"flame-graph-{hashlib.sha256(repr(_PACKAGES).encode()).hexdigest()[:12]}"
    return (cached(name, _fill) / _SCRIPT).read_text(encoding="utf-8")


def _fill(folder: Path) -> None:
    env = os.environ | require(["node"]).env
    console.print("Fetching d3-flame-graph")
    parts = []
    for package, sha256, script in _PACKAGES:
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            file = _download(package, Path(scratch), env)
            if hashlib.sha256(file.read_bytes()).hexdigest() != sha256:
                raise StackmeterError(f"npm's {package} is not the one that stackmeter locked.")
            with tarfile.open(file) as archive:
                licence, code = (_text(archive, name) for name in ("LICENSE", script))
        parts.append(f"/* {package}\n{licence}*/\n{code}\n")
    (folder / _SCRIPT).write_text("".join(parts), encoding="utf-8")


def _download(package: str, folder: Path, env: dict[str, str]) -> Path:
    command = ["npm", "pack", "--ignore-scripts", "--fetch-retries=0", package]
    try:
        subprocess.run(
            command, cwd=folder, env=env, capture_output=True, check=True, timeout=_TIMEOUT_SECONDS
        )
    except subprocess.SubprocessError:
        raise StackmeterError(f"npm could not fetch {package}. Check the network.") from None
    return next(folder.glob("*.tgz"))


def _text(archive: tarfile.TarFile, name: str) -> str:
    file = archive.extractfile(f"package/{name}")
    assert file
    return file.read().decode()
