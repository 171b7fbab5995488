import pytest

from stackmeter.config.comparison import ComparisonKeys
from stackmeter.config.problems import validated
from stackmeter.errors import StackmeterError


def problems(data, where="comparison"):
    with pytest.raises(StackmeterError) as caught:
        validated(ComparisonKeys, data, where)
    return str(caught.value).splitlines()


def test_every_mistake_is_named_by_its_path():
    assert problems({"users": [10, 0], "max_time": 3}) == [
        "comparison.users[1]: should be greater than or equal to 1",
        "comparison.targets: this key is required",
        "comparison.max_time: unknown key. Did you mean max-time?",
    ]


def test_a_misspelt_inner_key_is_matched_among_its_own_neighbours():
    lines = problems({"targets": ["a"], "cpus": {"generater": [0], "targets": [1]}})
    assert "comparison.cpus.generater: unknown key. Did you mean generator?" in lines


def test_a_key_like_no_other_gets_the_whole_list():
    [line] = problems({"targets": ["a"], "zzz": 1})
    assert "Choose from: " in line
    assert "margin" in line


def test_a_file_is_named_before_the_key():
    assert problems({}, "a b/x.yml") == ["a b/x.yml: targets: this key is required"]


def test_a_block_that_is_no_mapping_is_refused():
    assert problems(["a"]) == ["comparison: should be a mapping of keys to values"]
