"""Which tests are quick, and what lets the whole suite finish soon on two cores."""

import os
from contextlib import nullcontext
from pathlib import Path

import pytest

from stackmeter import environment
from stackmeter.jmeter.class_archive import archive_flags
from stackmeter.tools.cache import is_cached
from stackmeter.tools.installed import is_installed
from stackmeter.tools.jmeter import home_name
from tests.support.quick_guard import without_tools
from tests.support.runs import SHORT_LIVED

os.environ.setdefault("MAVEN_OPTS", SHORT_LIVED)
os.environ.setdefault("DOTNET_TieredPGO", "0")
environment.at_start = lambda: os.environ  # a test plays the user by changing it

# The linters run beside the first of these, so the runs that are timed, in e2e, come after.
_SLOWEST_FIRST = ["studies", "contract", "plans", "docs", "cli", "e2e", "tools", "jmeter", "report"]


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


@pytest.fixture(scope="module", autouse=True)
def _quick_jmeter_starts():
    """For the tests that start JMeter themselves, once some test has fetched it."""
    has_jmeter = is_installed("java") and is_cached(home_name())
    os.environ["JVM_ARGS"] = f"{SHORT_LIVED} {archive_flags() if has_jmeter else ''}"
