"""Gather the findings, and write them out."""

import textwrap
from pathlib import Path

from stackmeter.doctor import limits, processor, storage, tools
from stackmeter.doctor.finding import Finding

_INDENT = 30


def examine(root: Path = Path("/")) -> dict[str, list[Finding]]:
    """The findings by heading. `root` is the folder that holds /proc and /sys."""
    return {
        "Tools": tools.findings(),
        "Disk": [storage.cache(), storage.free_space(), storage.taurus_folders()],
        "Limits": [limits.open_files(), limits.threads(), limits.ports(root), limits.backlog(root)],
        "Processor": [
            processor.cores(),
            processor.quota(root),
            processor.frequency(root),
            processor.other_load(),
        ],
    }


def written_out(sections: dict[str, list[Finding]]) -> str:
    lines = []
    for heading, findings in sections.items():
        lines += [heading, *map(_written, findings), ""]
    warned = [f.subject for each in sections.values() for f in each if f.state == "warning"]
    summary = f"Look at: {', '.join(warned)}." if warned else "Nothing found is in a run's way."
    return "\n".join([*lines, summary])


def _written(finding: Finding) -> str:
    line = f"  {finding.state:<8} {finding.subject}".ljust(_INDENT) + finding.reading
    return "\n".join([line, *textwrap.indent(finding.remedy, " " * _INDENT).splitlines()])
