"""Take an earlier run out of its folder, and leave whatever else lies there."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from stackmeter.slug import slug
from stackmeter.store.own_files import OwnFiles
from stackmeter.store.records import Manifest
from stackmeter.store.run_folder import RunFolder

REPORT_FILES = (
    *("index.html", "summary.md", "junit.xml"),
    *("results.json", "results.csv", "candlestick.csv"),
)


def is_of_a_report(name: str) -> bool:
    return name in REPORT_FILES or name.startswith(("charts/", "tables/", "profiles/"))


def refuse_to_lose_files(folder: RunFolder, new: Manifest, servers: Iterable[str]) -> None:
    """Before the run, so that it is not measured in vain. `servers` are those that get a log."""
    own = OwnFiles(folder.path)
    names = [*REPORT_FILES, *filter(is_of_a_report, own.listed())]
    names += [f"logs/target-{slug(server)}.log" for server in servers]
    for plan in new.plans:
        names += [f"plans/{folder.plan_file(plan).name}", f"logs/jmeter-{slug(plan.name)}.log"]
    own.refuse_to_lose([*names, *set(_samples(new)) - set(_samples(folder.read_manifest()))])


def withdraw_report(folder: RunFolder) -> bool:
    """So that nobody takes its verdict for the next run's. Returns whether there was one."""
    own = OwnFiles(folder.path)
    had_one = any(map(is_of_a_report, own.listed()))
    own.remove(is_of_a_report)
    return had_one


def remove_run(folder: RunFolder) -> None:
    """The manifest stays for the new one to replace, so that a kill here still leaves a run."""
    own = OwnFiles(folder.path)
    own.remove(lambda _: True)
    # These grow during a run, so the manifest vouches for them in the place of a digest.
    growing = [*_samples(folder.read_manifest()), folder.trials_file.name]
    for name in [*growing, folder.origin_file.name]:
        own.unlink(name)


def _samples(manifest: Manifest) -> Iterator[str]:
    """Only the name is taken, so that no manifest can point outside its folder."""
    return (f"samples/{Path(plan.samples).stem}.jtl" for plan in manifest.plans)
