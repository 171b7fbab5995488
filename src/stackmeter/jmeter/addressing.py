"""Aim a plan at the target whose turn it is. java/Hosts.java sees to what turns up as it runs."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from lxml import etree

from stackmeter.config.hosts import MEANINGS, Rule, address_name, hosts_setting, rule_for
from stackmeter.config.options import Options
from stackmeter.errors import StackmeterError
from stackmeter.jmeter.addresses import (
    FIELDS,
    PlanRequest,
    address_in_url,
    is_defaults,
    requests_of,
)
from stackmeter.jmeter.jmx import Node, http_samplers
from stackmeter.jmeter.variables import Variables

ADDRESS_PROPERTIES = ("protocol", "host", "port", "base")

_PROPERTY_FOR = {"protocol": "protocol", "domain": "host", "port": "port"}
_MOST_NAMED = 3


class UnlistedHostsError(StackmeterError):
    """Plans name several addresses, and `hosts` does not say what each is."""

    def __init__(
        self,
        plans: Sequence[str],
        rules: Mapping[str, Rule],
        uses: Mapping[str, str],
        options: Options,
    ) -> None:
        """`rules` has those given and a suggestion for each of the others, which are in `uses`."""
        self.plans, self.rules, self.uses, self._options = plans, rules, uses, options
        who = f"Plan {plans[0]} names" if len(plans) == 1 else f"Plans {', '.join(plans)} name"
        super().__init__(
            f"{who} several addresses, so nothing was sent. Say what each is. {MEANINGS}\n"
            + hosts_setting(rules, uses, options)
        )

    def joined(self, other: "UnlistedHostsError") -> "UnlistedHostsError":
        """One block for both plans."""
        rules, uses = {**other.rules, **self.rules}, {**other.uses, **self.uses}
        return UnlistedHostsError([*self.plans, *other.plans], rules, uses, self._options)


def aim_at_targets(
    name: str,
    plan: Node,
    variables: Variables,
    hosts: Mapping[str, Rule],
    options: Options,
    *,
    from_requests: bool,
) -> list[str]:
    """Returns notes on what it did. `from_requests` is for a plan that Taurus built."""
    rules = dict(hosts)
    if from_requests:  # a bare path is meant for the target, whatever `default-address` says
        for default in _take_default_addresses(plan, variables):
            rules.setdefault(default, "target")
    requests = list(requests_of(plan, variables, {}))
    for sampler in set(http_samplers(plan)) - {request.sampler for request in requests}:
        sampler.set("stackmeter.reads_file", True)
    rules |= _the_one_address(name, plan, requests, variables, rules, options)
    used: dict[Rule, dict[str, None]] = defaultdict(dict)
    for request in requests:
        rule: Rule | None = "target"
        if (address := request.address) and not address.follows_target:
            rule = rule_for(address.name, rules)
            used[rule or "skip"][address.name] = None
        if rule == "target":
            _aim(request, variables)
        elif rule == "keep":
            request.sampler.set("stackmeter.kept", True)
        else:
            request.sampler.element.set("enabled", "false")
        request.sampler.set("stackmeter.as_typed", from_requests)
    if requests and not any(request.sampler.get("stackmeter.aimed") for request in requests):
        raise StackmeterError(
            f"Plan {name}: {options.key('hosts')} leaves no request for the targets. Mark the "
            f"address of your service, among {', '.join([*used['skip'], *used['keep']])}, `target`."
        )
    if not (requests or _reads_port(plan, variables)):
        raise StackmeterError(
            f"Plan {name} has no HTTP request, and nothing in it reads the target's address. Add "
            "one, or have its samplers read ${__P(host)} and ${__P(port)}."
        )
    _aim_logins_and_cookies(plan, variables, rules)
    _add_address_variables(plan)
    _add_rules(plan, rules)
    return [_NOTES[rule].format(", ".join(names)) for rule, names in used.items() if names]


_NOTES = {
    "target": "Requests to {} go to each target instead.",
    "skip": "Requests to {} are left out.",
    "keep": "Requests to {} are sent there, and left out of the figures.",
}


def _take_default_addresses(plan: Node, variables: Variables) -> list[str]:
    names = []
    for defaults in filter(is_defaults, plan.descendants()):
        domain, port = (variables.resolve(defaults.get(FIELDS[key])) for key in ("domain", "port"))
        names += [address_name(domain, port)] if domain else []
        for key in _PROPERTY_FOR:
            defaults.unset(FIELDS[key])
    return names


def _the_one_address(
    name: str,
    plan: Node,
    requests: Sequence[PlanRequest],
    variables: Variables,
    rules: Mapping[str, Rule],
    options: Options,
) -> dict[str, Rule]:
    """An address needs no rule if it is the only one that could be the service under test."""
    unlisted: dict[str, list[str]] = defaultdict(list)
    follows = has_target = False
    for request in requests:
        if not request.address or request.address.follows_target:
            follows = True
        elif rule := rule_for(request.address.name, rules):
            has_target |= rule == "target"
        else:
            unlisted[request.address.name].append(request.sampler.name)
    programs = _reached_by_programs(plan, variables, rules)
    if not programs and len(unlisted) <= (0 if follows or has_target else 1):
        return dict.fromkeys(unlisted, "target")
    # A plan that takes its address from the target names another on purpose, or by an oversight.
    suggested: dict[str, Rule] = dict.fromkeys(unlisted, "keep" if follows else "skip")
    if unlisted and not (follows or has_target):
        suggested[max(unlisted, key=lambda address: len(unlisted[address]))] = "target"
    uses = {address: _used_by(labels) for address, labels in unlisted.items()} | programs
    suggested |= dict.fromkeys(programs, "keep")
    raise UnlistedHostsError([name], {**rules, **suggested}, uses, options)


def _used_by(labels: Sequence[str]) -> str:
    names = [" ".join(label.split())[:40] for label in dict.fromkeys(labels)]
    more = f" and {len(names) - _MOST_NAMED} more" if names[_MOST_NAMED:] else ""
    return ", ".join(names[:_MOST_NAMED]) + more


def _reached_by_programs(
    plan: Node, variables: Variables, rules: Mapping[str, Rule]
) -> dict[str, str]:
    """Another program's connections cannot be watched, so its URLs must be marked `keep`."""
    found = {}
    for node in (each for each in plan.descendants() if each.kind == "SystemSampler"):
        for field in node.element.iter("stringProp"):
            for word in (field.text or "").split():
                address = address_in_url(word.strip("'\""), variables)
                is_foreign = address and not address.follows_target
                if address and is_foreign and rule_for(address.name, rules) != "keep":
                    found[address.name] = f"the program of {_used_by([node.name])}"
    return found


def _reads_port(plan: Node, variables: Variables) -> bool:
    return "port" in variables.properties_behind(etree.tostring(plan.below, encoding="unicode"))


def _aim(request: PlanRequest, variables: Variables) -> None:
    sampler, address = request.sampler, request.address
    path = address.rest if address else request.fields.get("path", "")
    sampler.set(FIELDS["path"], path or "/")
    for key, name in _PROPERTY_FOR.items():
        sampler.set(FIELDS[key], f"${{{name}_of_target}}")
    sampler.set("stackmeter.aimed", True)
    sampler.set("stackmeter.lacks_base", "base" not in variables.properties_behind(path))
    if sampler.get("HTTPSampler.auto_redirects") == "true":  # the client would follow them unseen
        sampler.set("HTTPSampler.auto_redirects", False)
        sampler.set("HTTPSampler.follow_redirects", True)
        sampler.set("stackmeter.hides_redirects", True)


def _aim_logins_and_cookies(plan: Node, variables: Variables, rules: Mapping[str, Rule]) -> None:
    for field in plan.below.iterfind(".//stringProp[@name='Authorization.url']"):
        address = address_in_url(field.text or "", variables)
        if address and (address.follows_target or rule_for(address.name, rules) == "target"):
            base = (
                "" if "base" in variables.properties_behind(address.rest) else "${base_of_target}"
            )
            origin = "${protocol_of_target}://${host_of_target}:${port_of_target}"
            field.text = f"{origin}{base}{address.rest.rstrip('/')}"
    aimed = [re.sub(r":\d+$", "", address) for address, rule in rules.items() if rule == "target"]
    for cookie in plan.below.findall(".//elementProp[@elementType='Cookie']"):
        entry = Node(cookie, etree.Element("hashTree"))
        domain = variables.resolve(entry.get("Cookie.domain")).strip().lstrip(".").lower()
        if any(f".{host}".endswith(f".{domain}") for host in aimed):
            entry.set("Cookie.domain", "${host_of_target}")
            entry.set("Cookie.path", "${base_of_target}" + (entry.get("Cookie.path") or "/"))
            entry.set("Cookie.secure", False)  # the target may have no HTTPS


def _add_address_variables(plan: Node) -> None:
    table = Node.new("Arguments", "The target's address", "ArgumentsPanel")
    rows = etree.SubElement(table.element, "collectionProp", name="Arguments.arguments")
    for key in ADDRESS_PROPERTIES:
        row = etree.SubElement(rows, "elementProp", name=key, elementType="Argument")
        etree.SubElement(row, "stringProp", name="Argument.name").text = f"{key}_of_target"
        default = "http" if key == "protocol" else ""
        value = etree.SubElement(row, "stringProp", name="Argument.value")
        value.text = f"${{__P({key},{default})}}"
    plan.add(table)


def _add_rules(plan: Node, rules: Mapping[str, Rule]) -> None:
    hosts = Node.new("stackmeter.Hosts", "Hosts")
    rows = etree.SubElement(hosts.element, "collectionProp", name="rules")
    for address, rule in rules.items():
        if "${" not in address:
            etree.SubElement(rows, "stringProp", name=address).text = rule
    plan.add(hosts)
