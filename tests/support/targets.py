"""Find the bundled targets by the routes that they declare, and ask running ones."""

import ssl
import time
from collections.abc import Callable
from pathlib import Path

import httpx
import psutil
import yaml

from stackmeter.bundled import bundled
from stackmeter.servers.server import Server


def declared_routes() -> dict[str, list[str]]:
    return {
        file.parent.name: yaml.safe_load(file.read_bytes()).get("routes", [])
        for file in sorted(bundled("targets").glob("*/target.yml"))
    }


def serving(route: str) -> list[str]:
    return [name for name, routes in declared_routes().items() if route in routes]


def environment_of(server: Server) -> dict[str, str]:
    return psutil.Process(server.pid).environ()


def client_of(server: Server) -> httpx.Client:
    """A client with the server's generated certificate and credentials, if it has them."""
    authority = environment_of(server).get("TLS_CA_FILE")
    login = (server.properties.get("username"), server.properties.get("password"))
    return httpx.Client(
        base_url=server.address.url,
        auth=login if all(login) else None,
        verify=ssl.create_default_context(cafile=authority),
        timeout=60,
        trust_env=False,
    )


def write_target(project: Path, name: str, keys: dict[str, object]) -> Path:
    folder = project / "targets" / name
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "target.yml").write_text(yaml.safe_dump(keys), encoding="utf-8")
    return folder


def eventually(holds: Callable[[], object]) -> bool:
    deadline = time.monotonic() + 60
    while not (held := holds()) and time.monotonic() < deadline:
        time.sleep(0.05)
    return bool(held)
