"""Take an earlier run out of its folder, and leave whatever else lies there."""

import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from stackmeter.errors import StackmeterError
from stackmeter.slug import slug
from stackmeter.store.records import Manifest
from stackmeter.store.run_folder import RunFolder

# Not the charts and tables: the new report tells its own from the user's, and replaces them.
_OUTPUTS = (
    *("index.html", "summary.md", "junit.xml"),
    *("results.json", "results.csv", "candlestick.csv"),
)
_LOGS = ("jmeter-*.log", "target-*.log")


def refuse_to_lose_files(folder: RunFolder, new: Manifest) -> None:
    """A run with other plans writes other files, and the user may have one of that name."""
    replaced = set(_named_by(folder, folder.read_manifest()))
    for path in _named_by(folder, new):
        if path.exists() and path not in replaced:
            raise StackmeterError(
                f"{path} is no part of the earlier run, and this one would write over it. "
                "Move it away, or name another folder for the report."
            )


def remove_run(folder: RunFolder) -> None:
    """The manifest stays for the new one to replace, so that a kill here still leaves a run."""
    logs = [folder.logs, *folder.logs.glob("resume-*")]
    paths = [
        *(folder.path / name for name in _OUTPUTS),
        *(log for place in logs for pattern in _LOGS for log in place.glob(pattern)),
        *_named_by(folder, folder.read_manifest()),
        folder.origin_file,
        folder.trials_file,
    ]
    for path in paths:
        if path.parent.parent.name == "dashboards" and path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
    _remove_empty_parents(paths, folder.path)


def _named_by(folder: RunFolder, manifest: Manifest) -> Iterator[Path]:
    for plan in manifest.plans:
        yield folder.plan_file(plan)
        # Only the name is taken, so that no manifest can point outside its folder.
        yield folder.path / "samples" / f"{Path(plan.samples).stem}.jtl"
        for target in manifest.targets:
            yield folder.path / "dashboards" / slug(plan.name) / slug(target.name)


def _remove_empty_parents(paths: Iterable[Path], top: Path) -> None:
    inner = {parent for path in paths for parent in path.parents if top in parent.parents}
    for parent in sorted(inner, reverse=True):
        if parent.is_dir() and not parent.is_symlink() and not any(parent.iterdir()):
            parent.rmdir()
