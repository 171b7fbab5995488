import os
import sys

import pytest
from lxml import etree

from stackmeter.config.target import resolve_targets
from stackmeter.explaining import sampling
from stackmeter.explaining.profilers.perf import PARANOIA
from stackmeter.explaining.time_limit import TimeLimit
from stackmeter.explaining.turns import WrkTurns
from stackmeter.generator import Exchange
from stackmeter.servers.fleet import Fleet
from stackmeter.store.profiles import Profile, read_profiling
from stackmeter.store.run_folder import RunFolder
from stackmeter.wrk.generator import WrkGenerator
from stackmeter.wrk.recordings import Recordings
from tests.explaining.services import GO, JAVA, PYTHON, node_behind_npm, service
from tests.support.runs import BLANK_CHARTS, run_bzt

pytestmark = pytest.mark.integration


def test_a_failed_gate_names_the_function_in_a_worker_behind_npm(tmp_path):
    targets = [
        node_behind_npm(tmp_path / "main", 50_000),
        node_behind_npm(tmp_path / "branch", 6_000_000, blank_lines=40),
    ]
    comparison = {"targets": targets, "users": 2, "requests": 20, "fail-if-slower": "10%"}
    comparison |= {"starts": 1, "rounds": 6, "warmup": "1s", "cross-check": False}
    scenario = {"requests": ["/cart"]}
    config = {"comparison": comparison | {"explain": "auto"}, "execution": [{"scenario": scenario}]}

    run = run_bzt(config, tmp_path, env=BLANK_CHARTS)

    assert run.status == 3, run.output
    assert run.results["explanations"], run.output
    first = run.results["explanations"][0]
    assert (first["name"], first["file"], first["line"]) == ("priceCart", "shop.js", 42)
    assert (first["kind"], first["verdict"]) == ("function", "worse")
    assert "renderPage" not in [row["name"] for row in run.results["explanations"]]
    said = "priceCart (shop.js:42) uses"
    assert said in " ".join(run.output.split())
    assert said in (run.folder / "summary.md").read_text().replace("\\", "")
    assert said in (run.folder / "index.html").read_text()
    assert said in etree.parse(run.folder / "junit.xml").findtext(".//failure")
    assert {trial["start"] for trial in run.trials} == {1}
    assert str(tmp_path) not in read_profiling(RunFolder(run.folder)).model_dump_json()


@pytest.fixture(scope="module")
def profiles(tmp_path_factory):
    place = tmp_path_factory.mktemp("a folder with spaces")
    python = {"shop.py": PYTHON, "start.sh": f"'{sys.executable}' -I shop.py\necho ended\n"}
    java = {"build": ["javac Shop.java"], "command": ["java", "Shop"], "tools": ["java"]}
    go = {"build": ["CGO_ENABLED=0 go build shop.go"], "command": ["./shop"], "tools": ["go"]}
    entries = [
        service(place / "python", python, command=["sh", "start.sh"]),
        service(place / "java", {"Shop.java": JAVA}, **java),
        service(place / "go", {"shop.go": GO}, **go),
    ]
    targets, wrk = resolve_targets(entries, place), WrkGenerator()
    found = {each.name: Profile(plan="shop", target=each.name) for each in targets}
    request = Exchange("", "GET", "http://127.0.0.1:1/", (), "", 200, "", 2, "", False, False)
    recordings = Recordings(wrk)
    for name in found:
        recordings.keep("shop", name, 1, [request])
    turns = WrkTurns(recordings, "shop", users=3)
    with Fleet(targets, None) as fleet, pytest.MonkeyPatch.context() as patch:
        patch.setattr(sampling, "_USUAL_ROUNDS", 3)
        patch.setattr(sampling, "_ENOUGH_CPU_SECONDS", 0.6)
        patch.setattr(sampling, "_WARMING_SHARE", 0)
        fleet.prepare()
        try:
            sampling.sample(zip(targets, found.values(), strict=True), fleet, turns, TimeLimit(200))
        finally:
            wrk.stop()
    return found


@pytest.mark.parametrize(
    ("target", "runtime", "function"),
    [
        ("python", "Python", ("priceCart", "shop.py", 3)),
        ("java", "JVM", ("priceCart", "Shop", 5)),
        ("go", "native code", ("main.priceCart", "shop", None)),
    ],
)
def test_each_profiler_finds_the_busy_function_and_its_caller(profiles, target, runtime, function):
    profile = profiles[target]
    if target == "go" and os.geteuid() and int(PARANOIA.read_text()) > 2:
        assert profile.obstacle.code == "kernel"
        return
    assert (profile.obstacle, profile.runtime) == (None, runtime)
    by_stack = profile.microseconds_by_stack()
    stack = max(by_stack, key=by_stack.get)
    assert (stack[-1].name, stack[-1].file, stack[-1].line) == function
    assert len(stack) > 1
    for each in profile.rounds:
        assert sum(each.stack_seconds.values()) == pytest.approx(each.cpu_seconds, abs=0.001)
