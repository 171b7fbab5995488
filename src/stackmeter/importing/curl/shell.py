"""The words that bash would give to each curl command of a script. Nothing is run.

shfmt parses the script. What is left to do here is the removal of quotes, and variables.
"""

import json
import os
import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from stackmeter.errors import StackmeterError
from stackmeter.importing.bodies import read_body
from stackmeter.importing.parameters import Parameters
from stackmeter.importing.requests import bytes_of, stand_in
from stackmeter.importing.selection import LeftOutError, Selection
from stackmeter.tools.toolbox import require

MAX_SCRIPT_CHARACTERS = 20_000_000

_Node = dict[str, Any]  # of shfmt's syntax tree

_RETURN = "\U0010fffd"  # stands for a carriage return, which shfmt would drop before a line feed
_STAND_INS = {0x80: 0x10FFFB, 0x81: 0x10FFFC}  # shfmt keeps those two for marks of its own
_STOOD_FOR = {ord(_RETURN): ord("\r")} | {ours: theirs for theirs, ours in _STAND_INS.items()}
_OPERATORS = {12: "||", 65: "<", 71: "<<", 72: "<<-", 73: "<<<", 83: "-", 84: ":-"}  # its numbers
_BRACES = re.compile(r"\{[^{}]*(,|\.\.)[^{}]*\}")
_C_ESCAPE = re.compile(
    rb"(?s)\\(?:([0-7]{1,3})|x(H{1,2})|u([dD][89abAB]HH)\\u([dD][c-fC-F]HH)|u(H{1,4})|U(H{1,8})"
    rb"|c(.)|(.))".replace(b"H", b"[0-9a-fA-F]")
)
_C_LETTERS = dict(zip(b"abeEfnrtv\\'\"?", b"\a\b\x1b\x1b\f\n\r\t\v\\'\"?", strict=True))


@dataclass(frozen=True)
class Command:
    name: str  # where it is, for messages
    words: list[str]  # after `curl`
    stdin: bytes | None


class ShellReader:
    def __init__(self, selection: Selection, parameters: Parameters) -> None:
        self.wanted: dict[str, str] = {}  # stand-ins for the variables that are not set
        self.from_environment: dict[str, str] = {}
        self._selection = selection
        self._parameters = parameters
        self._expanded_characters = 0
        self._assigned: dict[str, str | LeftOutError] = {}

    def curl_commands(self, script: str) -> Iterator[Command]:
        for statement in _syntax_tree(script).get("Stmts", []):
            yield from self._statement(statement)

    def _statement(self, statement: _Node) -> Iterator[Command]:
        command, line = statement.get("Cmd", {}), f"line {statement['Pos']['Line']}"
        if statement.get("Background"):
            self._selection.note(
                "A & outside quotes ends the command, as it does in bash, on", line
            )
        with self._selection.trying(f"the command on {line}"):
            match command.get("Type"):
                case "BinaryCmd":
                    yield from self._joined(command)
                case "TimeClause" if "Stmt" in command:
                    yield from self._statement(command["Stmt"])
                case "DeclClause":
                    self._assign(command.get("Args", []))
                case "CallExpr" if "Args" not in command:
                    self._assign(command["Assigns"])
                case "CallExpr" if (arguments := _after_curl(command["Args"])) is not None:
                    words = [each for word in arguments for each in self._fields(word)]
                    yield Command(f"the command on {line}", words, self._stdin(statement))
                case _ if _mentions_curl(command):
                    raise LeftOutError(
                        "Loops, functions and other programs are not run. Write each curl command "
                        "out on its own."
                    )
                case _:
                    self._selection.note("Only curl is run, and not the other commands on", line)

    def _joined(self, command: _Node) -> Iterator[Command]:
        yield from self._statement(command["X"])
        if command["Op"] == "||" and _mentions_curl(command["Y"]):
            raise LeftOutError("What follows || runs only after a failure. Put it on its own line.")
        yield from self._statement(command["Y"])

    def _assign(self, assignments: list[_Node]) -> None:
        for each in assignments:
            if "Name" in each and not each.get("Naked"):
                name = each["Name"]["Value"]
                try:
                    if each.keys() & {"Array", "Index"}:
                        raise LeftOutError(f"${name} is an array. Write its words out.")
                    before = self._variable(name) or "" if each.get("Append") else ""
                    self._assigned[name] = before + self._text(each.get("Value", {}))
                except LeftOutError as error:  # it matters only to a command that uses it
                    self._assigned[name] = LeftOutError(f"{error} Or give --param {name}=VALUE")

    def _stdin(self, statement: _Node) -> bytes | None:
        data = None
        for redirect in statement.get("Redirs", []):
            if redirect["Op"] == "<":
                data = read_body(Path(self._text(redirect["Word"])))
            elif redirect["Op"] == "<<<":
                data = bytes_of(self._text(redirect["Word"]) + "\n")
            elif redirect["Op"] in ("<<", "<<-"):
                data = bytes_of(self._here_document(redirect))
        return data

    def _here_document(self, redirect: _Node) -> str:
        parts, marker = redirect.get("Hdoc", {}).get("Parts", []), redirect["Word"]["Parts"]
        if any(each["Type"] != "Lit" or "\\" in each["Value"] for each in marker):
            text = "".join(map(_literal, parts))
        else:
            text = "".join(self._part(each, r"[$`\\]") for each in parts)
        return re.sub(r"(?m)^\t+", "", text) if redirect["Op"] == "<<-" else text

    def _fields(self, word: _Node) -> list[str]:
        """A variable outside quotes is split at its spaces, and is no word if it is empty."""
        bare = (_literal(part) if part["Type"] == "Lit" else "_" for part in word["Parts"])
        if _BRACES.search(re.sub(r"\\.", "_", "".join(bare))):
            raise LeftOutError("bash makes several words of {a,b} outside quotes. Quote it.")
        fields: list[str | None] = [None]
        for part in word["Parts"]:
            text = self._part(part, ".")
            if part is word["Parts"][0] and part["Type"] == "Lit" and _literal(part)[:2] == "~/":
                text = str(Path.home()) + text[1:]
            if part["Type"] != "ParamExp":
                fields[-1] = (fields[-1] or "") + text
                continue
            first, *others = re.split(r"[ \t\n]+", text)
            fields[-1] = (fields[-1] or "") + first if first else fields[-1]
            fields += [each or None for each in others]
        return [each for each in fields if each is not None]

    def _text(self, word: _Node, escapable: str = ".") -> str:
        return "".join(self._part(part, escapable) for part in word.get("Parts", []))

    def _part(self, part: _Node, escapable: str) -> str:
        """`escapable` matches what loses the backslash before it."""
        match part["Type"]:
            case "Lit":
                return re.sub(rf"(?s)\\({escapable})", r"\1", _literal(part))
            case "SglQuoted":
                return _c_string(_literal(part)) if part.get("Dollar") else _literal(part)
            case "DblQuoted":
                return self._text(part, r'[$`"\\]')
            case "ParamExp":
                return self._expanded(part, escapable)
        raise LeftOutError("Nothing is run, so $(...) and its like have no value. Write it out.")

    def _expanded(self, part: _Node, escapable: str) -> str:
        name, fallback = part.get("Param", {}).get("Value", ""), part.get("Exp", {})
        modifiers = part.keys() & {"Excl", "Length", "Index", "Slice", "Repl", "Names"}
        if modifiers or not name.isidentifier() or fallback.get("Op", "-") not in ("-", ":-"):
            raise LeftOutError(
                "Of bash's expansions, only $NAME and ${NAME:-default} are read. Write the value "
                "out, or put a $ that is meant as text in single quotes."
            )
        value = self._variable(name)
        if fallback and (value is None or (not value and fallback["Op"] == ":-")):
            return self._text(fallback.get("Word", {}), escapable)
        return self.wanted.setdefault(name, stand_in(name)) if value is None else value

    def _variable(self, name: str) -> str | None:
        if (given := self._parameters.get(name)) is not None:
            return given
        if isinstance(value := self._assigned.get(name), LeftOutError):
            raise value
        if value is None and name in os.environ:
            self._selection.note("These are taken from the environment", f"${name}")
            value = self.from_environment[name] = os.environ[name]
        self._expanded_characters += len(value or "")
        if self._expanded_characters > MAX_SCRIPT_CHARACTERS:
            raise StackmeterError(
                f"The commands' variables come to over {MAX_SCRIPT_CHARACTERS:,} characters. Move "
                "large bodies into files."
            )
        return value


def _syntax_tree(script: str) -> _Node:
    if len(script) > MAX_SCRIPT_CHARACTERS:
        raise StackmeterError(
            f"The commands are over the limit of {MAX_SCRIPT_CHARACTERS:,} characters. Move large "
            "bodies into files."
        )
    data = re.sub(r"\r(?!\n)", _RETURN, script).translate(_STAND_INS).encode()
    if b"\r" in data:  # between quotes it is text, and elsewhere part of a line's end
        pieces, done = [], 0
        for start, end in sorted(_quoted(_parsed(data))):
            pieces += [data[done:start], data[start:end].replace(b"\r", _RETURN.encode())]
            done = end
        data = b"".join([*pieces, data[done:]])
    return _parsed(data)


def _quoted(node: Any) -> Iterator[tuple[int, int]]:
    if isinstance(node, dict) and node.get("Type") in ("SglQuoted", "DblQuoted"):
        yield node["Pos"]["Offset"], node["End"]["Offset"]
    elif isinstance(node, dict | list):
        for each in node.values() if isinstance(node, dict) else node:
            yield from _quoted(each)


def _parsed(script: bytes) -> _Node:
    parsed = subprocess.run(
        ["shfmt", "--language-dialect", "bash", "--to-json"],
        env=os.environ | require(["shfmt"]).env,
        input=script,
        capture_output=True,
        check=False,
    )
    try:
        tree: _Node = json.loads(parsed.stdout, object_hook=_with_operator)
    except (ValueError, RecursionError):
        problem = parsed.stderr.decode(errors="replace").strip().partition("\n")[0]
        where = re.sub(r"^(<standard input>:)?(\d+):\d+:", r"on line \2,", problem)
        raise StackmeterError(
            f"The curl command cannot be read: {where or 'it is nested too deeply'}. Copy it "
            "again, whole."
        ) from None
    return tree


def _with_operator(node: _Node) -> _Node:
    return node | {"Op": _OPERATORS.get(node["Op"], node["Op"])} if "Op" in node else node


def _literal(part: _Node) -> str:
    return str(part.get("Value", "")).translate(_STOOD_FOR)


def _after_curl(words: list[_Node]) -> list[_Node] | None:
    """A prompt's $ may have been copied with the command."""
    texts = ["".join(map(_literal, word["Parts"])) for word in words[:2]]
    start = int(texts[0] == "$" and len(texts) > 1)
    return words[start + 1 :] if re.fullmatch(r"(.*/)?curl(\.exe)?", texts[start]) else None


def _mentions_curl(node: _Node) -> bool:
    return bool(re.search(r"\bcurl\b", json.dumps(node)))


def _c_string(text: str) -> str:
    """What $'...' holds. A zero byte ends it."""
    data = _C_ESCAPE.sub(_c_character, bytes_of(text))
    return data.partition(b"\0")[0].decode(errors="surrogateescape")


def _c_character(escape: re.Match[bytes]) -> bytes:
    octal, byte, high, low, short, long, control, other = escape.groups()
    if octal or byte:
        return bytes([int(octal, 8) & 0xFF if octal else int(byte, 16)])
    if high:  # browsers write an emoji as JavaScript does
        return bytes.fromhex((high + low).decode()).decode("utf-16-be").encode()
    if short or long:
        return chr(min(int(short or long, 16), 0x10FFFF)).encode(errors="surrogatepass")
    if control:
        return b"\x7f" if control == b"?" else bytes([control[0] & 0x1F])
    return bytes([_C_LETTERS[other[0]]]) if other[0] in _C_LETTERS else escape[0]
