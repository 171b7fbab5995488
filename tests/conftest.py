"""What lets the whole suite finish soon on two cores."""

import os
from pathlib import Path

import pytest

# No test's JVM lives long enough for the optimising compiler to pay for the time that it takes.
for variable in ("JVM_ARGS", "MAVEN_OPTS"):
    os.environ.setdefault(variable, "-XX:TieredStopAtLevel=1")

_SLOWEST_FIRST = ["e2e", "studies", "docs", "cli", "contract", "plans", "report"]


def pytest_collection_modifyitems(items):
    """The long files go first, so that the short ones can even out the workers at the end."""

    def rank(item):
        folder = item.path.relative_to(Path(__file__).parent).parts[0]
        return [*_SLOWEST_FIRST, folder].index(folder)

    items.sort(key=rank)


@pytest.fixture(scope="session", autouse=True)
def _own_neighbourhood(tmp_path_factory):
    """Runs find each other through this folder, and would warn of another worker's."""
    os.environ["XDG_STATE_HOME"] = str(tmp_path_factory.mktemp("state"))
