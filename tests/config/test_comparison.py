import pytest

from stackmeter.config.comparison import ComparisonKeys, CoreLists, LoadKeys
from stackmeter.config.known_secrets import Secrets
from stackmeter.config.load_choice import fixed_users
from stackmeter.config.problems import validated
from stackmeter.errors import StackmeterError


def comparison(**keys):
    return validated(ComparisonKeys, {"targets": ["express"], **keys}, "comparison")


@pytest.mark.parametrize(
    ("key", "spellings", "meaning"),
    [
        ("margin", ["10%", "10 %", 0.1, "0.1", ".1", "0,1", "10.0%"], 0.1),
        ("max-time", [90, "90", "90s", "90 S", "1.5m", "1m30s", "1 min 30 sec", "90000ms"], 90),
        ("users", [10, "10", [10], ["10"], 10.0, [10, 10]], [10]),
        ("users", ["100,10", "10, 100", "10 100", [100, 10]], [10, 100]),
        ("targets", ["a,b", "a, b", ["a", "b"]], ["a", "b"]),
        ("keepalive", [False, "false", "No", "off"], False),
        ("rate", [200, "200", "200/s", "200 rps", "12000/min", [200.0]], [200]),
        ("rate", ["50, 0.5", [0.5, 50], "50 / s, 30 / min"], [0.5, 50]),
        ("duration", [30, "30s", "30 s", "0.5m", ["30s"]], [30]),
        ("cpus", ["shared", "Shared"], "shared"),
        ("cpus", [{"generator": 0, "targets": "1,2"}], CoreLists(generator=[0], targets=[1, 2])),
    ],
)
def test_every_usual_spelling_means_the_same(key, spellings, meaning):
    for spelling in spellings:
        assert getattr(comparison(**{key: spelling}), key.replace("-", "_")) == meaning


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"user": 10}, "comparison.user: unknown key. Did you mean users?"),
        ({"max_time": 10}, "Did you mean max-time?"),
        ({"users": [10, 0]}, "comparison.users[1]: should be greater than or equal to 1"),
        ({"users": 10_001}, "10000"),
        ({"users": True}, "comparison.users"),
        ({"users": []}, "comparison.users"),
        ({"requests": 1_000_001}, "comparison.requests"),
        ({"rounds": 2.5}, "comparison.rounds"),
        ({"margin": 10}, "as in 10%"),
        ({"margin": "-5%"}, "not a share"),
        ({"timeout": "soon"}, "not a duration"),
        ({"timeout": "3 weeks"}, "not a duration"),
        ({"cpus": "all"}, "write split, shared"),
        ({"cpus": {"generator": [0]}}, "targets"),
        ({"targets": []}, "comparison.targets"),
        ({"rate": 0}, "comparison.rate"),
        ({"rate": "fast"}, "not a rate"),
        ({"rate": 100_001}, "100000"),
        ({"duration": "2h"}, "3600"),
        ({"capacity": {"p99": 100}}, "as in 100ms"),
        ({"capacity": {"failures": "1%"}}, "exactly one of p50"),
        ({"capacity": {"p99": "1s", "failure": 0}}, "Did you mean failures?"),
        ({"capacity": True}, "write the objective as"),
    ],
)
def test_a_mistake_is_refused_by_its_key(keys, words):
    with pytest.raises(StackmeterError) as refusal:
        comparison(**keys)
    assert words in str(refusal.value)


def test_an_executions_keys_override_the_files():
    load = LoadKeys(users=[5], keepalive=False).over(
        comparison(users=10, requests=50, keepalive=True)
    )
    assert (load.users, load.requests, load.keepalive) == ([5], [50], False)


@pytest.mark.parametrize(
    "spelling",
    [
        {"p99": "100ms", "failures": "2%"},
        {"P99": "0.1 s", "failures": 0.02},
        "p99<100ms,failures<2%",
        "p99 under 100 ms and failures under 2%",
    ],
)
def test_an_objective_can_be_a_mapping_or_words(spelling):
    objective = comparison(capacity=spelling).capacity.objective
    assert str(objective) == "p99 under 100 ms with at most 2% failures"


def test_an_executions_kind_of_load_stands_against_the_files():
    assert LoadKeys(users=[5]).over(comparison(rate=100, duration=5)).rate is None
    at_rate = LoadKeys(rate=[9]).over(comparison(users=10, capacity="p99<1s", duration=5))
    assert (at_rate.users, at_rate.capacity, at_rate.duration) == (None, None, [5])


def test_levels_pair_every_number_of_users_with_every_number_of_requests():
    levels = fixed_users("page", LoadKeys(), [20, 10], [100, 50]).levels
    assert [(each.users, each.requests) for each in levels] == [
        (10, 50),
        (10, 100),
        (20, 50),
        (20, 100),
    ]


def test_fewer_requests_than_users_are_refused():
    with pytest.raises(StackmeterError, match=r"Raise comparison\.requests to 100"):
        fixed_users("page", LoadKeys(), [10, 100], [99])


def test_a_secret_is_masked_whole_or_by_its_token_but_short_values_are_left():
    secrets = Secrets()
    secrets.add(["Bearer 0123456789", "4"])
    assert secrets.scrub("Bearer 0123456789 or 0123456789, 404") == "*** or ***, 404"
