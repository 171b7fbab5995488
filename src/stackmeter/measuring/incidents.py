"""The words for what can go wrong while a run is under way."""

from stackmeter.config.options import Options
from stackmeter.measuring.loads.procedure import Result
from stackmeter.measuring.start import RunningTarget
from stackmeter.store.records import Incident

ONE_CORE = Incident(
    code="shared-cores",
    symptom="The run had one core.",
    cause="JMeter and any server on this machine took turns on it, so rates read low and "
    "differences look smaller than they are.",
    remedy="Compare CPU time per request, or repeat the run with two cores or more.",
)
ANOTHER_RUN = Incident(
    code="busy-machine",
    symptom="The machine was shared with another stackmeter run.",
    cause="Two runs compete for the same cores, which lowers rates and scatters them.",
    remedy="Repeat the run on its own.",
)


def cannot_pin(options: Options) -> Incident:
    return Incident(
        code="shared-cores",
        symptom="JMeter was not kept to cores of its own.",
        cause="This system cannot pin a process, so JMeter competed with any server on this "
        "machine.",
        remedy=f"Measure servers on another machine, or set {options.key('cpus')} to shared to "
        "accept this.",
    )


def trouble(running: RunningTarget, result: Result, options: Options) -> Incident | None:
    """If the target, or a service that it needs, died or hung during the trial."""
    plan, name = result.trial.plan, result.trial.target
    if (result.trial.failed or not running.server.alive()) and (process := running.dead_process()):
        return Incident(
            code="target-died",
            plan=plan,
            target=name,
            symptom=f"{process.name} exited while {name} was running plan {plan}.",
            cause=f"The end of its log:\n{process.log_tail()}",
            remedy="Mend what the log names and run again. The other targets' results stand.",
        )
    if result.outcome.abandoned:
        return Incident(
            code="no-answer",
            plan=plan,
            target=name,
            symptom=f"{name} stopped answering, so a trial of plan {plan} was abandoned.",
            cause="Requests timed out and none succeeded meanwhile. It sat out the rest of that "
            "start.",
            remedy=f"Look for a hang in its log, or raise {options.key('timeout')} if it is only "
            "slow.",
        )
    return None


def wrong_answer(running: RunningTarget, result: Result, options: Options) -> Incident:
    plan, name = result.trial.plan, result.trial.target
    reasons = "; ".join(result.causes[:3]) or "the plan sent no request"
    if result.generator_ran_out:
        return Incident(
            code="failures",
            plan=plan,
            target=name,
            symptom=f"The generator could not connect to {name} for plan {plan}.",
            cause=f"It ran out of ports or open files, which is no fault of the target: {reasons}.",
            remedy=f"Keep {options.key('keepalive')} on, or widen net.ipv4.ip_local_port_range.",
        )
    log = running.server.log_tail() if running.server.pid else ""
    return Incident(
        code="wrong-answer",
        plan=plan,
        target=name,
        symptom=f"{name} does not answer plan {plan} correctly.",
        cause=f"With one user, before any load: {reasons}."
        + (f"\nThe end of its log:\n{log}\n" if log.strip() else ""),
        remedy="Make it serve what the plan asks for and asserts, or leave it out of this plan.",
    )


def answers_differ(plan: str, ours: Result, theirs: Result) -> Incident | None:
    """`ours` and `theirs` verified a target and the baseline."""
    target, baseline = ours.trial.target, theirs.trial.target
    # A plan that chooses among requests may have been verified with more of them for one target.
    pairs = zip(ours.outcome.exchanges, theirs.outcome.exchanges, strict=False)
    differing = [
        (one, other)
        for one, other in pairs
        if one.label == other.label and (one.status, one.checksum) != (other.status, other.checksum)
    ]
    if not differing:
        return None
    one, other = (f"status {each.status} with {each.size} bytes" for each in differing[0])
    return Incident(
        code="answers-differ",
        plan=plan,
        target=target,
        symptom=f"{target} and {baseline} gave different answers to the same request.",
        cause=f"The first gave {one}, the second {other}; they may not be doing the same work.",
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
