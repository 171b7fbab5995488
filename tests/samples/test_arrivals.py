import polars as pl
import pytest

from stackmeter.samples.arrivals import count_from_due
from stackmeter.samples.recorded import read_trial_samples

HEADER = (
    'timeStamp,elapsed,label,responseMessage,success,Latency,"stackmeter_arrival","stackmeter_late"'
)
VISIT = '"Number of samples in transaction : 2, number of failing samples : 0"'


def counted(*rows):
    return count_from_due("\n".join([HEADER, *rows, ""]).encode())


def test_the_wait_is_added_once_to_a_passs_first_request_and_to_the_transaction_around_it():
    result = counted(
        "1000,0,first,OK,true,0,0,40",
        "1001,3,first,OK,true,3,1,0",
        "1000,7,second,OK,true,7,0,40",
        f"1000,7,visit,{VISIT},true,0,0,40",
        "1004,2,second,No,false,2,1,0",
    )
    rows = pl.read_csv(result.samples).select("timeStamp", "elapsed", "late").rows()
    assert rows == [(960, 40, 40), (1001, 3, 0), (1000, 7, 0), (960, 47, 40), (1004, 2, 0)]
    assert (sorted(result.late_ms), result.failed_iterations) == ([0, 40], 1)


def test_a_wait_of_less_than_a_millisecond_counts_and_leaves_the_end_where_it_was():
    rows = f"{HEADER},offset_us,elapsed_us\n1000,0,a,OK,true,0,0,0.25,700,120\n"
    rows += "1003,7,scripted,OK,true,0,1,1.6,,\n"
    table = read_trial_samples(count_from_due(rows.encode()).samples)
    assert table["start"].to_list() == pytest.approx([1000.45, 1001])
    assert table["elapsed"].to_list() == pytest.approx([0.37, 9])


def test_a_trial_without_samples_has_no_passes():
    result = counted()
    assert (len(result.late_ms), result.failed_iterations) == (0, 0)


def test_a_long_pass_does_not_slow_the_pace_at_which_passes_complete():
    steady = counted(*(f"{1000 + 10 * n},5000,a,OK,true,0,{n},0" for n in range(100)))
    queued = counted(*(f"{1000 + 10 * n},{10 * n},a,OK,true,0,{n},0" for n in range(100)))
    assert (steady.seconds_per_iteration, queued.seconds_per_iteration) == pytest.approx(
        (0.01, 0.02)
    )


def test_iterations_that_send_nothing_do_not_slow_the_pace():
    mix = counted(*(f"{1000 + 10 * n},1,a,OK,true,0,{n},0" for n in range(1000) if n % 4))
    assert mix.seconds_per_iteration == pytest.approx(0.01, rel=0.01)
