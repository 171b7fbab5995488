"""Each bundled target is started once, when a test first asks for it."""

from functools import cache

import pytest

from stackmeter.config.target import resolve_targets
from stackmeter.servers.fleet import Fleet
from tests.support.runs import SHORT_LIVED_TARGETS
from tests.support.targets import client_of


@pytest.fixture(scope="module")
def fleet():
    # Not the usual address, which shows that every target follows comparison.listen.
    with Fleet([], logs=None, listen="127.0.0.2") as fleet:
        yield fleet


@pytest.fixture(scope="module")
def started(fleet, tmp_path_factory):
    """Gives the running server of a bundled target's name."""
    no_project = tmp_path_factory.mktemp("project")

    @cache
    def start(name):
        entry = {"use": name, "env": SHORT_LIVED_TARGETS}
        return fleet.start(resolve_targets([entry], no_project)[0])

    return start


@pytest.fixture
def http(started, target):
    """A client of the test's `target` parameter."""
    with client_of(started(target)) as client:
        yield client
