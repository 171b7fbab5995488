"""The parts of a collection that bear on what is sent. Many have a short form, and may be null."""

import json
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator


def _text(value: object) -> object:
    """As JavaScript would write it."""
    return value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))


Text = Annotated[str, BeforeValidator(_text)]


class _Lenient(BaseModel):
    model_config = ConfigDict(extra="ignore")

    @model_validator(mode="before")
    @classmethod
    def _long_form(cls, given: Any) -> Any:
        if isinstance(given, str):
            return cls.from_text(given)
        return (
            {k: v for k, v in given.items() if v is not None} if isinstance(given, dict) else given
        )

    @classmethod
    def from_text(cls, text: str) -> object:
        return text


class Pair(_Lenient):
    """A header, a variable, or a field of a query or a form."""

    key: Text = ""
    id: Text = ""  # names a variable in version 2.0
    value: Text | None = None
    disabled: bool = False
    type: str = "text"
    src: list[str] | str = []
    content_type: str | None = Field(None, alias="contentType")

    @classmethod
    def from_text(cls, text: str) -> object:
        key, _, value = text.partition(":")
        return {"key": key.strip(), "value": value.strip()}


def _lines(value: object) -> object:
    return value.splitlines() if isinstance(value, str) else value


def _steps(value: object) -> object:
    if isinstance(value, list):
        return [each.get("value") or "" if isinstance(each, dict) else each or "" for each in value]
    return [value.removeprefix("/")] if isinstance(value, str) else value


class Url(_Lenient):
    raw: str = ""
    protocol: str = ""
    host: Annotated[list[Text], BeforeValidator(_steps)] = []
    port: Text = ""
    path: Annotated[list[Text], BeforeValidator(_steps)] = []
    query: list[Pair] = []
    variable: list[Pair] = []

    @classmethod
    def from_text(cls, text: str) -> object:
        return {"raw": text}


class Payload(_Lenient):
    mode: str = ""
    disabled: bool = False
    raw: Text = ""
    urlencoded: list[Pair] = []
    formdata: list[Pair] = []
    file: dict[str, Any] = {}
    graphql: dict[str, Any] = {}
    options: dict[str, Any] = {}


class Auth(_Lenient):
    model_config = ConfigDict(extra="allow")

    type: str = "inherit"

    @property
    def settings(self) -> dict[str, str]:
        """A mapping in version 2.0, and a list in 2.1."""
        given = (self.model_extra or {}).get(self.type) or {}
        pairs = (
            given.items()
            if isinstance(given, dict)
            else ((p["key"], p.get("value")) for p in given)
        )
        return {key: str(_text(value)) for key, value in pairs if value is not None}


class Call(_Lenient):
    method: str = "GET"
    url: Url = Url()
    header: Annotated[list[Pair], BeforeValidator(_lines)] = []
    body: Payload = Payload()
    auth: Auth = Auth()

    @classmethod
    def from_text(cls, text: str) -> object:
        return {"url": text}


class _Script(_Lenient):
    exec: Annotated[list[str | None], BeforeValidator(_lines)] = []
    src: Any = None

    @classmethod
    def from_text(cls, text: str) -> object:
        return {"exec": text}


class _Event(_Lenient):
    script: _Script = _Script()
    disabled: bool = False


class Item(_Lenient):
    """The collection, a folder or a request."""

    name: Text = ""
    item: list["Item"] = []
    request: Call | None = None
    variable: list[Pair] = []
    auth: Auth = Auth()
    event: list[_Event] = []
    behaviour: dict[str, Any] = Field({}, alias="protocolProfileBehavior")

    @property
    def script(self) -> str:
        scripts = (each.script for each in self.event if not each.disabled)
        lines = (line for each in scripts for line in [*each.exec, each.src and "elsewhere"])
        return "\n".join(filter(None, lines)).strip()
