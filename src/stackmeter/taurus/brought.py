"""The Taurus configuration that runs a file which a user has brought, as it is."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from stackmeter.console import console, printable
from stackmeter.errors import StackmeterError
from stackmeter.importing.choices import Choices
from stackmeter.importing.requests import Header, Imported, with_defaults
from stackmeter.importing.scenario import credentials_in, header_table, scenario_of, usual_load
from stackmeter.importing.sources import Script, TaurusFile, read_source

NOTES_KEY = "stackmeter-notes"  # of a scenario, for its plan's notes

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
            scenario = imported_scenario(path, source, headers)
            return Brought(one_scenario(path.stem, scenario), usual_load=usual_load(source))
        case Script():
            values, table = {}, {}
            for number, (key, (_, value)) in enumerate(header_table(headers).items()):
                values[f"stackmeter.header{number}"] = value
                table[key] = f"${{__P(stackmeter.header{number})}}"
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


def imported_scenario(path: Path, imported: Imported, headers: Sequence[Header]) -> dict[str, Any]:
    """Credentials travel as properties, so that they are masked and stay as they are."""
    for note in imported.notes:
        console.print(printable(note))
    requests = [replace(r, headers=with_defaults(headers, r.headers)) for r in imported.requests]
    imported = replace(imported, requests=requests)
    credentials = credentials_in(imported)
    scenario = scenario_of(imported, credentials, lambda name: f"${{__P(credential.{name})}}")
    values = {name: value for value, name in credentials.names.items()}
    for name, exported in credentials.variables.items():
        if exported in imported.wanted:
            if exported not in os.environ:
                console.print(
                    printable(f"{path} asks for {exported}, which is not set and is sent empty. ")
                    + "Export it, or give `stackmeter run` the whole header with -H."
                )
            values[name] = os.environ.get(exported, "")
    scenario["properties"] = {f"credential.{name}": values[name] for name in credentials.variables}
    # Nothing reads these. They let a value be masked wherever it has gone, as in a path.
    scenario["properties"] |= {f"param.{name}": value for name, value in imported.params.items()}
    if imported.left_out:
        total = imported.left_out + len(requests)
        scenario[NOTES_KEY] = [
            f"It sends {len(requests)} of the {total} requests in {path.name}. `stackmeter import` "
            "says why the others are left out."
        ]
    return scenario
