"""Refuse to resume a run when it would go on measuring something else."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from pydantic import BaseModel

from stackmeter.errors import StackmeterError
from stackmeter.store.records import Manifest

_MOST_NAMED = 8
# A feed may be a tidied copy, which lies in a new folder each time. Its content has a digest.
_FEEDS_FOLDER = re.compile(rb'(?<=<stringProp name="filename">)[^<]*/')
_MACHINE = {
    "cpu": "the processor",
    "cores": "the number of cores",
    "system": "the system",
    "kernel": "the kernel",
    "generator_cpus": "the generator's set of cores",
    "target_cpus": "the targets' set of cores",
}


def changed_facts(then: Manifest, now: Manifest) -> Iterator[str]:
    """What `now` does not know yet, such as a version, is passed over."""
    before = _facts(then)
    for name, value in _facts(now).items():
        if name in before and value != before[name]:
            yield f"{name} was {_shown(before[name])} and is now {_shown(value)}"


def changed_digests(then: Mapping[str, str], now: Mapping[str, str]) -> Iterator[str]:
    """A new file is let pass: one that matters is named by another, which has then changed."""
    for name, digest in then.items():
        if now.get(name) != digest:
            yield f"{name} has changed"


def changed_plans(wrapped: Mapping[Path, bytes]) -> Iterator[str]:
    for saved, content in wrapped.items():
        then = saved.read_bytes() if saved.exists() else b""
        if _FEEDS_FOLDER.sub(b"", then) != _FEEDS_FOLDER.sub(b"", content):
            yield f"plan {saved.stem} is no longer the one saved as {saved}"


def refuse_changes(*kinds: Iterator[str]) -> None:
    if changes := [change for kind in kinds for change in kind]:
        lines = "".join(f"\n- {change}" for change in changes[:_MOST_NAMED])
        more = f"\n- and {len(changes) - _MOST_NAMED} more" if changes[_MOST_NAMED:] else ""
        raise StackmeterError(
            f"The run cannot go on, as its two parts would not measure the same thing:{lines}"
            f"{more}\nPut that back as it was, or begin a new run. Its folder is untouched."
        )


def _facts(manifest: Manifest) -> dict[str, object]:
    machine = manifest.environment
    facts: dict[str, object] = {words: getattr(machine, key) for key, words in _MACHINE.items()}
    # The exact figure differs from one boot to the next.
    facts["the memory"] = f"{round((machine.memory_bytes or 0) / 2**30)} GiB"
    facts |= {f"the version of {name}": version for name, version in machine.versions.items()}
    facts |= {f"comparison.{key}": value for key, value in _keys(manifest.settings)}
    facts["the list of targets"] = [target.name for target in manifest.targets]
    for target in manifest.targets:
        facts[f"the url of {target.name}"] = target.url
        for name, version in target.versions.items():
            facts[f"the version of {name} in {target.name}"] = version
    facts["the list of plans"] = [plan.name for plan in manifest.plans]
    for plan in manifest.plans:
        for key, value in _keys(plan):
            if key != "source":  # the plan itself is compared, wherever it lies
                facts[f"`{key}` of plan {plan.name}"] = value
    return facts


def _keys(record: BaseModel) -> Iterator[tuple[str, object]]:
    return ((name.replace("_", "-"), value) for name, value in record)


def _shown(value: object) -> str:
    if isinstance(value, list):
        return f"[{'; '.join(map(str, value))}]"
    return "unset" if value is None else str(value)
