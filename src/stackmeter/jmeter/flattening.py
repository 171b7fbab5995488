"""Reduce a plan to what sends load: no reference, no disabled element and no listener."""

import copy
import re
from pathlib import Path

from stackmeter.errors import StackmeterError
from stackmeter.jmeter.jmx import Node, read_plan
from stackmeter.jmeter.variables import Variables

MAX_ELEMENTS = 100_000

_LISTENER = re.compile(
    r"Listener(Gui)?$|Collector(Gui)?$|Visualizer|\.vizualizers\.|\.reporters\.|^Summariser$"
    r"|^ResultSaver$"
)
_FRAGMENT = "TestFragmentController"


def resolve_references(name: str, plan: Node, variables: Variables, folder: Path) -> None:
    """Put what each Module or Include Controller stands for in its place, as JMeter would."""
    original = Node(plan.element, copy.deepcopy(plan.below))
    _Resolver(name, variables, folder).resolve(plan, original, ())
    for sibling in list(plan.below.itersiblings()):  # the WorkBench of an old plan
        plan.below.getparent().remove(sibling)  # type: ignore[union-attr]


def remove_listeners(plan: Node) -> list[str]:
    """Returns their names."""
    names = []
    for child in plan.children:
        if _LISTENER.search(child.kind) or _LISTENER.search(child.element.get("guiclass", "")):
            names.append(child.name)
            plan.remove(child)
        else:
            names += remove_listeners(child)
    return names


class _Resolver:
    def __init__(self, name: str, variables: Variables, folder: Path) -> None:
        self._name = name
        self._variables = variables
        self._folder = folder
        self._elements = 0

    def resolve(self, node: Node, plan: Node, within: tuple[object, ...]) -> None:
        """`plan` is the one that `node` came from, and `within` the references that led to it."""
        for child in node.all_children:
            self._elements += 1
            if self._elements > MAX_ELEMENTS:
                raise self._error(f"it has over {MAX_ELEMENTS:,} elements. Split it.")
            if not child.enabled or child.kind == _FRAGMENT:
                node.remove(child)
            elif child.kind in ("ModuleController", "IncludeController"):
                self._replace(child, plan, within)
            else:
                self.resolve(child, plan, within)

    def _replace(self, reference: Node, plan: Node, within: tuple[object, ...]) -> None:
        key: object
        if reference.kind == "ModuleController":
            path = reference.element.iterfind("collectionProp/stringProp")
            key = names = tuple(step.text or "" for step in path)[2:]
            content = self._module(reference, plan, names)
        else:
            key = file = self._file(reference)
            plan = read_plan(file)
            fragments = (each for each in plan.all_children if each.kind == _FRAGMENT)
            content = next((fragment.all_children for fragment in fragments), [])
        if key in within:
            raise self._error(f"'{reference.name}' leads back to itself. Point it elsewhere.")
        reference.become("GenericController", "LogicControllerGui")
        reference.element[:] = reference.below[:] = []
        for each in content:
            reference.add(each.copy())
        self.resolve(reference, plan, (*within, key))

    def _module(self, reference: Node, plan: Node, names: tuple[str, ...]) -> list[Node]:
        found = [plan] if names else []
        for name in names:
            named = (child for each in found for child in each.all_children if child.name == name)
            found = [child for child in named if child.kind != "ModuleController"]
        if not found:
            raise self._error(
                f"the Module Controller '{reference.name}' points at nothing. Choose its "
                "module in JMeter, or disable it."
            )
        node = found[-1]  # as in JMeter, where several have that path
        if node.kind == _FRAGMENT or node.kind.endswith("ThreadGroup"):
            return node.all_children
        module = node.copy()
        module.element.set("enabled", "true")  # a module runs even where it is itself disabled
        return [module]

    def _file(self, reference: Node) -> Path:
        given = reference.get("IncludeController.includepath")
        path = self._variables.resolve(f"${{__P(includecontroller.prefix,)}}{given}").strip()
        for file in (self._folder / path, Path(path)):
            if file.is_file():
                return file.resolve()
        raise self._error(f"'{reference.name}' includes {path}, which is not beside the plan.")

    def _error(self, problem: str) -> StackmeterError:
        return StackmeterError(f"Plan {self._name}: {problem}")
