"""Whatever is wrong with a source, it gets a message and no traceback."""

import copy
import random
from contextlib import suppress

import pytest

from stackmeter.errors import StackmeterError
from stackmeter.importing.taurus_file import taurus_file
from tests.support.recordings import entry, har
from tests.support.sources import read

ODD = [None, 5, -1.5, True, "", "x", "{{a}}", "http://[", "\ud83c", [], [None], ["x"], {}, {"a": 1}]
PAIRS = [{"key": "a", "value": "b"}]
SCHEMA = {"required": ["a"], "properties": {"a": {"type": "integer", "minimum": 2}}}
OPERATION = {
    "parameters": [{"name": "id", "in": "query", "required": True, "schema": {"$ref": "#/s"}}],
    "requestBody": {"content": {"application/json": {"schema": {"allOf": [SCHEMA]}}}},
    "responses": {"200": {"content": {"text/plain": {}}}},
    "security": [{"k": []}],
}
CALL = {
    "method": "POST",
    "url": {"host": ["{{a}}"], "path": [":a"], "query": PAIRS, "variable": PAIRS},
    "header": PAIRS,
    "auth": {"type": "basic", "basic": [{"key": "username", "value": "a"}]},
}
BODIES = [
    {"mode": "raw", "raw": "{}", "options": {"raw": {"language": "json"}}},
    {"mode": "graphql", "graphql": {"query": "{a}", "variables": "{}"}},
    {"mode": "formdata", "formdata": PAIRS},
]
SOURCES = {
    "har": har(entry("http://shop.test/a", "POST", {"Cookie": "a=b"}, "{}", sets="c=d")),
    "openapi": {
        "openapi": "3.0.0",
        "servers": [{"url": "http://{h}/v1", "variables": {"h": {"default": "shop.test"}}}],
        "paths": {"/a": {"post": OPERATION}},
        "components": {"securitySchemes": {"k": {"type": "apiKey", "in": "header", "name": "K"}}},
        "s": {"type": "array", "items": {"anyOf": [{"type": "string", "maxLength": 2}]}},
    },
    "postman": {
        "variable": PAIRS,
        "event": [{"script": {"exec": ["a"]}}],
        "protocolProfileBehavior": {"disabledSystemHeaders": {"accept": True}},
        "item": [{"name": "a", "request": CALL | {"body": body}} for body in BODIES],
    },
}


def places(value):
    keys = value if isinstance(value, dict) else range(len(value))
    for key in keys:
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


@pytest.mark.parametrize("kind", SOURCES)
def test_a_value_of_the_wrong_kind_is_never_a_crash(kind, tmp_path):
    assert read(SOURCES[kind], writes=True).left_out == 0
    rng = random.Random(1)
    for _ in range(400):
        source = copy.deepcopy(SOURCES[kind])
        holder, key = rng.choice(list(places(source)))
        holder[key] = rng.choice(ODD)
        with suppress(StackmeterError):
            assert taurus_file(read(source, writes=True), "a", tmp_path).text.encode()
