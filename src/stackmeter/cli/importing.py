"""`stackmeter import` and `stackmeter check`: get a file ready for a comparison."""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from stackmeter.console import console, printable
from stackmeter.errors import StackmeterError
from stackmeter.slug import slug

_PANEL = "A plan of your own"
Static = Annotated[
    bool, Option("--static", help="Of a HAR: static files too.", rich_help_panel=_PANEL)
]
Writes = Annotated[
    bool, Option("--writes", help="Of OpenAPI: not only the reads.", rich_help_panel=_PANEL)
]
Site = Annotated[
    str | None,
    Option(
        help="Of a HAR: the site to take.", show_default="its first page's", rich_help_panel=_PANEL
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
            help="A .jmx, a Taurus file, a HAR, an OpenAPI 3 file, or a curl command in quotes or "
            "in a file. - reads standard input."
        ),
    ],
    out: Annotated[
        Path | None, Option("--out", "-o", help="A new file.", show_default="standard output")
    ] = None,
    static: Static = False,
    writes: Writes = False,
    site: Site = None,
) -> None:
    """Write a short Taurus file to edit, from a plan, a recording or a browser's Copy as cURL."""
    from stackmeter.importing.sources import (
        MAX_SOURCE_BYTES,
        Choices,
        is_curl,
        read_source,
        read_text,
    )
    from stackmeter.importing.taurus_file import taurus_file

    if out and out.exists():
        raise StackmeterError(f"{out} exists already. Remove it, or name another file.")
    choices, name = Choices(static, writes, site), "imported"
    if source == "-":
        if len(data := sys.stdin.buffer.read(MAX_SOURCE_BYTES + 1)) > MAX_SOURCE_BYTES:
            raise StackmeterError(f"The input is over the limit of {MAX_SOURCE_BYTES:,} bytes.")
        read = read_text(Path("The input"), data.decode("utf-8-sig", "replace"), choices)
    elif is_curl(source):
        read = read_text(Path("The command"), source, choices)
    else:
        read, name = read_source(Path(source), choices), slug(Path(source).stem.lower())
    written = taurus_file(read, name, out.parent if out else Path())
    if out:
        out.write_text(written.text, encoding="utf-8")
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
            help="Taurus files, as you would give them to bzt; or one .jmx, HAR or OpenAPI file. "
            "URLs take the place of its targets.",
        ),
    ],
    hosts: Hosts = None,
    static: Static = False,
    writes: Writes = False,
    site: Site = None,
) -> None:
    """List every problem of a file, and then show one user's requests and answers. No load."""
    from stackmeter.importing.sources import Choices, TaurusFile, read_source
    from stackmeter.taurus.brought import bring, taurus_files
    from stackmeter.taurus.embedded import CHECKING, run_taurus
    from stackmeter.taurus.one_request import prefix_targets, urls_have_paths

    urls = [each for each in arguments if "://" in each]
    files = [Path(each) for each in arguments if each not in urls]
    choices = Choices(static, writes, site, with_base=not urls_have_paths(urls))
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
    config = {"comparison": comparison, "modules": {"stackmeter": {"command": command}}}
    CHECKING.set(True)
    raise typer.Exit(run_taurus(brought.config | config, brought.files))


def hosts_key(given: list[str] | None) -> dict[str, Any]:
    """As a mapping, so that it adds to any that a Taurus file has."""
    from stackmeter.config.comparison import Comparison
    from stackmeter.config.problems import validated

    if not given:
        return {}
    return {"hosts": validated(Comparison, {"targets": ["any"], "hosts": given}, "").hosts}
