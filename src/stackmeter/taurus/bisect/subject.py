"""What a search needs to know of a Taurus file: its limits, and the target to take from git."""

import logging
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path

from bzt import TaurusException
from bzt.engine import Engine

from stackmeter.config.comparison import ComparisonKeys
from stackmeter.config.known_secrets import Secrets
from stackmeter.config.problems import suggestion, validated
from stackmeter.config.target import Target, declared_targets
from stackmeter.errors import StackmeterError
from stackmeter.importing.choices import Choices
from stackmeter.importing.sources import TaurusFile, read_source


@dataclass(frozen=True)
class Subject:
    file: Path
    comparison: ComparisonKeys
    target: Target
    index: int  # of its entry
    secrets: Secrets


def read_subject(file: Path, name: str | None) -> Subject:
    """`name` is the target's, where the user has chosen one."""
    if not isinstance(read_source(file, Choices()), TaurusFile):
        raise StackmeterError(
            f"{file} is not a Taurus file, so it has no targets or limits. "
            "`stackmeter import` makes one from it."
        )
    block, secrets = _configured(file)
    comparison = validated(ComparisonKeys, block, "comparison")
    if not comparison.fail_if_worse and comparison.fail_if_slower is None:
        raise StackmeterError(
            f"{file} sets no limit, so no commit can have broken one. Add one under `comparison`, "
            "such as fail-if-worse: {mean: 10%}."
        )
    targets = declared_targets(comparison.targets, file.absolute().parent)
    target = _chosen([each for each in targets if each.command], name, file)
    if target.sweep:
        raise StackmeterError(
            f"Target {target.name} has a sweep, but a search runs every commit in one way. Give "
            "each swept variable one value under `env`."
        )
    for name, value in target.env.items():
        secrets.add_setting(name, value)
    return Subject(file, comparison, target, targets.index(target), secrets)


def _configured(file: Path) -> tuple[object, Secrets]:
    """The `comparison` block, with the files that it includes and its variables filled in."""
    engine, environment = Engine(logging.getLogger("bzt")), dict(os.environ)
    try:
        with tempfile.TemporaryDirectory(prefix="stackmeter-") as folder:
            offline = Path(folder, "offline.yml")
            offline.write_text("settings: {check-updates: false}", encoding="utf-8")
            engine.configure([str(file), str(offline)], read_config_files=False)
            if not isinstance(engine.config["settings"].get("env"), dict):
                raise StackmeterError("settings.env: should be a mapping of keys to values")
            engine.artifacts_dir = folder
            engine.eval_env()
    except TaurusException as error:
        raise StackmeterError(f"Taurus cannot read {file}: {error}") from None
    finally:  # it exports `settings.env`, which each run will do for itself
        os.environ.clear()
        os.environ.update(environment)
    secrets = Secrets.inherited()
    for name, value in engine.config["settings"]["env"].items():
        secrets.add_setting(name, str(value or ""))
    return engine.config.get("comparison") or {}, secrets


def _chosen(started: list[Target], name: str | None, file: Path) -> Target:
    """One with `git` is known to run from committed files alone."""
    if not started:
        raise StackmeterError(
            f"{file} has no target with a command, and a server that is already running cannot be "
            "taken from a commit. Give one a command and a dir."
        )
    by_name = {target.name: target for target in started}
    if name is not None:
        if name not in by_name:
            advice = suggestion(name, by_name)
            raise StackmeterError(f"{file} has no target named {name} with a command. {advice}")
        return by_name[name]
    fit = [target for target in started if target.git] or started[::-1]
    if any((each.command, each.env) != (fit[0].command, fit[0].env) for each in fit):
        raise StackmeterError(
            f"The targets of {file} are run in different ways, and every commit must be run "
            f"alike. Choose one with --target: {', '.join(by_name)}."
        )
    return fit[0]
