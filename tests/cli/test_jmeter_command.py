import os
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from stackmeter.bundled import bundled
from stackmeter.cli.main import app
from stackmeter.tools.gui import gui_home
from stackmeter.tools.jmeter import locked_catalogue
from tests.support.dead_ends import dead_end

pytestmark = pytest.mark.integration

STACKMETER = Path(sys.executable).with_name("stackmeter")


def jmeter(folder: Path, *arguments: str, **env: str) -> subprocess.CompletedProcess[str]:
    command = [STACKMETER, "jmeter", *arguments]
    return subprocess.run(
        command, cwd=folder, env=os.environ | env, capture_output=True, text=True, timeout=600
    )


def test_help_is_jmeters_own_and_no_log_is_left_behind(tmp_path):
    done = jmeter(tmp_path, "--help")

    assert done.returncode == 0
    assert "To run Apache JMeter in NON_GUI mode" in done.stdout
    assert not list(tmp_path.iterdir())


def test_a_plan_runs_from_any_path_in_any_locale_whatever_java_the_system_has(tmp_path):
    plan = tmp_path / "my plän.jmx"
    plan.write_bytes(bundled("plans", "page.jmx").read_bytes())
    no_load = [f"-Jusers{level}=0" for level in range(1, 6)]
    env = {"LC_ALL": "C", "JAVA_HOME": str(tmp_path), "JVM_ARGS": "-Xmx200m -XX:+UseG1GC"}

    done = jmeter(tmp_path, "-n", "-t", plan.name, "-j", "own.log", *no_load, **env)

    assert "end of run" in done.stdout
    assert "Waiting for possible Shutdown" not in done.stdout  # JMeter's UDP listener
    assert f"Max memory     ={200 * 2**20}" in (tmp_path / "own.log").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("arguments", "offered"),
    [([], True), (["-n"], False), (["-Jjpgc.repo.address=mine.json"], False)],
)
def test_offline_the_managers_dialog_gets_the_locked_catalogue(arguments, offered, monkeypatch):
    started = []
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("os.execv", lambda _, command: started.extend(command))
    with dead_end() as site:
        monkeypatch.setattr("stackmeter.tools.plugins_manager.USUAL_CATALOGUE", site)
        assert CliRunner().invoke(app, ["jmeter", *arguments]).exit_code == 0

    assert (f"-Djpgc.repo.address={locked_catalogue(gui_home())}" in started) == offered
