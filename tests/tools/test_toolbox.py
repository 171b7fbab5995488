import os
import platform
import subprocess
from pathlib import Path

import pytest

from stackmeter.errors import StackmeterError
from stackmeter.tools.cache import cache_dir
from stackmeter.tools.catalogue import LOCKS
from stackmeter.tools.installed import system_java
from stackmeter.tools.jmeter import check_jars, hashes
from stackmeter.tools.toolbox import require, tool_names


@pytest.mark.integration
@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("java", "javac -version"),
        ("maven", "mvn --version"),
        ("node", "node --version"),
        ("dotnet", "dotnet --version"),
        ("mysql", "mysqld --version"),
        ("postgres", "postgres --version"),
    ],
)
def test_a_tool_runs_from_the_cache_at_its_locked_version(name, command):
    toolbox = require([name])
    script = f"command -v {command.split()[0]} && {command}"
    shown = subprocess.check_output(script, shell=True, env=os.environ | toolbox.env, text=True)

    assert shown.startswith(str(cache_dir()))
    assert toolbox.versions[name] in shown


@pytest.mark.integration
def test_jmeter_needs_only_java_and_once_cached_fetches_nothing(monkeypatch):
    first = require(["jmeter"])
    monkeypatch.setattr("stackmeter.tools.conda.install", lambda *_: pytest.fail("fetched"))
    monkeypatch.setattr("stackmeter.tools.jmeter.fetch_jars", lambda *_: pytest.fail("fetched"))

    assert require(["jmeter"]) == first
    assert list(first.versions) == ["java", "jmeter"]


def test_an_unknown_tool_is_refused_before_any_is_fetched(empty_cache):
    with pytest.raises(StackmeterError, match=r"no tool called 'nodejs'.*node, "):
        require(["java", "nodejs"])

    assert not empty_cache.exists()


def test_every_tool_has_a_lock_that_names_no_address():
    assert sorted(lock.stem for lock in LOCKS.iterdir()) == sorted(tool_names())
    assert not [lock.name for lock in LOCKS.iterdir() if b"://" in lock.read_bytes()]


def test_a_changed_a_missing_and_an_extra_jar_are_each_named(tmp_path):
    same, changed, missing, extra = jars = [tmp_path / f"{name}.jar" for name in "abcd"]
    for jar in jars:
        jar.write_bytes(b"locked")
    locked = hashes([same, changed, missing])
    changed.write_bytes(b"other")

    with pytest.raises(StackmeterError, match=r"lists: b.jar, c.jar, d.jar\."):
        check_jars([same, changed, extra], locked)


@pytest.fixture
def on_a_mac(monkeypatch):
    """Gives a real JDK's home, for it to be offered as the system's own."""
    jdk = Path(require(["java"]).env["JAVA_HOME"])
    monkeypatch.setattr(platform, "system", lambda: "Darwin")
    monkeypatch.setattr(platform, "machine", lambda: "arm64")
    system_java.cache_clear()
    return jdk


@pytest.mark.integration
def test_another_system_uses_its_own_java_with_a_note(on_a_mac, monkeypatch, capsys):
    monkeypatch.setenv("JAVA_HOME", str(on_a_mac))

    assert require(["java"]).env["JAVA_HOME"] == str(on_a_mac)
    assert "Using your Java 21" in capsys.readouterr().err


@pytest.mark.integration
def test_another_system_is_told_when_its_java_is_too_new(on_a_mac, monkeypatch, tmp_path):
    java = tmp_path / "bin" / "java"
    java.parent.mkdir()
    java.write_text(
        f"#!/bin/sh\nprintf '  java.home = %s\\n  java.version = 25.0.1\\n' '{on_a_mac}' >&2\n"
    )
    java.chmod(0o755)
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))

    with pytest.raises(StackmeterError, match=r"17 to 21.*found Java 25.0.1"):
        require(["java"])


@pytest.mark.integration
def test_another_system_is_told_to_start_its_servers_itself(on_a_mac):
    with pytest.raises(StackmeterError, match=r"node only for Linux.*Darwin on arm64.*`url`"):
        require(["node"])
