"""Make a request for each operation of an OpenAPI 3 description, from its example values."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

from referencing import Registry, Resource
from referencing.exceptions import Unresolvable

from stackmeter.errors import StackmeterError
from stackmeter.importing.requests import Header, Imported, Request

_READS = ("get", "head")
_OTHERS = ("post", "put", "patch", "delete", "options", "trace")
_SEPARATORS = {"spaceDelimited": " ", "pipeDelimited": "|"}
_DEEPEST = 20  # of references, and of schemas within schemas
_MOST_STEPS = 20_000  # for one operation, since references can multiply
_MOST_CHARACTERS = 1_000_000  # of an example, since YAML's aliases can too
_NONE = object()


class _SkippedError(Exception):
    """Why an operation gives no request, as a clause."""


def read_openapi(
    name: str, document: Mapping[str, Any], *, writes: bool, with_base: bool = True
) -> Imported:
    """`with_base` puts the path of the description's first server before each request's."""
    if not isinstance(paths := document.get("paths"), dict):
        raise StackmeterError(f"{name} has no `paths`, so there is nothing to request.")
    description = _Description(document)
    requests, notes = [], list[str]()
    for path, given in paths.items():
        for method in _methods(description, path, given, notes):
            try:
                if method not in _READS and not writes:
                    raise _SkippedError("it is not a read, and --writes was not given")
                requests.append(description.request(str(path), given, method, with_base=with_base))
            except _SkippedError as reason:
                notes.append(f"Skipped {method.upper()} {path}: {reason}.")
            except (AttributeError, LookupError, TypeError, ValueError):
                notes.append(f"Skipped {method.upper()} {path}: it is not valid OpenAPI 3.")
    if not requests:
        raise StackmeterError("\n".join([f"{name} has no operation that can be sent.", *notes]))
    used = {k: v for k, v in description.wanted.items() if any(v in str(r) for r in requests)}
    return Imported(requests, notes, wanted=used)


def _methods(
    description: "_Description", path: object, item: object, notes: list[str]
) -> list[str]:
    try:
        operations = description.resolved(item) if str(path).startswith("/") else {}
    except _SkippedError as reason:
        notes.append(f"Skipped {path}: {reason}.")
        return []
    return (
        [key for key in operations if key in _READS + _OTHERS]
        if isinstance(operations, dict)
        else []
    )


@dataclass
class _Parts:
    path: str
    query: list[tuple[str, str]] = field(default_factory=list)
    headers: list[Header] = field(default_factory=list)
    cookies: list[str] = field(default_factory=list)

    def add(self, place: str, name: str, value: str) -> None:
        if place == "path":
            self.path = self.path.replace(f"{{{name}}}", quote(value, safe=",:@"))
        elif place == "query":
            self.query.append((name, value))
        elif place == "cookie":
            self.cookies.append(f"{name}={value}")
        else:
            self.headers.append((name, value))


class _Description:
    def __init__(self, document: Mapping[str, Any]) -> None:
        self.wanted: dict[str, str] = {}
        self._document = document
        self._resolver = Registry[Any]().with_resource("", Resource.opaque(document)).resolver()
        self._steps = 0

    def resolved(self, item: Any) -> Any:
        """Only within the file: nothing is fetched."""
        for _ in range(_DEEPEST):
            if not (isinstance(item, dict) and isinstance(reference := item.get("$ref"), str)):
                return item
            try:
                found = self._resolver.lookup(reference).contents
            except Unresolvable:
                raise _SkippedError(
                    f"it refers to {reference}, which is not in this file"
                ) from None
            beside = {key: value for key, value in item.items() if key != "$ref"}
            item = found | beside if isinstance(found, dict) else found
        raise _SkippedError("its references go round in a circle")

    def request(self, path: str, item: Any, method: str, *, with_base: bool) -> Request:
        item, self._steps = self.resolved(item), 0
        operation, parts = item[method], _Parts(path)
        answers = (self.resolved(each) for each in operation.get("responses", {}).values())
        if any(list(each.get("content", ())) == ["text/event-stream"] for each in answers):
            raise _SkippedError("its answer never ends")
        given = map(self.resolved, [*item.get("parameters", []), *operation.get("parameters", [])])
        for parameter in {(each["in"], each["name"]): each for each in given}.values():
            for name, value in self._values(parameter):
                parts.add(parameter["in"], name, value)
        if left := re.search(r"\{(.*?)\}", parts.path):
            raise _SkippedError(f"its parameter {left[1]} is not described")
        self._log_in(operation.get("security", self._document.get("security")) or [], parts)
        body = self._body(self.resolved(operation.get("requestBody")), parts)
        if parts.cookies:
            parts.headers.append(("Cookie", "; ".join(parts.cookies)))
        servers = operation.get("servers") or item.get("servers") or self._document.get("servers")
        url = (_base(servers[0]) if servers and with_base else "") + parts.path
        query = f"?{urlencode(parts.query, quote_via=quote, safe=',')}" if parts.query else ""
        label = f"{method.upper()} {path}"
        return Request(method.upper(), url + query, parts.headers, body, label=label)

    def _values(self, parameter: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
        name, place = str(parameter["name"]), parameter["in"]
        required = place == "path" or bool(parameter.get("required"))
        media = next(iter(parameter.get("content", {}).values()), None)
        value = self._example(media or parameter, required=required)
        if value is _NONE or value is None:
            if required:
                raise _SkippedError(f"its parameter {name} has no example")
            return
        style = parameter.get("style", "form" if place == "query" else "simple")
        explode = parameter.get("explode", style in ("form", "deepObject")) and place == "query"
        if media or not isinstance(value, list | dict):
            yield name, _text(value)
        elif isinstance(value, dict) and explode:
            for key, each in value.items():
                yield f"{name}[{key}]" if style == "deepObject" else str(key), _text(each)
        elif explode:
            yield from ((name, _text(each)) for each in value)
        else:
            items = (
                [x for pair in value.items() for x in pair] if isinstance(value, dict) else value
            )
            yield name, _SEPARATORS.get(style, ",").join(map(_text, items))

    def _example(self, described: Mapping[str, Any], *, required: bool) -> Any:
        """A default or the first of several choices will do only where a value must be given."""
        if "example" in described:
            return described["example"]
        for example in map(self.resolved, (described.get("examples") or {}).values()):
            if "value" in example:
                return example["value"]
        return self._from_schema(described.get("schema", {}), required, 0)

    def _from_schema(self, schema: Any, required: bool, depth: int) -> Any:
        schema, self._steps = self.resolved(schema), self._steps + 1
        if depth > _DEEPEST or self._steps > _MOST_STEPS or not isinstance(schema, dict):
            return _NONE
        for key in ("example", "examples", *(("const", "default", "enum") if required else ())):
            if key in schema and schema[key] != []:
                return schema[key][0] if key in ("examples", "enum") else schema[key]
        if "items" in schema:
            item = self._from_schema(schema["items"], required, depth + 1)
            return _NONE if item is _NONE else [item]
        if "properties" in schema or "allOf" in schema:
            return self._object(schema, required, depth)
        choices = schema.get("oneOf") or schema.get("anyOf") or []
        values = (self._from_schema(each, required, depth + 1) for each in choices)
        return next((value for value in values if value is not _NONE), _NONE)

    def _object(self, schema: Mapping[str, Any], required: bool, depth: int) -> Any:
        values: dict[str, Any] = {}
        for part in schema.get("allOf", []):
            value = self._from_schema(part, required, depth + 1)
            if isinstance(value, dict):
                values |= value
            elif value is not _NONE or self.resolved(part).get("required"):
                return value
        for name, given in schema.get("properties", {}).items():
            needed, own = name in schema.get("required", ()), self.resolved(given)
            # Leaving out the optional objects ends a schema that holds itself.
            nested = isinstance(own, dict) and ("properties" in own or "items" in own)
            if (isinstance(own, dict) and own.get("readOnly")) or (
                nested and depth > 2 and not needed
            ):
                continue
            if (value := self._from_schema(own, needed, depth + 1)) is not _NONE:
                values[name] = value
            elif needed:
                return _NONE
        return values or _NONE

    def _body(self, described: Mapping[str, Any] | None, parts: _Parts) -> str | None:
        if not described:
            return None
        for kind, media in described.get("content", {}).items():
            if (value := self._example(media, required=True)) is _NONE:
                continue
            if "json" in kind and not isinstance(value, str):
                text = _json(value)
            elif kind == "application/x-www-form-urlencoded" and isinstance(value, dict):
                text = urlencode({key: _text(each) for key, each in value.items()})
            elif isinstance(value, str) and not kind.startswith("multipart/"):
                text = value
            else:
                continue
            parts.headers.append(("Content-Type", kind))
            return text
        if described.get("required"):
            raise _SkippedError("its body has no example in JSON, as a form or as text")
        return None

    def _log_in(self, requirements: list[Mapping[str, Any]], parts: _Parts) -> None:
        """By the first of the ways that it allows, unless it also allows none."""
        for name in requirements[0] if requirements and all(requirements) else ():
            scheme = self.resolved(self._document["components"]["securitySchemes"][name])
            if scheme["type"] == "apiKey":
                parts.add(scheme["in"], scheme["name"], self._stand_in("API_KEY", name))
            elif str(scheme.get("scheme")).lower() == "basic":
                login = self._stand_in("BASIC_CREDENTIALS", name)
                parts.add("header", "Authorization", f"Basic {login}")
            elif scheme["type"] != "mutualTLS":
                parts.add("header", "Authorization", f"Bearer {self._stand_in('API_TOKEN', name)}")

    def _stand_in(self, variable: str, scheme: str) -> str:
        stand_in = f"credential-of-{scheme.encode().hex()}-"
        while self.wanted.setdefault(variable, stand_in) != stand_in:
            variable += "_2"
        return stand_in


def _base(server: Mapping[str, Any]) -> str:
    variables = server.get("variables", {})
    url = re.sub(r"\{(.*?)\}", lambda name: str(variables[name[1]]["default"]), server["url"])
    path = urlsplit(url).path.strip("/.")
    return f"/{path}" if path else ""


def _text(value: object) -> str:
    return value if isinstance(value, str) else _json(value)


def _json(value: object) -> str:
    text = ""
    for piece in json.JSONEncoder(ensure_ascii=False).iterencode(value):
        if len(text := text + piece) > _MOST_CHARACTERS:
            raise _SkippedError(f"an example is over {_MOST_CHARACTERS:,} characters long")
    return text
