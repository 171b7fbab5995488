import subprocess

import pytest

from tests.support.runs import BIN, run_stackmeter


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["run", "http://127.0.0.1:9", "--user", "3"], "--users"),
        (["run", "http://127.0.0.1:9", "-H", "no colon"], "'Name: value'"),
        (["run", "http://127.0.0.1:9", "--name", "a", "--name", "b"], "--name once for each"),
    ],
)
def test_a_wrong_flag_is_an_error_and_not_an_interruption(tmp_path, arguments, words):
    run = run_stackmeter(tmp_path, *arguments, env={"TERM": "dumb"})
    assert run.status == 1
    assert words in run.output


def test_the_shell_can_complete_a_command():
    asked = {"_STACKMETER_COMPLETE": "complete_bash", "COMP_WORDS": "stackmeter co"}
    env = asked | {"COMP_CWORD": "1"}
    assert subprocess.check_output([BIN / "stackmeter"], env=env, text=True).split() == ["compare"]
