"""Plans and a Taurus file that were written for another server, run unedited and warm."""

import base64
from collections import Counter
from types import SimpleNamespace
from urllib.parse import quote

import pytest
import yaml

from tests.support import plugin_plans
from tests.support.plans import (
    element,
    group,
    headers,
    request,
    script,
    table,
    variables,
    write_plan,
)
from tests.support.runs import BIN, BLANK_CHARTS, requests_in, run_command, toy
from tests.support.sites import sites

pytestmark = pytest.mark.integration

ROUNDS = 2


def everywhere(folder, old, kept, skipped, unlisted):
    """It writes its address in every way that a plan can."""
    login = {"url": f"https://{old.address}/", "username": "ann", "password": "hush-pw"}
    cookie = {"value": "dark", "domain": "127.0.0.1", "path": "/", "secure": "true"}
    cookie |= {"path_specified": "true", "domain_specified": "true"}
    pictures = [f"https://{old.address}/x/own.png", f"{skipped.url}/ad", f"{unlisted.url}/ad"]
    page = "/x/page?" + "&amp;".join(f"to={quote(each, safe='')}" for each in pictures)
    influx = "org.apache.jmeter.visualizers.backend.influxdb.InfluxdbBackendListenerClient"
    requests = [
        request("/x/defaults", children=headers(Host=old.address, Origin="${site}")),
        request("/x/own", domain="127.0.0.1", port="${__P(app.port,%d)}" % old.port),  # noqa: UP031
        request("${site}/x/variable", "variable"),
        request(f"https://{old.address}/x/whole", "whole"),
        request(f"/x/redirect?to=https://{old.address}/x/landing", "on", auto_redirects="true"),
        request(f"/x/redirect?to={skipped.url}/away", "away", follow_redirects="true"),
        request(page, "page", image_parser="true", concurrentDwn="true"),
        request("/sign-in", domain="127.0.0.1", port=kept.port, protocol="http"),
        request(f"{skipped.url}/analytics", "analytics"),
        request("/x/scripted", children=script("PreProcessor", "Broken", "nothing.here();")),
    ]
    return write_plan(
        folder / "everywhere.jmx",
        variables(site=f"https://{old.address}"),
        element(
            "AuthManager", "Login", extra=table("AuthManager.auth_list", "Authorization", login)
        ),
        element("CookieManager", "Cookies", extra=table("CookieManager.cookies", "Cookie", cookie)),
        group("".join(requests), users=2, loops=2),
        element("BackendListener", "Influx", classname=influx),
        plugin_plans.graph(),
        address={"protocol": "https", "domain": "127.0.0.1", "port": old.port},
    )


def shapes(folder, old):
    address = {"domain": "127.0.0.1", "port": old.port}
    remember = script(
        "PostProcessor", "Keep", 'props.put("made", "for" + props.get("port"));', "groovy"
    )
    stages = write_plan(
        folder / "stages.jmx",
        group(request("/s/up", children=remember), users=2, loops=2, kind="SetupThreadGroup"),
        group(request("/s/read/${__P(made)}", "home"), users=3, loops=4, name="Read", ramp_time=30),
        group(request("/s/buy", "home") + request("/s/pay"), users=1, loops=2, name="Buy"),
        group(request("/s/down/${__P(made)}"), kind="PostThreadGroup"),
        address=address,
    )
    in_turn = write_plan(
        folder / "in-turn.jmx",
        plugin_plans.stepping_group(request("/t/first"), users=2),
        plugin_plans.ultimate_group(request("/t/second"), (1, 0, 5, 60, 5)),
        address=address,
        consecutive=True,
    )
    arriving = write_plan(
        folder / "arriving.jmx",
        plugin_plans.arrivals_group(request("/r/often"), "rate(9/sec) random_arrivals(9 min)"),
        plugin_plans.arrivals_group(request("/r/seldom"), "rate(180/min) even_arrivals(9 min)"),
        address=address,
    )
    return stages, in_turn, arriving


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("brought")
    (folder / "theirs").mkdir()
    (folder / "theirs" / "order.json").write_text('{"item": 7}')
    with sites("a", "old", "kept", "skipped", "unlisted") as (a, old, kept, skipped, unlisted):
        stages, in_turn, arriving = shapes(folder, old)
        steps = [
            {"set-variables": {"page": "p${__threadNum}"}},
            f"{old.url}/y/whole/${{page}}",
            {"url": "/y/order", "method": "POST", "body-file": "order.json"},
        ]
        theirs = {
            "execution": [
                {"scenario": "shop", "concurrency": 2, "iterations": 3, "ramp-up": "1m"},
                {"scenario": "shop", "concurrency": 3, "hold-for": "200ms"},
                {"scenario": {"script": everywhere(folder, old, kept, skipped, unlisted)}},
                {"scenario": {"script": stages}},
                {"scenario": {"script": in_turn}, "hold-for": "400ms"},
                {"scenario": {"script": stages}, "throughput": 20, "hold-for": "1s"},
                {"scenario": {"script": arriving}, "hold-for": "1s"},
            ],
            "scenarios": {"shop": {"default-address": old.url, "requests": steps}},
            "reporting": ["console", {"module": "influxdb-reporter", "url": unlisted.url}],
        }
        hosts = {old.address: "target", kept.address: "keep", skipped.address: "skip"}
        ours = {
            "comparison": {
                "targets": [{"name": "a", "url": f"{a.url}/v2"}, toy("b", LOG=folder / "b.log")],
                "hosts": hosts,
                "report": "run",
                **{"rounds": ROUNDS, "starts": 2, "warmup": "100ms", "cpus": "shared"},
                "sustain": 0,
            },
            "settings": {"check-updates": False, "artifacts-dir": "bzt"},
        }
        (folder / "theirs" / "test.yml").write_text(yaml.safe_dump(theirs))
        (folder / "ours.yml").write_text(yaml.safe_dump(ours))
        command = [BIN / "bzt", "theirs/test.yml", "ours.yml"]
        done = run_command(command, folder, env=BLANK_CHARTS)
    assert done.status == 0, done.output
    done.sites = SimpleNamespace(a=a, old=old, kept=kept, skipped=skipped, unlisted=unlisted)
    done.b = Counter(each["path"] for each in requests_in(folder / "b.log"))
    return done


def plan_of(run, name):
    return next(plan for plan in run.results["run"]["plans"] if plan["name"] == name)


def labels_of(run, plan, target="a"):
    rows = (row for row in run.results["labels"] if (row["plan"], row["target"]) == (plan, target))
    return {row["label"]: row["requests"] for row in rows if row["level"]}


def sent_to_a(run, *plans):
    return sum(t["requests"] for t in run.trials if t["target"] == "a" and t["plan"] in plans)


def test_no_connection_reaches_an_address_that_is_neither_a_target_nor_kept(run):
    others = (run.sites.old, run.sites.skipped, run.sites.unlisted)
    assert [site.connections for site in others] == [0, 0, 0]


def test_every_plan_runs_warm_and_nothing_fails(run):
    assert all(plan["gated"] for plan in run.results["run"]["plans"])
    assert {total["failed"] for total in run.results["totals"]} == {0}


def test_each_way_of_writing_the_address_reaches_the_target_below_its_base(run):
    counts = run.sites.a.counts("/v2/x/")
    iterations = counts["/v2/x/defaults"]
    once = ("defaults", "own", "variable", "whole", "landing", "page", "own.png", "scripted")
    assert counts == {f"/v2/x/{end}": iterations for end in once} | {
        "/v2/x/redirect": 2 * iterations
    }
    assert sent_to_a(run, "everywhere") == 8 * iterations


def test_logins_cookies_and_headers_that_name_the_old_address_follow_the_target(run):
    a, login = run.sites.a, "Basic " + base64.b64encode(b"ann:hush-pw").decode()
    seen = a.at("/v2/x/defaults")[-1]
    found = [seen.all(name) for name in ("Authorization", "Cookie", "Host", "Origin")]
    assert found == [[login], ["n=dark"], [a.address], [a.url]]


def test_a_kept_address_gets_its_requests_and_is_in_no_figure(run):
    assert len(run.sites.kept.seen) == len(run.sites.a.at("/v2/x/whole")) + run.b["/x/whole"]
    assert not {"/sign-in", "analytics"} & labels_of(run, "everywhere").keys()


def test_what_was_changed_or_dropped_is_said_and_kept_in_the_report(run):
    page = (run.folder / "index.html").read_text(encoding="utf-8")
    for words in ("listeners are switched off: Influx, Times", "its ramp-up", "go to each target"):
        assert words in run.output
        assert words in page
    assert "console, influxdb-reporter" in run.output
    assert run.sites.unlisted.address in run.warnings("unlisted-host")[0]["symptom"]


def test_a_script_that_throws_gets_one_warning_with_its_error(run):
    (warning,) = run.warnings("script-error")
    assert "nothing" in warning["cause"]
    assert "/x/scripted" in warning["cause"]


def test_thread_groups_keep_their_proportions_and_each_has_its_labels(run):
    expected = {"Read: home": 12, "Buy: home": 2, "/s/pay": 2}
    assert labels_of(run, "stages") == {label: ROUNDS * n for label, n in expected.items()}
    assert plan_of(run, "stages")["levels"] == [{"users": 4, "requests": 14}]
    assert plan_of(run, "stages")["groups"][1] == {
        "name": "Buy",
        "users": 1,
        "labels": ["Buy: home", "/s/pay"],
    }


def test_thread_groups_keep_their_proportions_at_a_rate_too(run):
    assert plan_of(run, "stages-2")["levels"] == [{"rate": 17.5, "duration": 1}]
    assert labels_of(run, "stages-2") == {"Read: home": 30, "Buy: home": 6, "/s/pay": 6}


def test_open_model_groups_are_held_at_their_own_rates(run):
    assert plan_of(run, "arriving")["levels"] == [{"rate": 12, "duration": 1}]
    assert labels_of(run, "arriving") == {"/r/often": ROUNDS * 9, "/r/seldom": ROUNDS * 3}
    assert len(run.sites.a.at("/v2/r/")) == sent_to_a(run, "arriving")


def test_set_up_and_tear_down_run_once_for_each_start_of_each_target_unmeasured(run):
    a, plans = run.sites.a, ("stages", "stages-2")
    assert (a.counts()["/v2/s/up"], run.b["/s/up"]) == (4 * len(plans), 2 * 4 * len(plans))
    assert a.counts("/v2/s/down") == {f"/v2/s/down/for{a.port}": len(plans)}
    assert [n for path, n in run.b.items() if path.startswith("/s/down/for")] == [len(plans)] * 2
    assert set(a.counts("/v2/s/read")) == {f"/v2/s/read/for{a.port}"}
    assert a.at("/v2/s/")[-1].path.startswith("/v2/s/down")
    assert len(a.at("/v2/s/")) == sent_to_a(run, *plans) + 5 * len(plans)


def test_consecutive_groups_take_turns_in_every_trial(run):
    paths = [each.path for each in run.sites.a.at("/v2/t/")]
    turns = [path for path, before in zip(paths, [None, *paths], strict=False) if path != before]
    trials = [t for t in run.trials if (t["plan"], t["target"]) == ("in-turn", "a")]
    assert turns == ["/v2/t/first", "/v2/t/second"] * len(trials)
    assert len(paths) == sent_to_a(run, "in-turn")


def test_one_scenario_at_two_of_taurus_loads_is_one_plan_with_two_levels(run):
    levels = [{"users": 2, "requests": 6}, {"users": 3, "duration": 0.2}]
    assert plan_of(run, "shop")["levels"] == levels
    assert len(run.sites.a.at("/v2/y/")) == sent_to_a(run, "shop")
    timed = [t for t in run.results["trials"] if t["level"] == levels[1]]
    assert len(timed) == 2 * ROUNDS
    assert min(trial["seconds"] for trial in timed) > 0.1
    assert "3 users for 0.2 s" in (run.folder / "index.html").read_text(encoding="utf-8")


def test_set_variables_and_a_body_file_beside_the_taurus_file_work(run):
    assert set(run.sites.a.counts("/v2/y/whole")) == {f"/v2/y/whole/p{n}" for n in (1, 2, 3)}
    assert {each.body for each in run.sites.a.at("/v2/y/order")} == {b'{"item": 7}'}
