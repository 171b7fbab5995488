"""Advice names keys of `comparison:`. Someone who typed `stackmeter run` needs its flags."""

import re

from stackmeter.analysis.results import Results


def advise_in_flags(results: Results) -> None:
    if not results.run.command.startswith("stackmeter run "):
        return
    for comparison in results.comparisons:
        comparison.advice = comparison.advice and _as_flags(comparison.advice)
    for warning in results.warnings:
        for field in ("cause", "remedy", "message"):
            setattr(warning, field, _as_flags(getattr(warning, field)))


def _as_flags(text: str) -> str:
    text = re.sub(r"-o comparison\.([a-z-]+)=", r"--\1 ", text)
    return re.sub(r"\bcomparison\.([a-z-]+)", r"--\1", text)
