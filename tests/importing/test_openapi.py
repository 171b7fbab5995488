"""OpenAPI 3 and Swagger 2 descriptions."""

import json

import jsonschema
import pytest

from stackmeter.errors import StackmeterError
from tests.support.sources import notes_of, read, urls_of

LIST, MAPPING = ["a", "b"], {"R": 1, "G": 2}


def described(paths, **more):
    return {"openapi": "3.1.0", "paths": {"/fine": {"get": {}}} | paths, **more}


def getting(path, *parameters, **choices):
    return read(described({path: {"get": {"parameters": list(parameters)}}}), **choices)


def posting(schema, kind="application/json", schemas=None, media=None, **choices):
    body = {"required": True, "content": {kind: {"schema": schema, **(media or {})}}}
    document = described({"/a": {"post": {"requestBody": body}}}, schemas=schemas)
    return read(document, writes=True, **choices)


def to(name):
    return {"$ref": f"#/schemas/{name}"}


@pytest.mark.parametrize(
    ("place", "style", "explode", "value", "url"),
    [
        ("path", "simple", False, MAPPING, "/R,1,G,2"),
        ("path", "simple", True, MAPPING, "/R=1,G=2"),
        ("path", "simple", False, ["a,b", "c/d"], "/a%2Cb,c%2Fd"),
        ("path", "label", False, LIST, "/.a,b"),
        ("path", "label", True, LIST, "/.a.b"),
        ("path", "matrix", False, "", "/;c"),
        ("path", "matrix", False, LIST, "/;c=a,b"),
        ("path", "matrix", True, LIST, "/;c=a;c=b"),
        ("path", "matrix", True, MAPPING, "/;R=1;G=2"),
        ("query", "form", False, MAPPING, "/?c=R,1,G,2"),
        ("query", "form", True, MAPPING, "/?R=1&G=2"),
        ("query", "form", True, True, "/?c=true"),
        ("query", "spaceDelimited", False, LIST, "/?c=a%20b"),
        ("query", "pipeDelimited", False, LIST, "/?c=a%7Cb"),
        ("query", "deepObject", True, MAPPING, "/?c%5BR%5D=1&c%5BG%5D=2"),
    ],
)
def test_each_style_is_written_as_the_specification_says(place, style, explode, value, url):
    parameter = {"name": "c", "in": place, "style": style, "explode": explode, "example": value}
    assert urls_of(getting("/{c}" if place == "path" else "/", parameter))[1] == url


def test_yaml_is_read_as_version_1_2():
    text = """
    openapi: 3.0.3
    paths:
      /a:
        get:
          responses: {200: {description: ok}}
          parameters:
          - {name: no, in: query, example: off}
          - {name: n, in: query, example: 010}
          - {name: zip, in: query, example: 010, schema: {type: string}}
          - {name: v, in: query, schema: {type: string, example: 1.10}}
          - {name: at, in: query, example: [12:30:00, 2024-01-31, 1_000, =]}
    """
    query = "no=off&n=10&zip=010&v=1.10&at=12%3A30%3A00&at=2024-01-31&at=1_000&at=%3D"
    assert urls_of(read(text)) == [f"/a?{query}"]


def test_reserved_headers_are_named_and_other_parameters_are_placed():
    imported = getting(
        "/a",
        {"name": "Accept", "in": "header", "example": "text/csv"},
        {"name": "X-Ids", "in": "header", "example": [1, 2]},
        {"name": "theme", "in": "cookie", "example": "a b"},
        {"name": "to", "in": "query", "example": "/a?b", "allowReserved": True},
        {"name": "f", "in": "query", "content": {"application/json": {"example": [1]}}},
    )
    assert imported.requests[1].headers == [("X-Ids", "1,2"), ("Cookie", "theme=a%20b")]
    assert urls_of(imported)[1] == "/a?to=/a?b&f=%5B1%5D"
    assert "give -H for: Accept" in notes_of(imported)


def test_a_value_comes_from_param_or_the_schema_or_else_is_asked_for():
    parameters = [
        {"name": "user", "in": "path", "schema": {"type": "string"}},
        {"name": "id", "in": "path", "schema": {"type": "integer", "minimum": 5}},
        {"name": "sid", "in": "query", "required": True, "schema": {"pattern": "^AC"}},
        {"name": "tag", "in": "query", "schema": {"type": "array", "items": {"type": "string"}}},
    ]
    path = "/users/{user}/items/{id}"
    assert "Give --param user=VALUE --param sid=VALUE" in notes_of(getting(path, *parameters))
    params = {"user": "a b", "sid": "AC1", "tag": "x,y", "usr": "?"}
    imported = getting(path, *parameters, params=params)
    assert urls_of(imported)[1] == "/users/a%20b/items/5?sid=AC1&tag=x&tag=y"
    assert "--param NAME=VALUE: id." in notes_of(imported)
    assert "No request uses --param usr. Did you mean user?" in notes_of(imported)
    own = getting(path, *parameters, params=params | {"/users/{user}": "ann"})
    assert urls_of(own)[1].startswith("/users/ann/")


@pytest.mark.parametrize(
    "schema",
    [
        {"type": "integer", "exclusiveMinimum": 10, "multipleOf": 7},
        {"type": "integer", "exclusiveMaximum": -3},
        {"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 1},
        {"type": ["null", "string"], "minLength": 9},
        {"type": "string", "maxLength": 2},
        {"type": "array", "items": {"type": "boolean"}, "minItems": 3},
        {"anyOf": [{"type": "null"}, {"type": "string", "pattern": "x"}, {"const": 4}]},
        {"allOf": [{"properties": {"a": {"type": "integer"}}}, {"required": ["a"]}]},
        {"allOf": [{"type": "integer"}, {"minimum": 9}]},
        to("Tree"),
    ],
)
def test_a_value_that_is_made_up_is_valid_by_its_schema(schema):
    branches = {"kids": {"items": to("Tree")}, "up": {"anyOf": [to("Tree"), {"type": "null"}]}}
    schemas = {"Tree": {"type": "object", "required": ["kids", "up"], "properties": branches}}
    whole = {"type": "object", "required": ["x"], "properties": {"x": schema}}
    body = json.loads(posting(whole, schemas=schemas).requests[1].body)
    jsonschema.validate(body, whole | {"schemas": schemas})


@pytest.mark.parametrize(
    ("kind", "example", "sent_as", "body"),
    [
        ("application/*+json", {"a": "🍵"}, "application/json", '{"a": "🍵"}'),
        ("application/merge-patch+json", "tea", "application/merge-patch+json", '"tea"'),
        ("application/json", '{"a":1}', "application/json", '{"a":1}'),
        ("application/x-www-form-urlencoded", {"a": [1, "b c"]}, None, "a=1&a=b%20c"),
        ("text/plain", "tea", None, "tea"),
    ],
)
def test_a_body_is_written_as_its_type(kind, example, sent_as, body):
    request = posting({}, kind, media={"example": example}).requests[1]
    assert (request.header("Content-Type"), request.body) == (sent_as or kind, body)


def test_no_id_is_made_up_for_a_write():
    parameters = [{"name": "id", "in": "path", "schema": {"type": "integer"}}]
    imported = read(described({"/{id}": {"parameters": parameters, "delete": {}}}), writes=True)
    assert "DELETE /{id}. No value is known for id" in notes_of(imported)


def test_a_body_that_cannot_be_made_is_named_with_its_remedy():
    properties = {"password": {"type": "string"}, "n": {"type": "integer"}}
    schema = {"required": ["password"], "properties": properties}
    assert "POST /a. No value is known for password" in notes_of(posting(schema))
    given = posting(schema, params={"password": "123", "n": "4"}).requests[1].body
    assert json.loads(given) == {"password": "123", "n": 4}
    assert "--param body=TEXT" in notes_of(posting({"type": "object"}, "application/xml"))


def test_swagger_2_gives_its_base_its_lists_its_bodies_and_its_login():
    ids = {"name": "ids", "in": "query", "type": "array", "required": True, "default": [1, 2]}
    tags = ids | {"name": "t", "collectionFormat": "multi"}
    body = {"name": "b", "in": "body", "schema": {"$ref": "#/definitions/Pet"}}
    field = {"name": "n", "in": "formData", "type": "string", "x-example": "a b"}
    document = {
        "swagger": "2.0",
        "host": "pets.test",
        "basePath": "/v2",
        "securityDefinitions": {"key": {"type": "apiKey", "in": "header", "name": "X-Key"}},
        "definitions": {"Pet": {"properties": {"name": {"example": "Rex"}}}},
        "paths": {
            "/pets": {
                "get": {"parameters": [ids, tags], "security": [{"key": []}]},
                "post": {"parameters": [body]},
                "put": {"parameters": [field]},
            }
        },
    }
    assert urls_of(read(document)) == ["/v2/pets?ids=1,2&t=1&t=2"]
    imported = read(document, writes=True, with_base=False)
    get, post, put = imported.requests
    assert get.header("X-Key") == imported.wanted["API_KEY"]
    assert (post.url, post.body, put.body) == ("/pets", '{"name": "Rex"}', "n=a%20b")


def test_references_lead_from_the_file_that_holds_them_and_never_out_of_the_folder(tmp_path):
    (parts := tmp_path / "api" / "some parts").mkdir(parents=True)
    (parts / "item.yaml").write_text("parameters: [$ref: '#/x-id']\nx-id: {$ref: ../id.json}")
    (parts / "loop.yaml").write_text("$ref: loop.yaml")
    (parts / "broken.yaml").write_text("a: [")
    (parts.parent / "id.json").write_text('{"name": "id", "in": "path", "example": 7}')
    (tmp_path / "outside.yaml").write_text("{}")
    (parts / "link.yaml").symlink_to(tmp_path / "outside.yaml")
    refused = {
        "../outside.yaml": "lies outside",
        str(tmp_path / "outside.yaml"): "lies outside",
        "some parts/link.yaml": "lies outside",
        "https://shop.test/a.yaml": "is not fetched",
        "some parts/loop.yaml": "circle",
        "some parts/broken.yaml": "not valid JSON or YAML",
        "gone.yaml": "There is no file",
        "id.json#/gone": "There is nothing at",
    }
    paths = {f"/{n}": {"get": {"$ref": each}} for n, each in enumerate(refused)}
    paths["/items/{id}"] = {"get": {"$ref": "some%20parts/item.yaml"}}
    imported = read(described(paths), parts.parent / "api.json")
    assert urls_of(imported) == ["/fine", "/items/7"]
    for number, words in enumerate(refused.values()):
        assert words in next(note for note in imported.notes if f"GET /{number}." in note)


def test_a_wide_model_of_optional_objects_is_no_runaway():
    schemas = {
        f"S{n}": {"properties": {f"p{k}": to(f"S{(n + k) % 40}") for k in range(40)}}
        for n in range(40)
    }
    assert posting(to("S0"), schemas=schemas).requests[1].body == "{}"


def test_a_cycle_and_a_runaway_are_refused(monkeypatch):
    endless = {"A": {"required": ["a"], "properties": {"a": to("A")}}}
    assert "requires itself" in notes_of(posting(to("A"), schemas=endless))
    doubling = {f"S{n}": {"allOf": [to(f"S{n + 1}")] * 2} for n in range(35)} | {"S35": {}}
    assert "references multiply" in notes_of(posting(to("S0"), schemas=doubling))
    monkeypatch.setattr("stackmeter.importing.openapi.values.MAX_STEPS", 200)  # for each of many
    get = {"get": {"parameters": [{"name": "a", "in": "query", "schema": to("S0")}]}}
    with pytest.raises(StackmeterError, match=r"is refused.*references multiply"):
        read(described({f"/{n}": get for n in range(500)}, schemas=doubling))
