"""`stackmeter cache`: show the cache of tools and builds, or clear it."""

from typing import Annotated

import typer
from rich.filesize import decimal

from stackmeter.console import printable

cache = typer.Typer()


@cache.callback(invoke_without_command=True)
def show(context: typer.Context) -> None:
    """Show where the cache of tools and builds is, and how large; or clear it."""
    if context.invoked_subcommand:
        return
    from stackmeter.tools.cache import cache_dir
    from stackmeter.tools.clearing import contents

    typer.echo(f"{cache_dir()}: {decimal(contents().size())}")


@cache.command()
def clear(
    unused_days: Annotated[
        float | None,
        typer.Option(min=0, help="Remove only what no run has used for this many days."),
    ] = None,
) -> None:
    """Remove the tools and builds that no run is using. The next run fetches what it needs."""
    from stackmeter.tools import clearing
    from stackmeter.tools.cache import cache_dir

    others = clearing.contents().others
    cleared = clearing.clear(unused_days)
    typer.echo(f"Removed {decimal(cleared.freed_bytes)} from {cache_dir()}.")
    if cleared.in_use:
        typer.echo(f"Kept, because a run is using them: {', '.join(cleared.in_use)}.")
    if others:
        typer.echo(printable(f"Left alone, as they may not be stackmeter's: {', '.join(others)}."))
