"""`stackmeter import` and `stackmeter check`: get a file ready for a comparison."""

import os
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option

from stackmeter.console import console, printable
from stackmeter.errors import StackmeterError
from stackmeter.slug import slug

if TYPE_CHECKING:
    from stackmeter.importing.choices import Choices

_PANEL = "A plan of your own"
Static = Annotated[
    bool, Option("--static", help="Of a HAR: static files too.", rich_help_panel=_PANEL)
]
Writes = Annotated[
    bool,
    Option("--writes", help="Of OpenAPI or Postman: not only the reads.", rich_help_panel=_PANEL),
]
Site = Annotated[
    str | None,
    Option(
        help="The site to take, where a source has several.",
        show_default="its main one",
        rich_help_panel=_PANEL,
    ),
]
Params = Annotated[
    list[str] | None,
    Option(
        "--param",
        metavar="NAME=VALUE",
        help="The value of an OpenAPI parameter or a Postman variable. May be repeated.",
        rich_help_panel=_PANEL,
    ),
]
Properties = Annotated[
    list[str] | None,
    Option(
        "-J",
        "--jmeterproperty",
        metavar="NAME=VALUE",
        help="Set a JMeter property. May be repeated.",
        rich_help_panel=_PANEL,
    ),
]
Hosts = Annotated[
    list[str] | None,
    Option(
        metavar="ADDRESS=RULE",
        help="What an address in the plan is: target, skip or keep. May be repeated.",
        rich_help_panel=_PANEL,
    ),
]


def import_(
    source: Annotated[
        str,
        typer.Argument(
            help="A .jmx, a Taurus file, a HAR, an OpenAPI or Swagger file, a Postman collection, "
            "or a curl command in quotes or in a file. - reads standard input."
        ),
    ],
    out: Annotated[
        Path | None, Option("--out", "-o", help="A new file.", show_default="standard output")
    ] = None,
    static: Static = False,
    writes: Writes = False,
    site: Site = None,
    param: Params = None,
) -> None:
    """Write a short Taurus file to edit, from a plan, a recording or a browser's Copy as cURL."""
    from stackmeter.importing.choices import Choices
    from stackmeter.importing.curl.commands import is_curl
    from stackmeter.importing.documents import MAX_SOURCE_BYTES, decoded
    from stackmeter.importing.sources import read_source, read_text
    from stackmeter.importing.taurus_file import taurus_file

    if out and os.path.lexists(out):
        raise StackmeterError(f"{out} exists already. Remove it, or name another file.")
    choices, name = Choices(static, writes, site, _pairs("--param", param)), "imported"
    if source == "-":
        if len(data := sys.stdin.buffer.read(MAX_SOURCE_BYTES + 1)) > MAX_SOURCE_BYTES:
            raise StackmeterError(f"The input is over the limit of {MAX_SOURCE_BYTES:,} bytes.")
        read = read_text("The input", decoded("The input", data), choices)
    elif is_curl(source) and not os.path.isfile(source):  # noqa: PTH113 (it takes any length)
        read = read_text("The command", source, choices)
    else:
        read, name = read_source(Path(source), choices), slug(Path(source).stem.lower())
    written = taurus_file(read, name, out.parent if out else Path())
    if out:
        with out.open("x", encoding="utf-8") as file:
            file.write(written.text)
    else:
        typer.echo(written.text, nl=False)
    for note in [
        *written.notes,
        *([f"Wrote {out}. Put your URLs under `targets`."] if out else []),
    ]:
        console.print(printable(note))


def check(
    arguments: Annotated[
        list[str],
        typer.Argument(
            metavar="FILE... [URL...]",
            help="Taurus files, as you would give them to bzt; or one file that `import` takes. "
            "URLs take the place of its targets.",
        ),
    ],
    hosts: Hosts = None,
    static: Static = False,
    writes: Writes = False,
    site: Site = None,
    param: Params = None,
    jmeterproperty: Properties = None,
) -> None:
    """List every problem of a file, and then show one user's requests and answers. No load."""
    from stackmeter.importing.sources import TaurusFile, read_source
    from stackmeter.taurus.brought import bring, taurus_files
    from stackmeter.taurus.embedded import CHECKING, run_taurus
    from stackmeter.taurus.one_request import prefix_targets

    urls = [each for each in arguments if "://" in each]
    files = [Path(each) for each in arguments if each not in urls]
    choices = choices_for(urls, static, writes, site, param)
    if len(files) == 1:
        brought = bring(files[0], choices)
    else:
        read = [read_source(file, choices) for file in files]
        if not read or not all(isinstance(each, TaurusFile) for each in read):
            raise StackmeterError("Give one file to check, or several Taurus files.")
        brought = taurus_files([each for each in read if isinstance(each, TaurusFile)])
    comparison: dict[str, Any] = {"~targets": prefix_targets(urls, [])} if urls else {}
    comparison |= hosts_key(hosts)
    command = ["stackmeter", "check" if brought.files else "run", *map(str, files)]
    modules = modules_key(command, jmeterproperty, choices if brought.files else None)
    config = {"comparison": comparison} | modules
    CHECKING.set(True)
    raise typer.Exit(run_taurus(brought.config | config, brought.files))


def choices_for(
    urls: list[str], static: bool, writes: bool, site: str | None, params: list[str] | None
) -> "Choices":
    from stackmeter.importing.choices import Choices
    from stackmeter.taurus.one_request import urls_have_paths

    return Choices(static, writes, site, _pairs("--param", params), not urls_have_paths(urls))


def modules_key(
    command: list[str], given: list[str] | None, choices: "Choices | None"
) -> dict[str, Any]:
    """`given` has the values of -J. `choices` are for the scripts of a Taurus file."""
    from stackmeter.jmeter.addressing import ADDRESS_PROPERTIES

    properties = _pairs("-J", given)
    for name in properties.keys() & ADDRESS_PROPERTIES:
        raise StackmeterError(f"Remove -J {name}, since each target's URL sets that property.")
    own = {"command": command, "properties": properties, "choices": choices and asdict(choices)}
    return {"modules": {"stackmeter": {key: value for key, value in own.items() if value}}}


def _pairs(flag: str, given: list[str] | None) -> dict[str, str]:
    pairs = [each.partition("=") for each in given or ()]
    if not all(name.strip() and equals for name, equals, _ in pairs):
        raise StackmeterError(f"Give {flag} as name=value.")
    return {name.strip(): value for name, _, value in pairs}


def hosts_key(given: list[str] | None) -> dict[str, Any]:
    """As a mapping, so that it adds to any that a Taurus file has."""
    from stackmeter.config.comparison import ComparisonKeys
    from stackmeter.config.problems import validated

    if not given:
        return {}
    return {"hosts": validated(ComparisonKeys, {"targets": ["any"], "hosts": given}, "").hosts}
