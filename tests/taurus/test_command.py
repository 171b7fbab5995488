"""The command that a run records."""

import sys
from types import SimpleNamespace

import pytest

from stackmeter.taurus.command import repeat_command


@pytest.mark.parametrize(
    ("given", "recorded"),
    [
        ("a=[http://u:hush@one/x,https://u:hu,sh@two]", "a=[http://***@one/x,https://***@two]"),
        ("a=mysql://u:hu#sh@db/x", "a=mysql://***@db/x"),
        ("a=http://one/?apikey=hush&n=1", "a=http://one/?apikey=***&n=1"),
        ("a=http://one?to=me@home", "a=http://one?to=***"),
        ("scenarios.a.properties.n=25", "scenarios.a.properties.n=25"),
        ("scenarios.a.properties.unheard-of=hush", "scenarios.a.properties.unheard-of=***"),
        ("scenarios.a.script=my.jmx", "scenarios.a.script=my.jmx"),
        ('execution={"scenario":"page"}', 'execution={"scenario":"page"}'),
        ('execution={"scenario":{"requests":[{"url":"/","x":"hush"}]}}', "execution=***"),
        ("settings.env.KEY=hush", "settings.env.KEY=***"),
    ],
)
def test_it_has_the_seed_and_no_secret(monkeypatch, given, recorded):
    monkeypatch.setattr(sys, "argv", ["bzt", "-o", given])
    engine = SimpleNamespace(config={"modules": {"stackmeter": {}}})
    assert repeat_command(engine, 7) == ["bzt", "-o", recorded, "-o", "comparison.seed=7"]
