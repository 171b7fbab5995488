"""Turn the entries of `comparison.targets` into complete targets. Nothing is fetched or run."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import yaml
from pydantic import ConfigDict, Field

from stackmeter.bundled import bundled
from stackmeter.config.problems import suggestion, validated
from stackmeter.config.target_keys import TargetEntry, TargetKeys
from stackmeter.config.yaml_files import check_size, note_repeated_keys
from stackmeter.errors import Problems, StackmeterError

MAX_TARGET_FILE_BYTES = 1_000_000

_FILE = "target.yml"
_MERGED_KEYS = ("env", "bundled_env", "properties", "versions")
_ONLY_WHEN_STARTED = ("command", "build", "setup", "needs", "tls", "credentials")


class Target(TargetKeys):
    """A target with everything filled in. `url` has no credentials, and `env` is the user's own."""

    model_config = ConfigDict(validate_by_name=True)

    name: str
    folder: Path = Path()  # `dir`, made absolute
    url_credentials: tuple[str, str] | None = Field(default=None, repr=False)
    bundled_env: dict[str, str] = Field(default={})  # from a bundled target.yml, and so no secret
    services: list["Target"] = Field(default=[])  # what `needs` names


def resolve_targets(
    entries: Iterable[object], project_dir: Path, where: str = "comparison.targets"
) -> list[Target]:
    """Each entry is a folder's name, a URL or a mapping, as docs/reference.md describes."""
    folders = _Folders(project_dir.resolve())
    targets: dict[str, Target] = {}
    problems = Problems()
    for index, entry in enumerate(entries):
        place = f"{where}[{index}]"
        with problems.noting():
            target = _resolve(entry, place, folders)
            if targets.setdefault(target.name, target) is not target:
                raise StackmeterError(
                    f"{place}: two targets are named {target.name}. Give each its own name, as in "
                    "{name: second, use: FOLDER} or {name: second, url: URL}."
                )
    problems.raise_all()
    return list(targets.values())


class _Folders:
    """The folders that hold a target.yml. The project's own hide bundled ones of the same name."""

    def __init__(self, project_dir: Path) -> None:
        self.project_dir = project_dir
        roots = (bundled("targets"), project_dir / "targets")
        self._files = {file.parent.name: file for root in roots for file in root.glob(f"*/{_FILE}")}

    def settings(self, name: str, where: str, chain: tuple[str, ...]) -> dict[str, Any]:
        if name in chain:
            circle = " -> ".join((*chain, name))
            raise StackmeterError(f"{where}: targets use or need each other in a circle: {circle}.")
        if name not in self._files:
            raise StackmeterError(
                f"{where}: unknown target {name}; there is no targets/{name}/{_FILE}. "
                f"{suggestion(name, self._files)} A URL starts with http:// or https://."
            )
        file = self._files[name]
        keys = validated(TargetKeys, _read(file), str(file))
        return self.complete(keys, file.parent, str(file), (*chain, name))

    def complete(
        self, keys: TargetKeys, home: Path, where: str, chain: tuple[str, ...] = ()
    ) -> dict[str, Any]:
        """What `keys` sets, laid over the target that it uses."""
        own = keys.model_dump(exclude_unset=True, exclude_none=True)
        if home.parent == bundled("targets"):
            own["bundled_env"] = own.pop("env", {})
        if keys.dir or not keys.use:
            own["folder"] = (home / Path(keys.dir or "").expanduser()).resolve()
            if not own["folder"].is_dir():
                raise StackmeterError(f"{where}: dir is {own['folder']}, which is not a folder.")
        if "needs" in own:
            own["services"] = [
                Target(**self.settings(need, where, chain), name=need) for need in keys.needs
            ]
        base = self.settings(keys.use, where, chain) if keys.use else {}
        return base | own | {key: base.get(key, {}) | own.get(key, {}) for key in _MERGED_KEYS}


def _read(file: Path) -> object:
    check_size(file, MAX_TARGET_FILE_BYTES)
    try:
        with file.open("rb") as stream:
            note_repeated_keys(file, yaml.compose(stream, Loader=yaml.BaseLoader))
            stream.seek(0)
            # This loader leaves values as they were typed: 1.10 and 010 are not numbers to it.
            keys = yaml.load(stream, Loader=yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise StackmeterError(f"{file} is not valid YAML in UTF-8: {error}") from None
    if not isinstance(keys, dict):
        return keys
    return {key: value for key, value in keys.items() if value not in ("", "~", "null")}


def _resolve(entry: object, where: str, folders: _Folders) -> Target:
    if isinstance(entry, str | int):
        entry = {"url" if "://" in str(entry) else "use": entry}
    if isinstance(entry, dict):
        entry = {key: value for key, value in entry.items() if value is not None}
    keys = validated(TargetEntry, entry, where)
    settings = folders.complete(keys, folders.project_dir, where)
    if "url" in settings:
        if extra := [key for key in _ONLY_WHEN_STARTED if settings.get(key)]:
            raise StackmeterError(
                f"{where}: a url target is already running, so it takes no {extra[0]}. "
                "Remove one of the two."
            )
        settings |= _split_credentials(settings["url"])
    elif "command" not in settings:
        raise StackmeterError(
            f"{where}: nothing says how to reach this target. Give it a command, a url, "
            "or use: a folder under targets/ that has one."
        )
    name = keys.name or keys.use or settings.get("url")
    if not name:
        raise StackmeterError(f"{where}.name: a target with a command needs a name.")
    return Target(**settings | {"name": name})


def _split_credentials(url: str) -> dict[str, object]:
    parts = urlsplit(url)
    bare = parts._replace(netloc=parts.netloc.rpartition("@")[2], path=parts.path.rstrip("/"))
    credentials = (unquote(parts.username or ""), unquote(parts.password or ""))
    return {"url": bare.geturl(), "url_credentials": credentials if any(credentials) else None}
