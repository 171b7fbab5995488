"""Which tests are quick, and what lets the whole suite finish soon on two cores."""

import os
from contextlib import nullcontext
from pathlib import Path

import pytest

from tests.support.quick_guard import without_tools

# No test's JVM lives long enough for the optimising compiler to pay for the time that it takes.
for variable in ("JVM_ARGS", "MAVEN_OPTS"):
    os.environ.setdefault(variable, "-XX:TieredStopAtLevel=1")

_SLOWEST_FIRST = ["e2e", "studies", "docs", "cli", "contract", "plans", "report"]


def pytest_configure(config):
    meaning = "needs a JVM, a server, a browser or a fetched tool, so `make quick` leaves it out"
    config.addinivalue_line("markers", f"integration: {meaning}")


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


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    """A hook and not a fixture, so that it covers the fixtures of wider scope too."""
    with nullcontext() if item.get_closest_marker("integration") else without_tools():
        return (yield)


@pytest.fixture(scope="session", autouse=True)
def _own_neighbourhood(tmp_path_factory):
    """Runs find each other through this folder, and would warn of another worker's."""
    os.environ["XDG_STATE_HOME"] = str(tmp_path_factory.mktemp("state"))
