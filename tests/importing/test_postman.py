"""Postman collections, of versions 2.0 and 2.1."""

import pytest

from stackmeter.importing.scenario import credentials_in, scenario_of
from tests.support.sources import notes_of, read, urls_of


def pairs(**values):
    return [{"key": key, "value": value} for key, value in values.items()]


def collection(*items, **more):
    return {"info": {"name": "Shop"}, "item": list(items), **more}


def item(name="One", url="{{base}}/a", **request):
    return {"name": name, "request": {"url": url, **request}}


def test_variables_come_from_param_and_then_from_the_collection_and_its_folders():
    url = {
        "raw": "ignored",
        "host": ["{{base}}"],
        "path": ["users", ":id", "{{kind}}"],
        "query": [*pairs(q="a b&c", n="{{n}}", bare=None), {"key": "off", "disabled": True}],
        "variable": pairs(id="{{user}}"),
    }
    folder = {"name": "Users", "variable": pairs(kind="inner", n=5), "item": [item(url=url)] * 2}
    variables = pairs(base="https://shop.test/v1", user="{{n}}0", n=4)
    source = collection(folder, variable=variables)
    imported = read(source)
    assert imported.requests[0].url == "https://shop.test/v1/users/40/inner?q=a%20b%26c&n=4&bare"
    assert [each.label for each in imported.requests] == ["Users / One", "Users / One (2)"]
    assert read(source, params={"id": "7"}, with_base=False).requests[0].path == "/users/7/inner"


def test_the_address_needs_no_value_but_any_other_variable_is_asked_for():
    source = collection(item(), item("Two", "{{base}}/{{shop}}/:id"), item("Three", "{{base}}b"))
    imported = read(source)
    assert urls_of(imported) == ["/a", "/b"]
    assert "Left out Two. No value is known for shop or id. Give --param" in notes_of(imported)


@pytest.mark.parametrize(
    ("auth", "url", "header"),
    [
        ({"type": "bearer", "bearer": pairs(token="{{t}}")}, "/a", "Bearer hush"),
        ({"type": "bearer", "bearer": {"token": "{{t}}"}}, "/a", "Bearer hush"),
        ({"type": "basic", "basic": pairs(username="a", password="b")}, "/a", "Basic YTpi"),
        ({"type": "oauth2", "oauth2": pairs(accessToken="x")}, "/a", "Bearer x"),
        ({"type": "apikey", "apikey": {"key": "k", "value": "v", "in": "query"}}, "/a?k=v", None),
    ],
)
def test_a_login_is_inherited_unless_a_request_has_none(auth, url, header):
    folder = {"item": [item(), item(auth={"type": "noauth"})]}
    inheriting, without = read(collection(folder, auth=auth), params={"t": "hush"}).requests
    assert (inheriting.url, inheriting.header("Authorization")) == (url, header)
    assert (without.url, without.header("Authorization")) == ("/a", None)


@pytest.mark.parametrize(
    ("body", "kind", "sent"),
    [
        ({"mode": "raw", "raw": "{{n}} 🍵"}, "text/plain", "4 🍵"),
        (
            {"mode": "raw", "raw": '["//a"]// b', "options": {"raw": {"language": "json"}}},
            "application/json",
            '["//a"]',
        ),
        (
            {"mode": "urlencoded", "urlencoded": pairs(a="b c", n="{{n}}")},
            "application/x-www-form-urlencoded",
            "a=b%20c&n=4",
        ),
        (
            {"mode": "graphql", "graphql": {"query": '{ a("b") }', "variables": '{"n": {{n}}}'}},
            "application/json",
            '{"query":"{ a(\\"b\\") }","variables":{"n": 4}}',
        ),
        ({"mode": "file", "file": {"src": "a.png"}}, "image/png", b"\x89PNG"),
    ],
)
def test_each_kind_of_body_is_sent_but_only_with_writes(body, kind, sent, tmp_path):
    (tmp_path / "a.png").write_bytes(b"\x89PNG")
    source = collection(item(body=body), item("Add", method="POST", body=body), variable=pairs(n=4))
    assert "Left out Add. Anything but GET and HEAD" in notes_of(read(source))
    get, post = read(source, tmp_path / "shop.json", writes=True).requests
    assert (get.body, post.header("Content-Type"), post.body) == (None, kind, sent)


def test_scripts_and_what_cannot_be_sent_are_named(tmp_path):
    script = {"exec": ['pm.environment.set("token", t);', "pm.globals.set('cart', c)"]}
    upload = {"mode": "formdata", "formdata": [{"key": "f", "type": "file", "src": "../a.png"}]}
    source = collection(
        item("Log in") | {"event": [{"listen": "test", "script": script}]},
        item("Cart", "{{base}}/{{cart}}") | {"event": [{"script": {"exec": [""]}}]},
        item("Me", header=pairs(Authorization="Bearer {{token}}")),
        item("Signed", auth={"type": "awsv4"}),
        item("Upload", method="POST", body=upload),
        item("Loop", "{{base}}/{{loop}}"),
        variable=pairs(token="", cart="9", loop="{{loop}}"),
    )
    imported = read(source, tmp_path / "shop.json", writes=True)
    assert urls_of(imported) == ["/a", "/9"]
    for words in (
        "Scripts and their tests are left out, in: Log in.",
        "keep their saved values: cart.",
        "Me. No value is known for token",
        "Signed. A login by awsv4",
        "Upload. ../a.png lies outside",
        "Loop. Its variables go round in a circle",
    ):
        assert words in notes_of(imported)


def test_a_dynamic_variable_is_made_anew_by_jmeter():
    imported = read(collection(item(header=pairs(**{"X-Session": "a\\{{$guid}}"}))))
    scenario = scenario_of(imported, credentials_in(imported), str)
    assert scenario["headers"]["X-Session"] == "a\\\\${__UUID()}"
