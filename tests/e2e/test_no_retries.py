"""A request that a server drops is one failure, and is never sent again unseen."""

from collections import Counter
from http.server import BaseHTTPRequestHandler

import pytest

from tests.support.plans import group, request, write_plan
from tests.support.plugin_plans import arrivals_group
from tests.support.runs import BLANK_CHARTS, COLD, run_bzt
from tests.support.sites import serving

pytestmark = pytest.mark.integration

RETRIES = {"httpclient4.retrycount": 3, "httpclient4.request_sent_retry_enabled": True}


class Dropper(BaseHTTPRequestHandler):
    """Reads every third request for a path, and closes its connection without an answer."""

    protocol_version = "HTTP/1.1"

    def do_GET(self):
        self.server.counts[self.path] += 1
        if self.server.counts[self.path] % 3 == 0:
            self.close_connection = True
        else:
            self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n")


def both_clients(plan):
    return request(f"/{plan}/usual") + request(f"/{plan}/java", implementation="Java")


def test_no_client_repeats_a_request_though_every_setting_asks_for_it(tmp_path):
    scripts = {
        "gated": write_plan(tmp_path / "gated.jmx", group(both_clients("gated"))),
        "ungated": write_plan(tmp_path / "ungated.jmx", arrivals_group(both_clients("ungated"))),
    }
    with serving(Dropper) as server:
        server.counts = Counter()
        target = {"name": "dropper", "url": server.url, "properties": RETRIES}
        config = {
            "comparison": COLD | {"targets": [target]},
            "execution": [
                {"scenario": "gated", "comparison": {"users": 1, "requests": 9}},
                {"scenario": "ungated"},
            ],
            "scenarios": {n: {"script": s, "properties": RETRIES} for n, s in scripts.items()},
            "modules": {"jmeter": {"properties": RETRIES | {"jmeter.httpsampler": "Java"}}},
        }
        run = run_bzt(config, tmp_path, env=BLANK_CHARTS)
    assert [plan["gated"] for plan in run.results["run"]["plans"]] == [True, False], run.output
    # The gated plan is checked with one pass first.
    assert server.counts == {
        "/gated/usual": 10,
        "/gated/java": 10,
        "/ungated/usual": 6,
        "/ungated/java": 6,
    }
    assert [(t["requests"], t["failed"]) for t in run.results["totals"]] == [(18, 6), (12, 4)]
