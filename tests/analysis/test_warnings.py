import pytest

from stackmeter.report.results import analyse
from stackmeter.store.records import Environment, Incident, MachineLoad, Warmup
from tests.support.simulated_run import SimulatedRun

DIED = Incident(code="target-died", target="new", symptom="It died.", cause="Why.", remedy="Do.")
CLIMBING = Warmup(plan="page", target="new", start=2, seconds=20, levelled=False)
TWO_OF_MANY = Environment(cores=64, generator_cpus=[0], target_cpus=[1])
SHARED = {"environment": Environment(cores=2)}


def others_took(cpu_seconds):
    load = MachineLoad(plan="page", start=1, seconds=10, other_cpu_seconds=cpu_seconds)
    return {"machine_load": [load]}


def warnings_of(**options):
    return SimulatedRun(**options).analyse().warnings


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"scatter": 0.08, "start_spread": 0.02, "rounds": 20, "starts": 10},
        {"target_cores": 0.7, "database_cores": 0.28},
        {"manifest": SHARED, "generator_cores": 0.4, "target_cores": 1.5},
        {"manifest": others_took(0.3)},
        {"urls": ["old", "new"]},
        {"rounds": 1},
    ],
)
def test_a_clean_run_has_no_warning(options):
    assert warnings_of(**options) == []


@pytest.mark.parametrize(
    ("code", "options"),
    [
        ("generator-bound", {"generator_cores": {"new": 0.97}, "target_cores": 0.5}),
        ("generator-bound", {"generator_cores": {"new": 0.97}, "urls": ["new"]}),
        (
            "generator-bound",
            {"generator_cores": {"new": 1.4}, "target_cores": 0.5, "manifest": SHARED},
        ),
        ("database-bound", {"database_cores": {"new": 0.7}, "target_cores": 0.25}),
        ("noisy", {"scatter": 0.3}),
        ("drift", {"drift": -0.3}),
        ("not-warm", {"manifest": {"warmups": [CLIMBING]}}),
        ("not-warm", {"settings": {"warmup": 0}}),
        ("failures", {"failing": {"new": 0.005}}),
        ("concurrency-not-reached", {"reach": 0.5}),
        ("below-clock-resolution", {"users": [1]}),
        ("below-clock-resolution", {"users": [10], "requests": 30}),
        ("busy-machine", {"manifest": others_took(6)}),
        ("busy-machine", {"manifest": {**others_took(6), "environment": TWO_OF_MANY}}),
        ("incomplete", {"cut_after": 12}),
        ("target-died", {"manifest": {"incidents": [DIED, DIED]}}),
    ],
)
def test_each_warning_fires_once_and_alone_on_its_own_case(code, options):
    (warning,) = warnings_of(**options)
    assert warning.code == code
    assert warning.message == f"{warning.symptom} {warning.cause} {warning.remedy}"
    assert all(part.endswith(".") for part in (warning.symptom, warning.cause, warning.remedy))


def test_a_plan_that_was_not_gated_is_noted():
    plan = SimulatedRun(rounds=1).build()[0].plans[0].model_copy(update={"gated": False})
    (warning,) = warnings_of(manifest={"plans": [plan]})
    assert (warning.code, warning.plan) == ("not-gated", "page")


def test_a_warning_names_where_it_was_seen():
    (warning,) = warnings_of(failing=lambda _, target, level: (target, level.users) == ("new", 50))
    assert (warning.plan, warning.target, warning.level.users) == ("page", "new", 50)
    assert "new failed 1,200 of 2,400 requests" in warning.symptom
    assert "500 Internal Server Error" in warning.cause


@pytest.mark.parametrize(
    "failure",
    [
        ("BindException:", "Address already in use"),
        ("NoRouteToHostException:", "Cannot assign requested address"),
        ("SocketException:", "Too many open files"),
    ],
)
def test_running_out_of_ports_or_files_is_blamed_on_the_generator(failure):
    (warning,) = warnings_of(failing={"new": 0.1}, failure=failure)
    assert warning.symptom.startswith("The generator could not send 240 of 2,400")
    assert "no fault of new" in warning.cause


def test_an_ordinary_run_has_only_a_handful_of_warnings():
    warnings = warnings_of(
        plans=["page", "record", "fibonacci"],
        users=[5, 10, 50, 100, 200],
        rates=lambda plan, *_: 3500 if plan == "page" else 900,
        generator_cores=lambda plan, *_: 0.97 if plan == "page" else 0.3,
        target_cores=lambda plan, *_: 0.5 if plan == "page" else 0.97,
        reach=lambda plan, target, level: 0.4 if level.users >= 100 else 1,
    )
    assert [(w.code, w.plans, len(w.targets), len(w.levels)) for w in warnings] == [
        ("generator-bound", ["page"], 1, 5),
        ("generator-bound", ["page"], 1, 5),
        ("concurrency-not-reached", ["page"], 2, 2),
        ("concurrency-not-reached", ["record", "fibonacci"], 2, 2),
        ("below-clock-resolution", ["page"], 2, 1),
    ]


@pytest.mark.parametrize(
    ("growth", "named"),
    [({"new": 1.1}, ["new"]), ({"old": 1.1, "new": 1.1}, []), ({"old": 0.9}, [])],
)
def test_a_target_that_alone_speeds_up_within_each_start_is_not_warm(growth, named):
    manifest, trials, samples = SimulatedRun(rounds=12).build()
    for trial in trials:
        trial.seconds /= growth.get(trial.target, 1) ** ((trial.round - 1) % 4)
    warnings = analyse(manifest, trials, samples).warnings
    assert [w.target for w in warnings if w.code == "not-warm"] == named


def test_cpu_time_that_could_not_be_read_is_noted_with_the_reason():
    manifest, trials, samples = SimulatedRun(rounds=1).build()
    for trial in trials:
        if trial.target == "new":
            trial.target_usage, trial.usage_unknown = None, "it ignores SIGCHLD"
    (note,) = analyse(manifest, trials, samples).warnings
    assert (note.code, note.target) == ("usage-unknown", "new")
    assert "it ignores SIGCHLD" in note.cause


@pytest.mark.parametrize(
    ("code", "options", "severity"),
    [
        ("generator-bound", {"generator_cores": 0.97}, "warning"),
        ("generator-bound", {"generator_cores": 0.97, "wrk_rates": 9000}, "note"),
        ("concurrency-not-reached", {"reach": 0.5}, "warning"),
        ("concurrency-not-reached", {"reach": 0.5, "wrk_rates": 9000}, "note"),
        ("drift", {"drift": -0.3}, "note"),
        ("drift", {"drift": -0.3, "rates": {"only": 900}}, "warning"),
        ("noisy", {"scatter": 0.3}, "note"),
        ("busy-machine", {"manifest": others_took(6)}, "warning"),
        ("busy-machine", {"manifest": others_took(6), "urls": ["new"]}, "note"),
        ("not-warm", {"manifest": {"warmups": [CLIMBING]}}, "warning"),
    ],
)
def test_only_what_changes_the_conclusion_is_a_warning(code, options, severity):
    assert {each.severity for each in warnings_of(**options) if each.code == code} == {severity}


@pytest.mark.parametrize(("wrk_rates", "severity"), [(0, "warning"), (9000, "note")])
def test_a_target_that_alone_slows_down_gets_a_warning_unless_the_answer_is_wrks(
    wrk_rates, severity
):
    manifest, trials, samples = SimulatedRun(wrk_rates=wrk_rates).build()
    for trial in trials:
        trial.seconds *= (
            1.08**trial.round if (trial.target, trial.kind) == ("new", "measured") else 1
        )
    warnings = analyse(manifest, trials, samples).warnings

    assert [(w.target, w.severity) for w in warnings if w.code == "drift"] == [("new", severity)]


def test_a_target_that_only_failed_is_not_said_to_be_held_back_or_still_warming():
    options = {"generator_cores": {"new": 0.97}, "manifest": {"warmups": [CLIMBING]}}

    assert {w.code for w in warnings_of(**options)} == {"generator-bound", "not-warm"}
    assert {w.code for w in warnings_of(failing={"new": 1}, **options)} == {"failures"}
