"""What masking must leave as it is, and the places that the real run in e2e does not reach."""

import logging
import shlex
from pathlib import Path
from unittest.mock import patch

import pytest
from bzt.engine import Engine

from stackmeter.cli.repeat import repeat_command
from stackmeter.config.known_secrets import Secrets
from stackmeter.errors import StackmeterError
from stackmeter.measuring.writer import RunWriter
from stackmeter.report.build import report_on_files
from stackmeter.samples.files.source import ResultFile
from stackmeter.store.sample_rows import read_rows
from tests.support import plans
from tests.support.fakes import fake_run
from tests.support.planted import Planted

COLD = {"warmup": 0, "rounds": 2, "starts": 1}
TRANSACTION = "Number of samples in transaction : 2, number of failing samples : 0"


def cut_and_resumed(tmp_path, before, after):
    run = None
    for (path, header), cut in ((before, 3), (after, None)):
        request = plans.request(path, children=plans.headers(Ticket=header))
        script = Path(plans.write_plan(tmp_path / "p.jmx", plans.group(request)))
        with patch("tests.support.fakes.bundled", return_value=script):
            run = fake_run(tmp_path, resume=run, cut_after=cut, **COLD)
    return run


def test_a_run_is_resumed_with_renewed_credentials(tmp_path):
    run = cut_and_resumed(tmp_path, ("/?key=a1b2c3", "d4e5f6"), ("/?key=renewed", "again"))
    assert run.manifest.complete


def test_but_not_once_another_masked_value_has_changed(tmp_path):
    with pytest.raises(StackmeterError, match="a value that is masked there has changed"):
        cut_and_resumed(tmp_path, ("/?q=shoes", "same"), ("/?q=boots", "same"))


def test_samples_keep_their_groups_and_marks_and_lose_what_an_assertion_quotes(tmp_path):
    run, secrets = fake_run(tmp_path, **COLD), Secrets()
    secrets.add(["transaction", "samples", "message", "first", "second"])
    (file := run.folder.path / run.manifest.plans[0].samples).unlink()
    writer = RunWriter(run.folder, run.manifest, secrets, lambda: None)
    equals = "expected to equal /\n\n****** received  : {}\n\n****** comparison: [[[42]]]"
    rows = [
        f'/first,"{TRANSACTION}",',
        f'/second,Non HTTP response message: first,"{equals.format("[[[mine]]]")}"',
        "/first,OK,\"expected to be '42', but found 'mine'\"",
    ]
    csv = "\n".join(["label,responseMessage,failureMessage", *rows])
    writer.add_samples(run.trials("measured")[0], csv.encode())

    assert read_rows(file.read_bytes()).drop("trial").rows() == [
        ("/***", TRANSACTION, None),
        ("/*** (2)", "Non HTTP response message: ***", equals.format("***")),
        ("/***", "OK", "expected to be '42', but found ***"),
    ]


def test_a_report_on_result_files_masks_their_labels_alike_and_keeps_them_apart(tmp_path):
    secret, sides = Planted(), {}
    for side, places in (("old", "aab"), ("new", "bba")):
        rows = [
            f"{1_700_000_000_000 + n},5,/find?w={secret[place]},500,No {secret[place]},false"
            for n, place in enumerate(places)
        ]
        header = "timeStamp,elapsed,label,responseCode,responseMessage,success"
        (file := tmp_path / f"{side}.jtl").write_text("\n".join([header, *rows, ""]))
        sides[side] = [ResultFile(file)]

    results, out = report_on_files(sides, 0.05, tmp_path / "out", "")

    counts = {(cell.target, cell.label): cell.requests for cell in results.labels}
    assert {counts["old", label] for label in ("/find?w=***", "/find?w=*** (2)")} == {1, 2}
    assert counts["old", "/find?w=***"] + counts["new", "/find?w=***"] == 3
    assert secret.found_in(out) == []


def test_the_recorded_command_masks_every_flag_that_it_does_not_know_to_be_harmless():
    flags = {
        "urls": ["http://ann:hush@a/?n=1&x=hush"],
        "header": ["Accept: text/html", "X-Trace: hush"],
        "body": '{"n": 1, "x": ["hush"]}',
        "data": [("data", "n=1&x=hush"), ("data_raw", "hush")],
        "jmeterproperty": ["n=25", "x=hush"],
        "param": ["x=hush"],
        "unheard_of": "hush",
        "users": "10,100",
    }
    assert repeat_command(flags) == shlex.split(
        "stackmeter run http://***@a/?n=1&x=*** --header 'Accept: text/html' "
        """--header 'X-Trace: ***' --body '{"n": 1, "x": ["***"]}' --data n=1&x=*** """
        "--data-raw *** -J n=25 -J x=*** --param x=*** --unheard-of *** --users 10,100"
    )


def test_taurus_does_not_ask_its_update_server_unless_it_is_told_to(tmp_path, monkeypatch):
    asked = []
    monkeypatch.setattr("bzt.engine.engine.threading.Thread.start", lambda _: asked.append(True))
    for text, count in (("execution: []", 0), ("settings: {check-updates: true}", 1)):
        (file := tmp_path / "taurus.yml").write_text(text)
        Engine(logging.getLogger("bzt")).configure([str(file)])
        assert len(asked) == count
