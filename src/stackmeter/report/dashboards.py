"""JMeter's own dashboard for each plan and target, made on request because it needs Java."""

import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from stackmeter.console import console
from stackmeter.errors import StackmeterError
from stackmeter.report.plan_view import PlanView
from stackmeter.report.text import one_line
from stackmeter.samples.csv_rows import end_of_whole_rows
from stackmeter.slug import slug
from stackmeter.store.own_files import OwnFiles
from stackmeter.store.records import Trial
from stackmeter.store.run_folder import RunFolder
from stackmeter.tools.jmeter import jmeter_home

# The columns that JMeter's generator reads, and what stands in for one that was not saved.
_COLUMNS = {
    **dict.fromkeys(["timeStamp", "elapsed"], "0"),
    **dict.fromkeys(["label", "responseCode", "responseMessage", "threadName", "dataType"], ""),
    **dict.fromkeys(["success", "failureMessage"], ""),
    **dict.fromkeys(["bytes", "sentBytes", "grpThreads", "allThreads", "Latency", "Connect"], "0"),
}
_USERS_TEXT = ["label", "responseCode", "responseMessage", "threadName", "failureMessage"]
# The dashboard writes text into its scripts and pages unescaped, so it gets look-alikes.
_LOOK_ALIKES = {"<": "\u2039", ">": "\u203a", '"': "\u201d", "'": "\u2019", "\\": "\u2216"}
_POINTS = 100
_FINEST_MS = 1000  # below this, JMeter's throughput graphs are wrong


def write_dashboards(folder: RunFolder, out: Path | None = None) -> None:
    """Call before `build_report`, which links to the dashboards that it finds."""
    manifest = folder.read_manifest()
    measured = [trial for trial in folder.read_trials() if trial.kind == "measured"]
    for plan in manifest.plans:
        plan_trials = [trial for trial in measured if trial.plan == plan.name]
        if not plan_trials:
            continue
        csv = (folder.path / plan.samples).read_bytes()
        samples = pl.read_csv(csv[: end_of_whole_rows(csv)], infer_schema=False)
        for target in dict.fromkeys(trial.target for trial in plan_trials):
            title = one_line(f"{target} on {plan.name}")
            console.print(f"Making JMeter's dashboard for {title}")
            own = _end_to_end(samples, [trial for trial in plan_trials if trial.target == target])
            _replace(out or folder.path, _place(plan.name, target), _generate(own, title))


def dashboard_links(out: Path, plan: PlanView) -> dict[str, str]:
    pages = {t.target: f"{_place(plan.name, t.target)}/index.html" for t in plan.totals}
    return {target: page for target, page in pages.items() if (out / page).is_file()}


def _place(plan: str, target: str) -> str:
    return f"dashboards/{slug(plan)}/{slug(target)}"


def _end_to_end(samples: pl.DataFrame, trials: Sequence[Trial]) -> pl.DataFrame:
    """The trials by level with no pause between, or other targets' turns would dilute the rates."""
    by_trial = samples.with_columns(
        *(pl.lit(blank).alias(name) for name, blank in _COLUMNS.items() if name not in samples),
        pl.col("timeStamp", "elapsed", "trial").cast(pl.Int64),
    ).partition_by("trial", as_dict=True)
    clock = round(min(trial.began for trial in trials) * 1000)
    start, parts = pl.col("timeStamp"), []
    for trial in sorted(trials, key=lambda trial: trial.level.key[::-1]):
        if (trial.id,) in by_trial:
            label = pl.col("label").fill_null("") + f" ({trial.level})"
            part = _without_gaps(by_trial[trial.id,]) if trial.slicing else by_trial[trial.id,]
            part = part.with_columns(start - start.min() + clock, label)
            clock = part.select((start + pl.col("elapsed")).max()).item()
            parts.append(part)
    if not parts:
        raise StackmeterError(
            f"The run folder has no samples of {trials[0].target} on {trials[0].plan}, so there "
            "can be no dashboard. Restore its samples from a copy, or repeat the run."
        )
    text = pl.col(_USERS_TEXT).str.replace_many(_LOOK_ALIKES).str.replace_all(r"\p{Cc}", " ")
    return pl.concat(parts).select(*_COLUMNS).with_columns(text)


def _without_gaps(sliced: pl.DataFrame) -> pl.DataFrame:
    """A trial in slices has no pauses of its own, so nothing is in flight only between them."""
    start = pl.col("timeStamp")
    gaps = (start - (start + pl.col("elapsed")).cum_max().shift()).fill_null(0).clip(0)
    return sliced.sort("timeStamp").with_columns(start - gaps.cum_sum())


def _replace(out: Path, place: str, dashboard: dict[str, bytes]) -> None:
    own, files = OwnFiles(out), {f"{place}/{name}": each for name, each in dashboard.items()}
    own.write(files)
    own.remove(lambda name: name.startswith(f"{place}/") and name not in files)


def _generate(samples: pl.DataFrame, title: str) -> dict[str, bytes]:
    """Its files, by their paths."""
    span = samples.select(pl.col("timeStamp").max() - pl.col("timeStamp").min()).item()
    settings = {
        "overall_granularity": max(_FINEST_MS, span // _POINTS // 1000 * 1000),
        "report_title": title.translate(str.maketrans(_LOOK_ALIKES)),
        "statistic_window": samples.height,  # by default, percentiles are of the last 20,000
    }
    command = [
        str(jmeter_home() / "bin" / "jmeter"),
        *("-g", "samples.csv", "-o", "dashboard", "-j", "jmeter.log"),
        *(f"-Jjmeter.reportgenerator.{name}={value}" for name, value in settings.items()),
    ]
    with tempfile.TemporaryDirectory() as scratch:
        samples.write_csv(Path(scratch, "samples.csv"))
        done = subprocess.run(command, cwd=scratch, capture_output=True, check=False)
        made = Path(scratch, "dashboard")
        if done.returncode or not (made / "index.html").is_file():
            said = (done.stdout + done.stderr).decode(errors="replace").strip()[-500:]
            raise StackmeterError(
                f"JMeter could not make the dashboard for {title}: {one_line(said)} "
                "Leave out --dashboards to build the rest."
            )
        files = filter(Path.is_file, made.rglob("*"))
        return {file.relative_to(made).as_posix(): file.read_bytes() for file in files}
