"""A gate on labels, through real JMeter, against a server whose delays are known."""

import threading
import time
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler

import pytest

from tests.support.runs import BLANK_CHARTS, run_stackmeter
from tests.support.sites import serving

pytestmark = pytest.mark.integration

PLAN = """
execution:
- scenario:
    requests: [{label: list, url: /list}, {label: cart, url: /cart}]
"""


def single_queue(seconds):
    """A server that answers one request at a time."""
    turn = threading.Lock()

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_GET(self):
            with turn:
                time.sleep(seconds[self.path])
            self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok")

    return serving(Handler)


def test_the_slow_label_is_named_first(tmp_path):
    (tmp_path / "plan.yml").write_text(PLAN)
    with ExitStack() as stack:
        urls = [
            stack.enter_context(single_queue({"/list": 0.005, "/cart": cart})).url
            for cart in (0.005, 0.06)
        ]
        flags = ["--name", "main", "--name", "branch", "--plan", "plan.yml", "-o", "run"]
        flags += ["--users", "3", "--requests", "6", "--warmup", "0.2s", "--cpus", "shared"]
        flags += ["--rounds", "6", "--starts", "1", "--cross-check", "false", "--sustain", "0"]
        flags += ["--fail-if-worse", "mean=20%", "--fail-if-worse", "throughput=20%"]
        run = run_stackmeter(tmp_path, "run", *urls, *flags, env=BLANK_CHARTS)
    assert run.status == 3, run.output
    first = run.results["gate"][0]
    assert (first["label"], first["metric"], first["role"]) == ("cart", "mean", "cause")
    assert "The gate failed.\n  cart: mean time" in run.output
    assert {c["outcome"] for c in run.results["gate"] if c["metric"] == "throughput"} == {"failed"}
    assert "worse mean=20% --fail-if-worse throughput=20%" in run.results["run"]["command"]
