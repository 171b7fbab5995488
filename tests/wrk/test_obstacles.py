"""Plans as Taurus and stackmeter really prepare them: which of them may wrk replay?"""

import math
from dataclasses import replace

import pytest

from stackmeter.bundled import bundled
from stackmeter.generator import Exchange
from stackmeter.importing.curl.flags import CurlFlags
from stackmeter.jmeter.data_cycle import data_cycle
from stackmeter.taurus.one_request import scenario_for, url_targets
from stackmeter.taurus.request import read_request
from stackmeter.wrk.obstacles import obstacle
from tests.support import plans
from tests.support.engines import configured_engine

READ = Exchange("get", "GET", "http://127.0.0.1:1/", (), "", 200, "", 2, "", False, False)
UPLOAD = {"path": __file__, "param": "file"}


@pytest.fixture
def prepared(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def prepare(scenario, **comparison):
        config = {
            "comparison": {"targets": ["express", "aspnet"], **comparison},
            "execution": [{"scenario": scenario}],
            "provisioning": "stackmeter",
        }
        return read_request(configured_engine(config, tmp_path))[0].plans[0]

    return prepare


@pytest.mark.parametrize("name", ["page", "record", "fibonacci", "primes", "file"])
def test_the_bundled_plans_that_only_read_can_be_replayed(prepared, name):
    assert obstacle(prepared({"script": f"plans/{name}.jmx"}), [READ], writes=False) is None


def test_urls_can_be_replayed_with_headers_and_credentials(prepared):
    request = CurlFlags(header=["X-Text: ${__UUID()}", "Cookie: a=b"]).request("")
    targets = url_targets(["http://me:secret@127.0.0.1:1/a?b", "http://127.0.0.1:2"], [])
    plan = prepared(scenario_for(request, 200, "ok"), targets=targets)

    # No cookie is kept, so one that is set changes nothing.
    assert obstacle(plan, [replace(READ, sets_cookie=True)], writes=False) is None


@pytest.mark.parametrize(
    ("scenario", "comparison", "reason"),
    [
        ({"think-time": "1s"}, {}, "pauses"),
        ({}, {"rate": 100}, "arrival rate"),
        ({}, {"capacity": {"p99": "100ms"}}, "arrival rate"),
        ({}, {"judge-by": "latency"}, "latency"),
        ({"requests": [{"once": ["/login"]}, "/"]}, {}, "only once"),
        ({"requests": [{"url": "/", "extract-jsonpath": {"a": "$.a"}}]}, {}, "from answers"),
        ({"requests": [{"url": "/", "jsr223": "1"}]}, {}, "script"),
        ({"requests": ["/${__Random(1,9)}"]}, {}, "__Random"),
        ({"requests": ["/${__threadNum}"]}, {}, "__threadNum"),
        ({"headers": {"X-Id": "${__urlencode(${__UUID()})}"}}, {}, "__UUID"),
        ({"requests": [{"url": "/", "method": "PUT", "upload-files": [UPLOAD]}]}, {}, "uploads"),
        ({"properties": {"http.proxyHost": "127.0.0.1"}}, {}, "proxy"),
    ],
)
def test_a_scenario_that_is_more_than_reads_is_not_replayed(prepared, scenario, comparison, reason):
    plan = prepared({"requests": ["/"]} | scenario, **comparison)

    assert reason in obstacle(plan, None, writes=True)


@pytest.mark.parametrize(
    ("element", "reason"),
    [
        (plans.element("CounterConfig", "Order number"), "unique or random ('Order number')"),
        (plans.element("JDBCSampler", "Query"), "not HTTP ('Query')"),
        (plans.element("DurationAssertion", "Quick"), "cannot follow ('Quick')"),
        (plans.request("/b", proxyHost="127.0.0.1"), "proxy"),
        (plans.feed("words.csv", recycle=False), "only once"),
    ],
)
def test_an_element_that_wrk_cannot_follow_is_named(prepared, tmp_path, element, reason):
    (tmp_path / "words.csv").write_text("one\ntwo\n")
    script = plans.write_plan(tmp_path / "own.jmx", plans.group(plans.request("/") + element))

    assert reason in obstacle(prepared({"script": script}), None, writes=True)


@pytest.mark.parametrize(
    ("rows", "reason"), [((300, 200), None), ((400, 401), "160,400 iterations")]
)
def test_data_files_are_replayed_only_if_wrk_can_hold_every_combination(
    prepared, tmp_path, rows, reason
):
    for name, count in zip("ab", rows, strict=True):
        (tmp_path / f"{name}.csv").write_text("\n".join([name, *map(str, range(count))]))
    plan = prepared({"requests": ["/${a}/${b}"], "data-sources": ["a.csv", "b.csv"]})

    assert data_cycle(plan) == math.lcm(*rows)
    found = obstacle(plan, None, writes=False)
    assert reason in found if reason else found is None


def test_users_that_reconnect_for_each_iteration_are_not_replayed(prepared, tmp_path):
    text = bundled("plans", "page.jmx").read_text(encoding="utf-8")
    (tmp_path / "new.jmx").write_text(text.replace('iteration">true', 'iteration">false'))

    assert "new connection" in obstacle(prepared({"script": "new.jmx"}), None, writes=False)
    assert not obstacle(prepared({"script": "new.jmx"}, keepalive=False), None, writes=False)


def test_what_jmeter_really_sent_can_rule_out_a_plain_scenario(prepared):
    plan = prepared({"requests": [{"url": "/", "assert": ["ok"]}, "/${__P(path,b)}"]})
    reasons = {
        "cookie": {"sets_cookie": True},
        "redirects": {"redirected": True},
        "several hosts": {"url": "http://127.0.0.1:2/"},
        "challenge": {"headers": (("Authorization", "Digest nonce=1"),)},
        "HEAD": {"method": "HEAD"},
        "sends POST": {"method": "POST"},
    }

    assert obstacle(plan, None, writes=False) is obstacle(plan, [READ], writes=False) is None
    for reason, change in reasons.items():
        assert reason in obstacle(plan, [READ, replace(READ, **change)], writes=False)
    assert obstacle(plan, [replace(READ, method="POST")], writes=True) is None
    assert "no successful" in obstacle(plan, [replace(READ, success=False)], writes=True)
