"""What a worker and a run say to each other when they cannot work together. No JMeter runs here."""

import socket
import stat
import threading
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import pytest

from stackmeter.config.target import resolve_targets
from stackmeter.errors import StackmeterError
from stackmeter.jmeter.flattening import resolve_references
from stackmeter.jmeter.jmx import plan_xml, read_plan
from stackmeter.jmeter.remote import client, data_files
from stackmeter.jmeter.remote.key import Key, make_key
from stackmeter.jmeter.variables import Variables
from stackmeter.taurus.workers import check_reach
from tests.support.plans import element, feed, group, request, variables, write_plan
from tests.support.plugin_plans import arrivals_group
from tests.support.runs import bzt_command, toy
from tests.support.taurus import read_arguments

AFAR = "192.0.2.7"  # set aside for examples; nothing is sent to it


@pytest.fixture
def key(tmp_path):
    make_key(tmp_path / "key.p12")
    return Key(tmp_path / "key.p12")


def test_a_key_is_private_and_is_never_replaced(key):
    made = key.path.read_bytes()
    make_key(key.path)
    assert key.path.read_bytes() == made
    assert stat.S_IMODE(key.path.stat().st_mode) == 0o600
    assert list(key.path.parent.iterdir()) == [key.path]


@pytest.mark.parametrize(
    ("spoil", "told"),
    [
        (Path.unlink, "no worker key.*--make-key"),
        (lambda path: path.chmod(0o644), "chmod 600"),
        (lambda path: path.write_bytes(path.read_bytes()[:-9]), "damaged"),
    ],
)
def test_an_unfit_key_is_refused_with_its_remedy(key, spoil, told):
    spoil(key.path)
    with pytest.raises(StackmeterError, match=told):
        Key(key.path)


def test_a_worker_that_is_not_there_is_named(key):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        name = f"127.0.0.1:{unused.getsockname()[1]}"
        with pytest.raises(StackmeterError, match=f"No worker answers at {name}"):
            client.Client(name, key)


def test_a_worker_that_falls_silent_is_lost(key, monkeypatch):
    def never_answer():
        with suppress(OSError):
            stack.enter_context(tls.wrap_socket(door.accept()[0], server_side=True))

    monkeypatch.setattr(client, "SILENCE_SECONDS", 1)
    tls = key.tls(worker=True)
    with socket.create_server(("127.0.0.1", 0)) as door, ExitStack() as stack:
        threading.Thread(target=never_answer, daemon=True).start()
        worker = client.Client(f"127.0.0.1:{door.getsockname()[1]}", key)
        with (
            closing(worker.connection),
            pytest.raises(StackmeterError, match=r"lost \(silent for 1 s"),
        ):
            worker.engage("a run")


@pytest.mark.parametrize(
    ("target", "listen", "told"),
    [
        (toy("a"), None, r"comparison\.listen"),
        (toy("a"), "127.0.0.2", r"comparison\.listen"),
        ("http://localhost:8080", "192.0.2.1", "url is on loopback"),
    ],
)
def test_a_target_on_loopback_needs_workers_on_loopback(tmp_path, target, listen, told):
    targets = resolve_targets([target], tmp_path)
    check_reach(["localhost:1099", "[::1]:1099"], targets, listen)
    with pytest.raises(StackmeterError, match=f"{AFAR}.*{told}"):
        check_reach(["localhost:1099", f"{AFAR}:1099"], targets, listen)


def test_a_plan_that_runs_unchanged_is_refused_with_the_reason(tmp_path):
    script = write_plan(tmp_path / "two.jmx", arrivals_group(request("/a")))
    comparison = {"targets": [toy("a")], "workers": "127.0.0.1"}
    config = {"comparison": comparison, "execution": [{"scenario": {"script": script}}]}
    with pytest.raises(StackmeterError, match="every worker would send its whole load"):
        read_arguments(tmp_path, *bzt_command(config, tmp_path)[1:])


def test_every_file_that_a_plan_names_is_found_and_no_other(tmp_path):
    names = ["near.csv", "far.csv", "body.json", "script.groovy", "included.csv", "page.html"]
    for name in names:
        (tmp_path / name).touch()
    folder = tmp_path / "plans"
    included = write_plan(
        folder / "part.jmx", element("TestFragmentController", "Part", feed("../included.csv"))
    )
    workload = (
        feed("../near.csv")
        + feed("${FAR}")
        + feed("/only/on/the/workers.csv")
        + element("JSR223Sampler", "Script", filename="../script.groovy")
        + element("IncludeController", "Part", **{"IncludeController.includepath": included})
        + request(f"/${{__FileToString({tmp_path}/body.json,,)}}")
        + request(f"{tmp_path}/page.html")
    )
    far = variables(FAR="${__P(far)}")
    plan = read_plan(Path(write_plan(folder / "plan.jmx", far, group(workload))))
    resolve_references("plan", plan, Variables(plan, {}), folder)
    files = data_files.relocate(plan, folder, {"far": str(tmp_path / "far.csv")})
    assert {file.resolve() for file in files} == {tmp_path / name for name in names[:-1]}
    text = plan_xml(plan).decode()
    assert ">${__P(stackmeter.root)}${FAR}<" in text
    assert f"__FileToString(${{__P(stackmeter.root)}}{tmp_path}/body.json,,)" in text
    assert text.count("stackmeter.root") == 2


def test_data_beyond_the_limit_is_refused_by_its_largest_file(tmp_path):
    with (tmp_path / "large.csv").open("wb") as file:
        file.truncate(data_files.MAX_BYTES + 1)
    with pytest.raises(StackmeterError, match=r"500 MB.*large\.csv"):
        data_files.check_size("plan", [Path(__file__), tmp_path / "large.csv"])
