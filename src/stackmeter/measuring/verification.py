"""Say what the requests of one user show, before any load: whose fault a failure is, and why."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import takewhile
from urllib.parse import urlsplit

from stackmeter.config.hosts import MEANINGS, Rule, hosts_setting
from stackmeter.config.options import Options
from stackmeter.config.secrets import masked_answer, only_words
from stackmeter.generator import Exchange, Outcome, Stage, Stray
from stackmeter.measuring.http2 import speaks_only_http2
from stackmeter.measuring.loads.procedure import Result
from stackmeter.measuring.start import RunningTarget
from stackmeter.store.records import Incident

_MOST_NAMED = 5
_SHOWN_CHARACTERS = 200
# Tokens, ids and times, which differ from one answer to the next. They may be secret too.
# A token comes before a number, since it may begin with ten digits.
_CHANGES_ANYWAY = re.compile(
    r"\d{4}-\d\d-\d\d[T ][\d:.]+|(?<![\w+/-])(?=[\w+/-]*\d)[\w+/-]{16,}(?:\.[\w-]{16,})*=*|\d{10,}"
)
# What the plan must change, by the exception that kept a request from being sent.
_SENDING_ERRORS = {
    r"SSL\w*Exception.*(plaintext|Unsupported or unrecognized|wrong version)": (
        "It speaks HTTPS to a port that does not. Give that address with http://."
    ),
    r"URISyntaxException|MalformedURLException": (
        "Its URL is not valid. Define each variable in it, and encode spaces and other special "
        "characters, as with __urlencode."
    ),
    r"FileNotFoundException|NoSuchFileException": "Put that file where the plan looks for it.",
    r"UnsupportedEncodingException|Unexpected method": "Correct that request in the plan.",
}
_WHAT_STRAYED = {
    "request": "a request of",
    "redirect": "a redirect from",
    "resource": "an embedded resource of",
    "connection": "a connection that a script or a sampler opened at",
}


def refusal(running: RunningTarget, result: Result, options: Options) -> Incident | None:
    """Why a target cannot be measured on a plan, if it cannot."""
    plan, name, exchanges = result.trial.plan, result.trial.target, result.outcome.exchanges
    if strays := [stray for stray in result.outcome.strays if stray.kind != "resource"]:
        return unlisted(plan, strays, options)
    if result.outcome.sampler_error:
        return _sampler_threw(plan, result.outcome.sampler_error)
    if result.trial.requests and not result.trial.failed:
        return None
    reasons = (
        failures([each for each in exchanges if not each.kept])
        or "; ".join(result.causes[:3])
        or "the plan sent no request"
    )
    if result.generator_ran_out:
        return Incident(
            code="failures",
            plan=plan,
            target=name,
            symptom=f"The generator could not connect to {name} for plan {plan}.",
            cause=f"It ran out of ports or open files, which is no fault of the target: {reasons}.",
            remedy=f"Keep {options.key('keepalive')} on, or widen net.ipv4.ip_local_port_range.",
        )
    for exchange in exchanges:
        for pattern, remedy in _SENDING_ERRORS.items():
            if not exchange.status and re.search(pattern, exchange.problem):
                return Incident(
                    code="wrong-answer",
                    plan=plan,
                    symptom=f"Plan {plan} could not send its request '{exchange.label}'.",
                    cause=f"The fault is on the sending side: {excerpt(exchange.problem)}.",
                    remedy=remedy,
                )
    if speaks_only_http2(exchanges):
        return Incident(
            code="wrong-answer",
            plan=plan,
            target=name,
            symptom=f"{name} speaks only HTTP/2.",
            cause="JMeter and wrk send HTTP/1.1, which it does not take.",
            remedy="Let it take HTTP/1.1 too, or put the same proxy in front of every target.",
        )
    log = running.server.log_tail() if running.server.pid else ""
    remedy = "Make it serve what the plan asks for and asserts, or leave it out of this plan."
    if running.server.pid and not running.server.alive():
        remedy = "Its command has exited, and must stay in the foreground."
    return Incident(
        code="wrong-answer",
        plan=plan,
        target=name,
        symptom=f"{name} does not answer plan {plan} correctly.",
        cause=f"With one user, before any load: {reasons}"
        + (f"\nThe end of its log:\n{log}\n" if log.strip() else "" if "\n" in reasons else "."),
        remedy=remedy,
    )


def failures(exchanges: Sequence[Exchange]) -> str:
    """A line or two for each request that failed."""
    failed = {each.label: each for each in reversed(exchanges) if not each.success}
    lines = []
    for each in list(reversed(failed.values()))[:_MOST_NAMED]:
        sent = f" ({each.method} {urlsplit(each.url).path})" if each.url else ""
        got = f"got status {each.status}" if each.status else "failed"
        lines.append(f"\n- '{each.label}'{sent} {got}: {excerpt(each.problem) or 'no reason'}")
        if each.answer.strip():
            lines.append(f"\n  Its answer begins: {excerpt(each.answer)}")
    if len(failed) > _MOST_NAMED:
        lines.append(f"\n- and {len(failed) - _MOST_NAMED} more")
    return "".join(lines) + "\n" if lines else ""


def excerpt(text: str) -> str:
    line = " ".join(only_words(_CHANGES_ANYWAY.sub("...", text)).split())
    return line[:_SHOWN_CHARACTERS] + ("..." if line[_SHOWN_CHARACTERS:] else "")


def unlisted(plan: str, strays: Sequence[Stray], options: Options) -> Incident:
    uses = {each.address: f"{_WHAT_STRAYED[each.kind]} '{each.label}'" for each in strays}
    only_resources = all(each.kind == "resource" for each in strays)
    rules: dict[str, Rule] = dict.fromkeys(uses, "skip" if only_resources else "keep")
    scripts = (
        " A script's own connection can only be kept; to reach the target, it must read the "
        "properties host and port."
    )
    return Incident(
        code="unlisted-host",
        plan=plan,
        symptom=f"Plan {plan} turned to {', '.join(uses)}, which is not the target.",
        cause="Nothing was sent there.",
        remedy=f"Say what it is. {MEANINGS}"
        + (scripts if any(each.kind == "connection" for each in strays) else "")
        + f"\n{hosts_setting(rules, uses, options)}",
    )


def side_effects(plan: str, outcome: Outcome, options: Options) -> Iterator[Incident]:
    """What went wrong beside the requests themselves, in any trial."""
    for stray in outcome.strays:
        yield unlisted(plan, [stray], options)
    if reasons := failures([each for each in outcome.exchanges if each.kept]):
        yield Incident(
            code="kept-host-failed",
            plan=plan,
            symptom=f"A request of plan {plan} to an address that is marked keep failed.",
            cause=f"It is in no figure, but later requests may depend on it:{reasons}",
            remedy="Check that server, or mark its address skip.",
        )
    if outcome.sampler_error:
        yield _sampler_threw(plan, outcome.sampler_error)
    if outcome.script_error:
        yield Incident(
            code="script-error",
            plan=plan,
            symptom=f"A script in plan {plan} failed.",
            cause=f"JMeter carried on without it. The first error: {excerpt(outcome.script_error)}",
            remedy="Mend the script, since the requests may lack what it was to give them.",
        )


def _sampler_threw(plan: str, error: str) -> Incident:
    return Incident(
        code="sampler-error",
        plan=plan,
        symptom=f"A sampler of plan {plan} threw an exception.",
        cause=f"Its requests go unsent or uncounted, which is no target's fault. {excerpt(error)}.",
        remedy="Mend or disable it. If it comes from a plugin, try a newer version.",
    )


def failed_stage(plan: str, target: str, stage: Stage, outcome: Outcome) -> Iterator[Incident]:
    if reasons := failures(outcome.exchanges):
        yield Incident(
            code="stage-failed",
            plan=plan,
            target=target,
            symptom=f"A request in the {stage} group of plan {plan} failed on {target}.",
            cause=f"The run went on, as JMeter would:{reasons}",
            remedy="Check that this target has the same data as the others.",
        )


def answers_differ(ours: Result, theirs: Result, known: Collection[str]) -> Incident | None:
    """`ours` and `theirs` verified a target and the baseline. `known` labels are passed over."""
    plan, target, baseline = ours.trial.plan, ours.trial.target, theirs.trial.target
    # A plan that chooses among requests may have been verified with more of them for one target.
    for one, other in zip(ours.outcome.exchanges, theirs.outcome.exchanges, strict=False):
        comparable = one.label == other.label and one.label not in known
        sound = one.success and other.success and not one.kept
        if comparable and sound and (difference := _difference(one, other)):
            return Incident(
                code="answers-differ",
                plan=plan,
                target=target,
                symptom=f"{target} and {baseline} gave different answers to '{one.label}'.",
                cause=f"{difference} They may not be doing the same work.",
                remedy="Compare the two answers. A date or an id that differs does no harm.",
            )
    return None


def _difference(one: Exchange, other: Exchange) -> str | None:
    if (one.status, one.checksum) == (other.status, other.checksum):
        return None
    first, second = (f"status {each.status} with {each.size} bytes" for each in (one, other))
    sizes = f"The first gave {first}, the second {second}."
    texts = [only_words(_CHANGES_ANYWAY.sub("...", each.answer)) for each in (one, other)]
    if texts[0] == texts[1]:
        whole = all(len(each.answer.encode()) >= each.size for each in (one, other))
        return None if one.status == other.status and (whole or one.size == other.size) else sizes
    texts = list(map(masked_answer, texts))
    if texts[0] == texts[1]:
        return f"{sizes} Their values differ."
    place = max(0, sum(1 for _ in takewhile(bool, map(str.__eq__, *texts))) - 20)
    here, there = (" ".join(text[place : place + 60].split()) for text in texts)
    return f"{sizes} One has `{here}` where the other has `{there}`."
