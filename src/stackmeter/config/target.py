"""Turn the entries of `comparison.targets` into complete targets. Nothing is fetched or built."""

from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import yaml
from pydantic import ConfigDict, Field

from stackmeter.bundled import bundled
from stackmeter.config.comparison import MAX_TARGETS
from stackmeter.config.problems import suggestion, validated
from stackmeter.config.repository import Commit, Repository
from stackmeter.config.sweep import Variant, combinations
from stackmeter.config.target_keys import TargetEntry, TargetKeys
from stackmeter.config.yaml_files import check_size, note_repeated_keys
from stackmeter.errors import Problems, StackmeterError

MAX_TARGET_FILE_BYTES = 1_000_000

_FILE = "target.yml"
_MERGED_KEYS = ("env", "bundled_env", "properties", "versions")
_ONLY_WHEN_STARTED = (
    *("command", "build", "setup", "stop_signal", "teardown"),
    *("needs", "tls", "credentials", "git", "sweep"),
)


class Target(TargetKeys):
    """A target with everything filled in. `url` has no credentials, and `env` is the user's own."""

    model_config = ConfigDict(validate_by_name=True)

    name: str
    folder: Path = Path()  # `dir`, made absolute
    url_credentials: tuple[str, str] | None = Field(default=None, repr=False)
    bundled_env: dict[str, str] = Field(default={})  # from a bundled target.yml, and so no secret
    services: list["Target"] = Field(default=[])  # what `needs` names
    repository: Repository | None = None  # that holds `folder`
    commit: Commit | None = None  # what `git` names, or else what is checked out
    dirty: bool = False
    variant: Variant | None = None  # its values are in `env`

    def is_same_as(self, other: "Target") -> bool:
        """Whether only their names differ, and so no difference between them can be real."""
        names = {"name", "title", "notes", "git", "repository", "variant"}
        return self.model_dump(exclude=names) == other.model_dump(exclude=names)


def resolve_targets(
    entries: Iterable[object],
    project_dir: Path,
    where: str = "comparison.targets",
    pinned: Mapping[tuple[str, str], str] | None = None,
) -> list[Target]:
    """Each entry is a folder's name, a URL or a mapping, as docs/reference.md describes.

    `pinned` gives commits by a target's name and revision, for branches that may have moved.
    """
    targets = _each(entries, where, _Folders(project_dir.resolve(), pinned or {}))
    variants = [
        variant
        for index, target in enumerate(targets)
        for variant in _variants(target, f"{where}[{index}]")
    ]
    if len(variants) > MAX_TARGETS:
        raise StackmeterError(
            f"{where}: with their sweeps these are {len(variants):,} targets, and a run can have "
            f"at most {MAX_TARGETS}. List fewer values or fewer targets."
        )
    for name, count in Counter(each.name for each in variants).most_common(1):
        if count > 1:
            raise StackmeterError(
                f"{where}: a sweep makes {name}, which is taken. Rename a target."
            )
    return variants


def declared_targets(entries: Iterable[object], project_dir: Path) -> list[Target]:
    """The settings alone, with no sweep spread out. Their folders and revisions need not exist."""
    return _each(entries, "comparison.targets", _Folders(project_dir.resolve(), None))


def as_mapping(entry: object) -> object:
    if isinstance(entry, str | int):
        return {"url" if "://" in str(entry) else "use": entry}
    if isinstance(entry, dict):
        return {key: value for key, value in entry.items() if value is not None}
    return entry


def _variants(target: Target, where: str) -> list[Target]:
    """They differ only in `env`, which no build sees, so they share one."""
    if not target.sweep:
        return [target]
    found = []
    for values, shown in combinations(target.sweep, MAX_TARGETS, "targets", where):
        variant, env = Variant(of=target.name, values=shown), target.env | values
        own = {"name": variant.name, "variant": variant, "env": env, "sweep": {}}
        found.append(target.model_copy(update=own))
    return found


def _each(entries: Iterable[object], where: str, folders: "_Folders") -> list[Target]:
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

    def __init__(self, project_dir: Path, pinned: Mapping[tuple[str, str], str] | None) -> None:
        """With None for `pinned`, no target's folder or revision is looked up."""
        self.project_dir = project_dir
        self._pinned = pinned
        # The first lets a user's folder join a Taurus file that lies elsewhere, as a study does.
        roots = (Path.cwd() / "targets", bundled("targets"), project_dir / "targets")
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
            own["folder_set_at"] = where
        if "needs" in own:
            own["services"] = [
                self.target(need, self.settings(need, where, chain), where) for need in keys.needs
            ]
            if swept := next((each.name for each in own["services"] if each.sweep), None):
                raise StackmeterError(
                    f"{where}: {swept} has a sweep, but what is needed is started once for all "
                    "targets. Sweep a variable of the target itself."
                )
        base = self.settings(keys.use, where, chain) if keys.use else {}
        if "sweep" in base:  # a variable that is set here is no longer swept
            base["sweep"] = {k: v for k, v in base["sweep"].items() if k not in keys.env}
        if "build" in own or "dir" in own:  # they describe another build
            base.pop("build_inputs", None)
        return base | own | {key: base.get(key, {}) | own.get(key, {}) for key in _MERGED_KEYS}

    def target(self, name: str, settings: dict[str, Any], where: str) -> Target:
        folder_set_at = settings.pop("folder_set_at")
        target = Target(**settings | {"name": name})
        if target.database and not (target.command and target.credentials):
            raise StackmeterError(
                f"{where}: `database` is for the database server itself, which has a command and "
                f"`credentials: true`. To use one, write `needs: [{target.database}]`."
            )
        if self._pinned is None:
            return target
        if target.git:
            try:
                return _at_revision(target, self._pinned.get((name, target.git), target.git))
            except StackmeterError as error:
                raise StackmeterError(f"{where}.git: {error}") from None
        if not target.folder.is_dir():
            raise StackmeterError(
                f"{folder_set_at}: dir is {target.folder}, which is not a folder."
            )
        return target if target.url else _as_checked_out(target)


def _at_revision(target: Target, revision: str) -> Target:
    repository = Repository.holding(target.folder)
    commit = repository.commit(revision)
    repository.check_folder(commit, target.folder, revision)
    return target.model_copy(update={"repository": repository, "commit": commit})


def _as_checked_out(target: Target) -> Target:
    """A target needs no git. One that is merely installed within a checkout has no commit."""
    with suppress(StackmeterError):
        repository = Repository.holding(target.folder)
        if (head := repository.find("HEAD")) and repository.has_folder(head, target.folder):
            dirty = repository.is_dirty(target.folder)
            return target.model_copy(
                update={"repository": repository, "commit": head, "dirty": dirty}
            )
    return target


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
    keys = validated(TargetEntry, as_mapping(entry), where)
    settings = folders.complete(keys, folders.project_dir, where)
    if "url" in settings:
        if extra := [key.replace("_", "-") for key in _ONLY_WHEN_STARTED if settings.get(key)]:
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
    if settings.get("build_inputs") and not settings.get("build"):
        raise StackmeterError(f"{where}: build-inputs names what `build` needs. Add its steps.")
    name = keys.name or keys.git or keys.use or settings.get("url")
    if not name:
        raise StackmeterError(f"{where}.name: a target with a command needs a name.")
    return folders.target(name, settings, where)


def _split_credentials(url: str) -> dict[str, object]:
    parts = urlsplit(url)
    bare = parts._replace(netloc=parts.netloc.rpartition("@")[2], path=parts.path.rstrip("/"))
    credentials = (unquote(parts.username or ""), unquote(parts.password or ""))
    return {"url": bare.geturl(), "url_credentials": credentials if any(credentials) else None}
