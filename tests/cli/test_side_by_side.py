"""`stackmeter report` on result files, and `stackmeter compare`."""

import csv
import json
from pathlib import Path

import pytest
from lxml import html
from typer.testing import CliRunner

from stackmeter.cli.main import app
from stackmeter.errors import StackmeterError
from stackmeter.samples.files.sides import find_sides
from tests.support.result_files import Sample, as_csv, as_xml, steady
from tests.support.simulated_run import SimulatedRun


@pytest.fixture(autouse=True)
def two_folders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for side, every in ("old", 100), ("new ü", 50):
        Path(side).mkdir()
        Path(side, "1.jtl").write_bytes(as_csv(steady(20, every)).encode())
        Path(side, "2.jtl").write_bytes(as_xml(steady(20, every + 1)).encode())
        Path(side, "jmeter.log").write_text("not a result file")


def stackmeter(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


@pytest.mark.parametrize(
    ("arguments", "counts"),
    [
        (["old/1.jtl", "old/2.jtl"], {"1.jtl": 1, "2.jtl": 1}),
        (["old/1.jtl", "new ü/1.jtl"], {"old/1.jtl": 1, "new ü/1.jtl": 1}),
        (["old/", "new ü"], {"old": 2, "new ü": 2}),
        (["a=old/1.jtl, old/2.jtl", "b=new*/?.jtl"], {"a": 2, "b": 2}),
    ],
)
def test_a_side_is_a_file_a_folder_or_a_named_list(arguments, counts):
    assert {name: len(files) for name, files in find_sides(arguments).items()} == counts


def test_of_a_taurus_folder_only_its_kpi_file_is_read():
    for name in "bzt.log", "kpi.jtl", "error.jtl":
        Path("old", name).touch()
    assert find_sides(["old"]) == {"old": [Path("old/kpi.jtl")]}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["report", "old/3.jtl"], "old/3.jtl does not exist"),
        (["report", "a=old/1.jtl,old/1.jtl"], "given twice"),
        (["report", "a=old/1.jtl", "a=old/2.jtl"], "Two sides are named a"),
        (["report", "a="], "NAME=FILE,FILE"),
        (["report", "."], "not a run folder"),
        (["report", "old", "--margin", "five"], "write it as 10%"),
        (["report", "old", "-o", "old"], "holds the result files"),
        (["report", "old", "-o", "run"], "holds a run"),
        (["report", "run", "old"], "stackmeter compare"),
        (["report", "run", "--end-timestamps"], "is for result files"),
        (["compare", "old/1.jtl", "old/2.jtl"], "stackmeter report"),
        (["compare", "run", "old"], "old is not a run folder"),
    ],
)
def test_a_mistaken_command_is_refused_before_anything_is_written(arguments, message):
    Path("run").mkdir()
    SimulatedRun(rounds=1, users=[1], requests=2).write(Path("run"))
    before = set(Path().rglob("*"))
    with pytest.raises(StackmeterError, match=message):
        stackmeter(*arguments)
    assert set(Path().rglob("*")) == before


def test_two_folders_give_a_verdict_in_a_new_folder_and_users_text_stays_text():
    labels = "<script>alert(1)</script>", "=SUM(A1)", "検索 [b]*"
    odd = as_csv(Sample(n * 50, 50, labels[n % 3]) for n in range(21))
    Path("new ü/3.csv").write_bytes(odd.encode())

    results = json.loads(stackmeter("report", "old", "new ü", "--json").stdout)

    assert [total["file"] for total in results["totals"]][1:3] == ["old/2.jtl", "new ü/1.jtl"]
    assert results["comparisons"][0]["verdict"] == "faster"
    (out,) = Path("reports").iterdir()
    page = html.parse(out / "index.html").getroot()
    assert page.xpath("//section[@id='over-time']//svg")
    assert not page.xpath("//script")
    assert all(label in page.text_content() for label in labels)
    rows = csv.DictReader((out / "results.csv").read_text("utf-8-sig").splitlines())
    assert "'=SUM(A1)" in {row["label"] for row in rows}


def test_compare_writes_a_report_with_what_differs():
    small = {"users": [10], "requests": 50}
    SimulatedRun(rates={"a": 100, "b": 100}, **small).write(Path("monday"))
    later = SimulatedRun(rates={"a": 50, "b": 200}, settings={"timeout": 5}, **small)
    later.write(Path("friday"))

    results = json.loads(stackmeter("compare", "monday", "friday", "-o", "out", "--json").stdout)

    verdicts = {each["target"]: each["verdict"] for each in results["comparisons"]}
    assert verdicts == {"a (new)": "slower", "b (new)": "faster"}
    text = " ".join(" ".join(html.parse("out/index.html").getroot().itertext()).split())
    assert "Against the old run" in text
    assert "settings: timeout 30 5" in text
    assert "weaker evidence" in text


def test_the_guess_at_sub_results_is_named_and_can_be_turned_off():
    rows = ["timeStamp,elapsed,label,responseCode,threadName,success"]
    for second in range(5):
        start = 1_700_000_000_000 + second * 1000
        rows += [f"{start},90,Home,200,T 1-1,true", f"{start},40,Home-0,200,T 1-1,true"]
    Path("home.jtl").write_text("\n".join(rows) + "\n")

    guessed = json.loads(stackmeter("report", "home.jtl", "--json").stdout)
    kept = json.loads(stackmeter("report", "home.jtl", "--json", "--keep-sub-results").stdout)

    [note] = [each for each in guessed["warnings"] if each["code"] == "sub-results"]
    assert "Home-0" in note["message"]
    assert "--keep-sub-results" in note["message"]
    assert (guessed["totals"][0]["requests"], kept["totals"][0]["requests"]) == (5, 10)
    assert "sub-results" not in [each["code"] for each in kept["warnings"]]
    assert kept["run"]["command"].endswith("--keep-sub-results")
