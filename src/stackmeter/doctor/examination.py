"""Gather the checks, and write them out."""

import textwrap
from pathlib import Path

from stackmeter.doctor import limits, processor, storage, tools
from stackmeter.doctor.checks import Diagnosis

_INDENT = 30


def examine(root: Path = Path("/")) -> dict[str, list[Diagnosis]]:
    """The checks by heading. `root` is the folder that holds /proc and /sys."""
    return {
        "Tools": tools.checks(),
        "Disk": [storage.cache(), storage.free_space(), storage.taurus_folders()],
        "Limits": [limits.open_files(), limits.threads(), limits.ports(root), limits.backlog(root)],
        "Processor": [
            processor.cores(),
            processor.quota(root),
            processor.frequency(root),
            processor.other_load(),
        ],
    }


def written_out(sections: dict[str, list[Diagnosis]]) -> str:
    lines = []
    for heading, checks in sections.items():
        lines += [heading, *map(_written, checks), ""]
    warned = [f.subject for each in sections.values() for f in each if f.state == "warning"]
    summary = f"Look at: {', '.join(warned)}." if warned else "Nothing found is in a run's way."
    return "\n".join([*lines, summary])


def _written(check: Diagnosis) -> str:
    line = f"  {check.state:<8} {check.subject}".ljust(_INDENT) + check.reading
    return "\n".join([line, *textwrap.indent(check.remedy, " " * _INDENT).splitlines()])
