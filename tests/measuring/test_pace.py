import pytest

from stackmeter.measuring.progress import Pace


def test_a_wait_for_a_first_trial_is_expected_once_a_warmup_and_not_for_every_trial():
    clock = iter([0, 100, 110, 111, 112, 117])
    pace = Pace(clock.__next__)
    pace.begin_plan("page")  # after 100 s of fetching tools
    pace.finish_turn()
    assert pace.seconds_left(trials=8, warmups=2) is None
    pace.finish_turn()
    pace.finish_turn()
    assert pace.seconds_left(trials=6, warmups=2) == pytest.approx(4 * 1 + 2 * 7)
    pace.begin_plan("page")
    pace.finish_turn()
    assert pace.seconds_left(trials=5, warmups=1) == pytest.approx(4 * 1 + 5)
