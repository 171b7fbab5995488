"""The keys of a `target.yml`, which an entry of `comparison.targets` may use as well."""

import signal
from pathlib import PurePosixPath
from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field

from stackmeter.config.sweep import Sweep
from stackmeter.config.values import Block, Seconds, Text, VariableName, as_text, words

_LEAST_HASH = 1_000_000  # git abbreviates a hash to seven digits or more
_STOP_SIGNALS = ("SIGINT", "SIGTERM", "SIGQUIT", "SIGHUP", "SIGUSR1", "SIGUSR2", "SIGWINCH")


def _one_or_more(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _command(value: object) -> object:
    parts = [as_text(word) for word in (value if isinstance(value, list) else [value])]
    if not parts or not all(isinstance(part, str) for part in parts) or not str(parts[0]).strip():
        raise ValueError(
            "write a command as text or as a list of words, such as [node, server.js]; "
            "quote any that holds a colon or a brace"
        )
    return parts if isinstance(value, list) else parts[0]


def _revision(value: object) -> object:
    """YAML has made 1.1 of the tag 1.10, and 83 of the hash 0123, so only long numbers stand."""
    if isinstance(value, float) or (isinstance(value, int) and value < _LEAST_HASH):
        raise ValueError(
            f"YAML has read this as {value}, which may not be what you wrote; put it in quotes"
        )
    if str(value).strip().startswith("-"):
        raise ValueError("a revision cannot begin with a dash; write a branch, a tag or a hash")
    return value


def _stop_signal(written: str) -> str:
    """As `kill` takes it: SIGINT, INT, int or 2."""
    word = written.upper().removeprefix("-")
    for name in _STOP_SIGNALS:
        if word in (name, name.removeprefix("SIG"), str(getattr(signal, name, name))):
            return name
    raise ValueError(f"name a signal that a server can act on: {', '.join(_STOP_SIGNALS)}")


def _within_folder(pattern: str) -> str:
    path = PurePosixPath(pattern)
    if path.is_absolute() or ".." in path.parts or not path.parts:
        raise ValueError("name files or folders inside the target's dir, such as package.json")
    if any("**" in part and part != "**" for part in path.parts):
        raise ValueError("write ** alone between slashes, as in **/package.json")
    return str(path)


def _http_url(url: str) -> str:
    """Messages do not repeat the URL, which may hold a password."""
    url = url.strip()
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or any(letter.isspace() for letter in parts.netloc):
        raise ValueError(
            "write a URL such as http://127.0.0.1:8080 or https://[::1]:8443/prefix, "
            "with any / ? # or space in a password percent-encoded"
        )
    if parts.query or parts.fragment:
        raise ValueError("a target's URL takes no ? or # part; put the query in the plan")
    return url


Name = Annotated[Text, AfterValidator(str.strip), Field(min_length=1, max_length=500)]
Pattern = Annotated[Name, AfterValidator(_within_folder)]
Names = Annotated[list[Name], BeforeValidator(words)]
Variables = dict[VariableName, Text]
Command = Annotated[list[str] | str, BeforeValidator(_command)]
Steps = Annotated[list[Command], BeforeValidator(_one_or_more)]


class TargetKeys(BaseModel):
    """docs/reference.md describes each key."""

    model_config = Block.model_config

    title: Text | None = None
    use: Name | None = None
    url: Annotated[str, AfterValidator(_http_url)] | None = None
    command: Command | None = None
    dir: Text | None = None
    git: Annotated[Name, BeforeValidator(_revision)] | None = None
    tools: Names = []
    build: Steps = []
    build_inputs: Annotated[list[Pattern], BeforeValidator(_one_or_more)] = []
    setup: Steps = []
    stop_signal: Annotated[Name, AfterValidator(_stop_signal)] | None = None
    teardown: Steps = []
    ready: Text | None = None
    ready_timeout: Annotated[Seconds, Field(gt=0, le=3600)] = 60
    least_warmup: Seconds = 0
    reset: Command | None = None
    env: Variables = Field(default={}, repr=False)
    sweep: Sweep = Field(default={}, repr=False)
    needs: Names = []
    provides: Variables = {}
    database: Literal["mysql", "postgres"] | None = None
    tls: bool = False
    credentials: bool = False
    properties: dict[Text, Text] = {}
    versions: dict[Text, Command] = {}
    notes: Annotated[list[Text], BeforeValidator(_one_or_more)] = []
    routes: Names = []


class TargetEntry(TargetKeys):
    name: Name | None = None
