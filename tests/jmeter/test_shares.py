"""However a trial is shared out among workers and users, the shares add up to what was asked."""

import json
import os
import subprocess
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from stackmeter.jmeter.jar import elements_jar, java_environment, jmeter_classpath
from stackmeter.tools.jmeter import jmeter_home

pytestmark = pytest.mark.integration


@pytest.fixture(scope="module")
def share_out(tmp_path_factory):
    classes = tmp_path_factory.mktemp("shares")
    classpath = os.pathsep.join(
        [str(classes), str(elements_jar()), jmeter_classpath(jmeter_home())]
    )
    options = {"env": java_environment(), "cwd": classes, "text": True}
    source = Path(__file__).with_name("Shares.java")
    compiling = ["javac", "-proc:none", "-cp", classpath, "-d", classes, source]
    subprocess.run(compiling, check=True, **options)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(["java", "-cp", classpath, "stackmeter.Shares"], **pipes, **options) as j:

        def ask(users, iterations, workers):
            print(users, iterations, workers, file=j.stdin, flush=True)
            return zip(*json.loads(j.stdout.readline()), strict=True)

        yield ask


@settings(derandomize=True, deadline=None, max_examples=40, database=None)
@given(users=st.integers(1, 10_000), iterations=st.integers(0, 300), workers=st.integers(1, 32))
@example(users=1, iterations=1, workers=2)
@example(users=3, iterations=100, workers=5)
@example(users=7, iterations=100, workers=1)
def test_users_and_iterations_are_shared_exactly_and_evenly(share_out, users, iterations, workers):
    shares, arrivals = share_out(users, iterations, workers)
    crowds = [len(own) for own in shares]
    assert sum(crowds) == users
    assert max(crowds) - min(crowds) <= 1
    by_user = [share for own in shares for share in own]
    assert sum(by_user) == iterations
    assert max(by_user) - min(by_user) <= 1
    # Taking turns keeps the workers' arrivals apart, as one machine would have sent them.
    assert list(arrivals) == [list(range(place, iterations, workers)) for place in range(workers)]
