import io
import re

import pytest
from rich.console import Console

from stackmeter.report.terminal import print_summary
from tests.support.reports import MARKUP, hostile_run
from tests.support.simulated_run import SimulatedRun


def printed(run: SimulatedRun, encoding: str = "utf-8") -> str:
    log = io.TextIOWrapper(io.BytesIO(), encoding=encoding)
    print_summary(run.analyse(), Console(file=log, width=80, force_terminal=False))
    log.seek(0)
    return log.read()


def test_the_table_has_intervals_ratios_and_verdicts_within_80_plain_columns():
    text = printed(SimulatedRun(rates={"old": 1000, "new": 2000}), encoding="ascii")

    assert re.search(r"new +[\d,]+ \([\d,]+-[\d,]+\) +0 +[\d.]+ \([\d.]+-[\d.]+\) +faster", text)
    assert re.search(r"old .* baseline", text)
    assert max(map(len, text.splitlines())) <= 80


@pytest.mark.parametrize(
    ("run", "expected"),
    [
        ({"rates": {"old": 1000, "new": 500}}, r"new served 0\.\d+ times as many page requests as"),
        ({"rates": {"old": 1000, "new": 1000}, "rounds": 12}, "new and old were equivalent"),
        ({"rates": {"old": 1000, "new": 1080}, "scatter": 0.2}, "cannot tell.* would probably"),
        ({"rounds": 1}, "with no verdict.* run more rounds"),
        (
            {"rates": {"a": 500, "b": 900, "c": 200}},
            r"Against a on page, b was faster .* and c was slower",
        ),
        (
            {
                "rates": {"a": 500, "b": 900, "c": 200, "d": 2000, "e": 100},
                "settings": {"fail_if_slower": 0.9},  # without a gate, they would be a league
            },
            "2 were faster and 2 were slower. The highest, d,",
        ),
        (
            {
                "rates": lambda _, target, level: (
                    900 if (target == "new") ^ (level.users > 10) else 450
                )
            },
            "It depends on the load: new was faster at 10 users, but slower at 50 users",
        ),
        ({"users": [1]}, r"Milliseconds per request: old [\d.]+ \([\d.]+ to [\d.]+\) and new"),
        ({"cut_after": 0}, "No trial was measured"),
        ({"settings": {"fail_if_slower": 0.1}}, "The gate passed"),
    ],
)
def test_each_outcome_is_said_in_a_sentence(run, expected):
    assert re.search(expected, " ".join(printed(SimulatedRun(**run)).split()))


def test_a_warning_about_several_targets_gives_its_remedy_once():
    text = " ".join(printed(SimulatedRun(generator_cores=0.99, target_cores=0.4)).split())

    assert text.count("Warning: The load generator was the limit") == 1
    assert text.partition("Warning")[2].count("a machine with more cores") == 1
    assert "times the CPU time" not in text


def test_names_cannot_drive_the_terminal():
    text = printed(hostile_run())

    assert "\x1b" not in text
    assert MARKUP in " ".join(text.split())
    assert "The gate failed" in text
