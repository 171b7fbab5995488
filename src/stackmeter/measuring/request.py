"""Everything that a run is asked to do, checked, and the manifest that describes it."""

import base64
import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

import yaml

from stackmeter.config.comparison import ComparisonKeys
from stackmeter.config.known_secrets import Secrets
from stackmeter.config.loads import CapacitySearch, FixedUsers
from stackmeter.config.masked_settings import masked_command
from stackmeter.config.options import Options, option
from stackmeter.config.secrets import masked
from stackmeter.config.study import Study
from stackmeter.config.target import Target
from stackmeter.generator import Generator
from stackmeter.jmeter.masking import PlanValues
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
    comparison: ComparisonKeys  # with its seed chosen
    targets: Sequence[Target]
    plans: Sequence[Plan]
    generators: Mapping[str, Generator]  # by plan name
    study: Study | None
    command: Sequence[str]
    environment: Sequence[tuple[str, str]]  # the variables that the Taurus file sets
    private_logs: Path  # logs may hold secrets, so the run folder gets only scrubbed copies
    # Each installs something that the generators need, and gives its versions.
    installers: Sequence[Callable[[], Mapping[str, str]]] = ()
    replayer: WrkGenerator = field(default_factory=WrkGenerator)  # sends every cross-check
    taurus_file: Mapping[str, object] = field(default_factory=dict)  # see `masked_settings`

    @property
    def options(self) -> Options:
        return option(shlex.join(self.command))

    def values_of(self, plan: Plan) -> PlanValues:
        own = {**plan.scenario.general_properties, **plan.scenario.properties}
        return PlanValues(
            plan.scenario.tree,
            [own | each.properties for each in self.targets],
            plan.scenario.folder,
        )

    def with_labels_masked(self) -> "RunRequest":
        """It changes the plans, so it comes before they are given to JMeter."""
        plans, secrets = list(map(self.values_of, self.plans)), self._secrets()
        renamed = secrets.labels(label for plan in plans for label in plan.labels)
        for plan in plans:
            plan.rename(renamed)
        may_differ = [
            renamed.get(each) or secrets.hide(each) for each in self.comparison.may_differ
        ]
        comparison = self.comparison.model_copy(update={"may_differ": may_differ})
        return replace(self, comparison=comparison)

    def secrets(self) -> Secrets:
        """The plans' labels are fixed in it, so that a value that is learnt later splits none."""
        secrets = self._secrets()
        plans = list(map(self.values_of, self.plans))
        secrets.labels(label for plan in plans for label in plan.labels)
        for plan in plans:
            plan.add_files_to(secrets)
        return secrets

    def environment_secrets(self) -> Secrets:
        secrets = Secrets.inherited()
        for name, value in self.environment:
            secrets.add_setting(name, value)
        return secrets

    def _secrets(self) -> Secrets:
        secrets = self.environment_secrets()
        secrets.add_public([*self.command, *(plan.name for plan in self.plans)])
        for plan in self.plans:
            self.values_of(plan).add_to(secrets)
        for target in self.targets:
            secrets.add_public([target.name, target.commit.subject if target.commit else ""])
            for name, value in target.env.items():
                secrets.add_setting(name, value)
            if target.url_credentials:
                pair = ":".join(target.url_credentials)
                secrets.add([*target.url_credentials, base64.b64encode(pair.encode()).decode()])
            secrets.exempt([target.git or "", target.commit.hash if target.commit else ""])
        variants = [*(t.variant for t in self.targets), *(p.scenario.variant for p in self.plans)]
        secrets.exempt(value for each in variants if each for value in each.values.values())
        secrets.exempt([str(self.comparison.seed)])
        return secrets

    def manifest(self, began: datetime, environment: Environment, secrets: Secrets) -> Manifest:
        settings = Settings.model_validate(self.comparison, from_attributes=True)
        settings.own_users = True
        text = yaml.safe_dump(dict(self.taurus_file), sort_keys=False, allow_unicode=True)
        return Manifest(
            began=began,
            command=shlex.join(map(secrets.hide, self.command)),
            taurus_file=secrets.hide(text) if self.taurus_file else None,
            settings=settings,
            environment=environment,
            study=self.study,
            targets=[_target_record(target, self.targets[0], secrets) for target in self.targets],
            plans=[_record(plan, self.values_of(plan), secrets) for plan in self.plans],
        )


def _target_record(target: Target, baseline: Target, secrets: Secrets) -> TargetRecord:
    commit = target.commit
    return TargetRecord(
        name=target.name,
        title=target.title,
        use=target.use,
        url=target.url,
        command=secrets.hide(masked_command(target.command)) if target.command else None,
        env={name: secrets.hide(masked(name, value)) for name, value in target.env.items()},
        notes=list(target.notes),
        revision=target.git,
        commit=commit.hash if commit else None,
        commit_subject=secrets.hide(commit.subject) if commit else None,
        committed=commit.committed if commit else None,
        dirty=target.dirty,
        variant=target.variant,
        same_as=baseline.name if target is not baseline and target.is_same_as(baseline) else None,
    )


def _record(plan: Plan, values: PlanValues, secrets: Secrets) -> PlanRecord:
    """The reverse of `PlanRecord.load`."""
    scenario, load = plan.scenario, plan.load
    return PlanRecord(
        name=plan.name,
        source=scenario.source,
        levels=list(load.levels),
        rounds=scenario.keys.rounds,
        properties={
            key: secrets.hide(text) for key, text in values.shown(scenario.properties).items()
        },
        keepalive=plan.keepalive,
        gated=plan.has_barrier,
        objective=load.objective if isinstance(load, CapacitySearch) else None,
        max_users=None if isinstance(load, FixedUsers) else load.max_users,
        pauses=plan.pauses,
        by_latency=load.by_latency if isinstance(load, FixedUsers) else True,
        percentile=scenario.keys.percentile,
        groups=[
            ThreadGroupRecord(
                name=secrets.hide(group.name),
                users=group.users or 1,
                labels=list(map(secrets.label, group.labels)),
            )
            for group in (plan.groups_of("load") if plan.least_users > 1 else ())
        ],
        notes=list(map(secrets.hide, plan.notes)),
        variant=scenario.variant,
        samples=f"samples/{slug(plan.name)}.jtl",
    )
