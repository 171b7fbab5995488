"""Find a value for a parameter or a body: from `--param`, an example, or else its schema."""

import json
import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from stackmeter.config.secrets import CREDENTIAL_NAME
from stackmeter.importing.documents import as_typed
from stackmeter.importing.openapi.references import References
from stackmeter.importing.parameters import Parameters
from stackmeter.importing.selection import LeftOutError

MAX_STEPS = 20_000  # for one operation, since references can multiply
NOTHING: Any = object()

_Schema = Mapping[str, Any]

_DEEPEST = 40
_DEEPEST_OPTIONAL = 3
_LONGEST_MADE_UP = 1000
_DATES = {"date": "2024-01-31", "date-time": "2024-01-31T12:00:00Z", "time": "12:00:00Z"}
_FORMATS = {
    **_DATES,
    "duration": "P1D",
    "uuid": "00000000-0000-4000-8000-000000000001",
    "email": "user@example.com",
    "hostname": "example.com",
    "uri": "https://example.com/",
    "ipv4": "192.0.2.1",
    "ipv6": "2001:db8::1",
    "byte": "dGV4dA==",
}


class RunawayError(LeftOutError):
    def __init__(self) -> None:
        super().__init__(
            f"Its references multiply to over {MAX_STEPS:,} schemas. Give it an `example`."
        )


class _CycleError(LeftOutError):
    def __init__(self) -> None:
        super().__init__("A schema of it requires itself, without end. Give it an `example`.")


@dataclass(frozen=True)
class _Place:
    name: str
    needed: bool
    any_text_will_do: bool  # a name in a path, or a header, must be one that the server knows
    within: tuple[int, ...] = ()  # the schemas that lead here

    def inside(self, schema: object, **changes: Any) -> "_Place":
        if id(schema) in self.within or len(self.within) > _DEEPEST:
            raise _CycleError
        return replace(self, within=(*self.within, id(schema)), **changes)


class SchemaValues:
    """For one operation."""

    def __init__(self, references: References, parameters: Parameters, path: str) -> None:
        self.lacking: list[str] = []
        self.made_up: list[str] = []
        self._references = references
        self._parameters = parameters
        self._path = path
        self._steps = 0
        # Optional objects that hold no example, so that a wide model is searched only once.
        self._bare: dict[tuple[int, ...], _Schema] = {}

    def of_parameter(self, parameter: Mapping[str, Any], described: Mapping[str, Any]) -> Any:
        """`described` has its schema and examples."""
        name, place = str(parameter["name"]), parameter["in"]
        if (given := self._given(name, place)) is not None:
            return self._typed(given, described.get("schema", {}))
        needed = place == "path" or parameter.get("required") is True
        return self._described(described, _Place(name, needed, place == "query"))

    def of_body(self, described: Mapping[str, Any]) -> Any:
        if (given := self._parameters.get("body")) is not None:
            return self._typed(given, described.get("schema", {}))
        value = self._described(described, _Place("body", True, True))
        if isinstance(value, dict):
            schemas = self._merged(described.get("schema", {})).get("properties", {})
            given_values = {name: self._parameters.get(name) for name in [*value, *schemas]}
            value = value | {
                name: self._typed(text, schemas.get(name, {}))
                for name, text in given_values.items()
                if text is not None and not self._merged(schemas.get(name, {})).get("readOnly")
            }
        return value

    def files_in(self, described: Mapping[str, Any]) -> list[str]:
        """The properties of a form that are uploads."""
        schemas = self._merged(described.get("schema", {})).get("properties", {})
        merged = {name: self._merged(each) for name, each in schemas.items()}
        return [k for k, v in merged.items() if _is_file(self._merged(v.get("items", v)))]

    def _given(self, name: str, place: str) -> str | None:
        """`/users/{id}` names the id of the paths that begin so, and wins over a plain `id`."""
        general, end = self._parameters.get(name), f"{{{name}}}"
        own = self._parameters.get(self._path.partition(end)[0] + end) if place == "path" else None
        return general if own is None else own

    def _typed(self, text: str, schema: Any) -> Any:
        kind = self._kind(schema)
        if kind != "string":
            with suppress(ValueError):
                value = json.loads(text)
                if isinstance(value, list | dict) or (
                    kind != "array" and json.dumps(value) == text
                ):
                    return value
        if kind == "array":
            items = self._merged(schema).get("items", {})
            return [self._typed(each, items) for each in text.split(",")]
        return text

    def _kind(self, given: Any) -> str | None:
        schema = self._merged(given)
        kinds = [self._kind(each) for each in schema.get("oneOf") or schema.get("anyOf") or ()]
        return _own_kind(schema) or next(
            (each for each in kinds if each not in (None, "null")), None
        )

    def _described(self, described: Mapping[str, Any], place: _Place) -> Any:
        schema, resolved = described.get("schema", {}), self._references.resolved
        examples = described.get("examples") or []
        listed = examples if isinstance(examples, list) else map(resolved, examples.values())
        for example in [{"value": described.get("example")}, *listed]:
            wrapped = example if isinstance(example, dict) else {"value": example}
            if "externalValue" in wrapped:
                return self._references.external_text(wrapped["externalValue"])
            if (value := resolved(wrapped.get("value"))) is not None:
                is_number = isinstance(value, int | float)
                return as_typed(value) if is_number and self._kind(schema) == "string" else value
        return self._from_schema(schema, place)

    def _from_schema(self, given: Any, place: _Place) -> Any:
        """A default or the first of several choices will do only where a value must be given."""
        schema = self._merged(given)
        kind = _own_kind(schema)
        for key in ("example", "examples", *(("const", "default", "enum") if place.needed else ())):
            stated = schema.get(key)
            choices = stated if key in ("examples", "enum") else [stated]
            for value in choices if isinstance(choices, list) else ():
                if value is not None:
                    value = self._references.resolved(value)
                    return as_typed(value) if kind == "string" else value
        if schema.get("oneOf") or schema.get("anyOf"):
            return self._first_choice(schema, place)
        if kind == "object":
            return self._object(schema, place) if place.needed else self._optional(schema, place)
        if kind == "array":
            return self._array(schema, place)
        return self._made_up(schema, kind, place) if place.needed else NOTHING

    def _first_choice(self, schema: _Schema, place: _Place) -> Any:
        """The first that lacks nothing, or else the first."""
        shared = {key: value for key, value in schema.items() if key not in ("oneOf", "anyOf")}
        before, tried = (self.lacking, self.made_up), []
        choices = schema.get("oneOf") or schema["anyOf"]
        real = [each for each in choices if _own_kind(self._merged(each)) != "null"]
        for choice in real:
            self.lacking, self.made_up = [], []
            with suppress(_CycleError):
                value = self._from_schema({"allOf": [shared, choice]}, place.inside(choice))
                tried.append((value, self.lacking, self.made_up))
                if value is not NOTHING and not self.lacking:
                    tried.reverse()
                    break
        self.lacking, self.made_up = before
        if not tried and real == choices:
            raise _CycleError
        value, lacking, made_up = tried[0] if tried else (None if place.needed else NOTHING, [], [])
        self.lacking += lacking
        self.made_up += made_up
        return value

    def _array(self, schema: _Schema, place: _Place) -> Any:
        least, items = int(schema.get("minItems", 0)), schema.get("items", {})
        try:
            item = self._from_schema(items, place.inside(items))
        except _CycleError:
            if least:
                raise
            return [] if place.needed else NOTHING
        if least > 1 and (schema.get("uniqueItems") or least > _LONGEST_MADE_UP):
            self.lacking += [place.name] if place.needed else []
            return NOTHING
        return NOTHING if item is NOTHING else [item] * max(least, 1)

    def _optional(self, schema: _Schema, place: _Place) -> Any:
        key = (len(place.within), *map(id, schema["properties"].values()))
        value = NOTHING if key in self._bare else self._object(schema, place)
        if value is NOTHING:
            self._bare[key] = schema  # or another object could get one of those ids
        return value

    def _object(self, schema: _Schema, place: _Place) -> Any:
        values, required = {}, schema.get("required", [])
        properties = schema.get("properties", {})
        for name in dict.fromkeys([*properties, *required]):
            own, needed = properties.get(name, {}), place.needed and name in required
            too_deep = len(place.within) > _DEEPEST_OPTIONAL and not needed
            if too_deep or self._merged(own).get("readOnly"):
                continue
            if needed and (text := self._parameters.get(name)) is not None:
                value = self._typed(text, own)
            elif needed:
                value = self._from_schema(own, place.inside(own, name=name))
            else:
                value = NOTHING
                with suppress(_CycleError):
                    value = self._from_schema(own, place.inside(own, name=name, needed=False))
            if value is not NOTHING:
                values[name] = value
            elif name in required and not place.needed:
                return NOTHING
        return values if values or place.needed else NOTHING

    def _made_up(self, schema: _Schema, kind: str | None, place: _Place) -> Any:
        value: Any
        if kind in ("integer", "number"):
            value = _number(schema, whole=kind == "integer")
        elif kind in ("boolean", "null"):
            value = kind == "boolean" or None
        else:
            value = _text(schema, place)
        (self.lacking if value is NOTHING else self.made_up).append(place.name)
        return value

    def _merged(self, given: Any, depth: int = 0) -> _Schema:
        """One schema that says all that this one and its `allOf` say."""
        self._steps += 1
        if self._steps > MAX_STEPS:
            raise RunawayError
        if depth > _DEEPEST:
            raise _CycleError
        if not isinstance(schema := self._references.resolved(given), dict):
            return {}  # `true` allows anything
        merged: dict[str, Any] = {"properties": {}, "required": []}
        for part in [*(self._merged(each, depth + 1) for each in schema.get("allOf", ())), schema]:
            properties, required = merged["properties"], part.get("required")
            for name, own in (part.get("properties") or {}).items():
                properties[name] = {"allOf": [properties[name], own]} if name in properties else own
            listed = merged["required"] + (required if isinstance(required, list) else [])
            merged |= {**part, "properties": properties, "required": list(dict.fromkeys(listed))}
        merged.pop("allOf", None)
        return merged


def _own_kind(schema: _Schema) -> str | None:
    kind = schema.get("type")
    if isinstance(kind, list):
        kind = next((each for each in kind if each not in ("null", None)), "null")
    implied = "object" if schema.get("properties") else "array" if "items" in schema else None
    return kind or implied


def _is_file(schema: _Schema) -> bool:
    binary = schema.get("format") == "binary" or schema.get("type") == "file"
    return binary or schema.get("contentMediaType") == "application/octet-stream"


def _number(schema: _Schema, *, whole: bool) -> Any:
    """1, or the nearest that is allowed."""
    low, high = schema.get("minimum", -math.inf), schema.get("maximum", math.inf)
    # These are switches in OpenAPI 3.0, and numbers in 3.1.
    above, below = (schema.get(f"exclusive{end}", False) for end in ("Minimum", "Maximum"))
    above = low if above is True else -math.inf if above is False else above
    below = high if below is True else math.inf if below is False else below
    step, ends = schema.get("multipleOf") or 1, (max(low, above), min(high, below))
    near = [1, *filter(math.isfinite, ends)]
    candidates = [(math.ceil(each / step) + more) * step for each in near for more in (0, 1, -1)]
    if not whole and "multipleOf" not in schema:
        candidates.append(sum(ends) / 2)
    allowed = (each for each in candidates if low <= each <= high and above < each < below)
    return next((each for each in allowed if not whole or each == int(each)), NOTHING)


def _text(schema: _Schema, place: _Place) -> Any:
    form, least = schema.get("format"), int(schema.get("minLength", 0))
    if form in _DATES and "pattern" not in schema:
        return _DATES[form]
    secret = form == "password" or CREDENTIAL_NAME.search(place.name)
    if secret or "pattern" in schema or not place.any_text_will_do or least > _LONGEST_MADE_UP:
        return NOTHING
    if form or _is_file(schema):
        return _FORMATS.get(str(form), NOTHING)
    return "text".ljust(least, "s")[: schema.get("maxLength")]
