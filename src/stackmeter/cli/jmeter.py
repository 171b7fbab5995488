"""`stackmeter jmeter`: the managed JMeter, with every argument passed through."""

import os
from pathlib import Path

import typer
from typer.core import TyperCommand

from stackmeter.console import console

_LOG_OPTIONS = ("-j", "--jmeterlogfile")
_WINDOWLESS = ("-n", "--nongui", "-s", "--server", "-g", "--reportonly")
_INFORMATIVE = ("-h", "--help", "-?", "--?", "-v", "--version")


class PassThrough(TyperCommand):
    """A command that reads no argument itself, not even --help."""

    def parse_args(self, ctx: typer.Context, args: list[str]) -> list[str]:  # type: ignore[override]
        ctx.args = args
        return args


def jmeter(context: typer.Context) -> None:
    """Run the managed JMeter with your arguments: -t plans/page.jmx opens the GUI."""
    from stackmeter.tools.cache import cache_dir
    from stackmeter.tools.gui import gui_home

    home = gui_home()
    launcher = home / "bin" / "jmeter"
    arguments = context.args
    if not any(argument.startswith(_WINDOWLESS + _INFORMATIVE) for argument in arguments):
        arguments = [*_offline_catalogue(home, arguments), *arguments]
    if not any(argument.startswith(_LOG_OPTIONS) for argument in arguments):
        # Left to itself, JMeter writes its log into the working folder.
        log = cache_dir() / "jmeter.log"
        console.print(f"JMeter's log: {log}")
        arguments = ["-j", str(log), *arguments]
    os.execv(launcher, [str(launcher), *arguments])


def _offline_catalogue(home: Path, arguments: list[str]) -> list[str]:
    """Without a catalogue, the Plugins Manager's dialog shows only a stack trace."""
    from stackmeter.tools.gui import answers
    from stackmeter.tools.jmeter import locked_catalogue
    from stackmeter.tools.plugins_manager import CATALOGUE_PROPERTY, USUAL_CATALOGUE

    given = " ".join([*arguments, os.environ.get("JVM_ARGS", "")])
    if CATALOGUE_PROPERTY in given or answers(USUAL_CATALOGUE):
        return []
    console.print(
        f"{USUAL_CATALOGUE} cannot be reached, so the Plugins Manager offers only the plugins "
        "that come with stackmeter."
    )
    return [f"-D{CATALOGUE_PROPERTY}={locked_catalogue(home)}"]
