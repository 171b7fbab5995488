"""For maintainers: `python -m stackmeter.tools`."""

import json
import os
import sys
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from stackmeter.errors import StackmeterError
from stackmeter.tools.catalogue import catalogue
from stackmeter.tools.jmeter import JMETER_LOCK, fetch_jars, hashes
from stackmeter.tools.toolbox import require, tool_names

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
Names = Annotated[list[str] | None, typer.Argument(help="All of the tools, if none is named.")]


@app.command()
def fetch(names: Names = None) -> None:
    """Put tools in the cache, and print their versions."""
    for name, version in require(names or tool_names()).versions.items():
        print(name, version)


@app.command("exec")
def execute(names: str, command: list[str]) -> None:
    """Run a command with tools on its PATH: exec node,dotnet -- COMMAND..."""
    os.execvpe(command[0], command, os.environ | require(names.split(",")).env)


@app.command()
def lock(names: Names = None) -> None:
    """Lock tools to the newest packages that catalogue.yml and JMeter's pom.xml allow."""
    from stackmeter.tools.conda import solve

    for name in names or tool_names():
        if name == "jmeter":
            with tempfile.TemporaryDirectory() as scratch:
                _write(JMETER_LOCK, hashes(fetch_jars(Path(scratch), lambda _: None)))
        else:
            tool = catalogue()[name]
            _write(tool.lock_file, solve(tool).model_dump())


def _write(lock_file: Path, content: object) -> None:
    lock_file.write_text(json.dumps(content, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    try:
        app()
    except StackmeterError as error:
        sys.exit(f"Error: {error}")
