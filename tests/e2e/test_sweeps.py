"""Both kinds of sweep in one real run, which goes on without a target that cannot be built."""

import pytest

from tests.support.runs import BLANK_CHARTS, COLD, requests_in, run_bzt, toy

pytestmark = pytest.mark.integration


def test_each_value_reaches_its_own_server_and_plan(tmp_path):
    logs = [tmp_path / "one.log", tmp_path / "it's 2.log"]
    broken = {"name": "broken", "command": "true", "dir": "empty", "build": "echo no luck; exit 1"}
    (tmp_path / "empty").mkdir()
    config = {
        "comparison": {
            "targets": [broken, toy("app") | {"sweep": {"LOG": [str(log) for log in logs]}}],
            **{"users": 1, "requests": 3, **COLD},
        },
        "execution": [{"scenario": {"requests": ["/${__P(n)}"]}, "sweep": {"n": [5, "é6"]}}],
    }

    run = run_bzt(config, tmp_path, env=BLANK_CHARTS)

    assert run.status == 1, run.output
    assert "Left out, and so not measured: broken" in run.output
    assert "no luck" in run.warnings("left-out")[0]["cause"]
    for log in logs:
        assert {each["path"] for each in requests_in(log)} == {"/5", "/%C3%A96"}
    assert [(each["plan"], each["parameter"]) for each in run.results["sweeps"]] == [
        *(("requests n=5", "LOG"), ("requests n=é6", "LOG"), ("requests", "n"))
    ]
    assert all(0 < own[0] < 60 for own in run.results["run"]["start_seconds"].values())
    assert len(run.results["run"]["start_seconds"]) == 2
