"""Say in OpenAPI 3's terms what an operation of Swagger 2 says."""

from collections.abc import Mapping, Sequence
from typing import Any

from stackmeter.importing.bodies import MULTIPART
from stackmeter.importing.requests import FORM

_STYLES = {"ssv": "spaceDelimited", "pipes": "pipeDelimited", "tsv": "tabDelimited"}


def upgraded_operation(
    document: Mapping[str, Any], operation: Mapping[str, Any], parameters: Sequence[Any]
) -> dict[str, Any]:
    """`parameters` are its own and its path's, with their references followed."""
    consumes, produces = (operation.get(k, document.get(k)) or [] for k in ("consumes", "produces"))
    scheme = (operation.get("schemes") or document.get("schemes") or ["https"])[0]
    host = f"{scheme}://{document['host']}" if document.get("host") else ""
    return {
        **operation,
        "servers": [{"url": f"{host}/{str(document.get('basePath') or '').lstrip('/')}"}],
        "parameters": [_parameter(p) for p in parameters if p["in"] not in ("body", "formData")],
        "requestBody": _body(parameters, consumes) or _form(parameters, consumes),
        "responses": {"200": {"content": dict.fromkeys(produces)}},
    }


def _parameter(given: Mapping[str, Any]) -> dict[str, Any]:
    """Its schema's keywords lie among its own."""
    own = {key: given[key] for key in ("name", "in", "required") if key in given}
    return own | _style(given) | {"schema": _schema(given)}


def _schema(given: Mapping[str, Any]) -> dict[str, Any]:
    example = {"example": given["x-example"]} if "x-example" in given else {}
    return {"allOf": [given.get("schema", {})], **given, **example}


def _style(given: Mapping[str, Any]) -> dict[str, Any]:
    form = given.get("collectionFormat", "csv")
    return {"explode": form == "multi"} | ({"style": _STYLES[form]} if form in _STYLES else {})


def _body(parameters: Sequence[Any], consumes: Sequence[str]) -> dict[str, Any] | None:
    for each in parameters:
        if each["in"] == "body":
            examples = each.get("x-examples") or {}
            content = {
                kind: {
                    "schema": each.get("schema", {}),
                    "example": examples.get(kind, each.get("x-example")),
                }
                for kind in consumes or ["application/json"]
            }
            return {"required": each.get("required"), "content": content}
    return None


def _form(parameters: Sequence[Any], consumes: Sequence[str]) -> dict[str, Any] | None:
    if not (fields := {each["name"]: each for each in parameters if each["in"] == "formData"}):
        return None
    uploads = any(each.get("type") == "file" for each in fields.values())
    kind = MULTIPART if uploads or (MULTIPART in consumes and FORM not in consumes) else FORM
    required = [name for name, each in fields.items() if each.get("required")]
    schema = {"properties": {k: _schema(v) for k, v in fields.items()}, "required": required}
    media = {"schema": schema, "encoding": {name: _style(each) for name, each in fields.items()}}
    return {"required": bool(required), "content": {kind: media}}
