"""`stackmeter serve`: run targets by hand, for a browser or for JMeter's GUI."""

import shlex
import signal
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from stackmeter.console import console
from stackmeter.errors import StackmeterError

if TYPE_CHECKING:
    from stackmeter.servers.server import Server

_PLANS_PORT = 8080


def serve(
    targets: Annotated[list[str], typer.Argument(help="Folders under targets/.")],
    port: Annotated[
        int, typer.Option(min=1, max=65_500, help="The first target's port; the others count up.")
    ] = _PLANS_PORT,
) -> None:
    """Start targets and their database until Ctrl-C, and print their URLs."""
    from stackmeter.config.target import resolve_targets
    from stackmeter.servers.address import Ports
    from stackmeter.servers.fleet import Fleet

    resolved = resolve_targets(targets, Path.cwd(), where="TARGET")
    ports = [Ports().take(port + offset) for offset in range(len(resolved))]
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with Fleet(resolved, logs=None) as fleet:
        fleet.prepare()
        servers = [fleet.start(*pair) for pair in zip(resolved, ports, strict=True)]
        for server in servers:
            typer.echo(_announcement(server))
        console.print("Press Ctrl-C to stop.")
        _watch([*servers, *(s for target in resolved for s in fleet.services(target))])


def _announcement(server: "Server") -> str:
    """The URL, and the flags that a plan needs beyond its defaults."""
    properties = {}
    if server.address.protocol != "http":
        properties["protocol"] = server.address.protocol
    if server.address.port != _PLANS_PORT:
        properties["port"] = str(server.address.port)
    flags = [f"-J{name}={value}" for name, value in (properties | server.properties).items()]
    return f"{server.name}  {server.address}  {shlex.join(flags)}".rstrip()


def _watch(servers: list["Server"]) -> None:
    while True:
        time.sleep(0.5)
        for server in servers:
            if not server.alive():
                raise StackmeterError(
                    f"Target {server.name} has stopped. The end of its log:\n{server.log_tail()}"
                )
