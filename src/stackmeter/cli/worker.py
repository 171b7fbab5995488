"""`stackmeter worker`: send load for another machine's run."""

import signal
from pathlib import Path
from typing import Annotated

import typer

from stackmeter.config.workers import DEFAULT_PORT
from stackmeter.console import console


def worker(
    listen: Annotated[
        str, typer.Option(help="An address of this machine that the run's machine can reach.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65_535, help="0 takes any free one.")] = (
        DEFAULT_PORT
    ),
    key: Annotated[
        Path | None,
        typer.Option(help="The group's key file.", show_default="in your config folder"),
    ] = None,
    make_key: Annotated[
        bool, typer.Option("--make-key", help="Only make the key if it is missing; print its path.")
    ] = False,
) -> None:
    """Run a JMeter worker for another machine's run, until Ctrl-C."""
    from stackmeter.jmeter.jar import elements_jar
    from stackmeter.jmeter.remote import key as keys
    from stackmeter.jmeter.remote.worker import Worker

    path = (key or keys.default_key_path()).expanduser()
    if (make_key or not key) and not path.exists():
        keys.make_key(path)
        console.print(f"Made a new key. Every machine of the group needs a copy of {path}.")
    group_key = keys.Key(path)
    if make_key:
        typer.echo(group_key.path)
        return
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, signal.default_int_handler)
    elements_jar()  # fetches Java and JMeter now, so that no run waits for them
    server = Worker(listen, port, group_key)
    typer.echo(f"Worker ready at {server.address}")
    server.serve()
