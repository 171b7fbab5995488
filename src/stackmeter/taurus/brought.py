"""The Taurus configuration that runs a file which a user has brought, as it is."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from stackmeter.console import console, printable
from stackmeter.errors import StackmeterError
from stackmeter.importing.requests import Header, Imported
from stackmeter.importing.scenario import credentials_in, scenario_of
from stackmeter.importing.sources import Choices, Script, TaurusFile, read_source
from stackmeter.importing.taurus_file import usual_load

_OF_A_TEST = ("reporting", "services")


@dataclass(frozen=True)
class Brought:
    config: dict[str, Any]
    files: Sequence[Path] = ()  # Taurus reads these first
    usual_load: dict[str, int] = field(default_factory=dict)  # where it has none of its own


def one_scenario(name: str, scenario: dict[str, Any]) -> dict[str, Any]:
    """The executor is named, since `~/.bzt-rc` may set another default."""
    return {"execution": [{"scenario": name, "executor": "jmeter"}], "scenarios": {name: scenario}}


def bring(path: Path, choices: Choices, headers: Sequence[Header] = ()) -> Brought:
    """`headers` are added to every request."""
    match source := read_source(path, choices):
        case Imported():
            for note in source.notes:
                console.print(printable(note))
            scenario = _scenario(source, headers)
            return Brought(one_scenario(path.stem, scenario), usual_load=usual_load(source))
        case Script():
            values = {f"stackmeter.header{n}": value for n, (_, value) in enumerate(headers)}
            table = {
                name: f"${{__P({key})}}" for key, (name, _) in zip(values, headers, strict=True)
            }
            scenario = {"script": str(path), "headers": table, "properties": values}
            return Brought(one_scenario(path.stem, scenario))
        case TaurusFile():
            if headers:
                raise StackmeterError(f"Put the headers in {path}, under its scenario's `headers`.")
            return taurus_files([source])


def taurus_files(files: Sequence[TaurusFile]) -> Brought:
    """Without their services and reporters, which may run commands or post to a server."""
    used = [
        key for key in _OF_A_TEST if any(f.config.get(p + key) for f in files for p in ("", "~"))
    ]
    if used:
        console.print(f"The file's {' and '.join(used)} are left out. `bzt` would run them.")
    return Brought({f"~{key}": [] for key in _OF_A_TEST}, [each.path for each in files])


def _scenario(imported: Imported, headers: Sequence[Header]) -> dict[str, Any]:
    """Credentials travel as properties, so that they are masked and stay as they are."""
    names = {name.lower() for name, _ in headers}
    requests = [
        replace(each, headers=[*(h for h in each.headers if h[0].lower() not in names), *headers])
        for each in imported.requests
    ]
    imported = replace(imported, requests=requests)
    credentials, used = credentials_in(imported), set[str]()

    def refer(name: str) -> str:
        used.add(name)
        return f"${{__P(credential.{name})}}"

    scenario = scenario_of(imported, credentials, refer)
    values = {name: value for value, name in credentials.names.items()}
    for name in used & imported.wanted.keys():
        if name not in os.environ:
            console.print(f"The description asks for a credential, but {name} is not set.")
        values[name] = os.environ.get(name, "")
    return scenario | {"properties": {f"credential.{name}": values[name] for name in sorted(used)}}
