from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stackmeter.bundled import bundled
from stackmeter.config.target import resolve_targets
from stackmeter.errors import StackmeterError
from stackmeter.servers.address import Address
from tests.support.targets import write_target


def one(entry, project):
    [target] = resolve_targets([entry], project)
    return target


def test_a_variant_keeps_the_users_own_env_apart_from_the_bundled_one(tmp_path):
    target = one({"name": "<b>4</b>", "use": "express", "env": {"WORKERS": 4, "X": True}}, tmp_path)
    assert (target.name, target.use) == ("<b>4</b>", "express")
    assert target.env == {"WORKERS": "4", "X": "true"}
    assert target.bundled_env["NODE_ENV"] == "production"
    assert target.folder == bundled("targets", "express")
    assert [service.name for service in target.services] == ["mysql", "large-file"]


def test_a_folder_of_the_project_hides_the_bundled_one(tmp_path):
    folder = write_target(tmp_path, "express", {"command": "node app.js"})
    target = one("express", tmp_path)
    assert (target.command, target.folder) == ("node app.js", folder)


def test_dir_is_relative_to_the_file_that_gives_it(tmp_path):
    (tmp_path / "app").mkdir()
    write_target(tmp_path, "mine", {"command": ["serve", 1], "dir": "../../app"})
    inline = {"name": "inline", "command": ["serve", 1], "dir": "app"}
    for target in resolve_targets(["mine", inline], tmp_path):
        assert (target.folder, target.command) == (tmp_path / "app", ["serve", "1"])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_values_in_a_target_file_stay_as_typed(tmp_path, encoding):
    text = "title: Café\r\ncommand: run\r\nreset:\r\ntls: yes\r\nenv: {A: 1.10, B: 010, C: no}\r\n"
    (write_target(tmp_path, "mine", {}) / "target.yml").write_bytes(text.encode(encoding))
    target = one("mine", tmp_path)
    assert (target.title, target.tls, target.reset) == ("Café", True, None)
    assert target.env == {"A": "1.10", "B": "010", "C": "no"}


@pytest.mark.parametrize(
    ("url", "address"),
    [
        ("http://127.0.0.1:8080/", Address("http", "127.0.0.1", 8080, "")),
        (" HTTP://LOCALHOST/api/v1/ ", Address("http", "localhost", 80, "/api/v1")),
        ("https://[::1]", Address("https", "[::1]", 443, "")),
        ("https://me:p@ss@[::1]:8443/a%20b", Address("https", "[::1]", 8443, "/a%20b")),
    ],
)
def test_a_url_becomes_the_four_parts_that_plans_take(tmp_path, url, address):
    assert Address.of_url(one(url, tmp_path).url) == address


@settings(derandomize=True, max_examples=30, deadline=None, database=None)
@given(st.text(min_size=1), st.text())
def test_any_credentials_are_taken_out_of_a_url_whole(user, password):
    url = f"http://{quote(user, safe='')}:{quote(password, safe='')}@localhost:81/"
    target = one(url, bundled())
    assert target.url_credentials == (user, password)
    assert target.name == target.url == "http://localhost:81"


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        (["expres"], r"targets\[0\]: unknown target expres.*Did you mean express\?"),
        (["localhost:8080"], "A URL starts with http://"),
        (["../targets/express"], "unknown target"),
        (["express", {"use": "express"}], r"targets\[1\]: two targets are named express"),
        ([{"name": "a", "comand": "x"}], r"targets\[0\].comand: unknown key. Did you mean command"),
        ([{"name": "a"}], "Give it a command, a url"),
        (["large-file"], "Give it a command, a url"),
        ([{"command": "x"}], "needs a name"),
        ([{"name": "a", "command": []}], r"\.command: write a command"),
        ([{"name": "a", "command": "x", "dir": "absent"}], "which is not a folder"),
        ([{"name": "a", "command": "x", "needs": "mysq"}], r"Did you mean mysql\?"),
        ([{"name": "a", "command": "x", "env": ["A=1"]}], r"\.env: should be a mapping"),
        ([{"use": "express", "url": "http://localhost"}], "takes no command"),
        (["ftp://localhost"], r"\.url: write a URL"),
        (["http://me:hunter2@localhost:99999"], r"\.url: write a URL"),
        (["http://me:hunter2/x@localhost"], r"\.url: write a URL"),
        (["http://localhost/?key=hunter2"], "put the query in the plan"),
        ([None], "should be a mapping"),
    ],
)
def test_a_bad_entry_is_refused_with_its_cause_and_no_secret(tmp_path, entries, message):
    with pytest.raises(StackmeterError, match=message) as caught:
        resolve_targets(entries, tmp_path)
    assert "hunter2" not in str(caught.value)


def test_a_key_given_twice_in_a_target_file_is_named(tmp_path, capsys):
    text = "command: a\nenv: {A: 1}\nenv: {B: 2}"
    (write_target(tmp_path, "mine", {}) / "target.yml").write_text(text)
    assert resolve_targets(["mine"], tmp_path)[0].env == {"B": "2"}
    assert "env is given twice, on lines 2 and 3" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("command: [a", "not valid YAML"),
        ("", "should be a mapping"),
        ("command: a\nbiuld: [b]", r"target.yml: biuld: unknown key. Did you mean build\?"),
        ("command: a\nenv:\n\tA: 1", r"(?s)character '\\t'.*line 3"),
        pytest.param("#" * 1_000_001, "over the limit of 1 MB", id="huge"),
        ("command: a\nneeds: [mine]", "in a circle: mine -> mine"),
    ],
)
def test_a_bad_target_file_is_refused_with_its_cause(tmp_path, text, message):
    (write_target(tmp_path, "mine", {}) / "target.yml").write_text(text)
    with pytest.raises(StackmeterError, match=message):
        one("mine", tmp_path)
