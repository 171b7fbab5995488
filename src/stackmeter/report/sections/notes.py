"""What is worth knowing about a run but changes no answer, and what the report's words mean."""

from stackmeter.analysis.results import Results
from stackmeter.report import figures
from stackmeter.report.blocks import Section
from stackmeter.report.warning_groups import note_groups


def notes_sections(results: Results) -> list[Section]:
    if not (groups := note_groups(results)):
        return []
    intro = "None of these changes an answer above."
    return [Section("notes", "Notes", intro, template="notes.html.j2", context={"groups": groups})]


def terms(results: Results) -> dict[str, str]:
    """Those that this report uses, in the order that a reader meets them."""
    settings, compared = results.run.settings, bool(results.comparisons)
    margin = f"{figures.percent(settings.margin)} here" if settings else "5% unless it is set"
    meanings = {
        "Target": "A server under test." if settings else "The result files of one server.",
        "Baseline": compared and "The target that the others are compared with.",
        "Interval": "The brackets after a figure: where its true value lies, with 95% confidence. "
        "One that is too wide to be of use is left out.",
        "Margin": compared and f"The smallest difference that matters: {margin}.",
        "Verdict": compared
        and "Faster or slower is a clear difference beyond the margin, and equivalent is clearly "
        "within it. Inconclusive means that this run cannot tell, not that they are the same.",
        "Level": settings and "One amount of load, such as 100 users.",
        "Trial": "One timed test of one target at one level." if settings else "One result file.",
        "Round": settings and "One trial of each target, in shuffled order.",
        "Start": settings and "The time between two restarts of the servers.",
        "Arrival": any(plan.max_users for plan in results.run.plans)
        and "One iteration of the plan, started at a fixed rate whether or not others have ended.",
        "Cross-check": any(each.generator == "wrk" for each in results.cross_checks)
        and "The same requests sent again by wrk, a lighter load generator than JMeter.",
        "Lower bound": any(each.lower_bounds for each in results.comparisons)
        and "A figure that the load generator held back. The target can do at least that.",
        "Gate": bool(results.gate) and "The limits that decide whether this run passes in CI.",
    }
    return {term: meaning for term, meaning in meanings.items() if isinstance(meaning, str)}
