"""What the report says of Apache and PHP is so."""

import os
import subprocess
from pathlib import Path

import psutil
import pytest

from stackmeter.bundled import bundled
from tests.support.targets import client_of, environment_of


@pytest.mark.integration
def test_php_runs_with_opcache_on_and_its_jit_off(started):
    server = started("slim")
    public = Path(environment_of(server)["SCRATCH_DIR"], "app", "public")
    (public / "probe").mkdir()
    (public / "probe" / "index.php").write_text(
        "<?php echo json_encode(opcache_get_status() + ['errors' => ini_get('display_errors')]);"
    )
    for path in (public / "probe", public / "probe" / "index.php"):
        path.chmod(0o755)

    with client_of(server) as client:
        assert client.get("/health").headers["connection"] == "close"
        status = client.get("/probe/index.php").json()

    assert str(public / "index.php") in status["scripts"]
    assert not status["jit"]["on"]
    assert status["errors"] == ""


@pytest.mark.integration
def test_no_worker_serves_as_root(started):
    children = psutil.Process(started("slim").pid).children()
    workers = [child for child in children if child.name() == "apache2"]

    assert workers
    assert 0 not in {worker.uids().effective for worker in workers}


def test_a_system_without_apt_is_pointed_to_a_url_target(tmp_path):
    script = bundled("targets", "slim", "unpack-packages.sh")

    done = subprocess.run(
        ["/bin/sh", script, tmp_path / "packages", "php-slim"],
        env=os.environ | {"PATH": str(tmp_path)},
        capture_output=True,
        text=True,
    )

    assert done.returncode == 1
    assert "does not have" in done.stderr
    assert "url target" in done.stderr
