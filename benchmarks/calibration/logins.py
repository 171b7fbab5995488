"""Twins behind a login: is a difference invented, or a session sent to the wrong one?"""

import sys
from collections import Counter
from pathlib import Path
from typing import Any

from benchmarks.calibration.lab import bzt, comparison_config, kept
from benchmarks.calibration.sitting import Reading

LOGIN_USERS = 8
LOGINS: dict[str, dict[str, Any]] = {
    "cookie": {"requests": [{"once": ["/login"]}, "/account"]},
    "token": {
        "store-cookie": False,
        "requests": [
            {"once": [{"url": "/login", "extract-jsonpath": {"token": "$.token"}}]},
            {"url": "/account", "headers": {"Authorization": "${token}"}},
        ],
    },
}


def login(folder: Path, kind: str) -> str:
    command = [sys.executable, str(Path(__file__).with_name("login_server.py"))]
    twins = [{"name": n, "command": command, "env": {"LOGS": str(folder / n)}} for n in "ab"]
    load = {"users": LOGIN_USERS, "requests": 20 * LOGIN_USERS, "rounds": 6, "warmup": "1s"}
    config = comparison_config(folder, [], targets=twins, **load)
    run = kept(folder) or bzt(folder, config | {"execution": [{"scenario": LOGINS[kind]}]})
    ratio = Reading(run).ratio
    lines = [f"A {kind} login for each of {LOGIN_USERS} users: {ratio.verdict}, {ratio}."]
    for log in sorted(folder.glob("*.log")):
        seen = Counter(log.read_text().split())
        lines.append(
            f"- One start of {log.name[0]}: {seen['login']} logins, {seen['served']} requests with "
            f"its own sessions, {seen['foreign']} with foreign ones, {seen['anonymous']} with none"
        )
    return "\n".join(lines)
