"""Warnings from what the driver noted in the manifest."""

import re
from collections.abc import Collection, Iterator

from stackmeter.analysis.loads import judging
from stackmeter.analysis.results import RunWarning
from stackmeter.analysis.trials import Run, grouped, whose
from stackmeter.report.warnings.building import in_run, warning
from stackmeter.report.wording.phrases import listed
from stackmeter.store.records import INCOMPLETE

OTHERS_BUSY = 0.10  # of the cores that the run used, over one plan
_ON_THIS_MACHINE = re.compile(r"\w+://(localhost|127[\d.]+|\[::1\])(?=[:/?]|$)", re.IGNORECASE)


def incomplete(run: Run) -> Iterator[RunWarning]:
    explained = any(seen.code == INCOMPLETE for seen in run.manifest.incidents)
    if not run.manifest.complete and not explained:
        yield warning(
            INCOMPLETE,
            f"{in_run(run)}Not every planned trial was measured, and these figures cover only "
            "those that were.",
            "The run was cut short, or some of its trials could not be used.",
            "Go on with `stackmeter resume FOLDER`.",
        )


def incidents(run: Run) -> Iterator[RunWarning]:
    # The same thing may have happened in every start.
    for seen, *_ in grouped(run.manifest.incidents, lambda seen: seen.model_dump_json()).values():
        yield warning(
            seen.code,
            in_run(run) + seen.symptom,
            seen.cause,
            seen.remedy,
            plans=[seen.plan],
            targets=[seen.target and run.name(seen.target)],
        )


def resumed(run: Run) -> Iterator[RunWarning]:
    for each in run.manifest.resumes:
        yield warning(
            "resumed",
            f"{in_run(run)}The run was cut short at {each.stopped:%Y-%m-%d %H:%M %Z} and "
            f"resumed at {each.resumed:%Y-%m-%d %H:%M %Z}, keeping {each.kept_trials:,} trials.",
            "The machine may have changed in the pause. No round spans it, so the ratios stand.",
            "Repeat the run in one piece before relying on the rates themselves.",
        )


def not_warm(run: Run, failed: Collection[tuple[str, str]]) -> Iterator[RunWarning]:
    """`failed` has the plans and targets whose speed means nothing."""
    key = run.options.key
    if run.manifest.settings.warmup == 0:
        yield warning(
            "not-warm",
            f"{in_run(run)}The targets and the generator were measured cold.",
            f"{key('warmup')} is 0, and code that is not yet compiled can read several times "
            "too slow.",
            f"Leave {key('warmup')} unset to measure steady rates.",
        )
    elif climbing := [w for w in run.manifest.warmups if not w.levelled and whose(w) not in failed]:
        longer = max(10, 3 * max(warmup.seconds for warmup in climbing))
        yield warning(
            "not-warm",
            "Warm-up ended before it was seen to be complete for "
            f"{listed(f'{run.name(each.target)} on {each.plan}' for each in climbing)}.",
            "It reached its time limit while the rate was climbing, or a compiler may still have "
            "been at work, so the first trials may read low.",
            f"Allow it longer, as with {run.options.setting('warmup', f'{longer:.0f}s')}.",
            plans=(warmup.plan for warmup in climbing),
            targets=(run.name(warmup.target) for warmup in climbing),
        )


def users_pause(run: Run) -> Iterator[RunWarning]:
    names = [p.name for p in run.manifest.plans if p.pauses and judging(p).measure == "throughput"]
    if names and len(run.manifest.targets) > 1:
        yield warning(
            "users-pause",
            f"{in_run(run)}The users of {listed(names)} pause between requests, so targets can "
            "have the same throughput though one answers sooner.",
            "The pauses set most of the rate.",
            f"Compare response times with {run.options.setting('judge-by', 'latency')}.",
            plans=names,
        )


def not_gated(run: Run) -> Iterator[RunWarning]:
    if names := [plan.name for plan in run.manifest.plans if not plan.gated]:
        yield warning(
            "not-gated",
            f"{in_run(run)}Each trial of {listed(names)} ran in a new JMeter, cold and with no "
            "connection open, so rates read low and differences look smaller than they are.",
            "A plan runs unchanged if a thread group has a schedule of arrivals of its own.",
            "Make that an ordinary thread group, and set the rate in the comparison.",
            plans=names,
        )


def busy_machine(run: Run) -> Iterator[RunWarning]:
    taken = {
        plan: sum(load.other_cpu_seconds for load in loads) / seconds
        for plan, loads in grouped(run.manifest.machine_load, lambda load: load.plan).items()
        if (seconds := sum(load.seconds for load in loads))
    }
    environment = run.manifest.environment
    pinned = {*(environment.generator_cpus or ()), *(environment.target_cpus or ())}
    limit = OTHERS_BUSY * (len(pinned) or environment.cores or 1)
    includes_targets = any(_ON_THIS_MACHINE.match(t.url or "") for t in run.manifest.targets)
    busy = {plan: cores for plan, cores in taken.items() if cores > limit}
    if busy and all(seen.code != "busy-machine" for seen in run.manifest.incidents):
        yield warning(
            "busy-machine",
            f"{in_run(run)}Other work took up to {max(busy.values()):.2f} cores during "
            f"{listed(busy)}.",
            "That includes the services that were given by URL, which run on this machine."
            if includes_targets
            else "Another process, or another guest of the same host, competed for the CPU, which "
            "lowers rates and scatters them.",
            "Repeat the run while nothing else is running.",
            plans=busy,
            is_note=includes_targets,
        )


def usage_unknown(run: Run) -> Iterator[RunWarning]:
    unknown = (trial for trial in run.measured if trial.usage_unknown)
    for (target, reason), own in grouped(unknown, lambda t: (t.target, t.usage_unknown)).items():
        yield warning(
            "usage-unknown",
            f"The CPU time of {run.name(target)} could not be read in {len(own):,} trials, which "
            "are left out of its CPU figures.",
            f"The reason: {str(reason).rstrip('.')}.",
            "Its rates and latencies are not affected.",
            plans=(trial.plan for trial in own),
            targets=[run.name(target)],
        )
