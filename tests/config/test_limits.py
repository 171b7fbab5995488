import pytest

from stackmeter.config.comparison import ComparisonKeys
from stackmeter.config.problems import validated
from stackmeter.errors import StackmeterError


def limits_of(typed):
    block = {"targets": "a", "fail-if-worse": typed}
    return validated(ComparisonKeys, block, "comparison").fail_if_worse


@pytest.mark.parametrize(
    "typed",
    [
        {"mean": "10%", "p99": "25%"},
        {"Mean": 0.1, "P99": "25 %"},
        {"average": "+10%", "p99": "25,0%"},
        "mean=10%,p99=25%",
        "mean: 10%; P99: 25%",
        "{mean: 10%, p99: 25%}",
        "mean 10% p99 25%",
        ["mean=10%", "p99=0.25"],
        [{"mean": "10%"}, {"p99": "25%"}],
    ],
)
def test_limits_are_read_as_people_write_them(typed):
    assert limits_of(typed) == {"mean": 0.1, "p99": 0.25}


def test_a_time_may_be_more_than_twice_as_long():
    assert limits_of({"p99": "150%"}) == {"p99": 1.5}


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("10%", "give each metric its limit"),
        ({"p98": "10%"}, "no metric named p98. Did you mean p9"),
        ({"p99": 25}, "write a percentage with its sign"),
        ("p99=100ms", "A limit is a share of the baseline's figure"),
        ({"throughput": "120%"}, "from 0% to below 100%. A limit"),
        ({"throughput": "100%"}, "from 0% to below 100%. A limit"),
        ({"cpu": "-5%"}, "is not a share"),
        ("p99=10%,p99=20%", "p99 is given two limits"),
    ],
)
def test_a_wrong_limit_is_explained(typed, message):
    with pytest.raises(StackmeterError, match=rf"comparison.fail-if-worse: .*{message}"):
        limits_of(typed)
