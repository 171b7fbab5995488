"""Result files in the shapes that JMeter, Taurus and spreadsheets leave them."""

import gzip
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from stackmeter.errors import StackmeterError
from stackmeter.samples.files import digest
from tests.support.result_files import (
    TAURUS_HEADER,
    Sample,
    as_csv,
    as_xml,
    read,
    steady,
    transaction,
    warned,
)

SAMPLES = [
    Sample(0, 100),
    Sample(100, 300, "Größe, 検索", False, "500", 'It said "no",\nand false again'),
    Sample(400, 1600),
]
CSV, XML = as_csv(SAMPLES), as_xml(SAMPLES)


def dated(pattern):
    def stamp(ms):
        moment = datetime.fromtimestamp(ms // 1000, UTC)
        return moment.strftime(pattern.replace("SSS", f"{ms % 1000:03}"))

    return as_csv(SAMPLES, stamp=stamp)


def headless(csv):
    return csv.partition("\n")[2]


def figures(results):
    total = results.totals[0]
    return total.requests, total.failed, total.seconds, total.throughput.value, total.latency_ms.p50


SHAPES = {
    "commas": CSV,
    "semicolons": as_csv(SAMPLES, separator=";"),
    "tabs": as_csv(SAMPLES, separator="\t"),
    "no header": headless(CSV),
    "no header, with a BOM": "\ufeff" + headless(as_csv(SAMPLES, separator=";")),
    "Taurus": as_csv(SAMPLES, TAURUS_HEADER),
    "Taurus, no header": headless(as_csv(SAMPLES, TAURUS_HEADER)),
    "columns in another order": as_csv(SAMPLES, "label,elapsed,timeStamp,success"),
    "BOM and CRLF": "\ufeff" + CSV.replace("\n", "\r\n"),
    "TRUE": CSV.replace(",true", ",TRUE").replace(",false", ",FALSE"),
    "a retyped header": CSV.replace("timeStamp,elapsed", "Time Stamp, ELAPSED"),
    "no last line break": CSV.rstrip(),
    "a title and empty rows": f"Monday's test\n\n{CSV}\n,,,,\n",
    "year-first dates": dated("%Y/%m/%d %H:%M:%S.SSS"),
    "ISO dates": dated("%Y-%m-%dT%H:%M:%S.SSS+00:00"),
    "every digit, in scientific notation": as_csv(SAMPLES, stamp="{:.12E}".format),
    "XML": XML,
    "XML with a BOM": "\ufeff" + XML,
    "XML with a control character": XML.replace('rm="OK"', 'rm="&#x0;&#x1b;"'),
}


@pytest.mark.parametrize("content", SHAPES.values(), ids=SHAPES)
def test_every_shape_gives_the_same_figures(tmp_path, content):
    results = read(tmp_path, content)
    assert figures(results) == (3, 1, 2.0, 1.0, 300)
    assert [cell.label for cell in results.labels] == ["Größe, 検索", "Home"]
    assert results.complete
    assert set(warned(results)) == {"failures"}


@pytest.mark.parametrize("write", [as_csv, as_xml])
def test_transactions_are_shown_apart_and_their_requests_counted_once(tmp_path, write):
    inner = transaction("Buy", Sample(100, 50, "Buy-0"), Sample(150, 50, "Buy-1"))
    results = read(tmp_path, write([transaction("Visit", Sample(0, 100), inner)]))
    assert results.totals[0].requests == 3
    assert [cell.label for cell in results.labels if cell.transaction] == ["Buy", "Visit"]


@pytest.mark.parametrize("write", [as_csv, as_xml])
def test_redirects_and_embedded_resources_are_not_requests(tmp_path, write):
    parts = Sample(0, 40, "Home-0"), Sample(40, 60, "Home-1", success=False)
    namesake = Sample(100, 10, "Home-1")
    results = read(tmp_path, write([Sample(0, 100, inner=parts), namesake]))
    assert figures(results)[:3] == (2, 0, 0.11)
    assert ("sub-results" in warned(results)) == (write is as_csv)


def test_the_guess_at_sub_results_is_named_and_can_be_turned_off(tmp_path):
    rows = [Sample(0, 0, "/page"), Sample(0, 0, "/page-2"), Sample(5, 1, "/page")]
    guessed = read(tmp_path, as_csv(rows))
    assert guessed.totals[0].requests == 2
    assert "not counted: 1, such as /page-2" in warned(guessed)["sub-results"].symptom
    for whole in read(tmp_path, as_csv(rows), keep_sub_results=True), read(tmp_path, as_xml(rows)):
        assert whole.totals[0].requests == 3
        assert "sub-results" not in warned(whole)


def test_a_file_of_transactions_alone_counts_them_and_says_so(tmp_path):
    alone = replace(transaction("Visit", *SAMPLES), inner=())
    results = read(tmp_path, as_csv([alone, alone], TAURUS_HEADER))
    assert results.totals[0].requests == 2
    assert "only transactions" in warned(results)["requests-missing"].symptom
    mixed = read(tmp_path, as_csv([alone, alone, Sample(0, 1)]))
    assert "too low" in warned(mixed)["requests-missing"].symptom


def test_an_ambiguous_date_is_asked_about_and_an_option_settles_it(tmp_path):
    content = dated("%d/%m/%Y %H:%M:%S.SSS")
    with pytest.raises(StackmeterError, match=r"row 2 .*02/03/2024.* --date-format \"dd/MM/yyyy"):
        read(tmp_path, content)
    results = read(tmp_path, content, date_format="dd/MM/yyyy HH:mm:ss.SSS")
    assert results.files[0].began.month == 3
    assert figures(results) == figures(read(tmp_path, CSV, date_format="dd/MM/yyyy HH:mm:ss.SSS"))


@pytest.mark.parametrize("date_format", ["%Y-%m-%d", "HH:mm", "yyyy-MM-dd", "QQ"])
def test_a_wrong_date_format_is_refused(tmp_path, date_format):
    with pytest.raises(StackmeterError, match="--date-format"):
        read(tmp_path, dated("%Y/%m/%d %H:%M:%S.SSS"), date_format=date_format)


def test_dates_without_milliseconds_are_warned_of(tmp_path):
    assert "timestamps-coarse" in warned(read(tmp_path, dated("%Y-%m-%d %H:%M:%S")))


@pytest.mark.parametrize("stamp", ["1.7E+12", "1,70937E+12", "1709370000000"])
def test_timestamps_that_a_spreadsheet_rounded_give_no_throughput(tmp_path, stamp):
    results = read(tmp_path, as_csv(SAMPLES, stamp=lambda _: stamp))
    assert figures(results) == (3, 1, None, None, 300)
    assert stamp in warned(results)["timestamps-rounded"].symptom
    assert not results.files[0].timeline


def test_an_option_says_that_timestamps_mark_the_end(tmp_path):
    content = as_csv(replace(sample, at=sample.at + sample.elapsed) for sample in SAMPLES)
    assert read(tmp_path, content, stamps_at_end=True).totals[0].seconds == 2.0
    assert read(tmp_path, content).totals[0].seconds == 3.5


def test_a_sample_that_never_began_does_not_stretch_the_test_back_to_1970(tmp_path):
    content = CSV + headless(as_csv([Sample(0, 0, success=False)], stamp=lambda _: 0))
    assert figures(read(tmp_path, content))[:3] == (4, 2, 2.0)


@pytest.mark.parametrize(
    ("header", "median", "lacks"),
    [("elapsed,label,success", 300, "timestamps,"), ("success,label", None, "or elapsed times")],
)
def test_without_timestamps_there_are_counts_and_a_reason(tmp_path, header, median, lacks):
    results = read(tmp_path, as_csv(SAMPLES, header))
    assert figures(results) == (3, 1, None, None, median)
    assert lacks in warned(results)["no-timestamps"].symptom


@pytest.mark.parametrize("write", [as_csv, as_xml])
def test_runs_joined_in_one_file_are_warned_of_with_their_gap(tmp_path, write):
    results = read(tmp_path, write(steady(50, 100)) + write(steady(50, 100, since=65_000)))
    assert figures(results)[:3] == (100, 0, 70.0)
    assert "idle for 60.0 s from 5.0 s in" in warned(results)["idle-gap"].symptom
    assert "10.0 requests a second" in warned(results)["idle-gap"].symptom


def test_a_slow_steady_pace_is_not_an_idle_gap(tmp_path):
    assert not read(tmp_path, as_csv(Sample(n * 30_000, 20) for n in range(20))).warnings


@pytest.mark.parametrize(
    ("second", "since", "users"),
    [
        ({"thread": "10.0.0.2:1099-Users 1-1"}, 0, 30),
        ({"host": "two"}, 0, 30),
        ({"thread": "Buyers 2-1"}, 0, 20),  # another group, whose count includes the first's
        ({"thread": "tearDown Thread Group 1-1"}, 995, 20),
    ],
)
def test_users_are_summed_across_workers_and_only_workers(tmp_path, second, since, users):
    samples = steady(5, 199, users=10) + steady(5, 1, since, users=20, **second)
    samples += steady(1, 500, since, users=20, **second)
    file = read(tmp_path, as_csv(samples, TAURUS_HEADER)).files[0]
    assert file.users == max(step.users or 0 for step in file.timeline) == users


def test_percentiles_cover_more_than_the_last_20000_samples(tmp_path):
    rows = "900,true\n" * 3000 + "5,true\n" * 22_000
    latency = read(tmp_path, "elapsed,success\n" + rows).totals[0].latency_ms
    assert (latency.p50, latency.p90) == (5, 900)


def test_labels_past_the_limit_are_pooled_and_still_counted(tmp_path, monkeypatch):
    monkeypatch.setattr(digest, "MOST_LABELS", 2)
    results = read(tmp_path, as_csv(Sample(n, 1, f"/item/{n}") for n in range(5)))
    counts = {cell.label: cell.requests for cell in results.labels}
    assert counts == {"/item/0": 1, "/item/1": 1, "(other labels)": 3}
    assert "many-labels" in warned(results)


def test_rows_that_stand_for_several_samples_are_warned_of(tmp_path):
    assert "batched-samples" in warned(read(tmp_path, "success,SampleCount\ntrue,100\n"))


def test_entities_in_xml_are_not_expanded(tmp_path):
    (tmp_path / "note.txt").write_text("from a file")
    doctype = (
        f'<!DOCTYPE testResults [<!ENTITY a "inline"><!ENTITY b SYSTEM "{tmp_path}/note.txt">]>'
    )
    content = as_xml([Sample(0, 1, "A", False, assertion="B")])
    content = content.replace('"A"', '"&a; &amp; &#233;"').replace(">B<", ">&b;<")
    results = read(tmp_path, content.replace("<testResults", doctype + "<testResults"))
    assert results.labels[0].label == "&a; & é"
    assert results.totals[0].failures[0].cause == "&b;"


REFUSED = {
    "empty": ("", "holds no whole sample"),
    "only a header": (as_csv([]), "holds no whole sample"),
    "a summary": ("Label,# Samples,Average\nHome,3,5\n", "not a JMeter result file"),
    "a plan": ("<jmeterTestPlan/>", "no <testResults>"),
    "no outcomes": (as_csv(SAMPLES, "timeStamp,elapsed,label"), "no `success` column"),
    "packed": (gzip.compress(CSV.encode()), "not UTF-8"),
    "UTF-16": (CSV.encode("utf-16"), "not UTF-8"),
    "Latin-1 far down": (
        as_csv(steady(999, 1) + steady(2, 1, label="é")).encode("latin-1"),
        "UTF-8",
    ),
    "seconds": (as_csv(SAMPLES, stamp=lambda ms: ms // 1000), "row 2 .* not milliseconds"),
    "a fraction": (CSV.replace(",1600,", ",1.600,"), "row 4 has '1.600' as its elapsed"),
    "a row of totals": (CSV + "Total,2000" + "," * 15 + "\n", "row 5 has no success"),
    "a hole": (CSV.replace(",300,", ",,"), "row 3 has no elapsed"),
    "shifted fields": (CSV.replace("Home", "Home,page", 1), "row 2 has 'text' as its success"),
    "a stray quote": (as_csv(steady(3, 1)).replace("Home", 'Ho"me', 1), "quotation mark"),
    "damaged XML": (XML.replace("</httpSample>", "</sample>", 1), "damaged on line 3"),
}


@pytest.mark.parametrize(("content", "message"), REFUSED.values(), ids=REFUSED)
def test_what_cannot_be_read_is_refused_with_its_cause(tmp_path, content, message):
    with pytest.raises(StackmeterError, match=rf"only-0\.jtl: .*{message}"):
        read(tmp_path, content)


@pytest.mark.parametrize("written", [as_csv, as_xml])
@pytest.mark.parametrize("typed", ["-3", " -3", "-3.0"])
def test_a_row_with_a_negative_time_is_set_aside_with_a_note(tmp_path, written, typed):
    clean = read(tmp_path, written(SAMPLES))
    results = read(
        tmp_path, written([*SAMPLES, Sample(900, -37, "Checkout")]).replace("-37", typed)
    )
    [note] = [each for each in results.warnings if each.code == "negative-time"]

    assert figures(results) == figures(clean)
    assert note.severity == "note"
    assert "'Checkout'" in note.symptom
