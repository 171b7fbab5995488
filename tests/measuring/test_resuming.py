"""Where a resumed run finds its place, on made-up trials."""

from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from stackmeter.analysis.trials import run_seconds
from stackmeter.cli.main import app
from stackmeter.config.loads import Level, Rate
from stackmeter.measuring.agenda import Agenda
from stackmeter.measuring.resuming import take_up
from stackmeter.measuring.sameness import changed_facts, changed_plans
from stackmeter.measuring.slots import Slot, filled_slots
from stackmeter.store.origin import Origin
from stackmeter.store.records import (
    Environment,
    Found,
    MachineLoad,
    Manifest,
    PlanRecord,
    Probe,
    Settings,
    TargetRecord,
    Trial,
)
from stackmeter.store.run_folder import RunFolder

BEGAN = datetime(2026, 1, 1, tzinfo=UTC)
LEVELS = [Level(users=1, requests=10), Level(users=2, requests=10)]


def manifest_of(rounds=2, starts=1, levels=LEVELS, plans="p"):
    return Manifest(
        began=BEGAN,
        command="bzt",
        settings=Settings(seed=1, starts=starts),
        environment=Environment(cores=2, versions={"Java": "21"}),
        targets=[TargetRecord(name=name) for name in "abc"],
        plans=[PlanRecord(name=p, levels=levels, rounds=rounds, samples=p) for p in plans],
    )


def trial_in(slot, start=1, **fields):
    counts = {"id": 0, "began": BEGAN.timestamp(), "requests": 10, "failed": 0, "seconds": 1}
    return Trial(kind="measured", start=start, **slot._asdict() | counts | fields)


def measure(manifest, trials, most):
    """As a run does, until it has added `most` trials."""
    agenda, limit = Agenda(manifest, trials), len(trials) + most
    start = max((trial.start for trial in trials), default=0)
    while due := agenda.take_next():
        start += 1
        for slot in sorted(agenda.slots - filled_slots(trials), key=str):
            if slot.round in due.get(slot.plan, ()):
                if len(trials) == limit:
                    return agenda
                trials.append(trial_in(slot, start))
    return agenda


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.integers(1, 7), st.integers(1, 4), st.lists(st.integers(0, 30), max_size=4))
def test_wherever_it_is_cut_each_round_counts_once_and_lies_in_one_start(rounds, starts, cuts):
    manifest, trials = manifest_of(rounds, starts, plans="pq"), []
    for most in cuts:
        measure(manifest, trials, most)
        take_up(manifest, trials, BEGAN)
    assert measure(manifest, trials, 1000).fulfilled
    counted = [trial for trial in trials if trial.kind == "measured"]
    together = Counter((t.plan, t.level, t.round, t.start) for t in counted)
    assert list(together.values()) == [3] * 2 * len(LEVELS) * rounds
    assert len(trials) - len(counted) <= 2 * len(cuts)  # less than one round for each cut


def test_a_start_that_was_added_for_precision_is_finished():
    manifest, trials = manifest_of(rounds=None, starts=3), []
    measure(manifest, trials, 1000)
    trials.append(trial_in(Slot("p", LEVELS[0], 7, "a"), start=4))
    take_up(manifest, trials, BEGAN)
    assert Agenda(manifest, trials).take_next() == {"p": range(7, 9)}


def test_a_start_is_added_only_while_a_whole_visit_fits_the_time_left():
    manifest, trials = manifest_of(rounds=None, starts=3), []
    measure(manifest, trials, 1000)
    for number, trial in enumerate(trials):
        trial.seconds = 1 + number % 5
    take_up(manifest, trials, BEGAN)
    manifest.machine_load = [
        MachineLoad(plan="p", start=1, seconds=seconds, other_cpu_seconds=0) for seconds in (30, 4)
    ]
    agenda = Agenda(manifest, trials)
    agenda.extend(seconds_left=29)
    assert agenda.take_next() == {}
    agenda.extend(seconds_left=31)
    assert agenda.take_next() == {"p": range(7, 9)}


def test_searches_are_repeated_unless_every_target_of_their_round_has_its_result():
    manifest = manifest_of(levels=[])
    probing = Probe(latency_ms=1)
    done = Probe(latency_ms=1, found=Found(rate=9, at_least=False))
    ends = {(1, "a"): done, (1, "b"): done, (1, "c"): done, (2, "a"): done, (2, "b"): probing}
    trials = [
        trial_in(Slot("p", Rate(rate=rate, duration=1), round_, target), probe=probe)
        for (round_, target), last in ends.items()
        for rate, probe in ((5, probing), (9, last))
    ]
    take_up(manifest, trials, BEGAN)
    assert {(t.round, t.kind) for t in trials} == {(1, "measured"), (2, "interrupted")}


def test_resuming_does_not_hide_the_failures_of_a_round_that_it_repeats():
    trials = [trial_in(Slot("p", LEVELS[0], 1, "a"), failed=3)]
    take_up(manifest_of(), trials, BEGAN)
    assert trials[0].kind == "measured"
    assert filled_slots(trials) == set()


def test_the_time_that_a_killed_run_has_spent_ends_with_its_last_trial():
    manifest = manifest_of()
    trials = [trial_in(Slot("p", LEVELS[0], 1, "a"), seconds=40)]
    take_up(manifest, trials, BEGAN + timedelta(days=1))
    assert run_seconds(manifest, trials) == 40
    manifest.ended = BEGAN + timedelta(days=1, seconds=5)
    assert run_seconds(manifest, trials) == 45


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda m: setattr(m.environment, "cores", 8), "the number of cores was 2 and is now 8"),
        (lambda m: m.environment.versions.update(Java="25"), "the version of Java was 21"),
        (lambda m: setattr(m.settings, "max_time", 9), "comparison.max-time was 300"),
        (lambda m: m.targets.reverse(), "the list of targets was [a; b; c] and is now [c; b; a]"),
        (lambda m: setattr(m.targets[0], "url", "http://x"), "the url of a was unset"),
        (lambda m: m.plans[0].properties.update(n="30"), "`properties` of plan p was"),
    ],
)
def test_a_change_since_the_run_began_is_named(change, words):
    now = manifest_of()
    change(now)
    (found,) = changed_facts(manifest_of(), now)
    assert words in found


def test_a_folder_of_the_first_release_is_refused_with_what_can_be_done(tmp_path):
    RunFolder(tmp_path).write_manifest(manifest_of())
    done = CliRunner().invoke(app, ["resume", str(tmp_path)])
    assert "earlier stackmeter" in str(done.exception)


@pytest.mark.parametrize("command", ["touch made", "stackmeter init made", ""])
def test_no_recorded_command_is_run_but_one_that_begins_a_run(tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    folder = RunFolder(tmp_path)
    folder.write_manifest(manifest_of().model_copy(update={"command": command}))
    folder.write_origin(Origin(working_folder=str(tmp_path), digests={}))
    done = CliRunner().invoke(app, ["resume", str(tmp_path)])
    assert "starts with `bzt`" in str(done.exception)
    assert not (tmp_path / "made").exists()


def test_a_plan_is_the_same_when_only_the_folder_of_its_tidied_feed_differs(tmp_path):
    plan = b'<stringProp name="filename">/%s/feed-%s.csv</stringProp>'
    saved = tmp_path / "p.jmx"
    saved.write_bytes(plan % (b"then", b"1"))
    assert not list(changed_plans({saved: plan % (b"now", b"1")}))
    assert list(changed_plans({saved: plan % (b"then", b"2")}))
