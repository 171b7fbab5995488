"""Planted values reach the servers, and no byte of anything that is written or printed."""

import pytest

from tests.support.planted import Planted, taurus_file
from tests.support.runs import BLANK_CHARTS, run_bzt, run_stackmeter

pytestmark = pytest.mark.integration


@pytest.fixture(scope="module")
def story(tmp_path_factory):
    scratch, secret = tmp_path_factory.mktemp("planted"), Planted()
    config = taurus_file(scratch, secret)
    config["comparison"]["targets"][1]["env"]["FAIL_AFTER"] = 2
    env = BLANK_CHARTS | {"INHERITED": secret["inherited"], "RECEIVED": str(scratch / "received")}
    override = f"scenarios.shop.properties.o={secret['override']}"
    run = run_bzt(config, scratch, override, env=env | {"UNUSED": secret["only logged"]})
    return scratch, secret, run, env


def test_every_value_is_sent_and_none_is_written_or_printed(story):
    scratch, secret, run, _ = story
    received = (scratch / "received").read_text()

    assert {p for p in secret if secret[p] not in received} == {"target env", "only logged"}
    assert "Refused next" in run.total("b")["failures"][0]["cause"]
    assert "/cart" in (run.folder / "logs" / "target-a.log").read_text()
    assert secret.found_in(run.folder, run.output) == []


def test_labels_stay_useful_and_apart(story):
    run = story[2]
    counts = {c["label"]: c["requests"] for c in run.results["labels"] if c["target"] == "a"}

    assert {"/find?n=25&w=***", "/find?n=25&w=*** (2)", "/cart", "/hook/***"} < counts.keys()
    assert set(counts.values()) == {3}
    assert run.results["run"]["plans"][0]["properties"] == {"n": "25", "p": "***", "o": "***"}


def test_check_shows_the_requests_and_the_refusal_without_them(story):
    scratch, secret, _, env = story
    secret = Planted(secret)
    file = scratch / "taurus.yml"
    file.write_text(file.read_text().replace("FAIL_AFTER: 2", "FAIL_AFTER: 0"))
    checked = run_stackmeter(scratch, "check", file, "-J", f"o={secret['-J']}", env=env)

    assert '> {"tokens": ["***"], "a": {"b": "***"}}' in checked.output
    assert "The end of its log" in checked.output
    assert secret.found_in(scratch / "nowhere", checked.output) == []
