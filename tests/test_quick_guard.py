"""None of these tests is marked `integration`, so each meets the guard."""

import subprocess
import sys

import pytest

from stackmeter.errors import StackmeterError
from stackmeter.tools.toolbox import require

REMEDY = "pytest.mark.integration"


@pytest.fixture(scope="module")
def fetched_by_a_child():
    command = [sys.executable, "-m", "stackmeter.tools", "fetch", "node"]
    return subprocess.run(command, capture_output=True, text=True)


def test_a_tool_is_refused_even_if_the_users_cache_has_it():
    with pytest.raises(StackmeterError, match=REMEDY):
        require(["jmeter"])


def test_it_is_refused_to_a_program_that_a_shared_fixture_starts(fetched_by_a_child):
    assert fetched_by_a_child.returncode == 1
    assert REMEDY in fetched_by_a_child.stderr


@pytest.mark.parametrize("program", ["java", "/usr/bin/chromium"])
def test_the_systems_own_jvm_or_browser_is_not_started(program):
    with pytest.raises(PermissionError, match=REMEDY):
        subprocess.run([program, "--version"])
