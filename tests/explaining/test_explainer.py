import signal
import time
from contextlib import closing
from unittest.mock import patch

import pytest
from lxml import etree

from stackmeter.explaining import explainer
from stackmeter.explaining.profilers import perf
from stackmeter.explaining.profilers.profiler import Launched, NoProfileError
from stackmeter.explaining.time_limit import OutOfTime, TimeLimit
from stackmeter.measuring.lifecycle import LiveRun
from stackmeter.report.build import build_report
from stackmeter.store.profiles import Frame, Obstacle, read_profiling
from tests.explaining.made_up import SHOP, profile
from tests.support.fakes import Behaviour, FakeMachine, fake_run

pytestmark = pytest.mark.usefixtures("blank_charts")
GATE = {"fail_if_slower": "10%", "cross_check": False}


def explained(place, targets, sample, **keys):
    """A fake run with the real explainer, in which `sample` stands for the profilers."""
    measure = LiveRun.results

    def results(run):
        own = explainer.Explainer(run._request, run.writer, run.recordings)
        run.writer.secrets.add(["hunter2-Xy9"])
        with closing(measure(run, own.explain)) as trials:
            yield from trials

    with (
        patch.object(LiveRun, "results", results),
        patch.object(explainer, "sample", sample),
        patch.object(FakeMachine, "count_statements", create=True),
    ):
        return fake_run(place, targets, **keys)


def slower(**others):
    return {"main": Behaviour(), **others, "branch": Behaviour(rate=500)}


def finding(function="priceCart", obstacle=None):
    def sample(pairs, fleet, *_):
        fleet.clock += 1000
        for target, blank in pairs:
            made = profile(target.name, SHOP | {function: 400 if target.name == "branch" else 10})
            if obstacle:
                made = made.model_copy(update={"obstacle": obstacle, "stacks": []})
                for each in made.rounds:
                    each.stack_seconds = {}
            for name, value in made:
                setattr(blank, name, value)

    return sample


@pytest.mark.parametrize(
    ("targets", "keys", "profiled"),
    [
        (slower(), GATE, ["main", "branch"]),
        (slower(little=Behaviour(rate=800)), GATE, ["main", "branch"]),
        (slower(), GATE | {"explain": False}, []),
        (slower(), GATE | {"cut_after": 12}, []),
        (slower(), {}, []),
        ({"main": Behaviour(), "branch": Behaviour()}, GATE, []),
        (slower(twin=Behaviour()), {"explain": True}, ["main", "twin", "branch"]),
    ],
)
def test_what_is_profiled(tmp_path, targets, keys, profiled):
    profiling = read_profiling(explained(tmp_path, targets, finding(), **keys).folder)
    assert [each.target for each in (profiling.profiles if profiling else [])] == profiled


@pytest.mark.parametrize(
    ("trouble", "code"),
    [
        (None, None),
        (KeyboardInterrupt(), "interrupted"),
        (OutOfTime(), "out-of-time"),
        (ValueError("hunter2-Xy9"), "error"),
    ],
)
def test_whatever_happens_in_the_pass_the_figures_and_the_outcome_stay(tmp_path, trouble, code):
    def fail(*_):
        raise trouble

    plain = build_report(fake_run(tmp_path / "plain", slower(), **GATE).folder)
    run = explained(tmp_path, slower(), fail if trouble else finding(), **GATE)
    results = build_report(run.folder)
    added = {"explanations": True, "profiled": True, "run": {"configuration", "command"}}
    assert results.model_dump(exclude=added) == plain.model_dump(exclude=added)
    assert (results.gate_outcome, results.profiled[0].obstacle) == ("failed", code)
    assert "hunter2" not in (run.folder.path / "profiling.json").read_text()


def test_a_functions_name_stays_text_and_keeps_no_secret(tmp_path):
    name = "<script>@all</script> [x](y)\x1b[2J hunter2-Xy9"
    folder = explained(tmp_path, slower(), finding(name), **GATE).folder
    (row,) = build_report(folder).explanations
    assert row.name == name.replace("hunter2-Xy9", "***")
    assert row.message.endswith("about all of the change.")
    assert "<script>@all" not in (folder.path / "index.html").read_text()
    assert r"  - \<script\>@" in (folder.path / "summary.md").read_text()
    assert "<script>@all" in etree.parse(folder.path / "junit.xml").findtext(".//failure")


def test_a_url_target_gets_no_more_load_and_the_report_says_what_would_help(tmp_path):
    targets = {"main": Behaviour(), "branch": Behaviour(rate=500, url=True)}
    (row,) = build_report(explained(tmp_path, targets, None, **GATE).folder).profiled
    assert (row.finding, row.obstacle) == ("no-profile", "url")
    assert "Name its `command`" in row.message


def test_a_runtime_with_no_profiler_still_has_its_cpu_time_compared(tmp_path):
    sample = finding(obstacle=Obstacle(code="runtime", detail="PHP"))
    (row,) = build_report(explained(tmp_path, slower(), sample, **GATE).folder).profiled
    assert "no profile of main and branch: stackmeter has no profiler for PHP" in row.message
    assert row.target_cpu / row.baseline_cpu == pytest.approx(790 / 400, rel=0.1)


def test_a_damaged_file_of_profiles_does_not_cost_the_report(tmp_path):
    folder = explained(tmp_path, slower(), finding(), **GATE).folder
    (folder.path / "profiling.json").write_text('{"seconds": 3, "prof')
    assert build_report(folder).gate_outcome == "failed"


def test_the_time_limit_breaks_off_a_wait_and_leaves_no_alarm():
    with pytest.raises(OutOfTime), TimeLimit(5.01).enforced(reserve=5):
        time.sleep(60)
    assert signal.getitimer(signal.ITIMER_REAL) == (0, 0)


def test_perf_is_not_fetched_where_the_kernel_would_refuse_it(tmp_path, monkeypatch):
    (tmp_path / "paranoid").write_text("4\n")
    monkeypatch.setattr(perf, "PARANOIA", tmp_path / "paranoid")
    monkeypatch.setattr("os.geteuid", lambda: 1000)
    with pytest.raises(NoProfileError) as raised:
        perf.Perf(Launched(tmp_path, tmp_path, 0, [])).fetch()
    assert raised.value.obstacle == Obstacle(code="kernel", detail="4")


@pytest.mark.parametrize("tier", ["QuickJitted", "OptimizedTier1"])
def test_every_tier_of_a_dotnet_method_is_one_function(tier):
    symbol = f"instance int32 [Shop] Shop.Cart::Price(class [System.Runtime]System.String)[{tier}]"
    assert perf._function(symbol, "/tmp/perf-12.map") == Frame(name="Price", file="Shop.Cart")
