"""The rows of `explanations` and `profiled`, from the profiles in a run folder."""

from stackmeter.analysis.profiles import FunctionChange, ProfileComparison, compare_profiles
from stackmeter.analysis.results import Explanation, Profiled, Results
from stackmeter.config.options import Options, option
from stackmeter.report.results.queries import query_rows
from stackmeter.report.wording import explanations as words
from stackmeter.store.profiles import Profile, Profiling


def add_explanations(results: Results, profiling: Profiling | None) -> None:
    """Each profiled target against the baseline. Nothing else in `results` changes."""
    first, options = results.run.targets[0].name, option(results.run.command)
    for target in profiling.profiles if profiling else ():
        baseline = profiling and profiling.of(target.plan, first)
        if baseline and (target is not baseline or not results.run.targets[1:]):
            _add_pair(results, baseline, target, options)
    results.explanations.sort(key=lambda row: -abs(row.change.value or 0))


def _add_pair(results: Results, baseline: Profile, target: Profile, options: Options) -> None:
    cost = _measured_cost(results, target)
    found = None if target is baseline else compare_profiles(baseline, target, cost)
    who = f"In {target.target}, " if results.run.targets[2:] else ""
    place = {"plan": target.plan, "baseline": baseline.target, "target": target.target}
    if found:
        results.explanations += [_function_row(place, each, found, who) for each in found.functions]
    if target is not baseline:
        results.explanations += query_rows(baseline, target, who)
    if row := _profiled(place, baseline, target, found, options):
        results.profiled.append(row)


def _measured_cost(results: Results, target: Profile) -> float:
    """The least by which the run found its time to be multiplied."""
    own = (r for r in results.standing() if (r.plan, r.target) == (target.plan, target.target))
    slower = (row for row in own if row.level is None and row.verdict == "slower")
    return next((1 / row.ratio.high for row in slower if row.ratio.high), 1)


def _function_row(
    place: dict[str, str], function: FunctionChange, found: ProfileComparison, who: str
) -> Explanation:
    old, new = (each or 0 for each in found.cpu.comparison.values)
    is_part = found.cpu.verdict == function.verdict
    share = (function.change.value or 0) / (new - old) if is_part else None
    return Explanation(
        **place,
        kind="function",
        name=function.frame.name,
        baseline_value=function.values[0],
        target_value=function.values[1],
        change=function.change,
        verdict=function.verdict,
        file=function.frame.file,
        line=function.frame.line,
        caller=function.caller.name if function.caller else None,
        share=share,
        message=who + words.of_function(function, share),
    )


def _profiled(
    place: dict[str, str],
    baseline: Profile,
    target: Profile,
    found: ProfileComparison | None,
    options: Options,
) -> Profiled | None:
    row = Profiled(**place, finding="no-profile")
    lacking = [each for each in {p.target: p for p in (baseline, target)}.values() if each.obstacle]
    sentences = [words.of_obstacles(lacking, options)] if lacking else []
    row.obstacle = lacking[-1].obstacle.code if lacking and lacking[-1].obstacle else None
    if found:
        row.baseline_cpu, row.target_cpu = found.cpu.comparison.values
        if found.is_waiting:
            row.finding, sentences = "waiting", [words.of_waiting(found)]
        elif found.functions:
            row.finding = "functions"
        elif lacking:
            sentences.insert(0, words.of_cpu(found))
        elif baseline.runtime != target.runtime:
            row.finding, sentences = "other-runtime", [words.of_runtimes(found, baseline, target)]
        else:
            row.finding = "spread" if found.cpu.verdict in ("better", "worse") else "nothing"
            sentences = [words.of_no_function(found)]
    row.message = " ".join(sentences)
    return row if found or lacking else None
