from dataclasses import replace

import pytest

from tests.support.result_files import Sample, as_csv, read, read_sides, steady, warned


def files(*paces, **fields):
    return [as_csv(steady(20, every, **fields)) for every in paces]


def compared(folder, old, new):
    results = read_sides(folder, {"old": old, "new": new})
    return results.comparisons[0], results


def test_one_file_a_side_gives_a_ratio_and_no_verdict(tmp_path):
    comparison, _ = compared(tmp_path, files(200), files(100))
    assert comparison.ratio.value == pytest.approx(2)
    assert (comparison.ratio.low, comparison.verdict) == (None, None)
    assert "two or more files" in comparison.advice


@pytest.mark.parametrize(
    ("paces", "verdict"),
    [((70, 72, 71), "faster"), ((140, 144, 142), "slower"), ((80, 100, 120), "inconclusive")],
)
def test_several_files_a_side_give_a_verdict(tmp_path, paces, verdict):
    comparison, results = compared(tmp_path, files(100, 102, 99), files(*paces))
    assert comparison.verdict == verdict
    assert [total.trials for total in results.totals] == [1] * 6
    assert [(cell.target, cell.trials) for cell in results.cells] == [("old", 3), ("new", 3)]
    assert set(warned(results)) == {"not-interleaved"}


def test_quick_failures_do_not_win(tmp_path):
    def failing(every):
        return as_csv(replace(s, success=s.at % (2 * every) == 0) for s in steady(20, every))

    comparison, _ = compared(tmp_path, files(100, 102, 99), [failing(n) for n in (20, 21, 22)])
    assert comparison.ratio.low > 2
    assert comparison.verdict == "inconclusive"
    assert "failed" in comparison.advice


def test_rates_that_timers_set_are_not_called_equivalent(tmp_path):
    def paced(elapsed):
        return [as_csv(Sample(n * 1000, elapsed) for n in range(40))] * 2

    comparison, results = compared(tmp_path, paced(10), paced(200))
    assert comparison.generator_bound
    assert comparison.verdict == "inconclusive"
    assert "paced" in warned(results)


def test_sides_with_other_users_or_labels_are_warned_of(tmp_path):
    _, results = compared(tmp_path, files(100), files(100, users=2, label="Search"))
    assert "1 in old and 2 in new" in warned(results)["different-load"].symptom
    assert "2 of 2 labels" in warned(results)["different-labels"].symptom


def test_the_timeline_shows_when_a_server_slowed_down(tmp_path):
    samples = steady(500, 20) + steady(100, 100, since=10_000)
    first, *_, last = read(tmp_path, as_csv(samples)).files[0].timeline
    assert (first.p50_ms, last.p50_ms) == (20, 100)
    assert (first.throughput, last.throughput) == pytest.approx((50, 10), rel=0.2)
