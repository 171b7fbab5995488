"""Tell what kind of file a user has brought, by its content, and read it."""

import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from stackmeter.errors import StackmeterError
from stackmeter.importing.choices import Choices
from stackmeter.importing.curl.commands import is_curl, read_curl
from stackmeter.importing.documents import document_in, text_of
from stackmeter.importing.har import read_har
from stackmeter.importing.openapi.operations import read_openapi
from stackmeter.importing.parameters import Parameters
from stackmeter.importing.postman.collection import read_postman
from stackmeter.importing.requests import Imported
from stackmeter.jmeter.jmx import read_plan

_TAURUS_KEYS = {"execution", "~execution", "scenarios", "comparison", "included-configs"}
_OPENAPI_VERSION = re.compile(r"""(?m)(^|[{,])[ \t]*["']?(openapi|swagger)["']? *: +["']?\d""")


@dataclass(frozen=True)
class Script:
    """A JMeter plan."""

    path: Path


@dataclass(frozen=True)
class TaurusFile:
    path: Path
    config: dict[str, Any]


Source = Script | TaurusFile | Imported


def is_plan(path: Path) -> bool:
    with path.open("rb") as file:
        return b"<jmeterTestPlan" in file.read(4096) or path.suffix.lower() == ".jmx"


def read_source(path: Path, choices: Choices) -> Source:
    if not path.is_file():
        raise StackmeterError(f"There is no file {path}. Check its path.")
    if not is_plan(path):
        return read_text(str(path), text_of(path), choices, path)
    if choices.params:
        raise StackmeterError("A JMeter plan takes no --param. Set its properties with -J.")
    read_plan(path)
    return Script(path)


def read_text(name: str, text: str, choices: Choices, file: Path | None = None) -> Source:
    """`name` is what messages call it."""
    parameters = Parameters(choices.params)
    if text.lstrip().startswith("```"):
        raise StackmeterError(f"{name} is in a Markdown fence. Remove the lines with ```.")
    if text.count("\r\n") == text.count("\n"):  # saved on Windows
        text = text.replace("\r\n", "\n")
    try:
        if is_curl(text):
            source: Source = read_curl(name, text, parameters, choices.site)
        else:
            document = document_in(name, text, yaml_1_2=bool(_OPENAPI_VERSION.search(text)))
            source = _by_its_keys(name, file, document, choices, parameters)
    except (ValueError, RecursionError) as error:  # such as a URL that cannot be one
        reason = (
            error.reason if isinstance(error, UnicodeError) and hasattr(error, "reason") else error
        )
        raise StackmeterError(
            f"{name} has a value that cannot be read: {reason}. Mend it."
        ) from None
    if isinstance(source, Imported):
        notes = [*source.notes, *parameters.notes_on_unused()]
        return replace(source, notes=notes, params=choices.params)
    return source


def _by_its_keys(
    name: str, file: Path | None, document: object, choices: Choices, parameters: Parameters
) -> Source:
    keys = document if isinstance(document, dict) else {}
    if isinstance(keys.get("collection"), dict):  # as Postman's API gives it
        keys = keys["collection"]
    if "log" in keys:
        return read_har(name, keys["log"], choices.site, static=choices.static)
    if str(keys.get("openapi")).startswith("3") or str(keys.get("swagger")).startswith("2"):
        return read_openapi(name, file, keys, choices, parameters)
    if "item" in keys:
        return read_postman(name, file, keys, choices, parameters)
    if not _TAURUS_KEYS.isdisjoint(keys):
        return TaurusFile(file or Path(name), keys)
    if keys.keys() & {"swagger", "openapi", "swaggerVersion"}:
        raise StackmeterError(
            f"{name} is neither OpenAPI 3 nor Swagger 2. Convert it to one first."
        )
    if keys.keys() >= {"requests", "order"}:
        raise StackmeterError(f"{name} is a Postman collection of version 1. Export it as 2.1.")
    if keys.keys() >= {"name", "values"}:
        raise StackmeterError(
            f"{name} is a Postman environment. Give the collection, and each of these values as "
            "--param name=value."
        )
    raise StackmeterError(
        f"{name} is none of a JMeter plan, a Taurus file, a HAR, an OpenAPI or Swagger "
        "description, a Postman collection and a curl command. Give one of those."
    )
