"""`stackmeter jmeter`: the managed JMeter, with every argument passed through."""

import os

import typer
from typer.core import TyperCommand

from stackmeter.console import console

_LOG_OPTIONS = ("-j", "--jmeterlogfile")


class PassThrough(TyperCommand):
    """A command that reads no argument itself, not even --help."""

    def parse_args(self, ctx: typer.Context, args: list[str]) -> list[str]:  # type: ignore[override]
        ctx.args = args
        return args


def jmeter(context: typer.Context) -> None:
    """Run the managed JMeter with your arguments: -t plans/page.jmx opens the GUI."""
    from stackmeter.tools.cache import cache_dir
    from stackmeter.tools.jmeter import jmeter_home

    launcher = jmeter_home() / "bin" / "jmeter"
    arguments = context.args
    if not any(argument.startswith(_LOG_OPTIONS) for argument in arguments):
        # Left to itself, JMeter writes its log into the working folder.
        log = cache_dir() / "jmeter.log"
        console.print(f"JMeter's log: {log}")
        arguments = ["-j", str(log), *arguments]
    os.execv(launcher, [str(launcher), *arguments])
