"""Tell whether sending a plan's requests again, in a cycle and with no pauses, is the same work.

Only what is known to be harmless is let through, so a plugin's element is an obstacle.
"""

import re
from collections.abc import Iterator, Sequence

from stackmeter.config.loads import FixedUsers
from stackmeter.generator import Exchange
from stackmeter.jmeter.data_cycle import data_cycle
from stackmeter.jmeter.jmx import Node
from stackmeter.jmeter.plan import Plan
from stackmeter.wrk.workload import READS, origin, over_http

_HARMLESS = re.compile(
    r"stackmeter\..*|ThreadGroup|HTTPSampler(Proxy)?|DebugSampler|Arguments|ConfigTestElement"
    r"|CSVDataSet|(Auth|Cache|Cookie|DNSCache|Header)Manager|InterleaveControl"
    r"|(Foreach|Generic|If|Loop|Random|RandomOrder|Switch|Throughput"
    r"|Transaction)Controller|(JSONPath|JMESPath|MD5Hex|Response|Size|XML|XPath2?)Assertion"
)
# What other elements mean for a plan. The first that matches applies.
_MEANINGS = {
    r".*Timer|TestAction": "pauses",
    r"OnceOnlyController|(Setup|Post)ThreadGroup": "has steps that run only once",
    r"(JSR223|BeanShell|BSF).*": "runs a script",
    r".*(Extractor|PostProcessor)": "takes values from answers",
    r"CounterConfig|RandomVariableConfig": "sends values that must be unique or random",
    r"UserParameters": "gives each user values of its own",
    r".*Sampler": "sends requests that are not HTTP",
    r".*": "has an element that wrk cannot follow",
}
_CHOOSING = re.compile(r"(Random|Throughput)Controller|InterleaveControl")
_MOST_ITERATIONS = 100_000  # java/Answers.java keeps no more exchanges
_FUNCTION = re.compile(r"\$\{(__\w+)")
# These give the same value whenever they are given the same arguments.
_REPEATABLE = re.compile(
    r"__(P|property|V|threadGroupName|urlencode|urldecode|escape\w+|unescape\w*|char"
    r"|changeCase|digest|intSum|longSum|split|isPropDefined|isVarDefined|FileToString)"
)
# A function elsewhere is evaluated only once, or chooses or checks requests without changing them.
_SHAPES_REQUESTS = re.compile(r"HTTPSampler.*|ConfigTestElement|.*Manager")
_NETWORK_FIELDS = {
    "HTTPSampler.proxyHost": "uses a proxy",
    "HTTPSampler.ipSource": "chooses its source address",
}
_NETWORK_PROPERTIES = {
    r"https?\.proxyHost": "uses a proxy",
    r"httpclient\.socket\.https?\.cps": "limits its bandwidth",
    r"httpclient\.localaddress": "chooses its source address",
}


def obstacle(plan: Plan, exchanges: Sequence[Exchange] | None, *, writes: bool) -> str | None:
    """Why wrk cannot replay the plan, as a clause. `exchanges` are of one target, once known."""
    found = next(_in_plan(plan), None)
    if found is None and exchanges is not None:
        found = next(_in_exchanges(plan, over_http(exchanges), writes=writes), None)
    return found and f"the plan {found}"


def _in_plan(plan: Plan) -> Iterator[str]:
    if not isinstance(plan.load, FixedUsers):
        yield "runs at an arrival rate, which wrk would exceed"
    elif plan.load.by_latency:
        yield "is judged by latency, and the cross-check measures throughput"
    for node in plan.scenario.tree.descendants():
        yield from (f"{meaning} ('{node.name}')" for meaning in _in_element(node))
    if plan.groups_of("setUp") or plan.groups_of("tearDown"):
        yield "has steps that run only once"
    if plan.least_users > 1:
        yield "has several thread groups, each with users of its own"
    if not plan.has_barrier:
        yield "runs unchanged, so its own thread groups set its pace"
    yield from _in_connections_and_data(plan)
    for name, value in plan.scenario.properties.items():
        for pattern, meaning in _NETWORK_PROPERTIES.items():
            if re.fullmatch(pattern, name) and value not in ("", "0"):
                yield f"{meaning} ({name})"


def _in_connections_and_data(plan: Plan) -> Iterator[str]:
    nodes = list(plan.scenario.tree.descendants())
    new_users = any(n.get("ThreadGroup.same_user_on_next_iteration") == "false" for n in nodes)
    if new_users and plan.keepalive:
        yield "opens a new connection for each iteration, and keeps it between its requests"
    if (cycle := data_cycle(plan)) is None:
        yield "reads a data file whose length is not known"
    elif cycle > _MOST_ITERATIONS:
        yield f"takes {cycle:,} iterations to send its data, which is more than wrk can hold"
    elif cycle > 1 and any(_CHOOSING.fullmatch(node.kind) for node in nodes):
        yield "chooses among requests as it reads its data, so no recording holds them all"


def _in_element(node: Node) -> Iterator[str]:
    if not _HARMLESS.fullmatch(node.kind):
        yield next(
            meaning for kinds, meaning in _MEANINGS.items() if re.fullmatch(kinds, node.kind)
        )
    yield from (meaning for field, meaning in _NETWORK_FIELDS.items() if node.get(field))
    if node.kind == "CSVDataSet" and node.get("recycle") == "false":
        yield "uses each row of a data file only once"
    if node.element.find(".//*[@elementType='HTTPFileArg']") is not None:
        yield "uploads a file"
    if node.kind == "DNSCacheManager" and node.element.find("collectionProp/*") is not None:
        yield "resolves host names in its own way"
    if _SHAPES_REQUESTS.fullmatch(node.kind):
        for text in node.element.iterfind(".//stringProp"):
            if text.get("name") != "TestPlan.comments":
                for function in _FUNCTION.findall(text.text or ""):
                    if not _REPEATABLE.fullmatch(function):
                        yield f"makes a new value for each request with {function}"


def _in_exchanges(plan: Plan, exchanges: Sequence[Exchange], *, writes: bool) -> Iterator[str]:
    if not any(exchange.success for exchange in exchanges):
        yield "got no successful answer to check wrk's against"
    if len(set(map(origin, exchanges))) > 1:
        yield "sends requests to several hosts"
    keeps_cookies = any(node.kind == "CookieManager" for node in plan.scenario.tree.descendants())
    for exchange in exchanges:
        headers = {name.lower(): value.lower() for name, value in exchange.headers}
        if exchange.redirected:
            yield "follows redirects or fetches embedded resources"
        if exchange.sets_cookie and keeps_cookies:
            yield "keeps a cookie that the server set"
        if headers.get("authorization", "").startswith(("digest ", "negotiate ", "ntlm ")):
            yield "answers a challenge to log in"
        if exchange.method == "HEAD" or "expect" in headers:
            yield "sends HEAD or Expect, whose answers wrk cannot read"
    if not writes and (methods := {exchange.method for exchange in exchanges} - set(READS)):
        yield f"sends {min(methods)}, and writes are replayed only with `cross-check: true`"
