"""Make a request for each operation of a description."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

from stackmeter.errors import StackmeterError
from stackmeter.importing.choices import Choices
from stackmeter.importing.documents import as_typed
from stackmeter.importing.openapi.references import References
from stackmeter.importing.openapi.styles import as_json, body_in, is_json, styled
from stackmeter.importing.openapi.swagger import upgraded_operation
from stackmeter.importing.openapi.values import NOTHING, RunawayError, SchemaValues
from stackmeter.importing.parameters import Parameters, lacking
from stackmeter.importing.requests import Body, Imported, Request, in_utf8, stand_in
from stackmeter.importing.selection import ONLY_WITH_WRITES, READS, LeftOutError, Selection

_METHODS = ("get", "head", "post", "put", "patch", "delete", "options", "trace", "query")
_RESERVED_HEADERS = ("accept", "content-type", "authorization")
_MALFORMED = "That part of the description is not valid. An OpenAPI validator will say why."
_MOST_RUNAWAYS = 10

_Filled = list[tuple[Mapping[str, Any], Any]]  # parameters, each with its value


def read_openapi(
    name: str, file: Path | None, document: Any, choices: Choices, parameters: Parameters
) -> Imported:
    selection, references = Selection(name), References(file, document)
    if not isinstance(paths := references.resolved(document.get("paths")), dict):
        raise StackmeterError(f"{name} has no `paths`, so there is nothing to request.")
    description = _Description(document, references, choices, parameters, selection, {})
    for path, given in paths.items():
        if not path.startswith("x-"):
            with description.trying(path):
                description.add_path(path, references.resolved(given) or {})
    if document.get("webhooks"):
        selection.note("Webhooks are left out, since it is the service that sends them.")
    selection.keep_one_site(choices.site)
    selection.requests = [replace(each, url=each.path_and_query) for each in selection.requests]
    return replace(selection.imported(), wanted=description.wanted)


@dataclass
class _Description:
    document: Mapping[str, Any]
    references: References
    choices: Choices
    parameters: Parameters
    selection: Selection
    wanted: dict[str, str]
    runaways: int = 0

    @property
    def is_swagger(self) -> bool:
        return "swagger" in self.document

    @contextmanager
    def trying(self, name: str) -> Iterator[None]:
        with self.selection.trying(name, malformed=_MALFORMED):
            try:
                yield
            except RunawayError as error:
                self.runaways += 1
                if self.runaways > _MOST_RUNAWAYS:
                    raise StackmeterError(
                        f"{self.selection.source} is refused, since over {_MOST_RUNAWAYS} of its "
                        f"operations are like {name}. {error}"
                    ) from None
                raise

    def add_path(self, path: str, item: Mapping[str, Any]) -> None:
        operations = {k.upper(): v for k, v in item.items() if k.lower() in _METHODS}
        operations |= item.get("additionalOperations", {})
        if not operations:
            raise LeftOutError("It has no operation, such as `get`.")
        for method, operation in operations.items():
            with self.trying(f"{method} {path}"):
                if method not in READS and not self.choices.writes:
                    raise LeftOutError(ONLY_WITH_WRITES)
                self._add(method, path, self._whole(item, operation or {}))

    def _whole(self, item: Mapping[str, Any], given: Any) -> Mapping[str, Any]:
        """An operation with all that it inherits."""
        resolved = self.references.resolved
        operation = resolved(given)
        listed = [p for each in (item, operation) for p in resolved(each.get("parameters")) or ()]
        parameters = list({(p["in"], p["name"]): p for p in map(resolved, listed)}.values())
        operation = {"security": self.document.get("security"), **operation}
        if self.is_swagger:
            return upgraded_operation(self.document, operation, parameters)
        servers = operation.get("servers") or item.get("servers") or self.document.get("servers")
        return operation | {"parameters": parameters, "servers": resolved(servers)}

    def _add(self, method: str, path: str, operation: Mapping[str, Any]) -> None:
        label, values = f"{method} {path}", SchemaValues(self.references, self.parameters, path)
        self._refuse_streams(operation)
        logins = list(self._logins(operation["security"] or []))
        filled = [*self._filled(path, operation["parameters"], logins, values), *logins]
        if method not in READS:  # it would change or delete whatever has that id
            values.lacking += [name for name in values.made_up if f"{{{name}}}" in path]
        typed_body = self._body(self.references.resolved(operation.get("requestBody")), values)
        if values.lacking:
            raise lacking(values.lacking)
        texts = defaultdict[str, dict[str, str]](dict)
        for parameter, value in filled:
            texts[parameter["in"]][str(parameter["name"])] = styled(parameter, value)
        url = self._base(operation["servers"]) + _path_with(path, texts["path"])
        if query := "&".join(filter(None, texts["query"].values())):
            url += ("&" if "?" in url else "?") + query
        headers = {"Content-Type": typed_body[0]} if typed_body else {}
        headers |= {k: v for k, v in texts["header"].items() if k.title() not in headers}
        headers |= {"Cookie": "; ".join(texts["cookie"].values())} if texts["cookie"] else {}
        body = typed_body[1] if typed_body else None
        self.selection.add(
            Request(method, url, [*map(in_utf8, headers.items())], body, label=label)
        )
        for name in values.made_up:
            self.selection.note(
                "These have no example, so their values are made up from their schemas, unless you "
                "give --param NAME=VALUE",
                name,
            )

    def _refuse_streams(self, operation: Mapping[str, Any]) -> None:
        answers = self.references.resolved(operation.get("responses")) or {}
        for status, given in answers.items():
            try:
                answer = self.references.resolved(given) if status.startswith("2") else None
            except LeftOutError:  # the request does not depend on it
                continue
            if isinstance(answer, dict) and [*(answer.get("content") or ())] == [
                "text/event-stream"
            ]:
                raise LeftOutError("An answer that never ends cannot be timed.")

    def _filled(
        self, path: str, described: list[Any], logins: _Filled, values: SchemaValues
    ) -> _Filled:
        in_path = {each["name"] for each in described if each["in"] == "path"}
        names = [name for name in re.findall(r"\{(.*?)\}", path) if name not in in_path]
        taken = {(each["in"], each["name"].lower()) for each, _ in logins}
        filled: _Filled = []
        for parameter in [*described, *({"name": name, "in": "path"} for name in names)]:
            place, name = parameter["in"], str(parameter["name"])
            if place not in ("path", "query", "header", "cookie"):
                raise LeftOutError(f"A parameter cannot be `in: {place}`. Mend the description.")
            if (place, name.lower()) in taken:
                continue
            if place == "header" and name.lower() in _RESERVED_HEADERS and not self.is_swagger:
                self.selection.note("OpenAPI ignores these as parameters, so give -H for", name)
                continue
            kind, media = next(iter(parameter.get("content", {}).items()), ("", parameter))
            if (value := values.of_parameter(parameter, media)) is not NOTHING:
                filled.append((parameter, as_json(value) if is_json(kind) else value))
        return filled

    def _body(self, described: Any, values: SchemaValues) -> tuple[str, Body] | None:
        """With its type: JSON if it may be, or else the first that can be written."""
        content = (described or {}).get("content") or {}
        lacking_before, made_up_before = list(values.lacking), list(values.made_up)
        lacked: list[str] = []
        for kind in sorted(content, key=lambda kind: not is_json(kind)):
            media = self.references.resolved(content[kind]) or {}
            value = values.of_body(media)
            complete = values.lacking == lacking_before and value is not NOTHING
            if complete and (written := body_in(kind, media, value, values.files_in(media))):
                return written
            lacked = lacked or values.lacking[len(lacking_before) :]
            values.lacking, values.made_up = list(lacking_before), list(made_up_before)
        if content and not lacked:
            raise LeftOutError(
                f"A body of type {next(iter(content))} cannot be made from a schema. Give it an "
                "`example` that is text, or --param body=TEXT"
            )
        values.lacking += lacked
        return None

    def _logins(self, requirements: list[Mapping[str, Any]]) -> Iterator[tuple[Any, str]]:
        """By the first of the ways that it allows, unless it also allows none."""
        resolved = self.references.resolved
        for name in requirements[0] if requirements and all(requirements) else ():
            components = resolved(self.document.get("components")) or {}
            schemes = self.document.get("securityDefinitions") or components["securitySchemes"]
            scheme = resolved(resolved(schemes)[name])
            way = str(scheme.get("scheme") or scheme["type"]).lower()
            header = {"in": "header", "name": "Authorization"}
            if scheme["type"] == "apiKey":
                yield {"in": scheme["in"], "name": scheme["name"]}, self._stand_in("API_KEY", name)
            elif way == "basic":
                yield header, f"Basic {self._stand_in('BASIC_CREDENTIALS', name)}"
            elif way in ("digest", "negotiate", "ntlm", "mutualtls"):
                raise LeftOutError(
                    f"A login by {way} cannot be imported. Set it up in a .jmx plan."
                )
            else:
                word = (
                    scheme["scheme"] if scheme["type"] == "http" and way != "bearer" else "Bearer"
                )
                yield header, f"{word} {self._stand_in('API_TOKEN', name)}"

    def _stand_in(self, variable: str, scheme: str) -> str:
        while self.wanted.setdefault(variable, stand_in(scheme)) != stand_in(scheme):
            variable += "_2"
        return stand_in(scheme)

    def _base(self, servers: Any) -> str:
        """The first server's address, and its path unless the targets have their own."""
        server: Mapping[str, Any] = servers[0] if servers else {"url": ""}

        def variable(name: re.Match[str]) -> str:
            default = as_typed((server.get("variables") or {}).get(name[1], {}).get("default"))
            if (value := self.parameters.get(name[1]) or default) is None:
                raise lacking([name[1]])
            return str(value)

        written = re.sub(r"\{(.*?)\}", variable, server["url"])
        # A host with no scheme is a common slip.
        url = urlsplit(f"//{written}" if re.match(r"[\w-]+(\.\w|:\d)", written) else written)
        path = url.path.strip("/.") if self.choices.with_base else ""
        return (f"{url.scheme or 'https'}://{url.netloc}" if url.netloc else "") + (
            path and f"/{path}"
        )


def _path_with(template: str, texts: Mapping[str, str]) -> str:
    """A path may end in a fragment, which only tells two operations apart."""
    pieces = re.split(r"\{(.*?)\}", "/" + template.partition("#")[0].removeprefix("/"))
    return "".join(
        texts[piece] if number % 2 else quote(piece, "/%:@!$&'()*+,;=?")
        for number, piece in enumerate(pieces)
    )
