"""Made-up runs for the report's tests."""

from stackmeter.store.records import Incident
from tests.support.simulated_run import SimulatedRun

RATES = {
    "page": {"express": 4000, "aspnet": 4000},
    "record": {"express": 2400, "aspnet": 1800},
    "fibonacci": {"express": 700, "aspnet": 1470},
}

MARKUP = "<img src=x onerror=alert(1)>"
FORMULA = "=1+1|*b*[l](x)\x1b[2J@all"
CLIMBER = "../</style>{{7*7}}"
ERROR = "</svg><script>alert('\"x\"')</script>"


def default_sized_run() -> SimulatedRun:
    return SimulatedRun(
        targets=["express", "aspnet"],
        plans=list(RATES),
        users=[10, 100, 200, 500, 1000],
        requests=1000,
        rates=lambda plan, target, level: RATES[plan][target],
        generator_cores=lambda plan, target, level: 0.99 if plan == "page" else 0.3,
        target_cores=lambda plan, target, level: 0.5 if plan == "page" else 0.97,
    )


def hostile_run() -> SimulatedRun:
    """Every text that a user or a server chooses would do something if it were not kept text."""
    incident = Incident(code="target-died", symptom=ERROR, cause=MARKUP, remedy=FORMULA)
    return SimulatedRun(
        rates={MARKUP: 1000, FORMULA: 700},
        plans=[CLIMBER],
        labels=[MARKUP, FORMULA],
        users=[4],
        requests=40,
        failing={FORMULA: 0.1},
        failure=("500", ERROR),
        target_cores=0,
        settings={"fail_if_slower": 0.1},
        manifest={"command": f"bzt {ERROR}\n```", "incidents": [incident]},
    )
