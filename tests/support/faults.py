"""Stop a real run at a chosen place, and reach the processes that it started."""

import subprocess
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
import pytest

from tests.support.runs import wait_until

PAGE = [{"scenario": {"script": "plans/page.jmx"}}]


@dataclass
class Hold:
    """Keeps a toy server that has `file` as its HOLD from answering."""

    file: Path

    @property
    def _held(self):
        return self.file.with_name(f"{self.file.name}.held")

    def after(self, requests):
        """Counted from the server's start."""
        self.file.write_text(str(requests))

    def wait(self, run):
        wait_for_file(self._held, run)

    def release(self):
        self.file.unlink(missing_ok=True)
        self._held.unlink(missing_ok=True)


def wait_for_file(file, run):
    wait_until(lambda: file.exists() or run.poll() is not None, file.name)
    assert file.exists(), run.communicate()[0]


def started_by(run, word):
    """The one process below `run` that has `word` in its command line."""
    found = []
    for process in psutil.Process(run.pid).children(recursive=True):
        with suppress(psutil.Error):
            if word in " ".join(process.cmdline()):
                found.append(process)
    (process,) = found
    return process


def in_namespaces(script, folder):
    """The words that run a command with its own network and mounts, which `script` sets up."""
    words = ["unshare", "--map-root-user", "--net", "--mount"]
    words += [
        "sh",
        "-ec",
        f'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up; {script}; exec "$@"',
        "-",
    ]
    if subprocess.run([*words, "true"], cwd=folder, capture_output=True).returncode:
        pytest.skip("this machine lets no user make namespaces")
    return words
