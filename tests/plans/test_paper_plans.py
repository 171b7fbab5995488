"""The league's five plans and the journey, each run on its own against a server that counts."""

import csv
import json
import subprocess
from collections import Counter
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from stackmeter.bundled import bundled
from stackmeter.tools.jmeter import jmeter_home
from tests.support.sites import running

pytestmark = pytest.mark.integration

UNEVEN_USERS = (1, 3, 7, 20, 30)
WRONG_BODIES: dict[str, list[Callable[[str], str]]] = {
    "page": [lambda body: body[: len(body) // 2]],
    "record": [
        lambda body: body.replace(',"code"', '0,"code"'),
        lambda body: body.replace('"code":"', '"code":"0'),
    ],
    "fibonacci": [
        lambda body: body.replace("}", "0}"),
        lambda body: body.replace('"n":40', '"n":4'),
    ],
    "json": [lambda body: body[:-1]],
    "table": [
        lambda body: body.replace(">20 records", ">19 records"),
        lambda body: body.replace(CODES["20"], CODES["21"]),
        lambda body: body.replace("&lt;", "<"),
        lambda body: body.removesuffix("</html>"),
    ],
}
PAGE = bundled("data", "page.html").read_text(encoding="utf-8")
with bundled("data", "record-ids.csv").open(encoding="utf-8") as feed:
    CODES = {row["id"]: row["code"] for row in csv.DictReader(feed)}


def right_body(path: str) -> str:
    route, argument = path.split("/")[-2:]
    if route == "records":
        answer = {"id": int(argument), "code": CODES[argument]}
    elif route == "fibonacci":
        answer = {"n": int(argument), "value": {"40": 102334155}[argument]}
    elif route == "table":
        cells = f"<td>{CODES[argument]}</td><td>Fish &amp; &lt;chips&gt;</td>"
        return f"<html><table><caption>{argument} records</caption><tr>{cells}</tr></table></html>"
    elif argument == "json":
        answer = {"message": "Hello, World!"}
    else:
        return PAGE
    return json.dumps(answer, separators=(",", ":"))


class CountingServer(ThreadingHTTPServer):
    request_queue_size = 2048

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.paths: list[str] = []
        self.spoilers: list[Callable[[str], tuple[int, str]]] = []


class Handler(BaseHTTPRequestHandler):
    server: CountingServer

    def do_GET(self) -> None:
        self.server.paths.append(self.path)
        status, body = 200, right_body(self.path)
        if self.server.spoilers:
            status, body = self.server.spoilers.pop(0)(body)
        self.send_response(status)
        self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_: object) -> None:
        pass


def run_plan(
    name: str, server: CountingServer, folder: Path, **properties: object
) -> list[dict[str, str]]:
    options = [f"-J{key}={value}" for key, value in properties.items()]
    plan = bundled("plans", f"{name}.jmx")
    command = [jmeter_home() / "bin" / "jmeter", "-n", "-t", plan, "-l", "samples.csv"]
    subprocess.run(
        [*command, f"-Jport={server.server_port}", *options], cwd=folder, check=True, timeout=600
    )
    with (folder / "samples.csv").open(encoding="utf-8") as samples:
        return list(csv.DictReader(samples))


def test_a_plan_sends_1000_requests_from_each_group_in_turn_by_default(tmp_path):
    with running(CountingServer()) as server:
        samples = run_plan("record", server, tmp_path)

    assert [sample["label"] for sample in samples] == [
        f"record, {users} users" for users in (10, 100, 200, 500, 1000) for _ in range(1000)
    ]
    assert {sample["success"] for sample in samples} == {"true"}
    assert len({sample["threadName"] for sample in samples}) == 10 + 100 + 200 + 500 + 1000
    assert sorted(server.paths) == sorted(f"/records/{id_}" for id_ in list(CODES)[:5000])


@pytest.fixture(scope="module", params=list(WRONG_BODIES))
def small_run(request, tmp_path_factory):
    """20 requests a level. The first few, all from one user, are answered wrongly."""
    name = request.param
    levels = {f"users{level}": users for level, users in enumerate(UNEVEN_USERS, start=1)}
    with running(CountingServer()) as server:
        server.spoilers = [lambda body, of=wrong: (200, of(body)) for wrong in WRONG_BODIES[name]]
        server.spoilers.append(lambda body: (202, body))
        folder = tmp_path_factory.mktemp(name)
        samples = run_plan(name, server, folder, requests=20, base="/v2", n=40, **levels)
    return name, server.paths, samples


def test_requests_that_do_not_divide_among_the_users_are_sent_exactly(small_run):
    name, paths, samples = small_run

    assert len(paths) == 5 * 20
    assert all(path.startswith(f"/v2/{name}") for path in paths)
    assert Counter(sample["label"] for sample in samples) == {
        f"{name}, {users} users": 20 for users in UNEVEN_USERS
    }


def test_a_wrong_body_or_status_fails_and_a_right_answer_passes(small_run):
    name, _, samples = small_run
    wrong = len(WRONG_BODIES[name]) + 1

    assert [s["success"] for s in samples] == ["false"] * wrong + ["true"] * (5 * 20 - wrong)


def test_the_journey_checks_each_step_and_times_the_whole_without_the_thinking(tmp_path):
    levels = {f"users{level}": int(level == 1) for level in range(1, 6)}
    with running(CountingServer()) as server:
        server.spoilers = [lambda body: (200, body[:9])] * 4
        samples = run_plan(
            "journey", server, tmp_path, requests=3, records=2, compute=100, n=40, **levels
        )

    steps = ["page", "record", "record", "compute"]
    assert [s["label"] for s in samples] == [f"{s}, 1 users" for s in [*steps, "journey"]] * 3
    assert [s["success"] for s in samples] == ["false"] * 5 + ["true"] * 10
    assert len(server.paths) == 3 * len(steps)
    assert sum(int(s["IdleTime"]) for s in samples[4::5]) > 100
