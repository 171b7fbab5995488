"""`stackmeter check`, and a run's own refusals, with the real JMeter."""

from types import SimpleNamespace

import pytest
import yaml

from stackmeter.tools.cache import cache_dir
from tests.support.plans import group, request, script, write_plan
from tests.support.runs import BLANK_CHARTS, COLD, run_bzt, run_stackmeter
from tests.support.sites import sites

pytestmark = pytest.mark.integration


@pytest.fixture(scope="module")
def check(tmp_path_factory):
    folder = tmp_path_factory.mktemp("check")
    with sites("a", "b", "decoy") as (a, b, decoy):
        connects = f'new java.net.Socket("127.0.0.1", {decoy.port});'
        strays = [
            request(f"/redirect?to={decoy.url}/", "moved", follow_redirects="true"),
            script("Sampler", "Own socket", connects),
        ]
        upload = {"path": "${__P(nowhere,gone.txt)}", "param": "file"}
        plans = {
            "fine": {
                "headers": {"Authorization": "Bearer hush-123456"},
                "requests": ["/token", {"url": "/name", "method": "POST", "body": "hello"}],
            },
            "refused": {"requests": ["/", {"label": "account", "url": "/refuse"}]},
            "strays": {"script": write_plan(folder / "s.jmx", group("".join(strays)))},
            "bad-url": {
                "script": write_plan(folder / "u.jmx", group(request("/${unset}", "item")))
            },
            "no-file": {"requests": [{"url": "/up", "method": "POST", "upload-files": [upload]}]},
            "endless": {"requests": ["/endless"]},
        }
        config = {
            "comparison": {"targets": [a.url, b.url], "timeout": "300ms"},
            "execution": [{"scenario": name} for name in plans],
            "scenarios": plans,
        }
        (folder / "t.yml").write_text(yaml.safe_dump(config))
        done = run_stackmeter(folder, "check", "t.yml")
    done.sites = SimpleNamespace(a=a, b=b, decoy=decoy)
    done.shown, _, done.problems = done.output.partition("There are ")
    return done


def test_it_shows_one_users_requests_and_answers_for_each_target_and_sends_no_load(check):
    for site in (check.sites.a, check.sites.b):
        assert f"> POST {site.url}/name" in check.shown
        assert f'< {{"served by": "{site.name}"}}' in check.shown
        assert site.counts()["/name"] == 1
    assert "> ***\n" in check.shown  # its body
    assert "hush" not in check.output
    assert not check.folder.exists()


def test_answers_that_differ_are_named_with_the_difference_but_not_for_a_random_token(check):
    (warning,) = [line for line in check.shown.splitlines() if "different answers" in line]
    assert "'/name'" in warning
    assert '"b"}`' in warning


def test_a_failed_request_is_named_with_its_status_and_the_start_of_its_answer(check):
    assert check.status == 1
    assert check.problems.count("'account' (GET /refuse) got status 401") == 2
    assert 'Its answer begins: {"error": "who are you?"}' in check.problems


def test_a_redirect_or_a_script_cannot_reach_another_address_and_the_line_is_given(check):
    assert check.sites.decoy.connections == 0
    assert f'"{check.sites.decoy.address}": keep' in check.problems
    assert "A script's own connection" in check.problems


def test_an_error_on_the_sending_side_is_blamed_on_the_plan(check):
    assert "Plan bad-url could not send its request 'item'" in check.problems
    assert "Plan no-file could not send its request '/up'" in check.problems


def test_an_endless_answer_is_given_up_after_ten_timeouts(check):
    assert "The answer had not ended after 3000 ms" in check.problems


def test_a_run_names_every_target_that_it_refuses_and_blames_tls_to_a_plain_port_on_the_sender(
    tmp_path,
):
    (tmp_path / ".bzt-rc").write_text("settings: {default-executor: gatling}")
    with sites("a", "b") as (a, b):
        urls = [f"{a.url}/refuse", f"https://{b.address}/"]
        cache = {"STACKMETER_CACHE": str(cache_dir()), "HOME": str(tmp_path)}
        run = run_stackmeter(tmp_path, "run", *urls, "-o", "run", env=cache | BLANK_CHARTS)
    assert run.status == 1
    assert "There are 2 problems" in run.output
    assert "got status 401" in run.output
    assert "HTTPS to a port that does not" in run.output
    assert len(a.seen) == 1


def test_a_small_heap_starts_and_one_that_runs_out_is_named_with_its_setting(tmp_path):
    hoard = 'props.put("x" + System.nanoTime(), new byte[1000000000]);'
    with sites("a") as (a,):
        plan = group(request("/", children=script("PostProcessor", "Hoard", hoard)))
        config = {
            "comparison": {"targets": [a.url], **COLD, "warmup": 1},
            "execution": [{"scenario": {"script": write_plan(tmp_path / "p.jmx", plan)}}],
            "modules": {"jmeter": {"memory-xmx": "384m"}},
        }
        run = run_bzt(config, tmp_path, env=BLANK_CHARTS)
    assert len(a.seen) == 1
    assert "ran out of memory. Raise modules.jmeter.memory-xmx" in run.output
