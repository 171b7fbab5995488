"""Warnings from what the driver noted in the manifest."""

from collections.abc import Iterator

from stackmeter.analysis.doubts.wording import listed, warning
from stackmeter.analysis.results import RunWarning
from stackmeter.analysis.trials import grouped
from stackmeter.store.records import Manifest

OTHERS_BUSY = 0.10  # of the cores that the run used, over one plan


def incomplete(manifest: Manifest) -> Iterator[RunWarning]:
    if not manifest.complete:
        yield warning(
            "incomplete",
            "Not every planned trial was measured, and these figures cover only those that were.",
            "The run was cut short, or some of its trials could not be used.",
            "Go on with `stackmeter resume FOLDER`, or repeat the run.",
        )


def incidents(manifest: Manifest) -> Iterator[RunWarning]:
    # The same thing may have happened in every start.
    for seen, *_ in grouped(manifest.incidents, lambda seen: seen.model_dump_json()).values():
        yield warning(
            seen.code,
            seen.symptom,
            seen.cause,
            seen.remedy,
            plans=[seen.plan],
            targets=[seen.target],
        )


def resumed(manifest: Manifest) -> Iterator[RunWarning]:
    for each in manifest.resumes:
        yield warning(
            "resumed",
            f"The run was cut short at {each.stopped:%Y-%m-%d %H:%M %Z} and resumed at "
            f"{each.resumed:%Y-%m-%d %H:%M %Z}, keeping {each.kept_trials:,} trials.",
            "The machine may have changed in the pause. No round spans it, so the ratios stand.",
            "Look for a step in the chart of drift before relying on the rates themselves.",
        )


def not_warm(manifest: Manifest) -> Iterator[RunWarning]:
    if manifest.settings.warmup == 0:
        yield warning(
            "not-warm",
            "The targets and the generator were measured cold.",
            "comparison.warmup is 0, and code that is not yet compiled can read several times "
            "too slow.",
            "Leave comparison.warmup unset to measure steady rates.",
        )
    elif climbing := [warmup for warmup in manifest.warmups if not warmup.levelled]:
        yield warning(
            "not-warm",
            "The rate had not levelled off when warm-up ended for "
            f"{listed(f'{warmup.target} on {warmup.plan}' for warmup in climbing)}.",
            "Warm-up reached its time limit, so the first trials may read low.",
            "Allow it longer, as with "
            f"-o comparison.warmup={max(10, 3 * max(w.seconds for w in climbing)):.0f}s.",
            plans=(warmup.plan for warmup in climbing),
            targets=(warmup.target for warmup in climbing),
        )


def users_pause(manifest: Manifest) -> Iterator[RunWarning]:
    names = [plan.name for plan in manifest.plans if plan.pauses and not plan.by_latency]
    if names and len(manifest.targets) > 1:
        yield warning(
            "users-pause",
            f"The users of {listed(names)} pause between requests, so targets can have the same "
            "throughput though one answers sooner.",
            "The pauses set most of the rate.",
            "Compare response times with -o comparison.judge-by=latency.",
            plans=names,
        )


def not_gated(manifest: Manifest) -> Iterator[RunWarning]:
    if names := [plan.name for plan in manifest.plans if not plan.gated]:
        yield warning(
            "not-gated",
            f"Each trial of {listed(names)} ran in a new JMeter, cold and with no connection "
            "open, so rates read low and differences look smaller than they are.",
            "A plan runs unchanged unless it has a Workload fragment or one ordinary thread group.",
            "Give it one of those, or make its trials long enough for start-up not to matter.",
            plans=names,
        )


def busy_machine(manifest: Manifest) -> Iterator[RunWarning]:
    taken = {
        plan: sum(load.other_cpu_seconds for load in loads) / seconds
        for plan, loads in grouped(manifest.machine_load, lambda load: load.plan).items()
        if (seconds := sum(load.seconds for load in loads))
    }
    environment = manifest.environment
    pinned = {*(environment.generator_cpus or ()), *(environment.target_cpus or ())}
    limit = OTHERS_BUSY * (len(pinned) or environment.cores or 1)
    if busy := {plan: cores for plan, cores in taken.items() if cores > limit}:
        yield warning(
            "busy-machine",
            f"Other work took up to {max(busy.values()):.2f} cores during {listed(busy)}.",
            "Another process, or another guest of the same host, competed for the CPU, which "
            "lowers rates and scatters them.",
            "Stop other programs, or repeat the run on a quieter machine.",
            plans=busy,
        )
