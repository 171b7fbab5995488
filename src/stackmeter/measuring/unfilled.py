"""Notice a variable that had no value, which JMeter sends as the text `${name}`."""

from collections.abc import Iterator
from urllib.parse import unquote

from stackmeter.jmeter.expressions import variables_read
from stackmeter.jmeter.plan import Plan
from stackmeter.measuring.loads.procedure import Result
from stackmeter.store.records import Incident

_MOST_NAMED = 5


def unfilled_variables(plan: Plan, result: Result) -> Iterator[Incident]:
    """Only the running plan can tell, since a script or a data file may set any variable."""
    names, labels = None, dict[str, str]()
    for exchange in result.outcome.exchanges:
        parts = [exchange.url, exchange.body, *(value for _, value in exchange.headers)]
        if "${" in (sent := unquote("\n".join(parts))):
            names = variables_read(plan.scenario.tree) if names is None else names
            for name in names:
                if f"${{{name}}}" in sent:
                    labels.setdefault(name, exchange.label)
    if found := [f"{name} in '{label}'" for name, label in labels.items()]:
        more = f" and {len(found) - _MOST_NAMED} more" if found[_MOST_NAMED:] else ""
        yield Incident(
            code="unfilled-variable",
            plan=plan.name,
            target=result.trial.target,
            symptom=f"Plan {plan.name} sent {result.trial.target} a variable that has no value: "
            f"{', '.join(found[:_MOST_NAMED])}{more}.",
            cause="Nothing had set it, or its extractor found no match, so it went out as written.",
            remedy="Define it, or write ${__P(NAME)} and give it with -J NAME=VALUE.",
        )
