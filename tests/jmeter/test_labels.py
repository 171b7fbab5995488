from pathlib import Path

import pytest

from stackmeter.config.comparison import ComparisonKeys, LoadKeys
from stackmeter.errors import StackmeterError
from stackmeter.jmeter.jmx import http_samplers, read_plan
from stackmeter.jmeter.labels import check_may_differ
from stackmeter.jmeter.plan import Scenario, prepare_plan
from tests.support.plans import element, feed, group, request, script, variables, write_plan


def prepared(folder, label, *others):
    file = write_plan(folder / "plan.jmx", *others, group(request("/", label)))
    scenario = Scenario("plan", file, read_plan(Path(file)), folder, {"n": "25"}, LoadKeys())
    return prepare_plan(scenario, ComparisonKeys(targets=["unused"]), [], folder).scenario.tree


def label_of(folder, label, *others):
    return http_samplers(prepared(folder, label, *others))[0].name


@pytest.mark.parametrize(
    ("name", "label"),
    [
        ("/items/${__Random(1,1000000)}", "/items/{__Random(1,1000000)}"),
        ("GET /items/${id}/${__UUID}", "GET /items/{id}/{__UUID}"),
        ("/find/${__urlencode(${text})}", "/find/{text}"),
        ("/sign/${__digest(MD5,hush)}", "/sign/{__digest}"),
        ("/${version}/fibonacci/${__P(n,5)}", "/v2/fibonacci/25"),
        ("/find?in=${version}", "/find?in={version}"),
        ("page of ${SERVER}", "page of {host}"),
    ],
)
def test_what_changes_stays_a_template_and_what_does_not_is_filled_in(tmp_path, name, label):
    assert label_of(tmp_path, name, variables(version="v2")) == label


@pytest.mark.parametrize(
    "setter",
    [
        element("RegexExtractor", "Id", **{"RegexExtractor.refname": "id"}),
        element("CounterConfig", "Id", **{"CounterConfig.name": "id"}),
        script("PreProcessor", "Id", 'vars.put("id", "7")'),
    ],
)
def test_a_variable_that_has_a_first_value_may_still_change(tmp_path, setter):
    assert label_of(tmp_path, "/items/${id}", variables(id="0"), setter) == "/items/{id}"


@pytest.mark.parametrize(
    ("name", "rows", "label"),
    [("${word}", 20, "${word}"), ("${word}", 21, "{word}"), ("/a/${word}", 2, "/a/{word}")],
)
def test_a_data_file_may_give_a_few_requests_their_names(tmp_path, name, rows, label):
    (tmp_path / "words.csv").write_text("".join(f"w{row}\n" for row in range(rows)) * 3)
    assert label_of(tmp_path, name, feed("words.csv")) == label


def test_may_differ_takes_only_labels_that_a_plan_can_have(tmp_path):
    plan = prepared(tmp_path, "/items/${id}")
    check_may_differ(["/items/{id}"], [plan])
    with pytest.raises(StackmeterError, match=r"label /items/\$\{id\}. Did you mean /items/\{id\}"):
        check_may_differ(["/items/${id}"], [plan])
    renaming = script("PostProcessor", "Name", 'prev.setSampleLabel("other")')
    check_may_differ(["other"], [plan, prepared(tmp_path, "page", renaming)])
