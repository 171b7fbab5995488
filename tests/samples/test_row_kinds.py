"""Rows that look like requests in a result file, and requests that look like such rows."""

import pytest

from stackmeter.report.loads import plan_views
from stackmeter.report.sections.labels import label_panels
from tests.support.result_files import BEGAN, DEFAULT_HEADER, read, warned

WHOLE = "Number of samples in transaction : 1, number of failing samples : 0"


def row(label, message="OK", kind="text", url="http://shop.test/", sent=50):
    fields = {"label": label, "responseMessage": f'"{message}"', "dataType": kind, "URL": url}
    return fields | {"sentBytes": sent, "responseCode": 200, "success": "true", "elapsed": 7}


def csv_of(rows, without=()):
    columns = [name for name in DEFAULT_HEADER.split(",") if name not in without]
    stamped = ({"timeStamp": BEGAN + 11 * n, "failureMessage": ""} | r for n, r in enumerate(rows))
    lines = (",".join(str(each.get(name, 1)) for name in columns) for each in stamped)
    return "\n".join([",".join(columns), *lines, ""])


def counts(results):
    return {(cell.label, cell.transaction): cell.requests for cell in results.labels}


CHECKOUTS = [
    row("Checkout", WHOLE, "", "null"),
    row("pay"),
    row("Debug Sampler", url="null", sent=0),
    row("Checkout", "", "", "null"),
    row("pay"),
]


@pytest.mark.parametrize("without", [(), ("URL",), ("sentBytes",), ("URL", "sentBytes")])
def test_a_debug_sampler_and_a_transaction_cut_short_are_no_requests(tmp_path, without):
    results = read(tmp_path, csv_of(CHECKOUTS, without))
    assert counts(results) == {("pay", False): 2, ("Checkout", True): 2}
    assert results.totals[0].requests == 2
    assert "1 of 'Debug Sampler'" in warned(results)["debug-samples"].symptom


def test_a_transactions_message_is_known_with_no_break_spaces_in_it(tmp_path):
    pasted = row("Checkout", WHOLE.replace(" ", "\N{NO-BREAK SPACE}"), "", "null")
    assert read(tmp_path, csv_of([pasted, row("pay")])).totals[0].requests == 1


def test_a_transaction_that_never_ended_whole_is_known_by_the_bytes_that_it_sent(tmp_path):
    assert counts(read(tmp_path, csv_of(CHECKOUTS[3:]))) == {
        ("pay", False): 1,
        ("Checkout", True): 1,
    }


@pytest.mark.parametrize(
    ("rows", "without"),
    [
        ([row("Checkout", WHOLE, "", "null"), row("Checkout", "", "")], ()),  # a 204 with no phrase
        ([row("Checkout", WHOLE, "", "null"), row("Checkout", "")], ("URL",)),
        ([row("Checkout", WHOLE, "", "null"), row("Checkout", "")], ("URL", "dataType")),
        ([row("queue", "", "", "null")], ("responseMessage",)),
        ([row("queue", "", "", "null", sent=0)], ()),
        ([row("/debug/vars")], ()),
        ([row("/debug/vars")], ("URL",)),
        ([row("/debug/vars")], ("URL", "sentBytes")),
    ],
)
def test_a_request_with_no_message_or_a_name_like_a_debug_samplers_counts(tmp_path, rows, without):
    results = read(tmp_path, csv_of([*rows, row("home")], without))
    assert results.totals[0].requests == 2


def test_other_rows_with_no_url_count_and_are_named_where_the_rest_are_http(tmp_path):
    script = row("Make a token", url="null", sent=0)
    mixed = read(tmp_path, csv_of([script, row("home")]))
    assert mixed.totals[0].requests == 2
    assert "'Make a token'" in warned(mixed)["not-http"].symptom
    assert "not-http" not in warned(read(tmp_path, csv_of([script, script])))


def test_xml_gives_the_requests_inside_a_transaction_cut_short(tmp_path):
    def sample(tag, label, message, kind, inner=""):
        fields = f't="7" ts="{BEGAN}" s="true" lb="{label}" rm="{message}" dt="{kind}"'
        return f"<{tag} {fields}>{inner}</{tag}>"

    hop = sample("httpSample", "pay-0", "", "")
    inner = sample("httpSample", "pay", "", "", hop) + sample("sample", "debug 2", "OK", "text")
    cut = sample("sample", "Checkout", "", "", inner + sample("httpSample", "cart", "OK", "text"))
    assert counts(read(tmp_path, f"<testResults>{cut}</testResults>")) == {
        ("cart", False): 1,
        ("pay", False): 1,
        ("Checkout", True): 1,
    }


def test_labels_that_differ_only_by_a_space_are_kept_apart(tmp_path):
    results = read(tmp_path, csv_of([row("home"), row(" home"), row(" home"), row("home ")]))
    assert counts(results) == {("home", False): 1, (" home", False): 2, ("home ", False): 1}
    table = label_panels(plan_views(results)[0])[0].table
    assert {each[0] for each in table.rows} == {"home", "' home'", "'home '"}
