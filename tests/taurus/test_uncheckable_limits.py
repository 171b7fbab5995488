"""A limit that no run could check is refused before anything is fetched or started."""

import pytest

from stackmeter.errors import StackmeterError
from stackmeter.taurus.request import read_request
from tests.support.engines import configured_engine

A, B = "http://127.0.0.1:8001", "http://127.0.0.1:8002"
P99 = {"fail-if-worse": {"p99": "20%"}}


@pytest.fixture
def request_for(tmp_path):
    def read(requests_=("/a", "/b"), **keys):
        config = {
            "comparison": {"targets": [A, B], **keys},
            "execution": [{"scenario": {"requests": list(requests_)}}],
            "provisioning": "stackmeter",
        }
        return read_request(configured_engine(config, tmp_path))[0]

    return read


@pytest.mark.parametrize(
    ("keys", "remedy"),
    [
        ({"targets": [A], "fail-if-slower": "5%"}, "Add the baseline before it"),
        ({"targets": [A, {"name": "b", "url": A}], **P99}, "Give the URL of the other service"),
        ({"fail-if-worse": {"cpu": "5%"}}, "Give the target as a command"),
        ({"requests": 20, **P99}, "Raise comparison.requests to 500"),
        ({"rate": 10, "duration": "5s", **P99}, "Raise comparison.duration to 50 s"),
        ({"requests": 200, "judge-by": "p99", "fail-if-slower": "5%"}, "requests to 250"),
        ({"rounds": 1, "fail-if-slower": "5%"}, "Raise comparison.rounds"),
        ({"capacity": {"p99": "50ms"}, **P99}, "Limit only throughput"),
    ],
)
def test_it_is_refused_with_the_remedy(request_for, keys, remedy):
    with pytest.raises(StackmeterError, match=remedy):
        request_for(**keys)


@pytest.mark.parametrize(
    "keys",
    [
        {"requests": 500, **P99},
        {"requests": 250, "requests_": ["/a", "/a"], **P99},
        {"requests": 20, "requests_": [{"while": "${more}", "do": ["/a"]}], **P99},
        {"requests": 20, "rounds": 1, "targets": [A]},
    ],
    ids=["just enough", "twice in an iteration", "in a loop", "no gate"],
)
def test_what_may_be_checked_is_not_refused(request_for, keys):
    assert request_for(**keys).plans


def test_twins_are_known_as_such_and_variants_are_not(request_for):
    twins = [{"name": name, "command": ["./server"]} for name in "ab"]
    variant = {"name": "c", "command": ["./server"], "env": {"POOL": "2"}}
    first, twin, other = request_for(targets=[*twins, variant], **P99).targets
    assert (twin.is_same_as(first), other.is_same_as(first)) == (True, False)
