"""Find the secrets in a plan, and make a copy of it without them."""

import re
from collections.abc import Iterator, Mapping

from lxml import etree

from stackmeter.config.secrets import MASK, SECRET_NAME, Secrets, named_values
from stackmeter.jmeter.jmx import Node, copy_of_plan, plan_xml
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
    for text in [
        *properties.values(),
        *(each.text or "" for each in plan.below.iter("stringProp")),
    ]:
        yield from (pair["value"] for pair in named_values(text) if "${" not in pair["value"])


def masked_xml(plan: Node, secrets: Secrets) -> bytes:
    masked = copy_of_plan(plan)
    for field in _secret_fields(masked):
        field.text = MASK
    for element in masked.element.getroottree().iter("*"):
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
    for value in plan.below.iterfind(".//*[@elementType='HTTPArgument']/*[@name='Argument.value']"):
        if SECRET_NAME.search(value.findtext("../*[@name='Argument.name']", "")):
            yield value
    for name in ("Authorization.password", "Cookie.value"):
        yield from plan.below.iterfind(f".//stringProp[@name='{name}']")
