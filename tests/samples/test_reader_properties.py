"""Whatever the samples, and wherever blocks or the file end, the figures are those by hand."""

import math
from collections import Counter
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stackmeter.samples.files import csv_blocks, xml_blocks
from tests.support.result_files import (
    DEFAULT_HEADER,
    TAURUS_HEADER,
    Sample,
    as_csv,
    as_xml,
    read,
    warned,
)

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=20)
text = st.text('aZé検<>&",;\t\n=', max_size=6)
samples = st.lists(
    st.builds(
        Sample,
        at=st.integers(0, 500) | st.integers(0, 10**8),
        elapsed=st.integers(1, 70_000),
        label=st.sampled_from(["Home", "=1+1", 'a "b",\nc', "<検>&"]),
        success=st.booleans(),
        message=text,
        assertion=text,
    ),
    min_size=2,
    max_size=12,
)
writers = st.sampled_from([as_csv, lambda some: as_csv(some, separator=";"), as_xml])


@st.composite
def saved_csv(draw):
    """A writer with any mix of the ways in which a result file's CSV varies."""
    header = draw(st.sampled_from([DEFAULT_HEADER, TAURUS_HEADER]))
    separator = draw(st.sampled_from(",;\t|"))
    mark, ending = draw(st.sampled_from(["", "\ufeff"])), draw(st.sampled_from(["\n", "\r\n"]))
    title = draw(st.sampled_from(["", "Monday's run\n\n"]))

    def write(some):
        # A line break inside quotes is the text's own, whatever ends the rows.
        parts = (title + as_csv(some, header, separator)).split('"')
        parts[::2] = [part.replace("\n", ending) for part in parts[::2]]
        return mark + '"'.join(parts)

    return write


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("properties")


@settings(seeded, max_examples=50)
@given(samples, saved_csv() | st.just(as_xml), st.integers(150, 900))
def test_figures_match_a_plain_count_in_blocks_of_any_size(folder, samples, write, block):
    with (
        patch.object(csv_blocks, "BLOCK_BYTES", block),
        patch.object(xml_blocks, "BLOCK_BYTES", block),
    ):
        results = read(folder, write(samples))

    total, times = results.totals[0], sorted(sample.elapsed for sample in samples)
    seconds = (max(s.at + s.elapsed for s in samples) - min(s.at for s in samples)) / 1000
    successes = sum(sample.success for sample in samples)
    assert (total.requests, total.failed) == (len(samples), len(samples) - successes)
    assert total.throughput.value == pytest.approx(successes / seconds)
    assert total.latency_ms.mean == pytest.approx(sum(times) / len(times))
    assert (total.latency_ms.min, total.latency_ms.max) == (times[0], times[-1])
    for percent in (50, 90, 95, 99):
        nearest_rank = times[math.ceil(len(times) * percent / 100) - 1]
        assert getattr(total.latency_ms, f"p{percent}") == nearest_rank
    assert sum(failure.count for failure in total.failures) == total.failed
    assert {c.label: c.requests for c in results.labels} == Counter(s.label for s in samples)
    steps = results.files[0].timeline
    assert sum(step.requests for step in steps) == total.requests
    assert sum(step.seconds for step in steps) == pytest.approx(seconds)


@seeded
@given(samples, writers, st.data())
def test_a_file_cut_inside_its_last_sample_gives_the_others_and_a_warning(
    folder, samples, write, data
):
    whole, others = (
        write(some).removesuffix("</testResults>\n").encode() for some in (samples, samples[:-1])
    )
    # A CSV row that lacks only the digits of its last column has lost nothing that is read.
    cut = data.draw(st.integers(len(others) + 1, len(whole) - 3))
    results = read(folder, whole[:cut])
    assert results.totals[0].requests == len(samples) - 1
    assert "incomplete" in warned(results)
    assert not results.complete
