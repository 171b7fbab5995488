"""Taurus files as people type them. Nothing is fetched to read or refuse one."""

import pytest
from bzt import TaurusConfigError
from bzt.engine import Engine

from stackmeter.errors import StackmeterError
from stackmeter.jmeter.data_sets import plan_data_sets
from stackmeter.taurus.config_files import MAX_TAURUS_FILE_BYTES, check_config_files
from stackmeter.taurus.provisioning import ComparingProvisioning
from tests.support.taurus import read_arguments

CLEAN = """\
comparison:
    targets: [http://127.0.0.1:1/shop]
    users: [2]
    requests: 10
    margin: 0.1
    timeout: 30
execution:
- scenario: shop
scenarios:
    shop:
        data-sources: [items.csv]
        requests: ["/${item}"]
"""


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.setenv("STACKMETER_CACHE", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)

    def reading(text=CLEAN, feed=b"item\ntea\n"):
        (tmp_path / "taurus.yml").write_bytes(text.encode())
        (tmp_path / "items.csv").write_bytes(feed)
        return read_arguments(tmp_path, "taurus.yml")

    yield reading
    assert not (tmp_path / "cache").exists()


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(" 0.1", " 10%").replace("30", "30s").replace("[2]", "2"),
        CLEAN.replace("[http://127.0.0.1:1/shop]", "HTTP://127.0.0.1:1/shop/"),
        CLEAN.replace("[items.csv]", "items.csv").replace("- scenario", "  scenario"),
        CLEAN.replace("    users", "\tusers"),
        CLEAN.replace("    users: [2]\n", "    users: [2]\n" * 2),
    ],
    ids=["Windows", "units", "slash", "no lists", "one tab", "a line twice"],
)
def test_another_spelling_gives_the_same_run(read, text):
    _, request = read(text)
    [plan], [target] = request.plans, request.targets
    assert (request.comparison.margin, request.comparison.timeout) == (0.1, 30)
    assert [(level.users, level.requests) for level in plan.load.levels] == [(2, 10)]
    assert target.url == "http://127.0.0.1:1/shop"
    assert [
        feed.file.name for feed in plan_data_sets(plan.scenario.tree, {}, plan.scenario.folder)
    ] == ["items.csv"]


def test_a_key_given_twice_is_named_and_its_last_value_counts(read, capsys):
    _, request = read(CLEAN.replace("margin: 0.1", "users: 5"))
    assert "users is given twice, on lines 3 and 5" in capsys.readouterr().err
    assert request.comparison.users == [5]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("    ", "\t"), "line 11 is indented with tabs"),
        (CLEAN.replace("users", "Users"), r"Did you mean users\?"),
        (CLEAN.replace("items.csv", "gone.csv"), r"data file gone\.csv was not found"),
        (CLEAN.replace("items.csv", "{file: items.csv}"), "needs a file"),
    ],
    ids=["tabs", "capital", "no feed", "no path"],
)
def test_a_file_that_would_be_misread_is_refused_with_its_cause(read, text, message):
    with pytest.raises(StackmeterError, match=message):
        read(text)


@pytest.mark.parametrize(("feed", "message"), [(b"", "no values"), (b"item\ncaf\xe9", "not UTF-8")])
def test_a_data_source_that_gives_no_values_is_refused(read, feed, message):
    with pytest.raises(StackmeterError, match=message):
        read(feed=feed)


def test_a_file_over_the_limit_is_refused(read, tmp_path):
    engine, _ = read()
    engine.config["included-configs"] = ["huge.yml"]
    (tmp_path / "huge.yml").write_bytes(b"#" * (MAX_TAURUS_FILE_BYTES + 1))
    with pytest.raises(StackmeterError, match=r"huge\.yml is over the limit of 10 MB"):
        check_config_files(engine)


@pytest.mark.parametrize("key", ["Comparison", "comparision", "comparisons"])
def test_a_misspelt_block_does_not_run_as_stock_taurus(key):
    provisioning = ComparingProvisioning()
    provisioning.engine = Engine(provisioning.log)
    provisioning.engine.config.merge({key: {"targets": ["express"]}})
    with pytest.raises(TaurusConfigError, match=rf"{key} is not .* Did you mean comparison\?"):
        provisioning.prepare()
