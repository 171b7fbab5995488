import pytest
import yaml

from stackmeter.bundled import bundled
from stackmeter.config.loads import Level
from stackmeter.config.study import load_study
from stackmeter.errors import StackmeterError

CLAIM = {"says": "A wins.", "plan": "page", "target": "a", "expect": "higher", "against": "b"}
FIGURES = {"plan": "page", "metric": "throughput", "unit": "a second"}
STUDY = {
    "title": "Mine",
    "citation": "Unpublished.",
    "targets": {"a": "A", "b": "B"},
    "plans": {"page": {"users": [1, 2], "requests": [10]}},
}


def save(project, name, text, encoding="utf-8"):
    file = project / "data" / "studies" / f"{name}.yml"
    file.parent.mkdir(parents=True)
    file.write_text(text, encoding=encoding)


# The league repeats no study. all-stacks.yml names none, but has the paper's plans.
STUDY_FILES = [f for f in sorted(bundled("plans").glob("studies/*.yml")) if f.stem != "league"]


@pytest.mark.parametrize("file", [bundled("taurus.yml"), *STUDY_FILES])
def test_a_bundled_taurus_file_runs_every_plan_and_target_that_its_study_names(file, tmp_path):
    config = yaml.safe_load(file.read_bytes())
    study = load_study(config["comparison"].get("study", "iis"), tmp_path)

    targets = {t if isinstance(t, str) else t["name"] for t in config["comparison"]["targets"]}
    assert set(study.targets) <= targets
    assert set(study.plans) == {execution["scenario"] for execution in config["execution"]}


def test_a_grid_of_figures_is_read_users_first(tmp_path):
    study = load_study("thesis", tmp_path)
    table = study.figures[0]

    seconds = dict(zip(table.levels(study.plans[table.plan]), table.values["slim"], strict=True))
    assert seconds[Level(users=100, requests=5000)] == 9.018


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_projects_own_study_replaces_the_bundled_one(encoding, tmp_path):
    save(tmp_path, "iis", yaml.safe_dump(STUDY | {"title": "Mön"}, allow_unicode=True), encoding)

    assert load_study("iis", tmp_path).title == "Mön"


def test_an_unknown_study_is_refused_with_the_nearest(tmp_path):
    with pytest.raises(StackmeterError, match=r"no study named Apach\. Did you mean apache\?"):
        load_study("Apach", tmp_path)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"claims": [CLAIM | {"against": "c"}]}, r"c is not under targets \(a, b\)"),
        ({"claims": [CLAIM | {"plan": "pages"}]}, "pages is not under plans"),
        ({"claims": [CLAIM | {"against": "a"}]}, "set against itself"),
        ({"claims": [CLAIM | {"about": 2, "at-least": 2}]}, "not both"),
        ({"claims": [CLAIM | {"label": "get"}]}, "a label needs"),
        ({"claims": [CLAIM | {"abuot": 2}]}, "abuot"),
        ({"figures": [FIGURES | {"values": {"a": [1], "b": [1, 2]}}]}, "need 2 values"),
        ({"figures": [FIGURES | {"values": {"a": [0, 1], "b": [1, 2]}}]}, "greater than 0"),
    ],
)
def test_a_mistake_in_a_study_is_named_with_its_file(change, message, tmp_path):
    save(tmp_path, "mine", yaml.safe_dump(STUDY | change))

    with pytest.raises(StackmeterError, match=rf"(?s)mine\.yml.*{message}"):
        load_study("mine", tmp_path)


def test_a_study_that_is_not_yaml_is_named_with_its_line(tmp_path):
    save(tmp_path, "mine", "title: Mine\n\tcitation: None")

    with pytest.raises(StackmeterError, match=r"(?s)mine\.yml.*line 2"):
        load_study("mine", tmp_path)


def test_the_manuals_example_is_a_valid_study(tmp_path):
    page = bundled("docs", "studies.md").read_text(encoding="utf-8")
    save(tmp_path, "launch", page.split("## Add a study")[1].split("```")[1].removeprefix("yaml"))

    assert load_study("launch", tmp_path).claims[0].about == 2
