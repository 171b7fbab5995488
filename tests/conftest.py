"""Which tests are quick, and what lets the whole suite finish soon on two cores."""

import gc
import logging
import os
import runpy
from contextlib import nullcontext
from functools import cache
from pathlib import Path
from unittest.mock import patch

import pytest
from bzt.engine import Engine

from stackmeter import environment
from stackmeter.jmeter.class_archive import archive_flags
from stackmeter.tools.cache import is_cached
from stackmeter.tools.installed import is_installed
from stackmeter.tools.jmeter import home_name
from tests.support.quick_guard import without_tools
from tests.support.runs import BLANK_CHARTS, SHORT_LIVED

os.environ.setdefault("MAVEN_OPTS", SHORT_LIVED)
gc.set_threshold(20_000)  # made-up runs allocate much, and leave few cycles
os.environ.setdefault("DOTNET_TieredPGO", "0")
# On tables as small as a test's, threads only wait for each other.
os.environ.setdefault("POLARS_MAX_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
environment.at_start = lambda: os.environ  # a test plays the user by changing it

# The linters run beside the first of these, so the runs that are timed, in e2e, come after.
_SLOWEST_FIRST = [
    *("studies", "contract", "plans", "docs", "cli", "e2e", "servers", "wrk", "tools", "jmeter"),
    *("action", "bisect", "report", "analysis", "measuring"),
]
_NOT_QUICK = {
    "integration": "needs a JVM, a server, a browser or a fetched tool",
    "shell": "spends its time in git, a shell or our own commands",
    "simulation": "counts the wrong answers in hundreds of made-up runs",
}


def pytest_configure(config):
    for mark, meaning in _NOT_QUICK.items():
        config.addinivalue_line("markers", f"{mark}: {meaning}, so `make quick` leaves it out")


@pytest.hookimpl(tryfirst=True)  # before `-m` looks at the marks
def pytest_collection_modifyitems(items):
    """The long files go first, so that the short ones can even out the workers at the end."""
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker("integration")

    def rank(item):
        folder = item.path.relative_to(Path(__file__).parent).parts[0]
        return [*_SLOWEST_FIRST, folder].index(folder)

    items.sort(key=rank)
    gc.freeze()  # modules and tests are no garbage, and need not be searched for it again and again


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    """A hook and not a fixture, so that it covers the fixtures of wider scope too."""
    with nullcontext() if item.get_closest_marker("integration") else without_tools():
        return (yield)


@pytest.fixture(scope="session", autouse=True)
def _own_neighbourhood(tmp_path_factory):
    """Runs find each other through this folder, and would warn of another worker's."""
    os.environ["XDG_STATE_HOME"] = str(tmp_path_factory.mktemp("state"))


@pytest.fixture(scope="session", autouse=True)
def _one_search_for_taurus_plugins():
    """Each engine would look through every installed package again."""
    search = Engine._scan_package_configs
    found = cache(lambda: search(Engine(logging.getLogger("bzt"))))
    with patch.object(Engine, "_scan_package_configs", lambda _: list(found())):
        yield


@pytest.fixture
def blank_charts(monkeypatch):
    """`runs.BLANK_CHARTS`, for a report that is written in the test's own process."""
    blank = runpy.run_path(f"{BLANK_CHARTS['PYTHONPATH']}/vl_convert.py")
    monkeypatch.setattr("vl_convert.svg_to_pdf", blank["svg_to_pdf"])
    monkeypatch.setattr(
        "stackmeter.report.charts.drawing.render",
        lambda specs: list(map(blank["vegalite_to_svg"], specs)),
    )


@pytest.fixture(scope="module", autouse=True)
def _quick_jmeter_starts():
    """For the tests that start JMeter themselves, once some test has fetched it."""
    has_jmeter = is_installed("java") and is_cached(home_name())
    os.environ["JVM_ARGS"] = f"{SHORT_LIVED} {archive_flags() if has_jmeter else ''}"
