"""`stackmeter report RUN`."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from lxml import html

from stackmeter.cli.report import report
from stackmeter.errors import StackmeterError
from stackmeter.report.build import build_report
from tests.support.reports import MARKUP
from tests.support.simulated_run import SimulatedRun


def small_run(**changes) -> SimulatedRun:
    return SimulatedRun(**{"rates": {"é": 500}, "users": [4], "target_cores": 0, **changes})


def test_json_alone_is_printed_with_no_java_and_the_run_folder_untouched(tmp_path):
    run, out = small_run().write(tmp_path / "my run").path, tmp_path / "out" / "new"
    before = sorted(run.rglob("*"))
    run.chmod(0o555)
    bare = {"PATH": "", "LC_ALL": "C", "STACKMETER_CACHE": str(tmp_path / "cache")}
    command = [Path(sys.executable).with_name("stackmeter"), "report", run, "-o", out, "--json"]

    done = subprocess.run(command, env=os.environ | bare, capture_output=True, check=True)

    assert done.stdout == (out / "results.json").read_bytes()
    assert json.loads(done.stdout)["totals"][0]["target"] == "é"
    assert (out / "index.html").is_file()
    assert sorted(run.rglob("*")) == before
    assert not (tmp_path / "cache").exists()


def test_rebuilding_removes_its_own_stale_files_and_no_others(tmp_path):
    out = tmp_path / "out"
    build_report(small_run(plans=["old"], labels=["a", "b"]).write(tmp_path / "first"), out)
    (out / "charts" / "logo.svg").write_text("<svg/>")

    build_report(small_run(plans=["new"]).write(tmp_path / "second"), out)

    owners = {chart.stem.partition("_")[0] for chart in (out / "charts").iterdir()}
    assert owners == {"new", "logo"}
    assert not (out / "candlestick.csv").exists()


def test_a_folder_that_cannot_be_written_is_named_with_the_remedy(tmp_path):
    (tmp_path / "file").touch()

    with pytest.raises(StackmeterError, match=r"Cannot write the report into .*file.* -o DIR"):
        build_report(small_run().write(tmp_path / "run"), tmp_path / "file")


@pytest.mark.integration
def test_jmeters_dashboard_agrees_with_the_report_and_stays_linked(tmp_path):
    folder = small_run(labels=[MARKUP], requests=1000).write(tmp_path / "my run")

    report([str(folder.path)], dashboards=True)
    [total] = build_report(folder).totals

    [link] = html.parse(folder.path / "index.html").xpath("//*[contains(@class, 'dashboards')]/a")
    dashboard = (folder.path / link.get("href")).parent
    jmeters = json.loads((dashboard / "statistics.json").read_bytes())["Total"]
    assert jmeters["sampleCount"] == total.requests
    assert jmeters["throughput"] == pytest.approx(total.throughput.value, rel=0.01)
    graphs = (dashboard / "content" / "js" / "graph.js").read_text(encoding="utf-8")
    assert '"granularity": 1000,' in graphs
    assert "<img src=x" not in graphs
