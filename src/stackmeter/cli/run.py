"""`stackmeter run`: compare running services with no config file."""

import random
import re
from collections.abc import Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Option
from typer.core import TyperCommand

from stackmeter.cli.importing import (
    Hosts,
    Params,
    Properties,
    Site,
    Static,
    Writes,
    choices_for,
    hosts_key,
    modules_key,
)
from stackmeter.cli.repeat import repeat_command
from stackmeter.console import console
from stackmeter.errors import StackmeterError

if TYPE_CHECKING:
    from stackmeter.importing.choices import Choices
    from stackmeter.importing.curl.flags import CurlFlags
    from stackmeter.taurus.brought import Brought

_REQUEST, _LOAD, _METHOD = "The request", "The load", "The method"
_CURL, _GATE = "As in curl", "The gate"
_FOR_ANY_REQUEST = ("header", "user", "cookie", "user_agent", "referer", "compressed")


class InTypedOrder(TyperCommand):
    """Keeps the order of the flags, in which curl joins their data."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        ctx.meta["typed"] = [each.name for each in self.make_parser(ctx).parse_args([*args])[2]]
        return super().parse_args(ctx, args)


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
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace an earlier run in that folder.")
    ] = False,
    plan: Annotated[
        Path | None,
        _option("A plan of your own", "A .jmx, a Taurus file, or any file that `import` takes."),
    ] = None,
    hosts: Hosts = None,
    recycle_data: Annotated[
        bool,
        _option("A plan of your own", "Start every data file over at its end.", "--recycle-data"),
    ] = False,
    static: Static = False,
    writes: Writes = False,
    site: Site = None,
    param: Params = None,
    jmeterproperty: Properties = None,
    method: Annotated[
        str | None,
        _option(_REQUEST, "GET, or POST when there is a body.", "--method", "--request", "-X"),
    ] = None,
    header: Annotated[
        list[str] | None, _option(_REQUEST, "'Name: value'. May be repeated.", "--header", "-H")
    ] = None,
    body: Annotated[str | None, _option(_REQUEST, "Text to send.")] = None,
    body_file: Annotated[
        Path | None, _option(_REQUEST, "A file to send.", exists=True, dir_okay=False)
    ] = None,
    expect_status: Annotated[
        int | None, _option(_REQUEST, "Unset, any status below 400 succeeds.", min=100, max=599)
    ] = None,
    expect_text: Annotated[
        str | None, _option(_REQUEST, "Text that each answer must hold.")
    ] = None,
    data: Annotated[
        list[str] | None, _option(_CURL, "Form data, or @FILE.", "--data", "-d")
    ] = None,
    data_raw: Annotated[list[str] | None, _option(_CURL, "Form data, even with an @.")] = None,
    data_binary: Annotated[list[str] | None, _option(_CURL, "@FILE with its line breaks.")] = None,
    data_urlencode: Annotated[list[str] | None, _option(_CURL, "name=text to encode.")] = None,
    json: Annotated[list[str] | None, _option(_CURL, "JSON to send, or @FILE.")] = None,
    user: Annotated[str | None, _option(_CURL, "name:password.", "--user", "-u")] = None,
    cookie: Annotated[
        list[str] | None, _option(_CURL, "name=value, or a cookie jar.", "--cookie", "-b")
    ] = None,
    user_agent: Annotated[str | None, _option(_CURL, "That header.", "--user-agent", "-A")] = None,
    referer: Annotated[str | None, _option(_CURL, "That header.", "--referer", "-e")] = None,
    compressed: Annotated[
        bool, _option(_CURL, "Accept gzip and its like.", "--compressed")
    ] = False,
    location: Annotated[bool, _option(_CURL, "Follow redirects.", "--location", "-L")] = False,
    head: Annotated[bool, _option(_CURL, "Send HEAD.", "--head", "-I")] = False,
    get: Annotated[bool, _option(_CURL, "Send the data as a query.", "--get", "-G")] = False,
    insecure: Annotated[  # it is so anyway
        bool, Option("--insecure", "-k", "--silent", "-s", "--globoff", "-g", hidden=True)
    ] = False,
    users: Annotated[
        str | None, _option(_LOAD, "The levels, as in 10,100.", show_default="10, or the plan's")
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
        str | None,
        _option(
            _LOAD,
            "Of a trial, in place of --requests.",
            show_default="10s at a rate; 4s in a search",
        ),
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
        str | None, _option(_METHOD, "throughput, latency (the mean), p50, p90, p95 or p99.")
    ] = None,
    rounds: Annotated[
        int | None, _option(_METHOD, "Unset: at least 6, then as the precision needs.")
    ] = None,
    warmup: Annotated[
        str | None, _option(_METHOD, "Its limit; 0 for none.", show_default="60s")
    ] = None,
    sustain: Annotated[
        str | None,
        _option(_METHOD, "Unbroken load that checks short turns; 0 for none.", show_default="4s"),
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
        str | None, _option(_METHOD, "The longest that it may take.", show_default="5m")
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
        _option(_GATE, "Exit 3 on a shown loss beyond this, as in 10%, or on failures."),
    ] = None,
    fail_if_worse: Annotated[
        list[str] | None,
        _option(
            _GATE,
            "Limits on throughput, mean, p50, p90, p95 or p99, as in mean=10%,p99=25%. They hold "
            "for each label too. May be repeated.",
        ),
    ] = None,
    if_undecided: Annotated[
        str | None,
        _option(_GATE, "fail exits 3 when a limit is not shown to be kept.", show_default="pass"),
    ] = None,
    explain: Annotated[
        bool | None,
        _option(
            _GATE,
            "Profile after the verdict, or say why that cannot be done.",
            show_default="after a failed gate",
        ),
    ] = None,
) -> None:
    """Compare running services: which URL serves more requests a second, and how sure is that?"""
    from stackmeter.taurus.embedded import run_taurus

    try:
        config, files = _configuration(context)
    except StackmeterError:
        if overwrite:
            from stackmeter.taurus.session import withdraw_earlier_verdict

            withdraw_earlier_verdict({"overwrite": overwrite, "report": out})
        raise
    raise typer.Exit(run_taurus(config, files))


def _configuration(context: typer.Context) -> tuple[dict[str, Any], Sequence[Path]]:
    """For Taurus, and the files that it reads first."""
    flags, curl = context.params, _curl_flags(context)
    plan = flags["plan"]
    choices = choices_for(*(flags[key] for key in ("urls", "static", "writes", "site", "param")))
    for difference in curl.differences():
        console.print(difference)
    brought, targets = _with_plan(flags, curl, choices) if plan else _with_one_request(flags, curl)
    if flags["seed"] is None:
        flags["seed"] = random.randrange(1_000_000)
    if flags["rate"] is None and flags["capacity"] is None:
        for key, usual in brought.usual_load.items():
            if flags[key] is None and not (key == "requests" and flags["duration"]):
                flags[key] = str(
                    _no_fewer_than(usual, flags["users"] if plan and key == "requests" else None)
                )
    comparison = _settings(flags) | hosts_key(flags["hosts"]) | {"~targets": targets}
    if plan and flags["keepalive"]:  # the plan's own setting stands
        del comparison["keepalive"]
    for key in ("recycle-data", "overwrite", "fail-if-worse"):  # so does a Taurus file's
        if not comparison.get(key):
            comparison.pop(key, None)
    if flags["out"]:
        comparison["report"] = str(flags["out"])
    for_scripts = choices if brought.files else None
    modules = modules_key(repeat_command(flags), flags["jmeterproperty"], for_scripts)
    return brought.config | {"comparison": comparison} | modules, brought.files


def _curl_flags(context: typer.Context) -> "CurlFlags":
    """It gathers all the flags for data under `data`."""
    from stackmeter.importing.curl.flags import DATA_FLAGS, CurlFlags

    flags = context.params
    values = {name: iter(flags.pop(name) or ()) for name in DATA_FLAGS}
    flags["data"] = [(name, next(values[name])) for name in context.meta["typed"] if name in values]
    given = (each.name for each in fields(CurlFlags) if flags.get(each.name) not in (None, ()))
    return CurlFlags(**{name: flags[name] for name in given})


def _with_one_request(flags: dict[str, Any], curl: "CurlFlags") -> tuple["Brought", list[Any]]:
    from stackmeter.importing.bodies import read_body
    from stackmeter.importing.requests import body_of
    from stackmeter.taurus.brought import Brought, one_scenario
    from stackmeter.taurus.one_request import scenario_for, url_targets

    for key in ("static", "writes", "site", "param"):
        if flags[key]:
            raise StackmeterError(f"--{key} is about the file of --plan. Give one, or remove it.")
    each = [curl.request(url.replace(" ", "%20")) for url in flags["urls"]]
    request, body, file = each[0], flags["body"], flags["body_file"]
    if [body, file, request.body].count(None) < 2:
        raise StackmeterError("Give only one of --body, --body-file and curl's flags for data.")
    if body is not None or file:
        method = request.method if curl.method else "POST"
        request = replace(
            request, method=method, body=body_of(read_body(Path(file))) if file else body
        )
    if (request.header("Connection") or "").lower() == "close":
        flags["keepalive"] = False
    scenario = scenario_for(request, flags["expect_status"], flags["expect_text"])
    urls = [one.url for one in each]
    brought = Brought(one_scenario("request", scenario), usual_load={"users": 10, "requests": 1000})
    return brought, url_targets(urls, flags["name"] or [])


def _with_plan(
    flags: dict[str, Any], curl: "CurlFlags", choices: "Choices"
) -> tuple["Brought", list[Any]]:
    from stackmeter.taurus.brought import bring
    from stackmeter.taurus.one_request import prefix_targets

    names = [*(each.name for each in fields(curl)), "body", "body_file"]
    for key in [*names, "expect_status", "expect_text"]:
        if flags.get(key) and key not in _FOR_ANY_REQUEST:
            raise StackmeterError(
                f"--{key.replace('_', '-')} describes one request, and --plan has its own. Remove "
                "one of the two."
            )
    targets = prefix_targets(flags["urls"], flags["name"] or [])
    return bring(Path(flags["plan"]), choices, curl.headers(flags["urls"][0])), targets


def _no_fewer_than(requests: int, users: str | None) -> int:
    return max([requests, *map(int, re.findall(r"\d+", users or ""))])


def _settings(flags: dict[str, Any]) -> dict[str, Any]:
    """The flags that are keys of `comparison:`."""
    from stackmeter.config.comparison import ComparisonKeys

    given = {key: value for key, value in flags.items() if value is not None and key != "hosts"}
    return {
        key.replace("_", "-"): given[key] for key in ComparisonKeys.model_fields if key in given
    }
