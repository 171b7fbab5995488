"""The league holds every stack that can run its plans, and each follows the cores that it gets."""

import os

import psutil
import pytest
import yaml

from stackmeter.bundled import bundled
from stackmeter.config.target import resolve_targets
from stackmeter.servers.fleet import Fleet
from tests.support.targets import declared_routes

ROUTES = {"page", "json", "records", "table", "fibonacci"}
# Gunicorn has a master and three workers. The stacks that are not named use threads, or Apache.
PROCESSES_ON_ONE_CORE = {"express": 1, "fastify": 1, "hono": 1, "fastapi": 1, "django": 4}


@pytest.fixture
def league(tmp_path):
    config = yaml.safe_load(bundled("plans", "studies", "league.yml").read_bytes())
    targets = resolve_targets(config["comparison"]["targets"], tmp_path)
    return {target.name: target for target in targets}


def test_the_league_is_the_stacks_that_serve_its_five_routes(league):
    assert set(league) == {name for name, own in declared_routes().items() if set(own) >= ROUTES}


@pytest.mark.integration
def test_workers_are_counted_by_the_cores_given_and_not_the_machines(league):
    with Fleet([], logs=None, cpus=[min(os.sched_getaffinity(0))]) as fleet:
        servers = {name: fleet.start(league[name]) for name in PROCESSES_ON_ONE_CORE}
        for name, server in servers.items():
            count = 1 + len(psutil.Process(server.pid).children(recursive=True))
            assert count <= PROCESSES_ON_ONE_CORE[name], name
