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

        def ask(users, iterations, workers, threads=(1,), loops=(1,)):
            lists = (",".join(map(str, each)) for each in (threads, loops))
            print(users, iterations, workers, *lists, file=j.stdin, flush=True)
            return zip(*json.loads(j.stdout.readline()), strict=True)

        yield ask


@settings(derandomize=True, deadline=None, max_examples=40, database=None)
@given(users=st.integers(1, 10_000), iterations=st.integers(0, 300), workers=st.integers(1, 32))
@example(users=1, iterations=1, workers=2)
@example(users=3, iterations=100, workers=5)
@example(users=7, iterations=100, workers=1)
def test_users_and_iterations_are_shared_exactly_and_evenly(share_out, users, iterations, workers):
    shares, arrivals, _ = share_out(users, iterations, workers)
    crowds = [len(own) for own in shares]
    assert sum(crowds) == users
    assert max(crowds) - min(crowds) <= 1
    by_user = [share for own in shares for share in own]
    assert sum(by_user) == iterations
    assert max(by_user) - min(by_user) <= 1
    # Taking turns keeps the workers' arrivals apart, as one machine would have sent them.
    assert list(arrivals) == [list(range(place, iterations, workers)) for place in range(workers)]


@settings(derandomize=True, deadline=None, max_examples=60, database=None)
@given(
    groups=st.lists(st.tuples(st.integers(1, 30), st.integers(1, 9)), min_size=2, max_size=5),
    more_users=st.integers(0, 50),
    more_iterations=st.integers(0, 200),
)
def test_thread_groups_keep_their_proportions_and_at_their_own_load_their_numbers(
    share_out, groups, more_users, more_iterations
):
    threads, loops = zip(*groups, strict=True)
    own_iterations = sum(count * each for count, each in groups)
    (shares,), _, (group_of,) = share_out(sum(threads), own_iterations, 1, threads, loops)
    assert [group_of.count(group) for group in range(len(groups))] == list(threads)
    assert shares == [loops[group] for group in group_of]

    users = len(groups) + more_users
    (shares,), _, (group_of,) = share_out(users, users + more_iterations, 1, threads, loops)
    assert sum(shares) == users + more_iterations
    assert min(shares) >= 1
    for group, count in enumerate(threads):
        assert 1 <= group_of.count(group) <= users * count / sum(threads) + 1
