"""The words for what can go wrong while a run is under way."""

from stackmeter.analysis.limits import GENERATOR_RAN_OUT
from stackmeter.measuring.bench import Entrant, Result
from stackmeter.servers.server import Server
from stackmeter.store.records import Incident

ONE_CORE = Incident(
    code="shared-cores",
    symptom="The run had one core.",
    cause="JMeter and any server on this machine took turns on it, so rates read low and "
    "differences look smaller than they are.",
    remedy="Compare CPU time per request, or repeat the run with two cores or more.",
)
CANNOT_PIN = Incident(
    code="shared-cores",
    symptom="JMeter was not kept to cores of its own.",
    cause="This system cannot pin a process, so JMeter competed with any server on this machine.",
    remedy="Measure servers on another machine, or set comparison.cpus to shared to accept this.",
)
ANOTHER_RUN = Incident(
    code="busy-machine",
    symptom="The machine was shared with another stackmeter run.",
    cause="Two runs compete for the same cores, which lowers rates and scatters them.",
    remedy="Repeat the run on its own.",
)


def generator_ran_out(result: Result) -> str | None:
    """Why a trial's rate says nothing about its target, if JMeter could not open connections."""
    if any(GENERATOR_RAN_OUT.search(cause) for cause in result.causes):
        return "The generator ran out of ports or open files."
    return None


def died(plan: str, entrant: Entrant, process: Server) -> Incident:
    return Incident(
        code="target-died",
        plan=plan,
        target=entrant.name,
        symptom=f"{process.name} exited while {entrant.name} was running plan {plan}.",
        cause=f"The end of its log:\n{process.log_tail()}",
        remedy="Mend what the log names and run again. The other targets' results stand.",
    )


def abandoned(plan: str, entrant: Entrant) -> Incident:
    return Incident(
        code="no-answer",
        plan=plan,
        target=entrant.name,
        symptom=f"{entrant.name} stopped answering, so a trial of plan {plan} was abandoned.",
        cause="Requests timed out and none succeeded meanwhile. It sat out the rest of that start.",
        remedy="Look for a hang in its log, or raise comparison.timeout if it is only slow.",
    )


def wrong_answer(entrant: Entrant, result: Result) -> Incident:
    plan = result.trial.plan
    reasons = "; ".join(result.causes[:3]) or "the plan sent no request"
    if generator_ran_out(result):
        return Incident(
            code="failures",
            plan=plan,
            target=entrant.name,
            symptom=f"The generator could not connect to {entrant.name} for plan {plan}.",
            cause=f"It ran out of ports or open files, which is no fault of the target: {reasons}.",
            remedy="Keep comparison.keepalive on, or widen net.ipv4.ip_local_port_range.",
        )
    log = entrant.server.log_tail() if entrant.server.pid else ""
    return Incident(
        code="wrong-answer",
        plan=plan,
        target=entrant.name,
        symptom=f"{entrant.name} does not answer plan {plan} correctly.",
        cause=f"With one user, before any load: {reasons}."
        + (f"\nThe end of its log:\n{log}\n" if log.strip() else ""),
        remedy="Make it serve what the plan asks for and asserts, or leave it out of this plan.",
    )


def answers_differ(plan: str, target: str, baseline: str, answers: tuple[str, str]) -> Incident:
    ours, theirs = (
        ", ".join(
            "status {} with {} bytes".format(*line.rsplit(" ", 2)) for line in each.splitlines()
        )
        for each in answers
    )
    return Incident(
        code="answers-differ",
        plan=plan,
        target=target,
        symptom=f"{target} and {baseline} gave different answers to the same request.",
        cause=f"The first gave {ours}, the second {theirs}; they may not be doing the same work.",
        remedy="Compare the two answers. A date or an id that differs does no harm.",
    )


def not_started(target: str, error: Exception) -> Incident:
    return Incident(
        code="target-died",
        target=target,
        symptom=f"{target} could not be started again.",
        cause=str(error),
        remedy="Mend that and run again. Its earlier trials stand.",
    )


def generator_stopped(plan: str, error: Exception) -> Incident:
    return Incident(
        code="generator-stopped",
        plan=plan,
        symptom=f"JMeter stopped during plan {plan}, which was given up.",
        cause=str(error),
        remedy="Mend what that names. Its earlier trials stand, and `stackmeter resume` goes on.",
    )
