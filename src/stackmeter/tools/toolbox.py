"""Ask for tools by name, and get the environment that runs them."""

import os
from collections.abc import Iterable
from dataclasses import dataclass

from stackmeter.errors import StackmeterError
from stackmeter.tools.catalogue import catalogue
from stackmeter.tools.installed import Installed, installed
from stackmeter.tools.jmeter import JMETER_VERSION, jmeter_home


@dataclass(frozen=True)
class Toolbox:
    env: dict[str, str]
    """What to add to `os.environ`."""
    versions: dict[str, str]


def tool_names() -> list[str]:
    return [*catalogue(), "jmeter"]


def require(names: Iterable[str]) -> Toolbox:
    """Fetches whichever of these tools, and of those they run on, the cache lacks."""
    tools = {name: _ready(name) for name in _with_runtimes(names)}
    env = {variable: value for tool in tools.values() for variable, value in tool.env.items()}
    path = [entry for tool in tools.values() for entry in tool.path]
    env["PATH"] = os.pathsep.join([*path, *os.get_exec_path()])
    return Toolbox(env, {name: tool.version for name, tool in tools.items()})


def _with_runtimes(names: Iterable[str]) -> list[str]:
    needed = []
    for name in names:
        if name not in tool_names():
            raise StackmeterError(
                f"There is no tool called {name!r}. Choose from {', '.join(tool_names())}."
            )
        runtime = "java" if name == "jmeter" else catalogue()[name].runs_on
        needed += [runtime, name] if runtime else [name]
    return list(dict.fromkeys(needed))


def _ready(name: str) -> Installed:
    if name != "jmeter":
        return installed(name)
    home = jmeter_home()
    return Installed(JMETER_VERSION, [str(home / "bin")], {"JMETER_HOME": str(home)})
