"""One pull request with every kind of changed answer, through real JMeter."""

import json
import random
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler

import pytest

from stackmeter.store.run_folder import RunFolder
from tests.support.runs import BLANK_CHARTS, run_bzt
from tests.support.sites import serving

pytestmark = pytest.mark.integration

GOOD = {"ok": True, "items": ["tea", "pot"]}
REQUESTS = [
    *("/orders", "/account", "/help", "/items/${__Random(1,1000000)}"),
    {"transaction": "wholly new", "do": ["/new"]},
    {"transaction": "partly gone", "do": ["/gone", "/cart"]},
]


def shop(answers, seen):
    chance = random.Random(len(answers))

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        wbufsize = -1

        def do_GET(self):
            seen.append(self.path)
            usual = GOOD | {"items": ["tea"] * chance.choice([0, 99])}
            status, value = answers.get(self.path, (200, usual if "items" in self.path else GOOD))
            body = json.dumps(value).encode()
            self.send_response(status)
            self.send_header("Location", "/login?next=hush")
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    return serving(Handler)


def test_unlike_answers_are_recorded_and_endpoints_of_one_side_are_left_out(tmp_path):
    broken = {"/orders": (200, {"ok": False, "error": "hush"}), "/account": (302, {})}
    sides = {
        "main": {"/new": (404, {})},
        "branch": broken | {"/gone": (404, {}), "/help": (200, {"text": "hush"})},
    }
    seen = {name: [] for name in sides}
    with ExitStack() as stack:
        urls = {name: stack.enter_context(shop(sides[name], seen[name])).url for name in sides}
        targets = [{"name": name, "url": url} for name, url in urls.items()]
        comparison = {"targets": targets, "users": 2, "requests": 20, "warmup": 0, "rounds": 3}
        comparison |= {"fail-if-worse": {"mean": "9000%"}, "may-differ": "/help", "starts": 1}
        config = {"comparison": comparison, "execution": [{"scenario": {"requests": REQUESTS}}]}
        run = run_bzt(config, tmp_path, env=BLANK_CHARTS)

    unlike = {each.label: each for each in RunFolder(run.folder).read_manifest().unlike_answers}
    found = {label: each.difference for label, each in unlike.items()}
    assert found == {"/orders": "keys", "/account": "url", "/gone": "status", "/help": "keys"}
    assert unlike["/account"].of_target.final_path == "/login"
    assert "hush" not in (run.folder / "manifest.json").read_text()
    assert run.status == 3, run.output
    failed = " ".join(c["message"] for c in run.results["gate"] if c["outcome"] == "failed")
    assert [label for label in sorted(found) if label not in failed] == ["/help"]
    labels = {row["label"] for row in run.results["labels"]}
    assert labels == {*REQUESTS[:3], "/items/{__Random(1,1000000)}", "partly gone", "/cart"}
    for paths in seen.values():
        assert not {"/new", "/gone"} & set(paths[-300:])
    outputs = ("summary.md", "index.html", "junit.xml", "results.json")
    for text in (run.output, *((run.folder / name).read_text() for name in outputs)):
        assert "is new in branch" in text
