"""A plan file as a tree. In the XML, each element is followed by a `hashTree` of its children."""

import copy
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from lxml import etree

from stackmeter.errors import StackmeterError

MAX_PLAN_BYTES = 50_000_000


@dataclass(frozen=True)
class Node:
    element: etree._Element
    below: etree._Element

    @classmethod
    def new(cls, kind: str, name: str, gui: str = "SimpleConfigGui") -> "Node":
        element = etree.Element(kind, guiclass=gui, testclass=kind, testname=name)
        return cls(element, etree.Element("hashTree"))

    @property
    def kind(self) -> str:
        return self.element.tag

    @property
    def name(self) -> str:
        return self.element.get("testname", "")

    @property
    def enabled(self) -> bool:
        return self.element.get("enabled") != "false"

    @property
    def all_children(self) -> list["Node"]:
        elements = list(self.below.iterchildren("*"))
        return [Node(*pair) for pair in zip(elements[::2], elements[1::2], strict=False)]

    @property
    def children(self) -> list["Node"]:
        """The enabled elements directly below this one."""
        return [c for c in self.all_children if c.enabled or c.kind == "TestFragmentController"]

    def descendants(self) -> Iterator["Node"]:
        for child in self.children:
            yield child
            yield from child.descendants()

    def get(self, key: str) -> str:
        found = self.element.find(f"*[@name='{key}']")
        return "" if found is None else found.text or ""

    def set(self, key: str, value: str | bool) -> None:
        self.unset(key)
        tag = "boolProp" if isinstance(value, bool) else "stringProp"
        text = str(value).lower() if isinstance(value, bool) else value
        etree.SubElement(self.element, tag, name=key).text = text

    def unset(self, key: str) -> None:
        for found in self.element.findall(f"*[@name='{key}']"):
            self.element.remove(found)

    def become(self, kind: str, gui: str) -> None:
        self.element.tag = kind
        self.element.attrib.update({"testclass": kind, "guiclass": gui})

    def copy(self) -> "Node":
        return Node(copy.deepcopy(self.element), copy.deepcopy(self.below))

    def add(self, child: "Node") -> None:
        self.below.extend([child.element, child.below])

    def remove(self, child: "Node") -> None:
        self.below.remove(child.element)
        self.below.remove(child.below)


def read_plan(path: Path) -> Node:
    """The Test Plan element of a `.jmx` file."""
    if path.stat().st_size > MAX_PLAN_BYTES:
        raise StackmeterError(
            f"{path} is over the limit of {MAX_PLAN_BYTES // 1_000_000} MB for a plan. "
            "Move large request bodies into data files."
        )
    remedy = "Open it in JMeter (stackmeter jmeter -t FILE) and save it again."
    try:
        parser = etree.XMLParser(resolve_entities=False, remove_blank_text=True, huge_tree=True)
        root = etree.fromstring(path.read_bytes(), parser)
    except etree.XMLSyntaxError as error:
        raise StackmeterError(f"{path} is not a JMeter plan: {error.msg}. {remedy}") from error
    plan, below = root.find("hashTree/TestPlan"), root.find("hashTree/hashTree")
    if plan is None or below is None:
        raise StackmeterError(f"{path} holds no Test Plan. {remedy}")
    return Node(plan, below)


def copy_of_plan(plan: Node) -> Node:
    root = copy.deepcopy(plan.element.getroottree().getroot())
    return Node(root.findall("hashTree/TestPlan")[0], root.findall("hashTree/hashTree")[0])


def plan_xml(plan: Node) -> bytes:
    tree = plan.element.getroottree()
    return etree.tostring(tree, xml_declaration=True, encoding="UTF-8", pretty_print=True)


def http_samplers(node: Node) -> list[Node]:
    return [each for each in node.descendants() if each.kind.startswith("HTTPSampler")]


def allow_expressions(plan: Node) -> None:
    """A number's field that was given an expression by hand would keep JMeter from loading."""
    for field in plan.below.iter("intProp", "longProp", "doubleProp"):
        value = field.findtext("value") or field.text or ""
        if "${" in value:
            field.set("name", field.findtext("name") or field.get("name", ""))
            field.tag, field.text, field[:] = "stringProp", value, []
