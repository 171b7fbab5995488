"""How the run was made, on what, and how to repeat it."""

from collections.abc import Iterator

from stackmeter.analysis.results import Results
from stackmeter.report import figures
from stackmeter.report.blocks import Section
from stackmeter.report.text import listed
from stackmeter.store.records import Environment, PlanRecord, Settings


def method_section(results: Results) -> Section:
    settings = None if results.two_runs else results.run.settings
    context: dict[str, object] = {
        "steps": _steps(results, settings) if settings else _steps_for_files(),
        "machine": _machine(results.environment),
        "plans": {
            plan.name: _plan(plan) for plan in results.run.plans if plan.levels or plan.objective
        },
    }
    return Section("method", "Method", template="method.html.j2", context=context)


def _steps(results: Results, settings: Settings) -> list[str]:
    if results.two_runs:
        return _steps_for_two_runs(settings)
    starts = len({trial.start for trial in results.trials})
    restarted = starts > 1 and any(target.url is None for target in results.run.targets)
    spread = (
        f", spread over {starts} starts of each server that stackmeter ran" if restarted else ""
    )
    warmup = (
        "There was no warm-up: these are the figures of a cold start."
        if settings.warmup == 0
        else "Each target was checked and warmed up first, and those trials were discarded."
    )
    return [
        *dict.fromkeys(step for plan in results.run.plans for step in _on_trials(plan)),
        *([_workers(settings.workers)] if settings.workers else []),
        f"A round is one trial of each target, in an order shuffled with seed {settings.seed}, "
        f"so that drift falls on all alike. Every level has rounds of its own{spread}.",
        warmup,
        "Intervals are 95%, and come from the scatter between trials and between starts. "
        "Figures are rounded to the digits that their intervals support.",
        "Faster or slower means a difference that is both statistically clear and beyond the "
        f"{figures.percent(settings.margin)} margin. Equivalent means shown to be within it. "
        "Anything else is inconclusive.",
        f"A request failed if its answer was wrong or took over {settings.timeout:g} s.",
    ]


def _on_trials(plan: PlanRecord) -> Iterator[str]:
    if plan.max_users:
        yield (
            "In a trial at a rate, requests fall due at even intervals, whether or not earlier "
            "ones have returned. Latency counts from when each was due."
        )
    else:
        yield (
            "A trial is one target answering a fixed number of requests from a number of users. "
            "Its throughput is its successful requests over the time from first to last."
        )
    if plan.objective:
        yield (
            "A capacity search tries rates, 4.4% apart at the finest, until one meets the "
            "objective and the next does not. Each of its rounds is a whole search of every target."
        )
    elif plan.by_latency:
        yield f"The verdicts on {plan.name} compare mean latency, not throughput."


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


def _plan(plan: PlanRecord) -> str:
    def distinct(part: int) -> str:
        return listed(f"{each:.12g}" for each in sorted({level.key[part] for level in plan.levels}))

    if plan.objective:
        load = f"Objective: {plan.objective}"
    elif plan.max_users:
        load = f"Arrivals a second: {distinct(0)}. Seconds a trial: {distinct(1)}"
    else:
        load = f"Users: {distinct(0)}. Requests a trial: {distinct(1)}"
    if not plan.gated:
        connections = "Run unchanged, in a new JMeter for each trial"
    elif plan.keepalive and plan.max_users:
        connections = f"Connections were opened as needed, up to {plan.max_users}"
    elif plan.keepalive:
        connections = "Connections were open before each trial began"
    else:
        connections = "A new connection for each request"
    parts = [
        plan.source,
        load,
        ", ".join(f"{name}={value}" for name, value in plan.properties.items()),
        connections,
    ]
    return ". ".join(filter(None, parts)) + "."
