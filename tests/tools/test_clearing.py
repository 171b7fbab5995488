"""`stackmeter cache`, beside other processes that fill and use the cache."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest
from typer.testing import CliRunner

from stackmeter.cli.main import app

pytestmark = pytest.mark.usefixtures("empty_cache")

NODE, BUILD = "node-0123456789ab", "build-0123456789abcdef"
RUN = """
import sys
from stackmeter.tools.cache import cached

def pause(when):
    if sys.argv[1] == when:
        print(flush=True)
        sys.stdin.read()

def fill(folder):
    (folder / "file").write_bytes(bytes(2000))
    pause("filling")

for name in sys.argv[2:]:
    cached(name, fill)
pause("running")
"""


@contextmanager
def another_run(stage, *names):
    """It is killed in that stage when the block ends."""
    command = [sys.executable, "-c", RUN, stage, *names]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            assert process.stdout.readline()
            yield
        finally:
            process.kill()


def filled(*names):
    subprocess.run([sys.executable, "-c", RUN, "never", *names], check=True)


def stackmeter_cache(*arguments):
    result = CliRunner().invoke(app, ["cache", *arguments], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


def names(folder):
    return {path.name for path in folder.iterdir()}


def test_a_cache_that_is_not_there_is_empty_and_is_not_made(empty_cache):
    assert stackmeter_cache() == f"{empty_cache}: 0 bytes\n"
    assert "Removed 0 bytes" in stackmeter_cache("clear")
    assert not empty_cache.exists()


def test_tools_their_stores_and_what_a_killed_run_left_are_all_removed(empty_cache):
    with another_run("filling", BUILD):
        filled(NODE)
    (empty_cache / "npm").mkdir()
    (empty_cache / "npm" / "package").write_bytes(bytes(1000))

    assert stackmeter_cache() == f"{empty_cache}: 5.0 kB\n"
    assert "Removed 5.0 kB" in stackmeter_cache("clear")
    assert names(empty_cache) == set()


def test_other_things_in_the_folder_are_left_and_named(empty_cache, tmp_path):
    filled(NODE)
    theirs = {"npm", "yarn", "backup-202401011200"}
    for folder in theirs:
        (empty_cache / folder).mkdir()
        (empty_cache / f"{folder}.lock").touch()
    (tmp_path / "linked").mkdir()
    (tmp_path / "linked" / "thesis.txt").touch()
    (empty_cache / NODE / "link").symlink_to(tmp_path / "linked")

    assert "npm, npm.lock, yarn" in stackmeter_cache("clear")
    assert names(empty_cache) == theirs | {f"{folder}.lock" for folder in theirs}
    assert names(tmp_path / "linked") == {"thesis.txt"}


@pytest.mark.parametrize("stage", ["filling", "running"])
def test_what_a_run_is_using_stays_until_it_ends(empty_cache, stage):
    filled(BUILD)
    (empty_cache / "npm").mkdir()
    with another_run(stage, NODE):
        assert f"a run is using them: {NODE}." in stackmeter_cache("clear")
        assert {path.name for path in empty_cache.glob("*/")} == {NODE, "npm"}
        assert names(empty_cache / NODE) == {"file"}

    stackmeter_cache("clear")
    assert names(empty_cache) == set()


def test_only_what_has_long_been_unused_goes_when_that_is_asked(empty_cache):
    filled(NODE, BUILD)
    long_ago = time.time() - 31 * 86_400
    for marker in empty_cache.glob("*.complete"):
        os.utime(marker, (long_ago, long_ago))
    filled(NODE)

    stackmeter_cache("clear", "--unused-days", "30")

    assert {path.name for path in empty_cache.glob("*/")} == {NODE}
