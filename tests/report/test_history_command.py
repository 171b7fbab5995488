import json
import os
import re
import shutil
import subprocess
from datetime import timedelta
from pathlib import Path

import pytest
from typer.testing import CliRunner

from benchmarks.history import EPOCH, SimulatedHistory
from stackmeter.analysis.history import analyse_history
from stackmeter.analysis.results import ComparedRun, CrossCheck, Estimate, TwoRuns
from stackmeter.cli.main import app
from stackmeter.errors import StackmeterError
from stackmeter.report.charts.chart import Chart
from stackmeter.report.charts.drawing import draw
from stackmeter.report.history import build_history
from stackmeter.report.history.chart import trend_chart
from stackmeter.report.history.finding import find_runs
from tests.support.reports import MARKUP

RELEASED = Path(__file__).parents[1] / "store/released"
SLOWED = SimulatedHistory(runs=8, slow_from=4, labels=("cart",), means=(0.02, 0.03))


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("stackmeter.report.history.page._TREND_CHARTS", 6)  # drawing is slow


def save(sources):
    for path, _, results in sources:
        Path("reports", path).mkdir(parents=True)
        Path("reports", path, "results.json").write_text(results.model_dump_json())


def history(*arguments):
    return CliRunner().invoke(app, ["history", *map(str, arguments)], catch_exceptions=False)


def test_the_summary_names_the_commit_and_json_stands_alone():
    sources = SLOWED.sources()
    sources[4].results.run.targets[1].commit_subject = "[red]Add\x1b[2J a query"
    sources[7].results.environment = sources[7].results.environment.model_copy(update={"cores": 4})
    save(sources)
    shown = history("reports", "-o", "out")
    commit = sources[4].results.run.targets[1].commit
    assert "Worse: cart: mean time with one user rose to 1.3" in shown.stderr
    assert f'at commit {commit[:7]} "[red]Add [2J a query"' in shown.stderr
    assert "The machine changed at run 8" in shown.stderr
    printed = history("reports", "-o", "out", "--json").stdout
    assert printed == Path("out/history.json").read_text()
    assert [step["commit"] for step in json.loads(printed)["steps"]] == [commit]


@pytest.mark.parametrize(("end", "far", "glyph"), [("high", 50, "▲"), ("low", 0.02, "▼")])
def test_an_interval_that_leaves_its_chart_is_marked_there_and_in_the_key(end, far, glyph):
    found = analyse_history(SLOWED.sources(), {})
    series = found.series[0]
    trend = series.trends[0]

    def drawn():
        chart = Chart("trend", "Trend", trend_chart(found, series, trend, []))
        return draw([chart])["trend"].inline()

    assert glyph not in drawn()
    trend.points[2].figure = trend.points[2].figure.model_copy(update={end: far})
    assert drawn().count(glyph) == 2


def test_each_run_counts_once_and_what_is_no_run_is_skipped_with_a_reason():
    sources = SLOWED.sources()[:5]
    side = ComparedRun(path="old", began=EPOCH, unmatched=[])
    sources[2].results.two_runs = TwoRuns(old=side, new=side, differences=[])
    sources[3].results.run.began = None
    save([*sources[:4], sources[4]._replace(path="2025-03-01_10-00-00-bisect/first")])
    Path("reports/latest").symlink_to("run-1")
    Path("reports/loop").symlink_to(".")
    shutil.copy("reports/run-0/results.json", "copy.json")
    for name, text in {"cut/results.json": '{"format"', "trend/history.json": "{}"}.items():
        Path("reports", name).parent.mkdir()
        Path("reports", name).write_text(text)
    runs, skipped = find_runs([Path("reports"), Path("copy.json"), Path("reports/latest")])
    assert [run.path for run in runs] == [f"reports/run-{n}/results.json" for n in (0, 1)]
    reasons = ["bisect", "not the results.json", "two runs", "result files", "history"]
    assert all(word in each.reason for word, each in zip(reasons, skipped, strict=True))


def test_the_results_of_every_release_give_trends():
    found, out = build_history([RELEASED], None)
    assert len(found.runs) == len(list(RELEASED.glob("*/results.json")))
    assert found.skipped == found.steps == []
    judged = {trend.metric for series in found.series for trend in series.trends if trend.judged}
    assert judged == {"throughput", "latency", "capacity"}
    assert "Too few runs" in (out / "index.html").read_text()


@pytest.mark.parametrize(
    ("paths", "out", "words"),
    [
        (["missing"], None, "missing does not exist"),
        (["empty"], None, "Found no run in empty"),
        (["reports"], "reports/run-0", "would be lost"),
        (["reports"], "reports/run-0/results.json", "Give another -o"),
    ],
)
def test_bad_arguments_are_explained_and_nothing_is_written(paths, out, words):
    save(SLOWED.sources()[:1])
    Path("empty").mkdir()
    with pytest.raises(StackmeterError, match=words):
        build_history(list(map(Path, paths)), out and Path(out))
    assert [file.name for file in Path().rglob("*.*")] == ["results.json"]


def test_git_orders_the_commits_of_one_second():
    def git(*words):
        env = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull}
        command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com", *words]
        return subprocess.check_output(command, env=env, text=True).strip()

    git("init", "--quiet")
    sources = SLOWED.sources()[:3]
    for place, (_, _, results) in enumerate(sources):
        git("commit", "--quiet", "--allow-empty", "--message", str(place))
        results.run.began = EPOCH - timedelta(hours=place)
        results.run.targets[1].commit = git("rev-parse", "HEAD")
        results.run.targets[1].committed = EPOCH
    save(sources)
    found, _ = build_history([Path("reports")], Path("out"))
    assert [Path(run.path).parent.name for run in found.runs] == ["run-0", "run-1", "run-2"]
    assert not found.guessed_order


@pytest.mark.integration
def test_the_page_leads_with_the_step_keeps_text_as_text_and_fits_a_phone(open_report):
    sources = SLOWED.sources()
    for _, _, results in sources:
        results.run.targets[1].commit_subject = MARKUP
        for row in results.metrics:
            row.label = row.label and MARKUP + "x" * 80
    sources[0].results.complete = False
    save(sources)
    _, out = build_history([Path("reports")], Path("out").absolute())
    page = open_report(out, width=390)
    assert page.locator("h1").inner_text() == "1 step in 8 runs"
    assert page.locator(".finding .sentence").inner_text().startswith(MARKUP)
    assert page.locator(".finding svg title").count() == 8
    assert "the run was cut short" in page.locator("#answer .banner").inner_text()
    assert page.locator("img, script").count() == 0
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") == 390


@pytest.mark.parametrize("screen", [(1280, 720), (390, 844)])
def test_the_first_screen_names_the_step_and_its_chart_marks_that_run(open_report, screen):
    sources = SLOWED.sources()
    save(sources)
    _, out = build_history([Path("reports")], Path("out").absolute())
    page = open_report(out, *screen, color_scheme="dark")
    finding = page.locator(".finding")
    line = finding.locator('svg line[stroke-width="2"]').bounding_box()["x"]
    marks = finding.locator("svg path:has(title)").evaluate_all(
        "all => all.map(mark => mark.getBoundingClientRect().x)"
    )

    assert re.search(r"cart: mean time with one user rose to 1\.3.*\(1", finding.inner_text())
    assert sources[4].results.run.targets[1].commit[:7] in finding.inner_text()
    assert finding.bounding_box()["y"] + finding.bounding_box()["height"] < screen[1]
    assert [x > line for x in marks] == [False] * 4 + [True] * 4
    assert (out / "charts/shop_branch_cart_mean-one-user_step-at-run-5.pdf").exists()


@pytest.mark.parametrize(
    ("runs", "by_wrk", "words"),
    [
        (6, [3, 4, 5], "wrk's in runs 4 to 6, and JMeter's in the rest.*it was not searched\\."),
        (9, [1, 5, 6, 7, 8], "wrk's in runs 2 and 6 to 9.*not searched where they change"),
    ],
)
def test_a_history_that_mixes_generators_says_what_it_did_not_search(
    open_report, runs, by_wrk, words
):
    sources = SimulatedHistory(runs=runs, labels=(), means=(0.02, 0.03)).sources()
    for results in (sources[run].results for run in by_wrk):
        row = dict(results.comparisons[0]) | {"generator": "wrk"}
        row["ratio"] = rate = Estimate(value=2, low=1.9, high=2.1)
        results.cross_checks = [CrossCheck(**row, baseline_throughput=rate, target_throughput=rate)]
    save(sources)
    printed = " ".join(history("reports", "-o", "out").stderr.split())
    page = open_report(Path("out").absolute())
    chart = page.locator("#chart-shop_branch_throughput")

    for text in (printed, " ".join(page.locator("#answer").inner_text().split())):
        assert f"No step found in {runs} runs, but not all was searched" in text
        assert re.search(words, text)
    assert chart.locator("title").count() == runs
    assert "Diamonds are wrk's figures" in chart.text_content()


def test_a_history_that_was_searched_throughout_says_only_that_it_found_no_step(blank_charts):
    save(SimulatedHistory(runs=6, labels=(), means=(0.02, 0.03)).sources())
    printed = history("reports", "-o", "out").stderr

    assert "No step found in 6 runs." in printed
    assert "searched" not in printed
