"""Everything that a run is asked to do, checked, and the manifest that describes it."""

import base64
import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from stackmeter.config.comparison import Comparison
from stackmeter.config.loads import CapacitySearch, FixedUsers
from stackmeter.config.options import Options, option
from stackmeter.config.secrets import Secrets, without_named_secrets
from stackmeter.config.study import Study
from stackmeter.config.target import Target
from stackmeter.generator import Generator
from stackmeter.jmeter.plan import Plan
from stackmeter.slug import slug
from stackmeter.store.records import (
    Environment,
    Manifest,
    PlanRecord,
    Settings,
    TargetRecord,
    ThreadGroupRecord,
)
from stackmeter.wrk.generator import WrkGenerator


@dataclass(frozen=True)
class RunRequest:
    comparison: Comparison  # with its seed chosen
    targets: Sequence[Target]
    plans: Sequence[Plan]
    generators: Mapping[str, Generator]  # by plan name
    study: Study | None
    command: Sequence[str]
    environment_values: Sequence[str]
    private_logs: Path  # logs may hold secrets, so the run folder gets only scrubbed copies
    # Each installs something that the generators need, and gives its versions.
    installers: Sequence[Callable[[], Mapping[str, str]]] = ()
    replayer: WrkGenerator = field(default_factory=WrkGenerator)  # sends every cross-check

    @property
    def options(self) -> Options:
        return option(shlex.join(self.command))

    def secrets(self) -> Secrets:
        secrets = Secrets()
        secrets.add(self.environment_values)
        for plan in self.plans:
            secrets.add(plan.secrets)
        for target in self.targets:
            secrets.add(target.env.values())
            if target.url_credentials:
                pair = ":".join(target.url_credentials)
                secrets.add([*target.url_credentials, base64.b64encode(pair.encode()).decode()])
        return secrets

    def manifest(self, began: datetime, environment: Environment, secrets: Secrets) -> Manifest:
        settings = Settings.model_validate(self.comparison, from_attributes=True)
        settings.own_users = True
        return Manifest(
            began=began,
            command=shlex.join(map(without_named_secrets, self.command)),
            settings=settings,
            environment=environment,
            study=self.study,
            targets=[_target_record(target, secrets) for target in self.targets],
            plans=[_record(plan, secrets) for plan in self.plans],
        )


def _target_record(target: Target, secrets: Secrets) -> TargetRecord:
    commit = target.commit
    return TargetRecord(
        name=target.name,
        title=target.title,
        use=target.use,
        url=target.url,
        notes=list(target.notes),
        revision=target.git,
        commit=commit.hash if commit else None,
        commit_subject=secrets.scrub(commit.subject) if commit else None,
        committed=commit.committed if commit else None,
        dirty=target.dirty,
    )


def _record(plan: Plan, secrets: Secrets) -> PlanRecord:
    """The reverse of `PlanRecord.load`."""
    scenario, load = plan.scenario, plan.load
    return PlanRecord(
        name=plan.name,
        source=scenario.source,
        levels=list(load.levels),
        rounds=scenario.keys.rounds,
        properties={key: secrets.scrub(value) for key, value in scenario.properties.items()},
        keepalive=plan.keepalive,
        gated=plan.has_barrier,
        objective=load.objective if isinstance(load, CapacitySearch) else None,
        max_users=None if isinstance(load, FixedUsers) else load.max_users,
        pauses=plan.pauses,
        by_latency=load.by_latency if isinstance(load, FixedUsers) else True,
        percentile=scenario.keys.percentile,
        groups=[
            ThreadGroupRecord(
                name=group.name,
                users=group.users or 1,
                labels=list(map(secrets.scrub, group.labels)),
            )
            for group in (plan.groups_of("load") if plan.least_users > 1 else ())
        ],
        notes=list(map(secrets.scrub, plan.notes)),
        samples=f"samples/{slug(plan.name)}.jtl",
    )
