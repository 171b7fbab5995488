"""Refuse a plan that uses a plugin which its JMeter will not have, and say what to add."""

import zipfile
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from lxml import etree

from stackmeter.errors import StackmeterError
from stackmeter.jmeter.jmx import Node
from stackmeter.tools.plugin_names import PLUGINS_KEY, plugin_of

_ALWAYS_THERE = ("org.apache.jmeter.", "stackmeter.")


def check_plugins(name: str, plan: Node, named: Sequence[str], classpath: Iterable[Path]) -> None:
    """`named` are the plugins that the user listed. `classpath` has jars, and folders of them."""
    # JMeter's own elements have short aliases.
    foreign = [
        element
        for element in plan.below.iterfind(".//*[@guiclass]")
        if "." in element.tag and not element.tag.startswith(_ALWAYS_THERE)
    ]
    files = _files_in(classpath) if foreign else set()
    lacking = [each for each in foreign if f"{each.tag.replace('.', '/')}.class" not in files]
    if lacking:
        raise StackmeterError(_remedy(name, lacking, named))


def _files_in(classpath: Iterable[Path]) -> set[str]:
    files: set[str] = set()
    for entry in classpath:
        for jar in entry.glob("*.jar") if entry.is_dir() else [entry]:
            with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(jar) as archive:
                files.update(archive.namelist())
    return files


def _remedy(name: str, lacking: list[etree._Element], named: Sequence[str]) -> str:
    # Graphs share one class, and differ only in what shows them.
    users = {plugin_of(each.tag) or plugin_of(each.get("guiclass", "")): each for each in lacking}
    unknown = users.pop(None, None)
    if unknown is not None:
        return (
            f"Plan {name}: {_called(unknown)} is a {unknown.tag}, which needs a JMeter plugin. "
            f"Add the plugin's id under {PLUGINS_KEY}, or put its jar beside the plan. The Plugins "
            "Manager names it when you open the plan with: stackmeter jmeter -t PLAN"
        )
    needs = " and ".join(f"{plugin} for {_called(element)}" for plugin, element in users.items())
    # One that was named at a version without this class is given again without the version.
    kept = [spelling for spelling in named if spelling.partition("=")[0] not in users]
    line = f"plugins: [{', '.join([*kept, *map(str, users)])}]"
    if named:
        return f"Plan {name} needs the JMeter plugin {needs}. Under modules.jmeter, write:\n{line}"
    return (
        f"Plan {name} needs the JMeter plugin {needs}. Add this line to your Taurus file:\n"
        f"modules: {{jmeter: {{{line}}}}}"
    )


def _called(element: etree._Element) -> str:
    return f"'{element.get('testname')}'"
