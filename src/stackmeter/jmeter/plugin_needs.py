"""Refuse a plan that uses a plugin which its JMeter will not have, and say what to add."""

import zipfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path

from lxml import etree

from stackmeter.errors import Problems
from stackmeter.jmeter.expressions import functions_used
from stackmeter.jmeter.jmx import Node
from stackmeter.tools.plugin_names import PLUGINS_KEY, plugin_of, plugin_of_function

_ALWAYS_THERE = ("org.apache.jmeter.", "stackmeter.")
_INSTEAD_OF_ENV = (
    "\nWith no plugin, write ${__P(NAME)} for ${__env(NAME)}, and give it with -J NAME=VALUE."
)
STOCK_FUNCTIONS = frozenset(
    f"__{name}"
    for names in (
        "BeanShell CSVRead FileToString P Random RandomDate RandomFromMultipleVars RandomString",
        "StringFromFile StringToFile TestPlanName UUID V XPath changeCase char counter",
        "dateTimeConvert digest escapeHtml escapeOroRegexpChars escapeXml eval evalVar groovy",
        "intSum isPropDefined isVarDefined javaScript jexl2 jexl3 log logn longSum machineIP",
        "machineName property regexFunction samplerName setProperty split threadGroupName",
        "threadNum time timeShift unescape unescapeHtml urldecode urlencode",
    )
    for name in names.split()
)


def check_plugins(name: str, plan: Node, named: Sequence[str], classpath: Sequence[Path]) -> None:
    """`named` are the plugins that the user listed. `classpath` has jars, and folders of them."""
    # JMeter's own elements have short aliases.
    foreign = [
        element
        for element in plan.below.iterfind(".//*[@guiclass]")
        if "." in element.tag and not element.tag.startswith(_ALWAYS_THERE)
    ]
    files = {file for jar in _jars(classpath if foreign else []) for file in jar.namelist()}
    needs, problems = dict[str, str](), Problems()
    for element in foreign:
        if f"{element.tag.replace('.', '/')}.class" not in files:
            # Graphs share one class, and differ only in what shows them.
            if plugin := plugin_of(element.tag) or plugin_of(element.get("guiclass", "")):
                needs[plugin] = _called(element)
            else:
                problems.add(_unknown_element(name, element))
    calls = _functions_lacking(plan, classpath)
    for function, node in calls.items():
        if plugin := plugin_of_function(function):
            needs.setdefault(plugin, f"{function} in '{node.name}'")
        else:
            problems.add(_unknown_function(name, function, node))
    if needs:
        problems.add(_remedy(name, needs, named) + (_INSTEAD_OF_ENV if "__env" in calls else ""))
    problems.raise_all()


def _functions_lacking(plan: Node, classpath: Sequence[Path]) -> dict[str, Node]:
    """A function's name is among the constants of its class, each of which follows its length."""
    calls = {key: node for key, node in functions_used(plan).items() if key not in STOCK_FUNCTIONS}
    for jar in _jars(classpath if calls else []):
        for file in jar.namelist():
            if "function" in file.lower() and file.endswith(".class"):
                code = jar.read(file)
                calls = {key: node for key, node in calls.items() if _constant(key) not in code}
    return calls


def _constant(text: str) -> bytes:
    return len(text.encode()[:0xFFFF]).to_bytes(2, "big") + text.encode()


def _jars(classpath: Iterable[Path]) -> Iterator[zipfile.ZipFile]:
    for entry in classpath:
        for jar in entry.glob("*.jar") if entry.is_dir() else [entry]:
            with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(jar) as archive:
                yield archive


def _unknown_element(name: str, element: etree._Element) -> str:
    return (
        f"Plan {name}: {_called(element)} is a {element.tag}, which needs a JMeter plugin. "
        f"Add the plugin's id under {PLUGINS_KEY}, or put its jar beside the plan. The Plugins "
        "Manager names it when you open the plan with: stackmeter jmeter -t PLAN"
    )


def _unknown_function(name: str, function: str, node: Node) -> str:
    spellings = {each.lower(): each for each in STOCK_FUNCTIONS}
    near = get_close_matches(function.lower(), spellings, 1, 0.85)
    return (
        f"Plan {name}: '{node.name}' calls {function}, which JMeter does not have and would send "
        f"as text. {f'Did you mean {spellings[near[0]]}? ' if near else ''}If it comes from a "
        f"plugin, add that under {PLUGINS_KEY}, or put its jar beside the plan."
    )


def _remedy(name: str, users: Mapping[str, str], named: Sequence[str]) -> str:
    needs = " and ".join(f"{plugin} for {user}" for plugin, user in users.items())
    # One that was named at a version without this class is given again without the version.
    kept = [spelling for spelling in named if spelling.partition("=")[0] not in users]
    line = f"plugins: [{', '.join([*kept, *users])}]"
    if named:
        return f"Plan {name} needs the JMeter plugin {needs}. Under modules.jmeter, write:\n{line}"
    return (
        f"Plan {name} needs the JMeter plugin {needs}. Add this line to your Taurus file:\n"
        f"modules: {{jmeter: {{{line}}}}}"
    )


def _called(element: etree._Element) -> str:
    return f"'{element.get('testname')}'"
