from itertools import pairwise

from stackmeter.tools.progress import LogPace


def test_a_log_gets_a_line_every_few_seconds_and_later_one_a_minute():
    now = 0
    pace, lines = LogPace(lambda: now), []
    for now in range(3600):
        if pace.is_due():
            lines.append(now)
    gaps = [later - earlier for earlier, later in pairwise(lines)]
    assert lines[:3] == [3, 6, 9]
    assert gaps == sorted(gaps)
    assert gaps[-1] == 60
