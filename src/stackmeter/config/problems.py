"""Validate what a user wrote, and explain every mistake in it by the key's path."""

import re
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from stackmeter.errors import StackmeterError

Model = TypeVar("Model", bound=BaseModel)
_Location = tuple[int | str, ...]

_IN_YAML_WORDS = {
    "missing": "this key is required",
    "model_type": "should be a mapping of keys to values",
    "dict_type": "should be a mapping of keys to values",
    "list_type": "should be a list",
}


def validated(model: type[Model], data: object, where: str) -> Model:
    """`data` as a `model`. `where` is its own key path, such as `comparison`, or its file."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        lines = dict.fromkeys(
            f"{_place(where, _written_path(data, problem))}: {_explain(model, problem)}"
            for problem in error.errors()
        )
        # The cause is left out because it repeats the input, which may hold secrets.
        raise StackmeterError("\n".join(lines)) from None


def suggestion(wrong: str, valid: Iterable[str]) -> str:
    """A sentence with the nearest valid word, or with all of them when none is near."""
    choices = sorted(set(valid))
    nearest = get_close_matches(wrong.lower(), choices, n=1)
    return f"Did you mean {nearest[0]}?" if nearest else f"Choose from: {', '.join(choices)}."


def _explain(model: type[BaseModel], problem: ErrorDetails) -> str:
    if problem["type"] == "extra_forbidden":
        *parents, key = problem["loc"]
        return f"unknown key. {suggestion(str(key), _keys_at(model, tuple(parents)))}"
    message = problem["msg"].removeprefix("Value error, ").removeprefix("Input ")
    return _IN_YAML_WORDS.get(problem["type"], message)


def _place(where: str, path: str) -> str:
    is_key_path = re.fullmatch(r"[\w.\[\]-]*", where) and not where.endswith((".yml", ".yaml"))
    if is_key_path or not path:
        return (where + path).removeprefix(".")
    return f"{where}: {path.removeprefix('.')}"


def _written_path(data: Any, problem: ErrorDetails) -> str:
    """The location without the steps that pydantic adds for unions and converted values."""
    path = ""
    for step in problem["loc"]:
        if isinstance(data, dict) and step in data:
            path, data = f"{path}.{step}", data[step]
        elif isinstance(data, list) and isinstance(step, int) and step < len(data):
            path, data = f"{path}[{step}]", data[step]
    return f"{path}.{problem['loc'][-1]}" if problem["type"] == "missing" else path


def _keys_at(model: type[BaseModel], location: _Location) -> list[str]:
    models = [model]
    for step in location:
        inner = [found for outer in models for found in _models_in(_fields(outer).get(step))]
        models = inner or models
    return [str(key) for found in models for key in _fields(found)]


def _fields(model: type[BaseModel]) -> dict[int | str, object]:
    return {field.alias or name: field.annotation for name, field in model.model_fields.items()}


def _models_in(annotation: object) -> Iterator[type[BaseModel]]:
    for argument in get_args(annotation):
        yield from _models_in(argument)
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
