"""A study as data: its citation, scale, figures, claims and the delays that it asks about."""

from itertools import product
from pathlib import Path
from typing import Annotated, Literal, Self

import yaml
from pydantic import BaseModel, ConfigDict, Field, PositiveInt, model_validator

from stackmeter.bundled import bundled
from stackmeter.config.loads import Level
from stackmeter.config.problems import suggestion, validated
from stackmeter.config.values import Block
from stackmeter.errors import StackmeterError

StudyMetric = Literal[
    "throughput", "total-time", "mean-latency", "worst-latency", "cpu-per-request", "cpu-use"
]
Counts = Annotated[list[PositiveInt], Field(min_length=1)]
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]


class _Part(BaseModel):
    model_config = Block.model_config | ConfigDict(
        validate_by_name=True, coerce_numbers_to_str=True
    )


class Scale(_Part):
    """How the study loaded one plan."""

    users: Counts
    requests: Counts
    keepalive: bool | None = None  # None where the study does not say
    properties: dict[str, str] = {}


class Figures(_Part):
    """One published table: a value for each of two targets at each level."""

    plan: str
    metric: StudyMetric
    unit: str
    note: str | None = None
    users: Counts | None = None  # where it covers only some of the plan's levels
    values: Annotated[dict[str, list[Positive]], Field(min_length=2, max_length=2)]

    def levels(self, scale: Scale) -> list[Level]:
        """The level of each value: every request count at the first users, then at the next."""
        pairs = product(self.users or scale.users, scale.requests)
        return [Level(users=users, requests=requests) for users, requests in pairs]


class Claim(_Part):
    """That `metric` is higher for `target` than for `against`, or lower, or level with it."""

    says: str
    plan: str
    label: str | None = None  # one kind of request; otherwise all of the plan's
    metric: StudyMetric = "throughput"
    target: str
    expect: Literal["higher", "lower", "level"]
    against: str
    users: PositiveInt | None = None  # otherwise all levels
    against_users: PositiveInt | None = None  # to set one load against another
    holds: Literal["overall", "at-every-level", "at-nearly-every-level"] = "overall"
    about: Annotated[Positive, Field(gt=1)] | None = None  # how many times higher or lower
    at_least: Annotated[Positive, Field(gt=1)] | None = None
    needs_cores: PositiveInt = 1  # for the targets

    @model_validator(mode="after")
    def _is_one_claim(self) -> Self:
        if self.about and self.at_least:
            raise ValueError("give about or at-least, not both")
        if self.expect == "level" and (self.about or self.at_least):
            raise ValueError("expect: level takes no size")
        if self.label and not self.metric.endswith("latency"):
            raise ValueError("a label needs metric: mean-latency or worst-latency")
        if self.against_users and not self.users:
            raise ValueError("against-users needs users")
        if self.target == self.against and self.against_users in (None, self.users):
            raise ValueError("a target set against itself needs two different counts of users")
        return self


class DelayQuestion(_Part):
    """How much longer `label` takes in `plan` than in `against`, on every target of a run."""

    says: str  # what `plan` has and `against` lacks, as a sentence's subject
    label: str
    plan: str
    against: str

    @model_validator(mode="after")
    def _has_two_plans(self) -> Self:
        if self.plan == self.against:
            raise ValueError("against must be another plan")
        return self


class Study(_Part):
    title: str
    citation: str
    targets: dict[str, str] = {}  # what each of our targets stands in for
    differences: list[str] = []
    plans: dict[str, Scale]
    figures: list[Figures] = []
    claims: list[Claim] = []
    delays: list[DelayQuestion] = []

    @model_validator(mode="after")
    def _names_its_own_plans_and_targets(self) -> Self:
        for claim in self.claims:
            self._check_names(claim.plan, claim.target, claim.against)
        for delay in self.delays:
            self._check_names(delay.plan)
            self._check_names(delay.against)
        for figures in self.figures:
            self._check_names(figures.plan, *figures.values)
            count = len(figures.levels(self.plans[figures.plan]))
            if any(len(values) != count for values in figures.values.values()):
                raise ValueError(f"the figures for {figures.plan} need {count} values a target")
        return self

    def _check_names(self, plan: str, *targets: str) -> None:
        if plan not in self.plans:
            raise ValueError(f"{plan} is not under plans ({', '.join(self.plans)})")
        for target in targets:
            if target not in self.targets:
                raise ValueError(f"{target} is not under targets ({', '.join(self.targets)})")


def load_study(name: str, project_dir: Path) -> Study:
    """The study of that name in the project's data/studies/, or else the bundled one."""
    folders = (bundled("data", "studies"), project_dir / "data" / "studies")
    files = {file.stem: file for folder in folders for file in sorted(folder.glob("*.y*ml"))}
    if name not in files:
        raise StackmeterError(
            f"comparison.study: there is no study named {name}. {suggestion(name, files)} "
            f"To add one, write data/studies/{name}.yml."
        )
    try:
        return validated(Study, yaml.safe_load(files[name].read_bytes()), str(files[name]))
    except yaml.YAMLError as error:
        raise StackmeterError(f"{files[name]} is not valid YAML. Correct it: {error}") from error
