"""How the run was made, on what, and how to repeat it."""

from collections.abc import Iterable, Iterator

from stackmeter.analysis.results import Results
from stackmeter.analysis.trials import grouped
from stackmeter.config.loads import AnyLevel
from stackmeter.report import figures
from stackmeter.report.blocks import Section
from stackmeter.report.plan_view import PlanView, target_names
from stackmeter.report.wording.phrases import listed
from stackmeter.store.records import Environment, PlanRecord, Settings

_OWN_USERS = (
    "Each target has virtual users of its own, with their own connections, cookies, variables and "
    "place in each data file. They begin anew when that target restarts. The trials of one round "
    "send the same data."
)


_LIMITS = (
    "A limit is broken when the estimate lies beyond it, and the difference is clear among "
    "all the run's checks. It is kept when the whole interval lies within it. A short pass with "
    "one user, in which nothing queues, tells a slow request from those that wait behind it."
)
_EARLY_END = (
    "With a gate, starts are added only until its limits are shown to be broken or kept, by a rule "
    "that allows for looking after every start."
)


def method_section(results: Results, plans: list[PlanView]) -> Section:
    settings = results.run.settings
    context: dict[str, object] = {
        "steps": _steps(results, plans, settings) if settings else _steps_for_files(),
        "failing": {
            name: [f"{plan.name}: {plan.failing[name]}" for plan in plans if name in plan.failing]
            for name in target_names(results)
        },
        "machine": _machine(results.environment),
        "plans": {plan.name: _plan(plan, plan.record) for plan in plans if plan.record},
    }
    return Section("method", "Method", template="method.html.j2", context=context)


def _steps(results: Results, plans: list[PlanView], settings: Settings) -> list[str]:
    if results.two_runs:
        return _steps_for_two_runs(settings)
    starts = len({trial.start for trial in results.trials})
    restarted = starts > 1 and any(target.url is None for target in results.run.targets)
    spread = (
        f", spread over {starts} starts of each server that stackmeter ran" if restarted else ""
    )
    open_ended = any(plan.rounds is None for plan in results.run.plans)
    warmup = (
        "There was no warm-up: these are the figures of a cold start."
        if settings.warmup == 0
        else "Each target was checked and warmed up first, and those trials were discarded."
    )
    return [
        *dict.fromkeys(step for plan in plans for step in plan.method()),
        *([_workers(settings.workers)] if settings.workers else []),
        f"A round is one trial of each target, in an order shuffled with seed {settings.seed}, "
        f"so that drift falls on all alike. Every level has rounds of its own{spread}.",
        *_on_slices(results),
        *([_OWN_USERS] if settings.own_users else []),
        warmup,
        *_on_unbroken_load(results, settings),
        *_on_cross_checks(results),
        *([_EARLY_END] if settings.has_gate and open_ended else []),
        *([_LIMITS] if settings.fail_if_worse else []),
        "Intervals are 95%, and come from the scatter between trials and between starts. "
        "Figures are rounded to match their uncertainty.",
        "Faster or slower means a difference that is both statistically clear and beyond the "
        f"{figures.percent(settings.margin)} margin. Equivalent means shown to be within it. "
        "Anything else is inconclusive.",
        f"A request failed if its answer was wrong or took over {settings.timeout:g} s.",
    ]


# Run folders and results.json keep the short forms, which programs may read.
_PLAIN_REASONS = {
    "slices would be bursts": "they were too short to cut into parts",
    "a slice would take too long": "even a part of one would keep the other targets waiting",
}


def _on_slices(results: Results) -> Iterator[str]:
    for plan, own in grouped(results.trials, lambda trial: trial.plan).items():
        if cut := [trial for trial in own if trial.slices > 1]:
            yield (
                f"On {plan}, trials {_at([trial.level for trial in cut])} were cut into up to "
                f"{max(trial.slices for trial in cut)} short parts, called slices, and the "
                "targets took turns slice by slice. A trial's time is the sum of its own slices."
            )
    for reason, whole in grouped(results.run.run_whole, lambda each: each.reason).items():
        places = (
            f"{plan} {_at([each.level for each in own])}".strip()
            for plan, own in grouped(whole, lambda each: each.plan).items()
        )
        why = _PLAIN_REASONS.get(reason, reason)
        yield f"Trials ran in one piece where {why}: {'; '.join(places)}."


def _at(levels: Iterable[AnyLevel | None]) -> str:
    users = [f"{level.users:,}" for level in levels if level and level.users]
    return f"at {listed(users)} {'user' if set(users) == {'1'} else 'users'}" if users else ""


def _on_unbroken_load(results: Results, settings: Settings) -> Iterator[str]:
    if checked := [each.plan for each in results.run.endurance]:
        yield (
            f"Short trials let a server rest. So on {listed(checked)}, each warm target also "
            f"carried the load for {figures.duration(settings.sustain)} without a break. A habit "
            "that takes longer to show is not seen; the setting sustain makes that load longer."
        )
    if unbroken := [each.plan for each in results.run.endurance if each.habit]:
        yield (
            f"The two did not agree on {listed(unbroken)}, so the answer comes from stretches of "
            "unbroken load. Each began with an untimed part, in which the server settled."
        )
    closed = (plan for plan in results.run.plans if not (plan.max_users or plan.pauses))
    if bursts := [plan.name for plan in closed if plan.name not in checked and settings.warmup]:
        yield f"No unbroken load checked {listed(bursts)}, so the figures are those of bursts."


def _on_cross_checks(results: Results) -> Iterator[str]:
    if checked := [each.plan for each in results.cross_checks if each.generator == "wrk"]:
        yield (
            "JMeter can spend more time on a request than a quick server does, and then measures "
            f"itself. So {listed(checked)} had a cross-check: wrk, a lighter load generator, "
            "replayed the requests that JMeter had sent, with the same users, cores and starts, "
            "in shuffled rounds, and checked the answers. Verdicts, claims and the gate use wrk's "
            "throughput, CPU time, memory and response times. "
            "Each label's figures are from JMeter's trials."
        )
    held_back = {cell.plan for cell in results.cells if cell.generator_bound}
    for plan, obstacle in results.run.not_cross_checked.items():
        if plan in held_back and plan not in checked:
            yield (
                f"There was no cross-check of {plan} with wrk, because {obstacle}. Where JMeter "
                "was the limit, a target's figure is a lower bound, so it can lose only by more "
                "than JMeter's share of the time explains."
            )


def _workers(addresses: list[str]) -> str:
    return (
        f"The load came from {figures.counted(len(addresses), 'remote JMeter worker')}, "
        f"{listed(addresses)}. Users, requests and rates are totals over them."
    )


def _steps_for_two_runs(settings: Settings) -> list[str]:
    return [
        "Each target's trials in the new run are set against its trials in the old, for every "
        "plan and level that both have. Each run's own report says how it was measured.",
        "Trials are not paired, so the 95% intervals come from both runs' scatter between trials "
        "and between starts, with an allowance for the machine's drift.",
        f"Verdicts use the new run's margin, {figures.percent(settings.margin)}. The environment "
        "and plans shown here are the new run's too.",
    ]


def _steps_for_files() -> list[str]:
    return [
        "These figures come from results that were recorded earlier, not from interleaved "
        "trials, so a difference may also be one of machine, time or load.",
        "Throughput counts successful requests only. Latency covers all requests.",
        "Intervals are 95%, and need several trials on each side.",
    ]


def _machine(environment: Environment) -> dict[str, str]:
    cores = None
    if environment.cores:
        cores = f"{environment.cores}, shared by the generator and the targets"
        if environment.generator_cpus and environment.target_cpus:
            cores = (
                f"{environment.cores}, with {len(environment.generator_cpus)} for the generator "
                f"and {len(environment.target_cpus)} for the targets"
            )
    facts = {
        "Processor": environment.cpu,
        "Cores": cores,
        "Memory": figures.size(environment.memory_bytes) if environment.memory_bytes else None,
        "System": environment.system,
        "Kernel": environment.kernel,
    } | environment.versions
    return {name: fact for name, fact in facts.items() if fact}


def _plan(plan: PlanView, record: PlanRecord) -> str:
    if not record.gated:
        connections = "Run unchanged, in a new JMeter for each trial"
    elif record.keepalive:
        connections = plan.connections()
    else:
        connections = "A new connection for each request"
    parts = [
        record.source,
        plan.load_asked(record.levels),
        ", ".join(f"{name}={value}" for name, value in record.properties.items()),
        connections,
    ]
    return " ".join([". ".join(filter(None, parts)) + ".", *record.notes])
