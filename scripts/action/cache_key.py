"""Give the cache's folder, and a key that changes with anything that decides what is in it."""

import hashlib
import os
import platform
import sys
from contextlib import suppress
from pathlib import Path

import yaml
from workflow_commands import annotate, set_outputs

from stackmeter.config.target import declared_targets
from stackmeter.errors import StackmeterError
from stackmeter.servers.build import input_files
from stackmeter.tools.cache import cache_dir

_PACKAGE = Path(__file__).parents[2] / "src" / "stackmeter"
_TOOLS = ["tools/catalogue.yml", "tools/locks/*", "tools/jmeter_files/*", "jmeter/java/*.java"]


def main() -> None:
    taurus_file = Path(os.environ["TAURUS_FILE"])
    if not taurus_file.is_file():
        remedy = "Check out the repository first, and check the inputs file and working-directory."
        annotate("error", f"There is no file {taurus_file} in {Path.cwd()}. {remedy}")
        sys.exit(1)
    files = [file for pattern in _TOOLS for file in sorted(_PACKAGE.glob(pattern))]
    files += [taurus_file, *_build_inputs(taurus_file)]
    # Tools record their own paths, so they work only in the folder where they were installed.
    contents = [bytes(cache_dir()), *(file.read_bytes() for file in files)]
    digest = hashlib.sha256(b"\0".join(contents)).hexdigest()[:16]
    key = f"stackmeter-{platform.system()}-{platform.machine()}-{digest}"
    set_outputs(path=cache_dir(), key=key)


def _build_inputs(taurus_file: Path) -> list[Path]:
    """A saved cache never changes, so new dependencies need a new key."""
    with suppress(yaml.YAMLError, LookupError, TypeError, StackmeterError):  # bzt explains these
        entries = yaml.safe_load(taurus_file.read_bytes())["comparison"]["targets"]
        targets = declared_targets(entries, taurus_file.parent)
        return [file for target in targets for file in input_files(target)]
    return []


if __name__ == "__main__":
    main()
