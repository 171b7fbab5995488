from stackmeter.measuring.progress import RunProgress


def test_a_warm_up_is_expected_once_for_each_plan_and_start_and_not_for_every_trial():
    clock = iter([100, 110, 111, 112, 117])  # the first 100 s went on fetching tools
    progress = RunProgress(0, clock.__next__)
    progress.expect(turns_left=9, warmups_left=3)
    progress.begin_plan("page")
    progress.finish_turn()
    assert progress.time_left() == "time left not yet known"
    progress.finish_turn()
    progress.finish_turn()
    assert progress.time_left() == "about 0:18 left"  # 4 trials of 1 s and 2 warm-ups of 7 s
    progress.begin_plan("page")
    progress.finish_turn()
    assert progress.time_left() == "about 0:09 left"
