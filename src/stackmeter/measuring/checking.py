"""Send one user through each plan on each target, and no load."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import UTC, datetime

from stackmeter.config.known_secrets import Secrets
from stackmeter.errors import Problems
from stackmeter.generator import Exchange, Outcome, Stage
from stackmeter.jmeter.plan import Plan
from stackmeter.measuring import verification
from stackmeter.measuring.cores import choose_cores, usable_cores
from stackmeter.measuring.instruments import Instruments
from stackmeter.measuring.loads import procedure_for
from stackmeter.measuring.loads.procedure import Procedure, Result
from stackmeter.measuring.machine import describe_machine
from stackmeter.measuring.request import RunRequest
from stackmeter.measuring.stages import Stages
from stackmeter.measuring.start import RunningTarget, Start
from stackmeter.measuring.steps import verification_of
from stackmeter.measuring.verifier import Verifier
from stackmeter.servers.fleet import Fleet
from stackmeter.store.records import Incident


@dataclass(frozen=True)
class Checked:
    """One target on one plan."""

    plan: str
    target: str
    exchanges: dict[Stage, Sequence[Exchange]]
    warnings: Sequence[Incident]


def check(request: RunRequest, secrets: Secrets, problems: Problems) -> Iterator[Checked]:
    """Whatever would make a run refuse is added to `problems`."""
    cores = choose_cores("shared", usable_cores())
    manifest = request.manifest(datetime.now(UTC), describe_machine(cores), secrets)
    plans = [plan for plan in request.plans if plan.has_barrier]
    for install in request.installers:
        install()
    with ExitStack() as stack:
        for plan in plans:
            stack.callback(request.generators[plan.name].stop)
            request.generators[plan.name].start()
        fleet = Fleet(request.targets, request.private_logs, None, request.comparison.listen)
        stack.enter_context(fleet).prepare()
        secrets.add(fleet.secrets())
        running = {}
        for target in request.targets:
            with problems.noting():
                server = fleet.start(target)
                running[target.name] = RunningTarget(target, server, fleet.services(target))
        start = Start(1, running, Instruments(cores))
        for plan in plans:
            with problems.noting():
                yield from _check_plan(request, procedure_for(plan, manifest), start, problems)


def _check_plan(
    request: RunRequest, procedure: Procedure, start: Start, problems: Problems
) -> Iterator[Checked]:
    plan: Plan = procedure.plan
    stages, options = Stages(request.generators), request.options
    set_ups: dict[str, Outcome | None] = {}

    def send(name: str) -> Result:
        set_ups.setdefault(name, stages.prepare(plan, start.targets[name], start.number))
        return start.run(1, verification_of(plan, name), request.generators[plan.name], procedure)

    verified = Verifier(plan, procedure.manifest, options).verify(start.targets, send)
    for name in start.targets:
        set_up, result = set_ups[name], verified.of(name)[0]
        torn_down = stages.tear_down(plan, name)
        warnings = list(verification.side_effects(plan.name, result.outcome, options))
        if refused := verified.refusals.get(name):
            problems.add(refused.message)
            warnings = [each for each in warnings if each.code != refused.code]
        warnings += (each for each in verified.warnings if each.target == name)
        warnings += _not_reached(plan, verified.of(name))
        for outcome in filter(None, (set_up, torn_down)):
            warnings += verification.side_effects(plan.name, outcome, options)
        outcomes = {"setUp": set_up, "load": result.outcome, "tearDown": torn_down}
        exchanges = {stage: each.exchanges for stage, each in outcomes.items() if each}
        yield Checked(plan.name, name, exchanges, warnings)  # type: ignore[arg-type]


def _not_reached(plan: Plan, results: Sequence[Result]) -> Iterator[Incident]:
    """`check` shows a target's first pass, but a later one may have gone further."""
    names = [
        f"'{name}'"
        for name in dict.fromkeys(results[0].outcome.unreached)
        if all(name in result.outcome.unreached for result in results)
    ]
    if names:
        samplers = "1 sampler" if len(names) == 1 else f"{len(names)} samplers"
        yield Incident(
            code="not-reached",
            plan=plan.name,
            symptom=f"One user did not reach {samplers}: {', '.join(names)}.",
            cause="A condition, a loop with nothing to go through or a failure kept it away.",
            remedy="What was not reached is unchecked, and a run may never send it either.",
        )
