"""Tell the script samplers that only prepare or log from those that send something."""

import re
from pathlib import Path

from stackmeter.jmeter.jmx import Node
from stackmeter.jmeter.variables import Variables

# Each kind's fields for its text and for its file.
_FIELDS = {
    "JSR223Sampler": ("script", "filename"),
    "BeanShellSampler": ("BeanShellSampler.query", "BeanShellSampler.filename"),
}
_NO_REQUESTS = ("DebugSampler", "TestAction")
_TEXT_OR_COMMENT = re.compile(
    r"""(?s)'{3}.*?'{3}|"{3}.*?"{3}|"(\\.|[^"\\\n])*"|'(\\.|[^'\\\n])*'|//[^\n]*|/\*.*?\*/"""
)
_SENDS = re.compile(
    r"""\bURL\s*\(|\.toURL|Socket|Http[A-Z]|HTTP|[cC]lient|Connection|Channel|\b[sS]ql\b|Stub
    |\.(send|publish|produce|execute|sample\b|call|invoke|request|connect|query|eval|open)\w*\s*\(
    |\bevaluate\s*\(|\bsource\s*\(|getObject\s*\(.*\)\s*\)?\s*\.
    |\bimport\s+(?!(static\s+)?(java\.(util|time|text|math|lang|io|nio\.(file|charset)|security)
        |java\.net\.URL(En|De)coder|javax\.crypto|groovy\.(json|xml|time|transform)
        |org\.apache\.(commons|jmeter\.(util|threads|services)))\b)\w""",
    re.VERBOSE,
)


def mark_scripts_that_send_nothing(plan: Node, variables: Variables, folder: Path) -> None:
    """Where there is doubt a script counts. It also does where the plan has no other sampler."""
    samplers = [node for node in plan.descendants() if _may_be_request(node)]
    silent = [node for node in samplers if _sends_nothing(node, variables, folder)]
    for node in silent if len(silent) < len(samplers) else []:
        node.set("stackmeter.sends_nothing", True)


def _may_be_request(node: Node) -> bool:
    return node.kind not in _NO_REQUESTS and "Sampler" in node.kind


def _sends_nothing(node: Node, variables: Variables, folder: Path) -> bool:
    if node.kind not in _FIELDS:
        return False
    text, name = map(node.get, _FIELDS[node.kind])
    if name := variables.resolve(name).strip():
        try:
            file = Path(name) if Path(name).exists() else folder / name
            text = file.read_text(encoding="utf-8", errors="replace")
        except OSError:
            return False
    return not _SENDS.search(_TEXT_OR_COMMENT.sub('""', text))
