"""Workers' addresses, as people write them."""

import pytest

from stackmeter.config.comparison import ComparisonKeys
from stackmeter.config.problems import validated
from stackmeter.errors import StackmeterError


def workers(value):
    return validated(ComparisonKeys, {"targets": "a", "workers": value}, "comparison").workers


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("load-1", ["load-1:1099"]),
        ("Load-1:2000, 192.0.2.7", ["load-1:2000", "192.0.2.7:1099"]),
        (["[0:0::1]:2000", "[::1]"], ["[::1]:2000", "[::1]:1099"]),
        (None, []),
    ],
)
def test_every_spelling_gives_host_and_port(written, meant):
    assert workers(written) == meant


@pytest.mark.parametrize(
    ("written", "told"),
    [
        (1099, "host:1099"),
        ("http://load-1:1099", "host:1099"),
        ("::1", "for IPv6"),
        ("load-1:70000", "1 to 65535"),
        (["load-1", "LOAD-1:1099"], "listed twice"),
        ([f"load-{n}" for n in range(33)], "32"),
    ],
)
def test_a_mistake_is_refused_with_its_key(written, told):
    with pytest.raises(StackmeterError, match=rf"comparison\.workers.*{told}"):
        workers(written)
