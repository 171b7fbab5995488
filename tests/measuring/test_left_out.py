"""A run of three or more goes on without a target that cannot be built or started."""

import pytest

from stackmeter.config.target import resolve_targets
from stackmeter.errors import StackmeterError
from stackmeter.servers.fleet import Fleet
from tests.support.fakes import Behaviour, fake_run

BROKEN = pytest.mark.parametrize(
    "broken", [Behaviour(builds=False), Behaviour(starts_only=0)], ids=["build", "start"]
)


@BROKEN
@pytest.mark.parametrize("name", "ac")
def test_it_is_named_and_the_rest_are_compared_even_if_it_was_the_baseline(tmp_path, broken, name):
    targets = {each: Behaviour() for each in "abc"} | {name: broken}
    results = fake_run(tmp_path, targets, rounds=3).results

    first, second = (each for each in "abc" if each != name)
    assert (results.comparisons[0].baseline, results.comparisons[0].target) == (first, second)
    assert (results.complete, results.run.left_out) == (True, [name])
    assert results.run.start_seconds == {first: [1, 1, 1], second: [1, 1, 1]}
    (warning,) = (each for each in results.warnings if each.code == "left-out")
    assert (warning.target, warning.severity) == (name, "warning")
    assert "exited with status 1" in warning.cause


@BROKEN
@pytest.mark.parametrize(
    ("sound", "failing", "keys"),
    [("a", "z", {}), ("a", "yz", {}), ("ab", "z", {"fail_if_slower": "10%"})],
    ids=["two targets", "one is left", "a gate"],
)
def test_it_ends_a_run_that_needs_it(tmp_path, broken, sound, failing, keys):
    targets = {each: Behaviour() for each in sound} | dict.fromkeys(failing, broken)

    with pytest.raises(StackmeterError, match=r"Target z: its \w+ exited"):
        fake_run(tmp_path, targets, **keys)
    assert not list((tmp_path / "run").iterdir())


def test_a_url_that_does_not_answer_still_ends_the_run(tmp_path):
    targets = {"a": Behaviour(), "b": Behaviour(), "c": Behaviour(url=True, starts_only=0)}

    with pytest.raises(StackmeterError, match="Target c"):
        fake_run(tmp_path, targets)


def test_a_resumed_run_goes_on_without_it_though_it_is_mended(tmp_path):
    sound = {each: Behaviour() for each in "abc"}
    cut = fake_run(tmp_path, sound | {"a": Behaviour(starts_only=0)}, rounds=6, cut_after=20)
    assert not cut.manifest.complete

    run = fake_run(tmp_path, sound, rounds=6, resume=cut)

    assert run.manifest.complete
    assert {trial.target for trial in run.trials()} == {"b", "c"}


def test_a_sweep_is_built_once_whether_that_works_or_not(tmp_path, monkeypatch):
    monkeypatch.setenv("STACKMETER_CACHE", str(tmp_path / "cache"))
    (project := tmp_path / "project").mkdir()
    log, swept = tmp_path / "builds", {"command": "true", "sweep": {"N": [1, 2]}}
    entries = [
        {"name": "bad", "build": f"echo bad >> {log}; exit 1", **swept},
        {"name": "good", "build": f"echo good >> {log}", **swept},
        {"name": "toolless", "command": "true", "tools": "cobol"},
    ]
    errors = {}

    with Fleet(resolve_targets(entries, project), None) as fleet:
        fleet.prepare(lambda target, error: bool(errors.setdefault(target.name, str(error))))

    assert log.read_text().split() == ["bad", "good"]
    assert list(errors) == ["toolless", "bad N=1", "bad N=2"]
    assert "no tool called 'cobol'" in errors["toolless"]
