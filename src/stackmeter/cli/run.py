"""`stackmeter run`: compare running services with no config file."""

import random
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from stackmeter.config.secrets import MASK
from stackmeter.errors import StackmeterError

MAX_BODY_BYTES = 10_000_000

_REQUEST, _LOAD, _METHOD = "The request", "The load", "The method"


def _option(panel: str, help_text: str, *flags: str, **more: Any) -> Any:
    return Option(*flags, help=help_text, rich_help_panel=panel, **more)


def run(
    context: typer.Context,
    urls: Annotated[
        list[str],
        typer.Argument(metavar="URL...", help="The first is the baseline. One gives its figures."),
    ],
    name: Annotated[
        list[str] | None, Option(help="What to call a URL in the report; one for each, in order.")
    ] = None,
    out: Annotated[
        Path | None, Option("--out", "-o", help="The run folder.", show_default="reports/<time>")
    ] = None,
    method: Annotated[
        str | None, _option(_REQUEST, "GET, or POST when there is a body.", "--method", "-X")
    ] = None,
    header: Annotated[
        list[str] | None, _option(_REQUEST, "'Name: value'. May be repeated.", "--header", "-H")
    ] = None,
    body: Annotated[str | None, _option(_REQUEST, "Text to send.", "--body", "-d")] = None,
    body_file: Annotated[
        Path | None, _option(_REQUEST, "A UTF-8 file to send.", exists=True, dir_okay=False)
    ] = None,
    expect_status: Annotated[
        int | None, _option(_REQUEST, "Unset, any status below 400 succeeds.", min=100, max=599)
    ] = None,
    expect_text: Annotated[
        str | None, _option(_REQUEST, "Text that each answer must hold.")
    ] = None,
    users: Annotated[
        str | None, _option(_LOAD, "The levels, as in 10,100.", show_default="10")
    ] = None,
    requests: Annotated[
        str | None, _option(_LOAD, "Per trial, shared out among the users.", show_default="1000")
    ] = None,
    rate: Annotated[
        str | None, _option(_LOAD, "Levels as arrivals a second, as in 100,200, in place of users.")
    ] = None,
    capacity: Annotated[
        str | None, _option(_LOAD, "Search for the highest rate that meets, say, 'p99<100ms'.")
    ] = None,
    duration: Annotated[
        str | None, _option(_LOAD, "Of a trial at a rate.", show_default="10s; 4s in a search")
    ] = None,
    max_users: Annotated[
        int | None, _option(_LOAD, "Most requests in flight at a rate.", show_default="1000")
    ] = None,
    workers: Annotated[
        str | None, _option(_LOAD, "host:port of each `stackmeter worker` that sends the load.")
    ] = None,
    worker_key: Annotated[str | None, _option(_LOAD, "The workers' key file.")] = None,
    keepalive: Annotated[bool, _option(_LOAD, "Reuse connections.")] = True,
    timeout: Annotated[str | None, _option(_LOAD, "For one request.", show_default="30s")] = None,
    judge_by: Annotated[
        str | None, _option(_METHOD, "throughput, or latency, which a rate always uses.")
    ] = None,
    rounds: Annotated[
        int | None, _option(_METHOD, "Unset: at least 6, then as the precision needs.")
    ] = None,
    warmup: Annotated[
        str | None, _option(_METHOD, "Its limit; 0 for none.", show_default="60s")
    ] = None,
    margin: Annotated[
        str | None, _option(_METHOD, "The smallest difference that matters.", show_default="5%")
    ] = None,
    precision: Annotated[
        str | None,
        _option(
            _METHOD,
            "Go on until the ratio is known this well.",
            show_default="5%, or half the margin in a close contest",
        ),
    ] = None,
    max_time: Annotated[
        str | None, _option(_METHOD, "Add no rounds that would pass this.", show_default="5m")
    ] = None,
    starts: Annotated[
        int | None, _option(_METHOD, "Sweeps through the levels.", show_default="3")
    ] = None,
    seed: Annotated[int | None, _option(_METHOD, "The same seed gives the same schedule.")] = None,
    cpus: Annotated[
        str | None, _option(_METHOD, "split keeps JMeter to half the cores; or shared.")
    ] = None,
    cross_check: Annotated[
        str | None,
        _option(
            _METHOD,
            "Measure reads again with wrk where JMeter may be the limit. true: always, and writes "
            "too. false: never.",
            show_default="auto",
        ),
    ] = None,
    slices: Annotated[
        str | None,
        _option(
            _METHOD,
            "Alternate between the URLs within each trial, where that changes nothing else. "
            "false: run every trial in one piece.",
            show_default="auto",
        ),
    ] = None,
    fail_if_slower: Annotated[
        str | None,
        _option(_METHOD, "Exit 3 on a shown loss beyond this, as in 10%, or on failures."),
    ] = None,
) -> None:
    """Compare running services: which URL serves more requests a second, and how sure is that?"""
    from stackmeter.taurus.embedded import run_taurus
    from stackmeter.taurus.one_request import Request, scenario_for, url_targets

    request = Request(method, header or [], _body(body, body_file), expect_status, expect_text)
    context.params["seed"] = random.randrange(1_000_000) if seed is None else seed
    if rate is None and capacity is None:
        context.params["users"] = "10" if users is None else users
        context.params["requests"] = "1000" if requests is None else requests
    comparison = _settings(context.params) | {"targets": url_targets(urls, name or [])}
    if out:
        comparison["report"] = str(out)
    config = {
        "comparison": comparison,
        "execution": [{"scenario": "request"}],
        "scenarios": {"request": scenario_for(request)},
        "modules": {"stackmeter": {"command": _repeat_command(context.params)}},
    }
    raise typer.Exit(run_taurus(config))


def _body(text: str | None, file: Path | None) -> str | None:
    if file is None:
        return text
    if text is not None:
        raise StackmeterError("Give either --body or --body-file, not both.")
    if file.stat().st_size > MAX_BODY_BYTES:
        raise StackmeterError(f"{file} is over the limit of {MAX_BODY_BYTES:,} bytes for a body.")
    try:
        return file.read_bytes().decode()
    except UnicodeDecodeError:
        raise StackmeterError(
            f"{file} is not UTF-8 text. To send other bytes, use body-file in a Taurus file."
        ) from None


def _settings(flags: dict[str, Any]) -> dict[str, Any]:
    """The flags that are keys of `comparison:`."""
    from stackmeter.config.comparison import Comparison

    given = {key: value for key, value in flags.items() if value is not None}
    return {key.replace("_", "-"): given[key] for key in Comparison.model_fields if key in given}


def _repeat_command(flags: dict[str, Any]) -> list[str]:
    from stackmeter.taurus.one_request import public_url

    command = ["stackmeter", "run", *map(public_url, flags["urls"])]
    for key, given in flags.items():
        if key == "keepalive":
            command += [] if given else ["--no-keepalive"]
        elif key not in ("urls", "out") and given is not None:
            for value in given if isinstance(given, list | tuple) else [given]:
                shown = f"{value.partition(':')[0]}: {MASK}" if key == "header" else str(value)
                command += [f"--{key.replace('_', '-')}", shown]
    return command
