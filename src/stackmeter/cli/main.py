"""Gather the subcommands, and show errors as messages."""

import sys

import typer

from stackmeter.cli.bisect import bisect
from stackmeter.cli.cache import cache
from stackmeter.cli.history import history
from stackmeter.cli.importing import check, import_
from stackmeter.cli.init import init
from stackmeter.cli.jmeter import PassThrough, jmeter
from stackmeter.cli.report import compare, report
from stackmeter.cli.resume import resume
from stackmeter.cli.run import InTypedOrder, run
from stackmeter.cli.serve import serve
from stackmeter.cli.worker import worker
from stackmeter.config.known_secrets import Secrets
from stackmeter.console import console
from stackmeter.errors import StackmeterError

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False)
app.command(cls=InTypedOrder)(run)
app.command("import")(import_)
app.command()(check)
app.command()(resume)
app.command()(report)
app.command()(compare)
app.command()(history)
app.command()(bisect)
app.command()(serve)
app.command(cls=PassThrough)(jmeter)
app.command()(init)
app.command()(worker)
app.add_typer(cache, name="cache")


@app.callback()
def _describe() -> None:
    """Which web stack is faster, at what load, and how sure is that?"""


@app.command()
def doctor() -> None:
    """Say what is installed, what is missing and what would distort a measurement."""
    from stackmeter.doctor.examination import examine, written_out

    typer.echo(written_out(examine()))


def main() -> None:
    try:
        app()
    except (StackmeterError, OSError) as error:
        console.print(f"Error: {Secrets.inherited().hide(str(error))}", style="red")
        sys.exit(1)
    except SystemExit as stop:
        # Typer has 2 for a wrong flag and 130 for Ctrl-C, where Taurus has 1 and 2.
        if stop.code == 2 and not isinstance(stop.__context__, typer.Exit):
            sys.exit(1)
        sys.exit(2 if stop.code == 130 else stop.code)
