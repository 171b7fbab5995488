"""Make the requests that Postman's runner would send, in its order. Scripts are not run."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

from stackmeter.config.problems import validated
from stackmeter.importing.bodies import Part, file_within, multipart, read_body, type_of_file
from stackmeter.importing.choices import Choices
from stackmeter.importing.parameters import Parameters, lacking
from stackmeter.importing.postman.format import Auth, Call, Item, Pair, Payload, Url
from stackmeter.importing.postman.variables import FUNCTIONS, VARIABLE, CollectionVariables
from stackmeter.importing.requests import (
    FORM,
    Body,
    Header,
    Imported,
    Request,
    as_javascript_sends,
    basic_login,
    body_of,
    with_defaults,
)
from stackmeter.importing.selection import ONLY_WITH_WRITES, READS, LeftOutError, Selection

_MALFORMED = "That part of the collection is not valid. Export it from Postman again."
_USUAL_HEADERS = [("Accept", "*/*"), ("Accept-Encoding", "gzip, deflate, br")]
_WITHOUT_BODY = ("GET", "HEAD", "COPY", "PURGE", "UNLOCK")
_RAW_TYPES = {"json": "application/json", "xml": "application/xml", "html": "text/html"}
_RAW_TYPES |= {"javascript": "application/javascript"}
_SETS_VARIABLE = re.compile(r"""\.set(?:\w+Variable)?\(\s*["'`]([^"'`]+)""")
_PRINTABLE = "".join(map(chr, range(0x21, 0x7F)))
_IN_A_PATH = _PRINTABLE.translate(dict.fromkeys(b'"<>`{}'))
_IN_A_QUERY = _PRINTABLE.translate(dict.fromkeys(b"\"<>'#"))


def read_postman(
    name: str, file: Path | None, document: object, choices: Choices, parameters: Parameters
) -> Imported:
    selection, seen = Selection(name), Counter[str]()
    chains = list(_chains([validated(Item, document, f"{name}: collection")]))
    scripted = {each for chain in chains for each in _SETS_VARIABLE.findall(chain[-1].script)}
    for chain in chains:
        label = " / ".join(" ".join(each.name.split()) for each in chain[1:] if each.name)
        if chain[-1].script:
            selection.note("Scripts and their tests are left out, in", label or "the collection")
        if not (call := chain[-1].request):
            continue
        label = label or f"{call.method} request"
        seen[label] += 1
        label += f" ({seen[label]})" if seen[label] > 1 else ""
        with selection.trying(label, malformed=_MALFORMED):
            if call.method.upper() not in READS and not choices.writes:
                raise LeftOutError(ONLY_WITH_WRITES)
            values = {
                each.key or each.id: each.value or ""
                for item in [*chain[1:], chain[0]]  # Postman itself reads only the collection's
                for each in _enabled(item.variable)
                if each.value or (each.key or each.id) not in scripted
            }
            maker = _Maker(
                chain, call, CollectionVariables(values, parameters), file and file.parent
            )
            selection.add(replace(maker.request(with_base=choices.with_base), label=label))
            for each in sorted(scripted.intersection(maker.variables.from_the_file)):
                selection.note("A script would change these, which keep their saved values", each)
    selection.keep_one_site(choices.site)
    return replace(selection.imported(), keeps_cookies=True, functions=FUNCTIONS)


def _chains(chain: list[Item]) -> Iterator[list[Item]]:
    """Each item, after the collection and the folders that hold it."""
    yield chain
    for item in chain[-1].item:
        yield from _chains([*chain, item])


def _enabled(pairs: Sequence[Pair]) -> list[Pair]:
    return [each for each in pairs if not each.disabled]


@dataclass(frozen=True)
class _Maker:
    chain: Sequence[Item]
    call: Call
    variables: CollectionVariables
    folder: Path | None

    def request(self, *, with_base: bool) -> Request:
        filled, method = self.variables.filled, self.call.method.upper()
        behaviour = {key: value for item in self.chain for key, value in item.behaviour.items()}
        url = self._url(self.call.url, with_base=with_base)
        named = (each for each in _enabled(self.call.header) if each.key)
        headers = [(filled(each.key), filled(each.value or "").strip()) for each in named]
        if login := self._login():
            place, (key, value) = login
            if place == "query":
                url += f"{'&' if '?' in url else '?'}{_in_query(key)}={_in_query(value)}"
            else:
                headers = with_defaults([(key, value)], headers)
        kind, body = None, None
        if method not in _WITHOUT_BODY or behaviour.get("disableBodyPruning"):
            kind, body = self._body(self.call.body)
        if self.variables.lacking:
            raise lacking(self.variables.lacking)
        if kind and kind.startswith("multipart/"):  # only this one names the boundary
            headers = with_defaults([("Content-Type", kind)], headers)
        switched_off = behaviour.get("disabledSystemHeaders") or {}
        usual = [*_USUAL_HEADERS, *([("Content-Type", kind)] if kind else [])]
        headers = with_defaults(headers, [h for h in usual if not switched_off.get(h[0].lower())])
        follows = behaviour.get("followRedirects", True) is not False
        return Request(method, url, list(map(as_javascript_sends, headers)), body, follows)

    def _url(self, url: Url, *, with_base: bool) -> str:
        written = url.raw.strip()
        if url.host or url.path:  # Postman goes by the parts, where it has them
            written = (url.protocol and f"{url.protocol}://") + ".".join(url.host)
            written += (url.port and f":{url.port}") + "".join(f"/{each}" for each in url.path)
        if not written:
            raise LeftOutError("It has no URL. Give it one in Postman, and export again.")
        address, mark, query = self._addressed(written, with_base).partition("#")[0].partition("?")
        queries = [quote(query, _IN_A_QUERY)] if mark else []
        for each in _enabled(url.query) if url.host or url.path else ():
            texts = [each.key] if each.value is None else [each.key, each.value]
            # An & that comes from a variable is not encoded.
            filled = (self.variables.filled(text.replace("&", "%26")) for text in texts)
            key, *value = (quote(text, _IN_A_QUERY) for text in filled)
            queries.append("=".join([key.replace("=", "%3D"), *value]))
        bare = Request("GET", address)
        path = re.sub(r"(?<=/):([^/.]+)", lambda name: self._in_path(name[1], url), bare.path)
        start = address.removesuffix(bare.path)
        return start + quote(path, _IN_A_PATH) + ("?" + "&".join(queries) if queries else "")

    def _addressed(self, written: str, with_base: bool) -> str:
        """The address needs no value, since each target's takes its place."""
        start = re.match(r"((?:[^/?]*://)?[^/?]*)(.*)", written, re.DOTALL)
        assert start  # it matches any text
        rest = self.variables.filled(start[2])
        if not all(map(self.variables.knows, VARIABLE.findall(start[1]))):
            # In {{base}}items, the variable ends with the slash.
            glued = re.fullmatch(r"\{\{[^{}]+\}\}(\w[^{}]*)", start[1])
            return "/" + (glued[1] + rest if glued else rest.removeprefix("/"))
        base = self.variables.filled(start[1])
        if base and not base.startswith("/") and "://" not in base:
            base = f"http://{base}"
        if base and not re.match(r"(?i)https?://|/", base):
            raise LeftOutError("Only HTTP requests can be measured.")
        return (base if with_base else base.removesuffix(urlsplit(base).path)) + rest

    def _in_path(self, name: str, url: Url) -> str:
        saved = next((each.value for each in url.variable if (each.key or each.id) == name), None)
        # A collection that was made from OpenAPI has <integer> and the like for its values.
        saved = None if re.fullmatch(r"<\w+>", saved or "") else saved
        value = self.variables.given(name) or self.variables.filled(saved or "", may_be_empty=False)
        if not (value or saved):
            self.variables.lacking.append(name)
        return value.replace("?", "%3F").replace("#", "%23")

    def _login(self) -> tuple[str, Header] | None:
        """Where it goes, and its name and value. The nearest that does not inherit applies."""
        each = [*(item.auth for item in self.chain), self.call.auth]
        auth = next((one for one in reversed(each) if one.type != "inherit"), Auth(type="noauth"))

        def setting(key: str, *, needed: bool = True) -> str:
            """An export often has its secrets blanked."""
            written = auth.settings.get(key) or (f"{{{{{key}}}}}" if needed else "")
            return self.variables.filled(written, may_be_empty=False)

        match auth.type:
            case "noauth":
                return None
            case "basic":
                login = f"{setting('username')}:{setting('password', needed=False)}"
                return "header", basic_login(login)
            case "bearer":
                return "header", ("Authorization", f"Bearer {setting('token')}")
            case "apikey":
                return auth.settings.get("in", "header"), (setting("key"), setting("value"))
            case "oauth2" if auth.settings.get("addTokenTo") == "queryParams":
                return "query", ("access_token", setting("accessToken"))
            case "oauth2":
                prefix = auth.settings.get("headerPrefix", "Bearer").strip()
                return "header", ("Authorization", f"{prefix} {setting('accessToken')}".strip())
        raise LeftOutError(
            f"A login by {auth.type} is worked out for each request, and cannot be imported. Use "
            "a bearer token or an API key, or set it up in a .jmx plan."
        )

    def _body(self, payload: Payload) -> tuple[str | None, Body | None]:
        """With its type."""
        filled = self.variables.filled
        match "" if payload.disabled else payload.mode:
            case "raw" if payload.raw:
                language = (payload.options.get("raw") or {}).get("language")
                text = filled(payload.raw)
                text = _without_comments(text) if language == "json" else text
                return _RAW_TYPES.get(str(language), "text/plain"), text
            case "urlencoded" if fields := _enabled(payload.urlencoded):
                pairs = ((filled(each.key), filled(each.value or "")) for each in fields)
                return FORM, "&".join(f"{quote(k, '')}={quote(v, '')}" for k, v in pairs)
            case "formdata" if fields := _enabled(payload.formdata):
                return multipart([part for each in fields for part in self._parts(each)])
            case "file" if payload.file.get("content"):
                return "text/plain", str(payload.file["content"])
            case "file":
                name = str(payload.file.get("src") or "")
                return type_of_file(name), body_of(self._read(name))
            case "graphql" if payload.graphql:
                return "application/json", self._graphql(payload.graphql)
            case "" | "none" | "raw" | "urlencoded" | "formdata" | "graphql":
                return None, None
        raise LeftOutError(f"A body of the mode {payload.mode} is not known. Make it raw.")

    def _parts(self, field: Pair) -> Iterator[Part]:
        name = self.variables.filled(field.key)
        if field.type != "file":
            yield Part(name, self.variables.filled(field.value or ""), None, field.content_type)
            return
        for file in [field.src] if isinstance(field.src, str) else field.src or [""]:
            yield Part(name, self._read(file), Path(file).name, field.content_type)

    def _read(self, name: str) -> bytes:
        if not name:
            raise LeftOutError("The collection names no file to upload. Choose one in Postman.")
        return read_body(file_within(self.folder, self.folder, name))

    def _graphql(self, given: dict[str, Any]) -> str:
        """Its variables are JSON already."""
        texts = {
            key: json.dumps(self.variables.filled(str(given[key])), ensure_ascii=False)
            for key in ("query", "operationName")
            if given.get(key)
        }
        if variables := given.get("variables"):
            text = variables if isinstance(variables, str) else json.dumps(variables)
            texts["variables"] = self.variables.filled(text)
        return "{" + ",".join(f'"{key}":{text}' for key, text in texts.items()) + "}"


def _in_query(text: str) -> str:
    return quote(text, _IN_A_QUERY).replace("&", "%26")


def _without_comments(text: str) -> str:
    """Postman lets JSON have them, and does not send them."""
    comment = r'("(?:\\.|[^"\\])*+")|//[^\r\n]*|/\*(?s:.*?)\*/'
    return re.sub(comment, lambda found: found[1] or "", text)
