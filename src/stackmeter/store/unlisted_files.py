"""Know our files by their content, in a folder of formats 1 to 4, which kept no list of them."""

import re
from collections.abc import Iterator
from pathlib import Path

from stackmeter.slug import slug
from stackmeter.store.run_folder import RunFolder

# How those releases wrote each. These stay as they are when today's outputs change.
_MARKS = {
    "index.html": r"<title>[^<]* · stackmeter</title>",
    "results.json": r'\A\{\s*"format": ?\d+,\s*"complete": ?\w+,\s*"run":',
    "history.json": r'\A\{\s*"format": ?\d+,\s*"order": ?"(committed|began)"',
    "results.csv": r"\A\W?row,plan,target,label,users,requests_per_trial,",
    "candlestick.csv": r"\A\W?plan,target,label,users,requests_per_trial,min_ms,",
    "summary.md": r"(?s)\A## .*\nTo repeat it:\n\n    [^\n]*\n\Z",
    "junit.xml": r'<testsuite [^>]*name="stackmeter"',
    "charts/*.svg": r'class="stackmeter-chart"',
    "tables/*.tex": r"\A% Written by stackmeter",
}
_SAVED_WITH = {".svg": ".pdf", ".tex": ".csv"}
_OF_A_DASHBOARD = ("index.html", "statistics.json", "content/**/*", "sbadmin2-*/**/*")
_SERVICES = ("mysql", "large-file")  # they have logs, but are not among a manifest's targets


def files_of_earlier_releases(folder: Path) -> Iterator[Path]:
    dashboards = set[str]()
    for pattern, mark in _MARKS.items():
        for path in filter(Path.is_file, folder.glob(pattern)):
            if re.search(mark, text := path.read_text("utf-8", errors="replace")):
                yield from {path, path.with_suffix(_SAVED_WITH.get(path.suffix, path.suffix))}
                dashboards.update(re.findall(r'href="(dashboards/[\w-]+/[\w-]+)/index', text))
    if (run := RunFolder(folder)).holds_a_run():
        manifest = run.read_manifest()
        yield from map(run.plan_file, manifest.plans)
        plans = [slug(plan.name) for plan in manifest.plans]
        targets = [slug(target.name) for target in manifest.targets]
        dashboards.update(f"dashboards/{plan}/{target}" for plan in plans for target in targets)
        logs = [f"jmeter-{plan}.log" for plan in plans]
        logs += [f"target-{target}.log" for target in (*targets, *_SERVICES)]
        for place in [run.logs, *run.logs.glob("resume-*")]:
            yield from (place / log for log in logs)
    for dashboard in (folder / each for each in dashboards):
        if (dashboard / "statistics.json").is_file():
            yield from (path for pattern in _OF_A_DASHBOARD for path in dashboard.glob(pattern))
