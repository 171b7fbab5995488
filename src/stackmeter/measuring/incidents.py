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


def not_started(target: str, error: Exception) -> Incident:
    return Incident(
        code="target-died",
        target=target,
        symptom=f"{target} could not be started again.",
        cause=str(error),
        remedy="Mend that and run again. Its earlier trials stand.",
    )


def left_out(target: str, error: Exception) -> Incident:
    return Incident(
        code="left-out",
        target=target,
        symptom=f"{target} could not be built or started, and the run went on without it.",
        cause=str(error),
        remedy="Mend that and run again to include it. The other targets' results stand.",
    )


def out_of_time(plan: str, seconds: float, options: Options) -> Incident:
    needed = f"It still needed {seconds:.0f} s at least" if seconds >= 1 else "The time was up"
    return Incident(
        code="out-of-time",
        plan=plan,
        symptom=f"Plan {plan} does not fit in {options.key('max-time')}, and was given up.",
        cause=f"{needed}, and it had not had the least that a result needs.",
        remedy=f"Raise {options.key('max-time')}, or ask for fewer {options.key('requests')} or "
        f"levels. With {options.key('rounds')} set, the run takes as long as it needs.",
    )


def cannot_fit(allowed: float, needed: float, options: Options) -> str:
    return (
        f"{options.key('max-time')} is {allowed:g} s, but the load of the shortest possible run "
        f"takes {needed:g} s, and starting and warming come on top. Raise it, or lower "
        f"{options.key('sustain')} or {options.key('duration')}. With {options.key('rounds')} set, "
        "the run takes as long as it needs."
    )


def generator_stopped(plan: str, error: Exception) -> Incident:
    return Incident(
        code="generator-stopped",
        plan=plan,
        symptom=f"JMeter stopped during plan {plan}, which was given up.",
        cause=str(error),
        remedy="Mend what that names. Its earlier trials stand, and `stackmeter resume` goes on.",
    )
