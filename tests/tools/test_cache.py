import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from stackmeter.errors import StackmeterError
from stackmeter.tools.cache import cached

pytestmark = pytest.mark.usefixtures("empty_cache")


def write_whole(folder: Path) -> None:
    (folder / "whole").touch()


def names(folder: Path) -> list[str]:
    return [path.name for path in folder.iterdir()]


def test_a_folder_is_filled_once():
    first = cached("tool", write_whole)

    assert cached("tool", lambda _: pytest.fail("filled twice")) == first
    assert names(first) == ["whole"]


def test_a_folder_that_was_deleted_is_filled_again():
    cached("tool", lambda _: None).rmdir()

    assert names(cached("tool", write_whole)) == ["whole"]


def test_a_full_disk_is_explained_and_the_next_run_works():
    def fill_the_disk(folder: Path) -> None:
        (folder / "half").touch()
        Path("/dev/full").write_bytes(b"x")

    with pytest.raises(StackmeterError, match=r"No space left.*STACKMETER_CACHE"):
        cached("tool", fill_the_disk)

    assert names(cached("tool", write_whole)) == ["whole"]


def test_what_a_killed_run_left_is_not_taken_for_whole(empty_cache):
    script = """
import os, signal
from stackmeter.tools.cache import cached
cached("tool", lambda folder: ((folder / "half").touch(), os.kill(os.getpid(), signal.SIGKILL)))
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == -signal.SIGKILL
    assert names(empty_cache / "tool") == ["half"]

    assert names(cached("tool", write_whole)) == ["whole"]


def test_a_second_run_waits_for_the_first_and_uses_its_folder(monkeypatch):
    filling, second_is_waiting = threading.Event(), threading.Event()
    monkeypatch.setattr("stackmeter.tools.cache.console.print", lambda _: second_is_waiting.set())

    def fill_slowly(folder: Path) -> None:
        filling.set()
        assert second_is_waiting.wait(60)
        write_whole(folder)

    with ThreadPoolExecutor() as pool:
        first = pool.submit(cached, "tool", fill_slowly)
        assert filling.wait(60)
        second = cached("tool", lambda _: pytest.fail("filled twice"))

    assert second == first.result()
    assert names(second) == ["whole"]
