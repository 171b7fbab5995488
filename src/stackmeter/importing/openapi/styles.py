"""Write a value in the style that its parameter or its body's media type asks for."""

import json
from collections.abc import Callable, Mapping
from typing import Any
from urllib.parse import quote

from stackmeter.importing.bodies import MULTIPART, Part, multipart
from stackmeter.importing.requests import FORM, Body
from stackmeter.importing.selection import LeftOutError

_MOST_CHARACTERS = 1_000_000  # of an example, since YAML's aliases can multiply
_DELIMITERS = {"spaceDelimited": " ", "pipeDelimited": "|", "tabDelimited": "\t"}
_RESERVED = ":/?[]@!$&'()*+,;=%"
_FOR_A_RANGE = {"*/*": "application/json", "application/*": "application/json"}
_FOR_A_RANGE |= {"application/*+json": "application/json", "text/*": "text/plain"}


def styled(parameter: Mapping[str, Any], value: Any) -> str:
    """What takes its place in the path, its part of the query or the cookies, or its header."""
    place = parameter["in"]
    style = parameter.get("style", "form" if place in ("query", "cookie") else "simple")
    explode = parameter.get("explode", style == "form") or style == "deepObject"
    encoded = _encoder(parameter)
    name, delimiter = encoded(str(parameter["name"])), _DELIMITERS.get(style)
    pairs: list[tuple[str | None, str]]  # None stands for the parameter's own name
    if isinstance(value, dict) and explode:
        deep = style == "deepObject"
        keys = (f"{parameter['name']}[{key}]" if deep else key for key in value)
        pairs = [
            (encoded(k), encoded(text_of(v))) for k, v in zip(keys, value.values(), strict=True)
        ]
    else:
        flat = [x for pair in value.items() for x in pair] if isinstance(value, dict) else value
        items = [encoded(text_of(each)) for each in (flat if isinstance(flat, list) else [flat])]
        joined = (encoded(delimiter) if delimiter else ",").join(items)
        pairs = [(None, each) for each in (items if explode else [joined])]
    if place in ("query", "cookie"):
        return ("&" if place == "query" else "; ").join(f"{k or name}={v}" for k, v in pairs)
    if style == "matrix":
        return "".join(f";{key or name}{text and '=' + text}" for key, text in pairs)
    texts = [f"{key}={text}" if key else text for key, text in pairs]
    return "." + ".".join(texts) if style == "label" else ",".join(texts)


def _encoder(parameter: Mapping[str, Any]) -> Callable[[str], str]:
    if parameter["in"] == "header":
        return str
    safe = {"cookie": "!#$&'()*+/:<=>?@[]^`{|}", "path": ":@"}.get(parameter["in"], "")
    return lambda text: quote(text, _RESERVED if parameter.get("allowReserved") else safe)


def is_json(media_type: str) -> bool:
    return _FOR_A_RANGE.get(bare := _bare(media_type), bare).endswith(("/json", "+json"))


def _bare(media_type: str) -> str:
    return media_type.partition(";")[0].strip().lower()


def body_in(
    media_type: str, media: Mapping[str, Any], value: Any, files: list[str]
) -> tuple[str, Body] | None:
    """With its Content-Type. None where `value` cannot be written as that type."""
    kind, encodings = _FOR_A_RANGE.get(media_type, media_type), media.get("encoding") or {}
    if is_json(kind):
        return kind, value if _is_json_text(value) else as_json(value)
    if _bare(kind) == FORM and isinstance(value, dict):
        fields = ((encodings.get(k, {}) | {"name": k, "in": "query"}, v) for k, v in value.items())
        return kind, "&".join(filter(None, (styled(*field) for field in fields)))
    if _bare(kind) == MULTIPART and isinstance(value, dict):
        parts = [
            Part(name, text_of(item), name if name in files else None, _type(item, encodings, name))
            for name, given in value.items()
            for item in (given if isinstance(given, list) else [given])
        ]
        return multipart(parts, kind)
    if isinstance(value, dict | list) or "*" in kind or kind.startswith("multipart/"):
        return None
    return kind, text_of(value)


def _type(value: Any, encodings: Mapping[str, Any], name: str) -> str | None:
    stated = str(encodings.get(name, {}).get("contentType", "")).partition(",")[0]
    return stated or ("application/json" if isinstance(value, dict | list) else None)


def _is_json_text(value: Any) -> bool:
    """Authors often give a JSON example as one string."""
    try:
        return isinstance(value, str) and isinstance(json.loads(value), dict | list | str)
    except ValueError:
        return False


def text_of(value: Any) -> str:
    return value if isinstance(value, str) else "" if value is None else as_json(value)


def as_json(value: Any) -> str:
    pieces, size = [], 0
    for piece in json.JSONEncoder(ensure_ascii=False, allow_nan=False).iterencode(value):
        pieces.append(piece)
        if (size := size + len(piece)) > _MOST_CHARACTERS:
            raise LeftOutError(f"An example is over {_MOST_CHARACTERS:,} characters. Shorten it.")
    return "".join(pieces)
