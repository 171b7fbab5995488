"""`stackmeter run`, against servers that are already running."""

import base64
from contextlib import suppress

import psutil
import pytest

from stackmeter.config.target import resolve_targets
from stackmeter.servers.fleet import Fleet
from tests.support.runs import (
    BIN,
    BLANK_CHARTS,
    TOY_SERVER,
    finish,
    requests_in,
    run_stackmeter,
    running_toy,
    start,
    survivors,
    wait_until,
)

pytestmark = pytest.mark.integration

BODY = '{"grüße": "${__time()} \\n, =1"}'
QUICK = ["-o", "run", "--users", "2", "--requests", "10", "--warmup", "0"]


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("run")
    with (
        running_toy(LOG=scratch / "old.log") as old,
        running_toy(LOG=scratch / "new.log", DELAY=0.1, BODY=" and more") as new,
        # It recovers, so that it passes verification if the gate needs a second start.
        running_toy(FAULT=500, AFTER=15, UNTIL=20) as refusing,
    ):
        urls = [f"localhost:{old}/a/?q=1&w=hush-q7", f"http://ann:hush-pw%2F1@127.0.0.1:{new}/b"]
        urls.append(f"127.0.0.1:{refusing}")
        flags = ["--name", "old", "--name", "<new>", "--name", "refusing"]
        flags += ["-H", "X-Key: hush-${k}", "--body", BODY]
        flags += ["--expect-text", "End of", "--expect-status", "200", "--fail-if-slower", "10%"]
        process = start(
            [BIN / "stackmeter", "run", *urls, *flags, *QUICK, "--max-time", "0"],
            scratch,
            env=BLANK_CHARTS,
        )
        wait_until(lambda: jmeter_commands(process.marker), "JMeter")
        commands = jmeter_commands(process.marker)
        run = finish(process, scratch)
    run.jmeter_commands = commands
    return run


def jmeter_commands(marker):
    commands = []
    for process in survivors(marker):
        with suppress(psutil.Error):
            commands.append(" ".join(process.cmdline()))
    return [command for command in commands if "ApacheJMeter.jar" in command]


def test_each_url_gets_the_request_exactly_as_given(run):
    login = "Basic " + base64.b64encode(b"ann:hush-pw/1").decode()
    for log, path, authorization in (
        ("old.log", "/a/?q=1&w=hush-q7", None),
        ("new.log", "/b", login),
    ):
        requests = requests_in(run.folder.parent / log)
        assert {
            (
                r["method"],
                r["path"],
                r["body"],
                r["headers"]["x-key"],
                r["headers"].get("authorization"),
            )
            for r in requests
        } == {("POST", path, BODY, "hush-${k}", authorization)}


def test_the_gate_exits_3_on_a_planted_slowdown_and_on_failures_and_writes_junit(run):
    assert run.status == 3, run.output
    assert {check["target"]: check["passed"] for check in run.results["gate"]} == {
        "old": True,
        "<new>": False,
        "refusing": False,
    }
    assert (run.folder / "junit.xml").read_text().count("<failure") == 2


def test_with_no_time_the_first_rounds_still_run_until_the_gate_is_decided(run):
    assert run.total("old")["trials"] in (2, 4, 6)
    assert run.results["complete"]


def test_its_advice_names_flags_and_not_the_keys_of_a_file(run):
    assert "--warmup" in run.warnings("not-warm")[0]["remedy"]
    assert not any("comparison." in warning["message"] for warning in run.results["warnings"])


def test_it_notes_that_the_answers_differ(run):
    assert [warning["target"] for warning in run.warnings("answers-differ")] == ["<new>"]


def test_secrets_reach_neither_the_run_folder_nor_jmeters_command_line(run):
    files = [path for path in run.folder.rglob("*") if path.is_file()]
    assert [path for path in files if b"hush" in path.read_bytes()] == []
    assert not any("hush" in command for command in run.jmeter_commands)
    assert "--seed" in run.results["run"]["command"]


def test_a_secret_that_the_server_echoes_is_masked(run):
    assert "Refused ***" in run.total("refusing")["failures"][0]["cause"]


def test_one_https_url_gives_its_figures_alone(tmp_path):
    (target,) = resolve_targets([{"name": "tls", "command": TOY_SERVER, "tls": True}], tmp_path)
    with Fleet([target], tmp_path) as fleet:
        url = fleet.start(target).address.url
        run = run_stackmeter(tmp_path, "run", url, *QUICK, env=BLANK_CHARTS)
    assert run.status == 0, run.output
    assert (run.total(url)["trials"], run.total(url)["failed"]) == (12, 0)
    assert run.results["comparisons"] == []
    assert run.warnings("answers-differ") == []


def test_wrk_sends_each_url_the_same_request_and_its_counts_are_the_servers(tmp_path):
    with (
        running_toy(LOG=tmp_path / "a.log", DELAY=0.01) as a,
        running_toy(LOG=tmp_path / "b.log", DELAY=0.04) as b,
    ):
        flags = ["--name", "a", "--name", "b", "-H", "X-Key: hush", "--cross-check", "true"]
        urls = [f"127.0.0.1:{port}/x?q=1" for port in (a, b)]
        flags += [*QUICK, "--rounds", "3"]
        run = run_stackmeter(tmp_path, "run", *urls, *flags, env=BLANK_CHARTS)
    assert run.status == 0, run.output
    for name in "ab":
        seen = requests_in(tmp_path / f"{name}.log")
        assert {(each["path"], each["headers"]["x-key"]) for each in seen} == {("/x?q=1", "hush")}
        counted = sum(trial["requests"] for trial in run.trials if trial["target"] == name)
        assert counted <= len(seen) <= counted + 12  # wrk opens 2 connections in each of 3 starts
    assert run.results["cross_checks"][0]["ratio"]["value"] < 1
    assert "wrk" in run.output
