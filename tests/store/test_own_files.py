"""Only files that we wrote are ever replaced."""

import json
import shutil
from pathlib import Path

import pytest

from stackmeter.errors import StackmeterError
from stackmeter.report.build import build_report, report_on_files, report_on_two_runs
from stackmeter.report.history import build_history
from stackmeter.samples.files.source import ResultFile
from stackmeter.store import own_files
from stackmeter.store.new_run import claim_folder, link_as_latest
from stackmeter.store.own_files import LIST_NAME, OwnFiles
from stackmeter.store.run_folder import RunFolder
from tests.support.fakes import fake_run
from tests.support.repositories import snapshot

RELEASED = Path(__file__).with_name("released")
RUN = RELEASED / "bec0b58-urls"
COMMANDS = {
    "report": lambda out: build_report(RunFolder(RUN), out),
    "files": lambda out: report_on_files(
        {"a": [ResultFile(RUN / "samples/request.jtl")]}, 0.1, out, ""
    ),
    "compare": lambda out: report_on_two_runs(RUN, RUN, out, ""),
    "history": lambda out: build_history([RUN], out),
}
# The marks of a report as formats 1 to 4 wrote it.
EARLIER_REPORT = {
    "index.html": "<title>a vs b · stackmeter</title>",
    "summary.md": "## a vs b\n\nTo repeat it:\n\n    bzt taurus.yml\n",
    "junit.xml": '<testsuites><testsuite tests="1" name="stackmeter"/></testsuites>',
    "results.csv": "row,plan,target,label,users,requests_per_trial,file\n",
    "candlestick.csv": "plan,target,label,users,requests_per_trial,min_ms,mean_ms\n",
    "charts/gone.svg": '<svg class="stackmeter-chart"/>',
    "charts/gone.pdf": "%PDF",
    "tables/gone.tex": "% Written by stackmeter, which replaces this file with each report.\n",
    "tables/gone.csv": "a,b\n",
}


@pytest.fixture(autouse=True)
def undrawn(monkeypatch):
    monkeypatch.setattr("stackmeter.report.exports.draw", lambda charts: {})


def put(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def files_in(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("command", COMMANDS.values(), ids=COMMANDS)
def test_each_kind_of_file_is_replaced_if_it_is_ours_and_refused_if_not(tmp_path, command):
    command(tmp_path / "ours")
    command(tmp_path / "ours")
    kinds = {Path(n).suffix if "/" in n else n: n for n in sorted(files_in(tmp_path / "ours"))}
    assert {"index.html", LIST_NAME} < kinds.keys()

    for number, name in enumerate(kinds.values()):
        put(out := tmp_path / str(number), {name: "mine"})
        before = snapshot(out)
        with pytest.raises(StackmeterError, match=name):
            command(out)
        assert snapshot(out) == before


@pytest.mark.parametrize("name", ["charts/request_latency.svg", "charts", "tables"])
def test_a_file_in_the_way_of_the_charts_or_tables_is_found_before_anything_is_written(
    tmp_path, name
):
    put(tmp_path, {name: "mine"})
    with pytest.raises(StackmeterError, match=name):
        COMMANDS["report"](tmp_path)
    assert files_in(tmp_path) == {name}


def test_a_report_never_goes_into_another_run_or_a_history(tmp_path):
    shutil.copytree(RUN, tmp_path / "run")
    COMMANDS["history"](tmp_path / "history")
    before = snapshot(tmp_path)
    for kind in ("run", "history"):
        with pytest.raises(StackmeterError, match=f"holds a {kind}"):
            COMMANDS["report"](tmp_path / kind)
    assert snapshot(tmp_path) == before


def test_a_file_that_was_edited_or_became_a_link_is_the_users(tmp_path):
    own = OwnFiles(tmp_path / "out")
    own.write({"edited": b"ours", "linked": b"ours", "deep/kept": b"ours"})
    put(tmp_path, {"out/edited": "mine", "elsewhere": "ours"})
    (tmp_path / "out/linked").unlink()
    (tmp_path / "out/linked").symlink_to(tmp_path / "elsewhere")

    with pytest.raises(StackmeterError, match=r"edited, .*linked.* Move them away"):
        own.write({"edited": b"new", "linked": b"new"})
    own.remove(lambda _: True)

    assert {path.name for path in own.folder.iterdir()} == {"edited", "linked", LIST_NAME}


@pytest.mark.parametrize("writes", range(4))
def test_a_kill_between_any_two_writes_leaves_every_file_ours(tmp_path, monkeypatch, writes):
    own, write, left = OwnFiles(tmp_path), own_files.write_whole, iter(range(writes))
    own.write({"a": b"old", "b": b"old"})
    with monkeypatch.context() as patch, pytest.raises(StopIteration):
        patch.setattr(own_files, "write_whole", lambda *given: (next(left), write(*given)))
        own.write({"a": b"new", "b": b"new"})

    own.remove(lambda _: True)
    assert files_in(tmp_path) == {LIST_NAME}


def test_a_list_cannot_have_a_file_outside_its_folder_removed(tmp_path):
    OwnFiles(tmp_path).write({"outside": b"text"})
    digest = json.loads((tmp_path / LIST_NAME).read_bytes())["sha256"]["outside"]
    names = dict.fromkeys(["../outside", str(tmp_path / "outside")], digest)
    put(tmp_path, {f"out/{LIST_NAME}": json.dumps({"sha256": names})})
    OwnFiles(tmp_path / "out").remove(lambda _: True)
    assert (tmp_path / "outside").exists()


@pytest.mark.parametrize("reported_first", [False, True])
@pytest.mark.parametrize("name", ["0.1.0", "40c0b87-cross-check", "45e3cb6-slices"])
def test_a_released_run_is_reported_in_place_and_overwritten(tmp_path, name, reported_first):
    folder = RunFolder(shutil.copytree(RELEASED / name, tmp_path / "run"))
    log = f"logs/jmeter-{folder.read_manifest().plans[0].name}.log"
    mine = dict.fromkeys(["charts/logo.svg", "tables/prices.csv", "logs/target-mine.log"], "mine")
    put(folder.path, EARLIER_REPORT | mine | {log: "ours"})
    if reported_first:
        build_report(folder)
        assert not list(folder.path.glob("*/gone.*"))

    fake_run(tmp_path, overwrite=True, warmup=0, rounds=1, starts=1)

    fresh = fake_run(tmp_path / "fresh", warmup=0, rounds=1, starts=1)
    assert files_in(folder.path) == files_in(fresh.folder.path) | mine.keys()


@pytest.mark.parametrize("name", ["index.html", "summary.md", "results.json", "junit.xml"])
def test_a_users_file_in_a_released_run_is_not_taken_for_its_report(tmp_path, name):
    folder = RunFolder(shutil.copytree(RUN, tmp_path / "run"))
    put(folder.path, EARLIER_REPORT | {name: "mine"})
    before = snapshot(folder.path)
    with pytest.raises(StackmeterError, match=name):
        build_report(folder)
    assert snapshot(folder.path) == before


def test_latest_is_moved_only_if_it_is_our_link(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    latest = Path("reports/latest")
    for _ in range(2):
        link_as_latest(folder := claim_folder(None))
        assert latest.resolve() == folder.path.resolve()
    latest.unlink()
    latest.write_text("mine")
    link_as_latest(claim_folder(None))
    assert latest.read_text() == "mine"
