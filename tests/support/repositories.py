"""Small git repositories, whatever the user's own git configuration says."""

import os
import subprocess

from stackmeter.config.repository import environment_outside_hooks

_SETTINGS = ("user.name=Test", "user.email=test@example.com", "protocol.file.allow=always")


def git(folder, *words):
    settings = [word for each in _SETTINGS for word in ("-c", each)]
    env = environment_outside_hooks() | {
        "GIT_CONFIG_GLOBAL": os.devnull,
        "GIT_CONFIG_NOSYSTEM": "1",
    }
    command = ["git", "-C", folder, *settings, *words]
    return subprocess.run(command, env=env, check=True, capture_output=True).stdout.decode().strip()


def new_repository(folder):
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init", "--initial-branch=main")
    return folder


def commit(folder, subject, files=None):
    """Write `files`, commit everything, and return the hash."""
    for name, text in (files or {}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    git(folder, "add", "--all")
    git(folder, "commit", "--allow-empty", "--message", subject)
    return git(folder, "rev-parse", "HEAD")


def snapshot(folder):
    """Every file, those under .git too, with its content and the time of its last change."""
    files = filter(lambda path: path.is_file(), folder.rglob("*"))
    return {file: (file.read_bytes(), file.stat().st_mtime_ns) for file in files}
