"""The flame graph and the saved profiles, from made-up profiles whose figures are known."""

import json
import random

import pytest

from stackmeter.report.build import build_report
from stackmeter.report.flame_graphs import flame_graphs
from stackmeter.store.profiles import Frame, Profile, ProfiledRound, Profiling, write_profiling
from tests.support.simulated_run import SimulatedRun

HOSTILE = "</script><img src=x onerror=alert(1)>'\"(.*"
MAIN = {
    "serve": 20,
    "serve;route": 30,
    "serve;route;priceCart": 41,
    "serve;route;render": 60,
    "serve;route;render;escape": 25,
    "serve;route;oldCache": 30,
    f"serve;{HOSTILE}": 24,
}
BRANCH = {s: t for s, t in MAIN.items() if "oldCache" not in s} | {"serve;route;priceCart": 148}


def profile(target, times, runtime="node", line=88):
    """`times` has the µs a request of each stack. Rounds scatter by 1%."""
    names = list(dict.fromkeys(name for stack in times for name in stack.split(";")))
    rounds = []
    for number in range(10):
        wobble = 1 + 0.01 * (-1) ** (number + len(target) * (number // 2))
        seconds = {place: time * wobble / 1000 for place, time in enumerate(times.values())}
        total = sum(seconds.values())
        rounds.append(
            ProfiledRound(requests=1000, seconds=total, cpu_seconds=total, stack_seconds=seconds)
        )
    return Profile(
        plan="shop",
        target=target,
        runtime=runtime,
        frames=[Frame(name=name, file="shop.js", line=line) for name in names],
        stacks=[[names.index(name) for name in stack.split(";")] for stack in times],
        rounds=rounds,
    )


def report_in(path, runtime="node"):
    run = SimulatedRun(rates={"main": 1000, "dev/x": 750}, plans=["shop"], users=[4])
    folder = run.write(path)
    profiles = [profile("main", MAIN, line=70), profile("dev/x", BRANCH, runtime)]
    write_profiling(folder, Profiling(seconds=12, profiles=profiles))
    build_report(folder)
    return folder.path


@pytest.mark.parametrize("seed", range(5))
def test_a_call_is_never_wider_than_its_caller_and_the_top_is_the_whole_request(seed):
    chance = random.Random(seed)

    def stacks():
        paths = (chance.choices("abc", k=chance.randint(1, 6)) for _ in range(60))
        return {";".join(path): 10 ** chance.uniform(-2, 2) for path in paths}

    sides = [profile("a", stacks()), profile("b", stacks())]
    [graph] = flame_graphs(*sides, [])
    for side, each in enumerate(sides):
        left = [call["times"][side] for call in graph.calls]
        assert left[0] == pytest.approx(sum(each.microseconds_by_stack().values()), abs=0.001)
        for place, call in enumerate(graph.calls[1:], start=1):
            assert call["caller"] < place
            left[call["caller"]] -= call["times"][side]
        assert min(left) > -0.01


def test_two_frameworks_on_one_runtime_are_not_laid_over_each_other():
    main, other = profile("main", MAIN), profile("other", BRANCH)
    other.frames[1] = Frame(name="route", file="node_modules/other/router.js")
    assert len(flame_graphs(main, other, [])) == 1  # it has only taken up a library
    main.frames[1] = Frame(name="route", file="node_modules/first/router.js")
    assert [graph.targets for graph in flame_graphs(main, other, [])] == [["main"], ["other"]]


@pytest.mark.usefixtures("blank_charts")
def test_without_the_library_the_profiles_and_tables_are_still_saved(tmp_path):
    folder = report_in(tmp_path)
    page = (folder / "index.html").read_text(encoding="utf-8")
    assert "The flame graph is left out" in page
    assert "<script" not in page
    [file] = (folder / "profiles").glob("shop_dev-x-*.speedscope.json")
    assert f'href="profiles/{file.name}"' in page
    saved = json.loads(file.read_bytes())
    [sampled], frames = saved["profiles"], saved["shared"]["frames"]
    stacks = [";".join(frames[place]["name"] for place in stack) for stack in sampled["samples"]]
    assert dict(zip(stacks, sampled["weights"], strict=True)) == pytest.approx(BRANCH, rel=0.01)
    assert frames[0] == {"name": "serve", "file": "shop.js", "line": 88}


@pytest.mark.integration
@pytest.mark.usefixtures("blank_charts")
def test_it_is_read_by_keyboard_without_colour_and_searched_as_plain_text(tmp_path, open_report):
    page = open_report(report_in(tmp_path))
    page.set_default_timeout(10_000)
    graph, details = page.locator(".flame"), page.locator(".flame-details")

    def share_of(name):
        box = graph.locator("g", has_text=name).locator("foreignObject")
        return float(box.get_attribute("width")) / float(
            graph.locator("svg").get_attribute("width")
        )

    graph.locator("div", has_text="▲ priceCart +107").wait_for()
    assert details.inner_text() == (
        "priceCart (shop.js:88): 41 µs in main, 148 µs in dev/x (+107 µs). Its own time grew."
    )
    assert share_of("priceCart") == pytest.approx(148 / 307, abs=0.01)
    for key, name in [("ArrowRight", "render"), ("ArrowDown", "escape"), ("ArrowUp", "render")]:
        graph.press(key)
        assert details.inner_text().startswith(name)
    graph.press("Enter")
    assert share_of("render") == 1
    graph.press("Escape")
    assert share_of("render") == pytest.approx(85 / 307, abs=0.01)

    page.get_by_role("radio", name="main").check()
    graph.locator("div", has_text="oldCache \N{MINUS SIGN}30").wait_for()
    assert share_of("oldCache") == pytest.approx(30 / 230, abs=0.01)

    page.get_by_role("searchbox").fill("(.*")
    page.keyboard.press("Enter")
    assert page.locator(".flames output").inner_text() == "Found: 24 µs in main, 24 µs in dev/x"
    assert details.inner_text().startswith(HOSTILE)
    assert page.locator("img").count() == 0


@pytest.mark.integration
@pytest.mark.usefixtures("blank_charts")
def test_two_runtimes_stand_side_by_side_and_fit_a_phone(tmp_path, open_report):
    folder = report_in(tmp_path, runtime="python")
    left, right = (each.bounding_box() for each in open_report(folder).locator(".flame").all())
    assert left["y"] == right["y"]
    assert left["x"] + left["width"] < right["x"]
    phone = open_report(folder, width=360, color_scheme="dark")
    assert phone.evaluate("document.documentElement.scrollWidth") == 360
    assert [each.bounding_box()["width"] > 280 for each in phone.locator(".flame svg").all()] == [
        True
    ] * 2
