"""Refuse a plan that would send its load to the same place whichever target's turn it is."""

from collections.abc import Iterator, Sequence
from urllib.parse import urlsplit

from lxml import etree

from stackmeter.config.target import Target
from stackmeter.errors import StackmeterError
from stackmeter.jmeter.jmx import Node, http_samplers
from stackmeter.jmeter.variables import Variables

ADDRESS_PROPERTIES = ("protocol", "host", "port", "base")

_FIELDS = {
    "protocol": "HTTPSampler.protocol",
    "host": "HTTPSampler.domain",
    "port": "HTTPSampler.port",
    "base": "HTTPSampler.path",
}
_REMEDIES = {
    "protocol": "Protocol to ${__P(protocol,http)}",
    "host": "Server Name to ${__P(host,localhost)}",
    "port": "Port Number to ${__P(port,8080)}",
    "base": "each Path to begin with ${__P(base,)}",
}


def check_follows_targets(
    name: str, plan: Node, variables: Variables, targets: Sequence[Target]
) -> None:
    """At least one request must read every part of the address that the targets need."""
    needed = _needed_properties(targets)
    addresses = list(_addresses(plan, {})) or [etree.tostring(plan.below, encoding="unicode")]
    ignored = min((needed - variables.properties_behind(each) for each in addresses), key=len)
    if ignored:
        names = [key for key in ADDRESS_PROPERTIES if key in ignored]
        raise StackmeterError(
            f"Plan {name} ignores the {' and '.join(names)} of each target, so it would load the "
            "same server whichever target's turn it is. In its HTTP Request Defaults set "
            f"{', '.join(_REMEDIES[key] for key in names)}, and clear any such value in the "
            "requests themselves. Under `requests:`, give paths such as /page, not whole URLs."
        )


def aim_at_targets(plan: Node) -> None:
    """Send the requests that Taurus built from bare paths to the target whose turn it is."""
    for defaults in filter(_is_defaults, plan.descendants()):
        for key in ("protocol", "host", "port"):
            defaults.set(_FIELDS[key], f"${{{key}_of_target}}")
    for sampler in http_samplers(plan):
        path = sampler.get(_FIELDS["base"])
        if not sampler.get(_FIELDS["host"]):
            slash = "" if path.startswith(("/", "${")) else "/"
            sampler.set(_FIELDS["base"], f"${{base_of_target}}{slash}{path}")
    table = Node.new("Arguments", "The target's address", "ArgumentsPanel")
    rows = etree.SubElement(table.element, "collectionProp", name="Arguments.arguments")
    for key in ADDRESS_PROPERTIES:
        row = etree.SubElement(rows, "elementProp", name=key, elementType="Argument")
        etree.SubElement(row, "stringProp", name="Argument.name").text = f"{key}_of_target"
        etree.SubElement(row, "stringProp", name="Argument.value").text = f"${{__P({key},)}}"
    plan.add(table)


def _needed_properties(targets: Sequence[Target]) -> set[str]:
    needed = {"port"}
    for target in targets:
        url = urlsplit(target.url or "")
        parts = {
            "protocol": target.tls or url.scheme == "https",
            "host": url.netloc,
            "base": url.path,
        }
        needed.update(name for name, present in parts.items() if present)
    return needed


def _is_defaults(node: Node) -> bool:
    return node.element.get("guiclass") == "HttpDefaultsGui"


def _addresses(node: Node, inherited: dict[str, str]) -> Iterator[str]:
    """Each HTTP request's address fields as one text, with the nearest defaults filled in."""
    fields = dict(inherited)
    for source in [*reversed([c for c in node.children if _is_defaults(c)]), node]:
        fields |= {key: value for key in _FIELDS.values() if (value := source.get(key))}
    if node.kind.startswith("HTTPSampler"):
        path = fields.get(_FIELDS["base"], "")
        # A whole URL in the path overrides the other fields.
        yield path if path.startswith(("http://", "https://")) else " ".join(fields.values())
    for child in node.children:
        yield from _addresses(child, fields)
