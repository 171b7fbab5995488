"""What a Taurus file makes of an imported source, and of the flags of `run` and `check`."""

import json
import shutil

import pytest
import yaml
from typer.testing import CliRunner

from stackmeter.cli.main import app
from stackmeter.errors import StackmeterError
from stackmeter.jmeter.jmx import http_samplers
from stackmeter.taurus import embedded
from tests.support.runs import ROOT
from tests.support.taurus import read_arguments

URL = "http://127.0.0.1:9"
DESCRIPTION = {
    "openapi": "3.0.0",
    "servers": [{"url": "/v1"}],
    "paths": {"/users/{name}": {"get": {}, "delete": {}}, "/far": {"$ref": "gone.yml"}},
}


@pytest.fixture
def saved(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "openapi.json").write_text(json.dumps(DESCRIPTION))

    def save(name, config):
        (tmp_path / name).write_text(yaml.safe_dump(config))
        return name

    return save


@pytest.fixture
def requested(tmp_path, monkeypatch):
    """What a command asks of the plug-in. Nothing is sent."""

    def request_of(*arguments):
        def run_taurus(config, files):
            (tmp_path / "run.json").write_text(json.dumps(config))
            requests.append(read_arguments(tmp_path, *files, "run.json")[1])
            return 0

        requests = []
        monkeypatch.setattr(embedded, "run_taurus", run_taurus)
        result = CliRunner().invoke(app, ["run", URL, *arguments], catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return requests[0]

    return request_of


def comparing(scenario):
    return {"comparison": {"targets": [URL]}, "execution": [{"scenario": scenario}]}


def sent(plan):
    samplers = http_samplers(plan.scenario.tree)
    return [(each.get("HTTPSampler.method"), each.get("HTTPSampler.path")) for each in samplers]


def test_a_description_as_a_script_is_the_plan_that_run_makes_of_it(saved, requested, tmp_path):
    scenario = {"script": "openapi.json", "writes": True, "params": {"name": 7}}
    (plan,) = read_arguments(tmp_path, saved("a.yml", comparing(scenario)))[1].plans
    (by_flags,) = requested("--plan", "openapi.json", "--writes", "--param", "name=7").plans
    assert sent(plan) == sent(by_flags) == [("GET", "/v1/users/7"), ("DELETE", "/v1/users/7")]
    assert (plan.name, plan.load) == (by_flags.name, by_flags.load)
    assert "It sends 2 of the 3 requests in openapi.json" in plan.notes[0]
    assert sent(requested("--plan", "a.yml", "--param", "name=ann").plans[0])[0][1].endswith("ann")


def test_a_property_from_the_command_line_wins_over_the_scenarios(saved, requested):
    file = saved("a.yml", comparing({"requests": ["/"], "properties": {"n": 1, "m": 2}}))
    properties = requested("--plan", file, "-Jn=a=b", "-J", "new=3").plans[0].scenario.properties
    assert properties.items() >= {("n", "a=b"), ("m", "2"), ("new", "3")}


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["-J", "n"], "name=value"),
        (["-J", "host=a"], "each target's URL"),
        (["--param", "a=b"], "about the file of --plan"),
        (["--plan", "a.yml", "--param", "a=b"], "nothing takes --param"),
    ],
)
def test_a_flag_that_would_do_nothing_is_refused(saved, requested, flags, words):
    saved("a.yml", comparing({"requests": ["/"]}))
    with pytest.raises(StackmeterError, match=words):
        requested(*flags)


def test_a_source_that_is_refused_leaves_no_earlier_verdict_for_ci_to_post(saved, tmp_path):
    run = shutil.copytree(ROOT / "tests/store/released/bec0b58-urls", tmp_path / "run")
    CliRunner().invoke(app, ["report", "run"], catch_exceptions=False)
    assert (run / "summary.md").exists()
    arguments = ["run", URL, "--plan", "gone.har", "-o", "run", "--overwrite"]
    with pytest.raises(StackmeterError, match="no file"):
        CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert not (run / "summary.md").exists()


@pytest.mark.integration
def test_real_targets_in_a_second_file_replace_the_imported_files_examples(saved, tmp_path):
    CliRunner().invoke(app, ["import", "curl shop.test", "-o", "a.yml"], catch_exceptions=False)
    real = saved("b.yml", {"comparison": {"targets": [URL]}})
    for files in (["a.yml", real], [real, "a.yml"]):
        assert [each.url for each in read_arguments(tmp_path, *files)[1].targets] == [URL]
    edited = yaml.safe_load((tmp_path / "a.yml").read_text())
    edited["comparison"]["targets"].append(URL)
    assert len(read_arguments(tmp_path, saved("c.yml", edited))[1].targets) == 3


def test_an_emoji_that_json_escapes_is_whole_in_the_plan(saved, tmp_path):
    config = comparing({"requests": [{"url": "/", "method": "POST", "body": "tea 🍵"}]})
    (tmp_path / "a.json").write_text(json.dumps(config))
    (sampler,) = http_samplers(read_arguments(tmp_path, "a.json")[1].plans[0].scenario.tree)
    assert sampler.element.findtext(".//*[@name='Argument.value']") == "tea 🍵"
