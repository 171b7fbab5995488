"""Answers beside the baseline's, from servers that are plain functions."""

import json
import random
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest

from stackmeter.config.options import Options
from stackmeter.generator import Exchange, Outcome
from stackmeter.measuring.loads.procedure import Result
from stackmeter.measuring.verifier import Verifier
from stackmeter.samples.table import SCHEMA
from stackmeter.store.records import Environment, Manifest, Settings, TargetRecord, Trial

ORDERS = {"ok": True, "items": [{"name": "tea", "price": 4}]}


def answer(body=ORDERS, status=200, kind="application/json", to=""):
    text = body if isinstance(body, str) else json.dumps(body)
    fields = {"success": status < 400, "answer": text[:20_000], "redirected_to": to}
    return {"status": status, "content_type": kind, "size": len(text), "checksum": text, **fields}


def verify(main, branch, *, gate=True, seconds=0.01, bases=("", "")):
    """Each side maps a label to an answer, or to a function that gives one or None."""
    sides = {"main": main, "branch": branch}
    plan = SimpleNamespace(name="shop", left_out=set(), same_requests_every_iteration=False)
    manifest = Manifest(
        began=datetime.now(UTC),
        command="",
        settings=Settings(seed=1, fail_if_slower=0.1 if gate else None),
        environment=Environment(),
        targets=[TargetRecord(name=name) for name in sides],
        plans=[],
    )

    def send(name):
        given = {k: v() if callable(v) else v for k, v in sides[name].items()}
        exchanges = [
            Exchange(label, "GET", "", (), "", sets_cookie=False, redirected=False, **fields)
            for label, fields in given.items()
            if fields and label not in plan.left_out
        ]
        counts = {"requests": len(exchanges), "failed": sum(not e.success for e in exchanges)}
        place = {"id": 1, "kind": "verify", "plan": "shop", "target": name, "start": 1}
        level = {"users": 1, "requests": 1}
        trial = Trial(**place, **counts, level=level, began=0, seconds=seconds)
        return Result(trial, Outcome(exchanges=exchanges), b"", SCHEMA.to_frame())

    targets = {
        name: SimpleNamespace(server=SimpleNamespace(pid=None, address=SimpleNamespace(base=base)))
        for name, base in zip(sides, bases, strict=True)
    }
    verified = Verifier(plan, manifest, Options()).verify(targets, send)
    verified.left_out = plan.left_out
    return verified


def differences(verified):
    return [(each.label, each.difference) for each in verified.unlike]


@pytest.mark.parametrize(
    ("usual", "other", "difference"),
    [
        (answer(), answer(status=302, to="/login"), "status"),
        (answer(), answer(to="http://h/login?next=/orders"), "url"),
        (answer(to="/orders/17"), answer(to="/login/17"), "url"),
        (answer(), answer(kind="text/html"), "type"),
        (answer(), answer({"ok": False, "error": "no database"}), "keys"),
        (answer({"data": ORDERS}), answer({"data": None, "errors": ["no database"]}), "keys"),
        (answer(), answer("it is not JSON at all"), "keys"),
        (answer("x" * 400), answer("x" * 100), "size"),
        (answer("x" * 100), answer("x" * 400), "size"),
        (answer("x" * 399), answer("x" * 100), None),
        (answer(), answer(status=201), None),
        (answer(), answer(kind="Application/JSON; charset=utf-8"), None),
        (answer(), answer(ORDERS | {"reviews": "long " * 99}), None),
        (answer(dict.fromkeys("abc")), answer(dict.fromkeys("ab")), None),
        (answer({"3f9a2c": ORDERS}), answer({"77b0e1": ORDERS}), None),
        (answer(to="http://a/orders/17"), answer(to="http://b/orders/18;jsessionid=1"), None),
        (answer(), answer(ORDERS | {"cut": "x" * 30_000}) | {"size": 60_000}, "size"),
        (answer(""), answer(""), None),
    ],
)
def test_each_kind_of_difference_is_told_from_what_is_none(usual, other, difference):
    verified = verify({"orders": usual}, {"orders": other})
    assert differences(verified) == ([("orders", difference)] if difference else [])
    assert not verified.refusals
    assert difference or len(verified.results) == 2


def test_the_beginning_of_each_targets_url_is_no_part_of_where_it_leads():
    sides = ({"orders": answer(to=f"http://h{base}/orders/")} for base in ("/old", "/new"))
    assert not verify(*sides, bases=("/old", "/new")).unlike


def test_a_record_holds_no_value_from_an_answer():
    other = answer({"ann@x.org": 1, "error": "hush"}, to="http://h/reset/9f3k2a?key=hush")
    (record,) = verify({"orders": answer()}, {"orders": other}).unlike
    assert record.of_baseline.keys == ["items", "ok", "items.name", "items.price"]
    assert (record.of_target.final_path, record.of_target.keys) == ("/reset/*", ["*", "error"])


def varied(chance):
    words = ["tea", "pot", "cup", "jug", "urn", "tin"]
    return {
        "list": lambda: answer({"items": [ORDERS] * chance.choice([0, 0, 1, 30])}),
        "page": lambda: answer("x" * int(chance.lognormvariate(6, 2)), kind="text/html"),
        "file": lambda: answer("x", kind=chance.choice(["image/png", "text/css", "text/csv"])),
        "map": lambda: answer(dict.fromkeys(chance.sample(words, 2))),
        "move": lambda: answer(to=chance.choice(["", f"/wiki/{chance.choice(words)}"])),
        "rare": lambda: answer() if chance.random() < 0.5 else None,
    }


def test_twins_whose_answers_vary_with_their_data_raise_no_alarm():
    for seed in range(150):
        chance = random.Random(seed)
        verified = verify(varied(chance), varied(chance))
        assert (differences(verified), verified.refusals) == ([], {}), seed


@pytest.mark.parametrize("seconds", [0.01, 30])
def test_an_error_is_found_among_answers_that_vary_also_in_a_slow_plan(seconds):
    for seed in range(20):
        chance = random.Random(seed)
        broken = varied(chance) | {"list": answer({"error": "no database"})}
        verified = verify(varied(chance), broken, seconds=seconds)
        assert ("list", "keys") in differences(verified), seed
        assert len(verified.of("branch")) <= (16 if seconds < 1 else 5)


@pytest.mark.parametrize("status", [404, 405])
def test_a_new_endpoint_is_named_and_left_out(status):
    both = {"orders": answer(), "stats": answer()}
    verified = verify(both | {"stats": answer({}, status)}, both)
    assert (verified.left_out, verified.unlike, verified.refusals) == ({"stats"}, [], {})
    assert [(each.code, each.target) for each in verified.warnings] == [("new-endpoint", "branch")]
    assert "'stats' is new in branch" in verified.warnings[0].symptom


def test_a_removed_endpoint_is_an_unlike_answer_and_the_rest_is_measured():
    both = {"orders": answer(), "stats": answer()}
    verified = verify(both, both | {"stats": answer({}, 404)})
    assert (verified.left_out, verified.refusals) == ({"stats"}, {})
    assert differences(verified) == [("stats", "status")]


@pytest.mark.parametrize("status", [404, 500])
def test_a_target_that_fails_its_only_request_is_left_to_a_gate_and_otherwise_refused(status):
    sides = {"orders": answer()}, {"orders": answer({}, status)}
    gated = verify(*sides)
    assert (differences(gated), gated.refusals, gated.left_out) == (
        [("orders", "status")],
        {},
        set(),
    )
    assert list(verify(*sides, gate=False).refusals) == ["branch"]


@pytest.mark.parametrize(
    ("main", "branch", "refused"),
    [
        ({"a": answer({}, 404)}, {"a": answer()}, ["main"]),  # nothing would be left
        ({"a": answer(), "b": answer({}, 500)}, {"a": answer(), "b": answer()}, ["main"]),
        (*[{"a": answer(), "b": answer({}, 404)}] * 2, ["main", "branch"]),
    ],
)
def test_other_failures_of_the_baseline_are_refused(main, branch, refused):
    verified = verify(main, branch)
    assert (list(verified.refusals), verified.left_out) == (refused, set())


def test_an_id_that_is_sometimes_unknown_is_no_new_endpoint():
    statuses = iter([404, *[200] * 99])
    main = {"a": answer(), "item": lambda: answer(status=next(statuses))}
    verified = verify(main, {"a": answer(), "item": answer()})
    assert (list(verified.refusals), verified.left_out) == (["main"], set())
