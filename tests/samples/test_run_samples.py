import pytest

from stackmeter.errors import StackmeterError
from stackmeter.samples.recorded import read_run_samples, read_timed_samples, read_trial_samples
from stackmeter.samples.table import SCHEMA, RequestCount, tally
from stackmeter.store.sample_rows import append_rows, read_rows
from tests.support.result_files import Sample, as_csv, transaction
from tests.support.simulated_run import SimulatedRun

EQUALS = "Test failed: text expected to equal /\n\n****** received  : [[[{}]]]\n\n"
EQUALS += "****** comparison: [[[42]]]\n\n/"
REFUSED = "Non HTTP response message: Connect to localhost:{} [/127.0.0.1] failed: Refused"


def test_a_tally_leaves_out_transactions_and_spans_first_start_to_last_end():
    requests = Sample(0, 900), Sample(100, 50, success=False)
    table = read_trial_samples(as_csv([transaction("Both", *requests)]).encode())
    assert table.schema == SCHEMA
    assert tally(table) == RequestCount(requests=2, failed=1, seconds=0.9)


FINE = 'timeStamp,elapsed,label,success,"offset_us","elapsed_us"\n'


@pytest.mark.parametrize(("label", "tick"), [("page", 0.001), ("script", 1)])
def test_the_clock_is_as_coarse_as_that_of_most_of_any_labels_samples(label, tick):
    rows = f"{FINE}1000,0,page,true,250,130\n1000,1,page,true,900,140\n1002,7,{label},true,,\n"
    table, found = read_timed_samples(rows.encode())
    assert table.select("start", "elapsed").rows() == [(1000.25, 0.13), (1000.9, 0.14), (1002, 7)]
    assert found == tick


def test_a_file_that_began_in_whole_milliseconds_keeps_the_finer_rows_added_to_it(tmp_path):
    file = tmp_path / "plan.jtl"
    file.write_text("timeStamp,elapsed,label,success\n1000,3,page,true\n")
    for _ in range(2):
        append_rows(file, read_rows(f"{FINE}2000,0,page,true,0,130\n".encode()))
    assert file.read_text().startswith(FINE)
    assert read_trial_samples(file.read_bytes())["elapsed"].to_list() == [3, 0.13, 0.13]


def test_a_request_named_like_a_sub_result_counts_in_a_run():
    rows = as_csv([Sample(0, 0, "/page"), Sample(0, 0, "/page-2")])
    assert tally(read_trial_samples(rows.encode())).requests == 2


@pytest.mark.parametrize("csv", [b"", b"timeSta", as_csv([]).encode()])
def test_a_trial_without_rows_is_empty(csv):
    assert tally(read_trial_samples(csv)) == RequestCount(0, 0, 0)


@pytest.mark.parametrize(
    ("code", "message", "assertion", "cause"),
    [
        ("503", "Busy", "Test failed: {}", "503 Busy"),
        ("200", "OK", EQUALS, "Test failed: text expected to equal / 42"),
        ("200", "OK", "Expected to be '1', but found '{}'", "Expected to be '1'"),
        ("200", "OK", "It took {} milliseconds, but should not", "It should not"),
        ("Non HTTP response code: a.ConnectException", REFUSED, "", "ConnectException: Refused"),
        ("", "", "", "No reason recorded"),
    ],
)
def test_failures_of_one_kind_share_a_cause(code, message, assertion, cause):
    samples = [
        Sample(0, 1, "a", False, code, message.format(n), assertion.format(n)) for n in (7, 8)
    ]
    table = read_trial_samples(as_csv([*samples, Sample(1, 1)]).encode())
    assert table["cause"].to_list() == [cause, cause, None]


def test_a_run_is_read_without_a_missing_file_or_a_cut_row(tmp_path):
    folder = SimulatedRun(plans=["first", "second"], rounds=1).write(tmp_path)
    manifest = folder.read_manifest()
    first, second = (tmp_path / plan.samples for plan in manifest.plans)
    second.unlink()
    first.write_bytes(first.read_bytes()[:-1])  # its trial id may have lost a digit
    samples = read_run_samples(folder, manifest)
    assert samples.height == 4 * 200 - 1
    assert set(samples["trial"]) == {1, 2, 3, 4}


def test_a_damaged_file_of_a_run_is_named(tmp_path):
    folder = SimulatedRun(rounds=1).write(tmp_path)
    manifest = folder.read_manifest()
    (tmp_path / manifest.plans[0].samples).write_text("timeStamp,success\nnoon,true\n")
    with pytest.raises(StackmeterError, match=r"1\.csv is not as stackmeter wrote it"):
        read_run_samples(folder, manifest)
