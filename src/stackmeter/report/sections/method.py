"""How the run was made, on what, and how to repeat it."""

from collections.abc import Iterable, Iterator

from stackmeter.analysis.results import Results
from stackmeter.analysis.trials import grouped
from stackmeter.config.loads import AnyLevel
from stackmeter.report import figures
from stackmeter.report.blocks import Badge, Entry, Panel, Section, Table
from stackmeter.report.plan_view import PlanView
from stackmeter.report.wording.phrases import GENERATORS, listed
from stackmeter.store.records import Environment, PlanRecord, Settings

_OWN_USERS = (
    "Each target has virtual users of its own, with their own connections, cookies, variables and "
    "place in each data file. They begin anew when that target restarts. The trials of one round "
    "send the same data."
)


_LIMITS = (
    "A limit is broken when the estimate lies beyond it, and the difference is clear among "
    "all the run's checks. It is kept when the whole interval lies within it."
)
_ONE_USER = (
    "A short pass with one user, in which nothing queues, told a slow request from those that wait "
    "behind it."
)
_PASSES = {
    "measured": "Timed, in short trials",
    "cross-check": "Timed, as a cross-check",
    "sustained": "Timed, under unbroken load",
    "one-user": "With one user",
    "stretch": "Unbroken load, as a check",
    "interrupted": "Cut short, and repeated",
} | dict.fromkeys(
    ("verify", "warmup", "connect", "filling", "recording", "rehearsal", "lead-in"),
    "Checks and warm-up",
)
_EARLY_END = (
    "With a gate, starts are added only until its limits are shown to be broken or kept, by a rule "
    "that allows for looking after every start."
)


def method_section(results: Results, plans: list[PlanView]) -> Section:
    settings = results.run.settings
    context: dict[str, object] = {
        "steps": _steps(results, plans, settings) if settings else _steps_for_files(),
        "machine": _machine(results.environment),
        "plans": {plan.name: _plan(plan, plan.record) for plan in plans if plan.record},
    }
    panels = [_passes_panel(results, plans)] if results.run.passes else []
    panels += _unused_panels(results)
    return Section("method", "Method", panels=panels, template="method.html.j2", context=context)


def _passes_panel(results: Results, plans: list[PlanView]) -> Panel:
    standing = {(plan.name, _PASSES[plan.source.kind], plan.source.generator) for plan in plans}
    alike = grouped(
        results.run.passes, lambda p: (p.plan, _PASSES.get(p.kind, p.kind), p.generator)
    )
    order = [plan.name for plan in results.run.plans]
    rows: list[list[Entry]] = [
        [
            *[plan] * (len(plans) > 1),
            Badge(name, "even") if (plan, name, generator) in standing else name,
            GENERATORS[generator],
            figures.whole(sum(each.trials for each in own)),
            figures.whole(sum(each.requests for each in own)),
            figures.whole(max(each.starts for each in own)),
        ]
        for (plan, name, generator), own in sorted(
            alike.items(), key=lambda i: order.index(i[0][0])
        )
    ]
    names = ["Plan"] * (len(plans) > 1) + ["Kind of trial", "Sent by"]
    table = Table([*names, "Trials", "Requests", "Starts"], rows, text_columns=len(names))
    caption = "For all targets together. The answer rests on the trials that are marked."
    return Panel("All that was sent", caption, table=table, wide=True, folded=True, saved=False)


def _unused_panels(results: Results) -> list[Panel]:
    unused = grouped(
        (t for t in results.trials if t.invalid), lambda t: (t.plan, t.target, t.invalid)
    )
    rows: list[list[Entry]] = [
        [plan, target, str(reason), figures.whole(len(own))]
        for (plan, target, reason), own in unused.items()
    ]
    table = Table(["Plan", "Target", "Reason", "Trials"], rows, text_columns=3)
    title, caption = "Trials that were not used", "Their rates are in no figure."
    return [Panel(title, caption, table=table, wide=True, saved=False)] if rows else []


def _steps(results: Results, plans: list[PlanView], settings: Settings) -> list[str]:
    if results.two_runs:
        return _steps_for_two_runs(settings)
    kinds = {each.kind for each in results.run.passes}
    open_ended = any(plan.rounds is None for plan in results.run.plans)
    rounds = (
        f"A round is one trial of each target, in an order shuffled with seed {settings.seed}, "
        "so that drift falls on all alike. Every level has rounds of its own."
    )
    steps = {
        rounds: len(results.run.targets) > 1 and bool(results.totals),
        _OWN_USERS: settings.own_users and len(results.run.targets) > 1,
        "There was no warm-up: these are the figures of a cold start.": settings.warmup == 0,
        "Each target was warmed up first, and those trials were discarded.": "warmup" in kinds,
        _ONE_USER: "one-user" in kinds,
        _EARLY_END: settings.has_gate and open_ended,
        _LIMITS: bool(settings.fail_if_worse),
    }
    return [
        *dict.fromkeys(step for plan in plans for step in plan.method()),
        *([_workers(settings.workers)] if settings.workers else []),
        *(step for step, applies in steps.items() if applies),
        *_on_slices(results),
        *_on_unbroken_load(results, settings),
        *_on_cross_checks(results, plans),
        "Intervals come from the scatter between trials and between starts. Figures are rounded to "
        "match their uncertainty.",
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
                f"On {plan}, JMeter's trials {_at([trial.level for trial in cut])} were cut into "
                f"up to {max(trial.slices for trial in cut)} short parts, called slices, and the "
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
    if bursts := [
        plan.name for plan in closed if plan.name not in checked and settings.warmup != 0
    ]:
        yield f"No unbroken load checked {listed(bursts)}, so the figures are those of bursts."


def _on_cross_checks(results: Results, plans: list[PlanView]) -> Iterator[str]:
    by_wrk = [plan for plan in plans if plan.source.generator == "wrk"]
    if checked := [plan.name for plan in by_wrk]:
        trials = sum(c.trials for p in by_wrk for t in p.totals if (c := p.checked(t)))
        yield (
            "JMeter can spend more time on a request than a quick server does, and then measures "
            f"itself. So {listed(checked)} had a cross-check: in {figures.counted(trials, 'trial')}"
            ", wrk replayed the requests that JMeter had sent, with the same users and cores, and "
            "checked the answers. Verdicts, claims and the gate go by those trials. Failures and "
            "each label's figures are from JMeter's."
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
