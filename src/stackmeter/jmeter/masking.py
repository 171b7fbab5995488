"""Find the secrets in a plan, and make a copy of it without them."""

import copy
import re
from collections.abc import Iterator, Mapping

from lxml import etree

from stackmeter.config.secrets import MASK, SECRET_NAME, Secrets
from stackmeter.jmeter.jmx import Node, plan_xml
from stackmeter.jmeter.variables import Variables

_HARMLESS_HEADER = re.compile(
    r"accept(-.*)?|content-(type|encoding|language)|cache-control|connection|user-agent|soapaction",
    re.IGNORECASE,
)


def secrets_in(plan: Node, variables: Variables, properties: Mapping[str, str]) -> Iterator[str]:
    for field in _secret_fields(plan):
        text = field.text or ""
        yield variables.resolve(text)
        yield from (properties.get(name, "") for name in variables.properties_behind(text))
    for name, value in {**variables.expressions, **properties}.items():
        if SECRET_NAME.search(name):
            yield variables.resolve(value)


def masked_xml(plan: Node, secrets: Secrets) -> bytes:
    root = copy.deepcopy(plan.element.getroottree().getroot())
    masked = Node(root.findall("hashTree/TestPlan")[0], root.findall("hashTree/hashTree")[0])
    for field in _secret_fields(masked):
        field.text = MASK
    for element in root.iter("*"):
        element.text = element.text and secrets.scrub(element.text)
        for attribute in ("name", "testname"):
            if value := element.get(attribute):
                element.set(attribute, secrets.scrub(value))
    return plan_xml(masked)


def _secret_fields(plan: Node) -> Iterator[etree._Element]:
    for value in plan.below.iterfind(".//stringProp[@name='Header.value']"):
        names = value.iterfind("../stringProp[@name='Header.name']")
        if not any(_HARMLESS_HEADER.fullmatch(name.text or "") for name in names):
            yield value
    yield from plan.below.iterfind(".//stringProp[@name='Authorization.password']")
