"""The tools that come from conda-forge, and the exact packages that each is locked to."""

import hashlib
from functools import cache
from pathlib import Path

import yaml
from pydantic import BaseModel, Field

LOCKS = Path(__file__).with_name("locks")


class Package(BaseModel, frozen=True):
    name: str
    version: str
    build: str
    subdir: str
    file: str
    size: int
    sha256: str


class Lock(BaseModel, frozen=True):
    channel: str
    version: str
    packages: list[Package]

    @property
    def size(self) -> int:
        """Of the download, in bytes."""
        return sum(package.size for package in self.packages)


class Tool(BaseModel, frozen=True, extra="forbid"):
    name: str
    package: str
    companions: list[str] = Field(default=[], alias="with")  # packages in the same folder
    # Such a tool is locked without the runtime, and so works wherever the runtime does.
    runs_on: str | None = Field(default=None, alias="runs-on")
    path: list[str] = []
    env: dict[str, str] = {}

    @property
    def lock_file(self) -> Path:
        return LOCKS / f"{self.name}.json"

    @property
    def lock(self) -> Lock:
        return Lock.model_validate_json(self.lock_file.read_bytes())

    @property
    def cache_name(self) -> str:
        return f"{self.name}-{hashlib.sha256(self.lock_file.read_bytes()).hexdigest()[:12]}"


@cache
def catalogue() -> dict[str, Tool]:
    entries = yaml.safe_load(Path(__file__).with_name("catalogue.yml").read_bytes())
    return {name: Tool(name=name, **entry) for name, entry in entries.items()}
