"""Sweeps as people write them. Nothing is fetched or started to read or refuse one."""

import pytest

from stackmeter.bundled import bundled
from stackmeter.errors import StackmeterError
from tests.support.taurus import read_arguments

FILE = """\
comparison:
  users: 2
  requests: 10
  targets:
  - name: app
    command: serve
    env: {{POOL: 1, OTHER: kept}}
    {target}
  {more}
execution:
- scenario: fibonacci
  {execution}
scenarios:
  fibonacci: {{script: plans/fibonacci.jmx, properties: {{n: 25, other: kept}}}}
"""


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.setenv("STACKMETER_CACHE", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)

    def reading(*overrides, target="", execution="", more=""):
        text = FILE.format(target=target, execution=execution, more=more)
        (tmp_path / "taurus.yml").write_text(text, encoding="utf-8")
        return read_arguments(tmp_path, "taurus.yml", *overrides)[1]

    return reading


@pytest.mark.parametrize(
    ("written", "values"),
    [
        ("[2, 4]", ["2", "4"]),
        ("2, 4 8", ["2", "4", "8"]),
        ("[010, 8, 0x10, 1_000, 1:30]", ["010", "8", "0x10", "1_000", "1:30"]),
        ("[1.1, 1.10, 0.50]", ["1.1", "1.10", "0.50"]),
        ("[on, off, No, 2024-01-05]", ["on", "off", "No", "2024-01-05"]),
        ("['', -Xmx512m -Xss1m, é<b>]", ["", "-Xmx512m -Xss1m", "é<b>"]),
    ],
)
def test_each_value_reaches_its_variant_as_it_was_typed(read, written, values):
    targets = read(target=f"sweep:\n      POOL: {written}").targets

    assert [each.env for each in targets] == [{"POOL": v, "OTHER": "kept"} for v in values]
    assert [each.name for each in targets] == [f"app POOL={value}" for value in values]


def test_values_from_the_command_line_are_as_typed_too(read):
    override = "comparison.targets.0.sweep.POOL=[1.10, off]"
    targets = read("-o", override, target="sweep: {POOL: [2, 4]}").targets

    assert [each.env["POOL"] for each in targets] == ["1.10", "off"]


@pytest.mark.parametrize("execution", ["sweep: {n: [5, 10]}", "comparison: {sweep: {n: [5, 10]}}"])
def test_several_variables_and_a_plans_sweep_give_every_combination(read, execution):
    request = read(target="sweep: {POOL: [2, 4], GC: [a, b]}", execution=execution)

    assert [each.name.removeprefix("app POOL=") for each in request.targets] == [
        *("2 GC=a", "2 GC=b", "4 GC=a", "4 GC=b")
    ]
    assert {plan.name: dict(plan.scenario.properties) for plan in request.plans} == {
        "fibonacci n=5": {"n": "5", "other": "kept"},
        "fibonacci n=10": {"n": "10", "other": "kept"},
    }


def test_one_plan_swept_at_two_loads_is_two_sweeps(read):
    sweep = "sweep: {n: [5, 10]}"
    plans = read(execution=f"{sweep}\n- {{scenario: fibonacci, comparison: {{users: 3}}, {sweep}}}")

    assert [plan.scenario.variant.of for plan in plans.plans] == 2 * ["fibonacci"] + 2 * [
        "fibonacci-2"
    ]


def test_a_secret_value_is_used_and_never_shown(read, monkeypatch):
    monkeypatch.setenv("OTHER_TOKEN", "t0ps3cr3tvalue")
    values = "['mysql://me:hunter22@db/a', t0ps3cr3tvalue, small]"
    request = read(target=f"sweep: {{STORE: {values}, MAX_TOKENS: [1000, 2000]}}")

    assert [each.name for each in request.targets[::2]] == [
        f"app STORE={shown} MAX_TOKENS=1000" for shown in ("***1", "***2", "small")
    ]
    assert request.targets[2].env["STORE"] == "t0ps3cr3tvalue"


def test_a_folders_sweep_is_inherited_unless_its_variable_is_set(read, tmp_path):
    (folder := tmp_path / "targets" / "own").mkdir(parents=True)
    (folder / "target.yml").write_text("command: serve\nsweep: {N: [01, 02]}")
    request = read(more="- own\n  - {name: fixed, use: own, env: {N: 3}}")

    assert [each.name for each in request.targets] == ["app", "own N=01", "own N=02", "fixed"]
    with pytest.raises(
        StackmeterError, match="own has a sweep, but what is needed is started once"
    ):
        read(target="needs: [own]")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"target": "sweep: [2, 4]"}, r"targets\[0\].sweep: write a name and its values"),
        ({"target": "sweep: {POOL: 2..32}"}, "sweep.POOL: list two values or more"),
        ({"target": "sweep: {POOL: [2, 4, '2']}"}, "values 1 and 3 are the same"),
        ({"target": "sweep: {POOL: [2, null]}"}, "one value is missing"),
        ({"target": "sweep: {POOL: [500, 1,000]}"}, "1000 and not as 1,000"),
        ({"target": "sweep: {POOL: [a: b, c]}"}, "quote any that holds a colon"),
        ({"target": f"sweep: {{POOL: {[*range(33)]}}}"}, "33 variants, and .* at most 32 targets"),
        (
            {"target": f"sweep: { {name: [*range(10)] for name in 'ABCDEFGHIJ'} }"},
            r"10,000,000,000 variants \(10 times 10 ",
        ),
        (
            {"target": f"sweep: {{POOL: {[*range(32)]}}}", "more": "- express"},
            "33 targets, and a run can have at most 32",
        ),
        (
            {"target": "sweep: {POOL: [2, 4]}", "more": "- {name: app POOL=2, command: x}"},
            "app POOL=2, which is taken",
        ),
        ({"more": "- {url: 'http://127.0.0.1:1', sweep: {A: [1, 2]}}"}, "takes no sweep"),
        ({"more": "sweep: {n: [1, 2]}"}, "comparison.sweep: put it in a target"),
        ({"execution": f"sweep: {{n: {[*range(21)]}}}"}, "21 variants, and .* at most 20 plans"),
        (
            {"execution": f"sweep: {{n: {[*range(20)]}}}\n- scenario: plans/page.jmx"},
            "has 21 plans, and a run can have at most 20",
        ),
        ({"execution": "sweep: {N: [1, 2]}"}, "property N, which it never reads"),
        ({"execution": "sweep: {port: [1, 2]}"}, "which each target sets for itself"),
        ({"execution": "sweep: {n: [1, 2]}", "target": "properties: {n: 3}"}, "target app sets"),
        ({"execution": "sweeps: {n: [1, 2]}"}, "Did you mean sweep"),
    ],
)
def test_a_sweep_that_cannot_be_run_is_refused_with_the_cause(read, keys, message):
    with pytest.raises(StackmeterError, match=message):
        read(**keys)


def test_the_league_takes_any_of_its_stacks_and_a_folder_of_the_users(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (folder := tmp_path / "targets" / "own").mkdir(parents=True)
    (folder / "target.yml").write_text("command: serve")
    league = bundled("plans", "studies", "league.yml")

    _, request = read_arguments(tmp_path, league, "-o", "comparison.targets=[go,own,django]")

    assert [each.name for each in request.targets] == ["go", "own", "django"]
    assert (request.targets[1].folder, len(request.plans)) == (folder, 5)
