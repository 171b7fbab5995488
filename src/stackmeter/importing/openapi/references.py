"""Follow `$ref`, within a description and to the files in its folder. Nothing is fetched."""

import json
import re
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from referencing import Registry, Resource
from referencing.exceptions import Unresolvable

from stackmeter.errors import StackmeterError
from stackmeter.importing.bodies import file_within
from stackmeter.importing.documents import as_typed, document_in, text_of
from stackmeter.importing.selection import LeftOutError

_LONGEST_CHAIN = 100


class _Reference(str):
    """It remembers the file that it is written in, wherever its mapping is merged to."""

    file: Path | None


class References:
    def __init__(self, path: Path | None, document: Any) -> None:
        """`path` is None for standard input."""
        root = path and path.parent.resolve() / path.name
        self._folder = root and root.parent
        self._documents: dict[Path | None, Any] = {root: _marked(document, root)}
        self._found: dict[tuple[Path | None, str], Any] = {}

    def resolved(self, item: Any) -> Any:
        """Keys beside a `$ref` add to what it names."""
        for _ in range(_LONGEST_CHAIN):
            if not (isinstance(item, dict) and isinstance(item.get("$ref"), _Reference)):
                return item
            found = self._target(item["$ref"])
            beside = {key: value for key, value in item.items() if key != "$ref"}
            item = found | beside if beside and isinstance(found, dict) else found
        raise LeftOutError("Its references go round in a circle. Make one of them a definition.")

    def external_text(self, reference: Any) -> str:
        """Of an example's `externalValue`."""
        try:
            return text_of(self._file(reference, reference))
        except StackmeterError as error:
            raise LeftOutError(str(error)) from None

    def _target(self, reference: _Reference) -> Any:
        if (key := (reference.file, str(reference))) not in self._found:
            name, _, pointer = reference.partition("#")
            document = self._document(self._file(reference, name) if name else reference.file)
            resolver = Registry[Any]().with_resource("", Resource.opaque(document)).resolver()
            try:
                self._found[key] = resolver.lookup(f"#{pointer}").contents
            except (Unresolvable, ValueError, TypeError):
                raise LeftOutError(f"There is nothing at {reference}. Mend that $ref.") from None
        return self._found[key]

    def _file(self, reference: _Reference, name: str) -> Path:
        if re.match(r"[A-Za-z][\w+.-]*:|//", name):
            raise LeftOutError(
                f"{name.partition('?')[0]} is not fetched. Save it in the description's folder, "
                "and refer to that file."
            )
        return file_within(self._folder, reference.file and reference.file.parent, unquote(name))

    def _document(self, file: Path | None) -> Any:
        if file and file not in self._documents:
            try:
                read = document_in(file.name, text_of(file), yaml_1_2=True)
                self._documents[file] = _marked(read, file)
            except StackmeterError as error:
                self._documents[file] = LeftOutError(str(error))
        if isinstance(document := self._documents[file], LeftOutError):
            raise document
        return document


def _marked(document: Any, file: Path | None) -> Any:
    """In place. Keys become text too, as OpenAPI requires."""
    pending, seen = [document], set[int]()
    while pending:
        item = pending.pop()
        if not isinstance(item, dict | list) or id(item) in seen:  # an alias
            continue
        seen.add(id(item))
        if isinstance(item, dict):
            if not all(isinstance(key, str) for key in item):
                pairs = [(as_typed(key), value) for key, value in item.items()]
                item.clear()
                item.update((k if isinstance(k, str) else json.dumps(k), v) for k, v in pairs)
            for key in ("$ref", "externalValue"):
                if isinstance(item.get(key), str):
                    item[key] = _Reference(item[key])
                    item[key].file = file
        pending += item.values() if isinstance(item, dict) else item
    return document
