import pytest

from stackmeter.bundled import bundled
from stackmeter.cli.init import init
from stackmeter.errors import StackmeterError


def test_a_new_project_holds_copies_that_are_safe_to_edit(tmp_path):
    project = tmp_path / "new" / "my prøject"

    init(project)

    assert not [path for path in project.rglob("*") if path.is_symlink()]
    for name in ("plans/page.jmx", "plans/record.jmx", "data/record-ids.csv"):
        assert (project / name).read_bytes() == bundled(name).read_bytes()


@pytest.mark.parametrize("given", [".", "taurus.yml"], ids=["folder", "file"])
def test_nothing_that_exists_is_overwritten(given, tmp_path):
    own = tmp_path / "taurus.yml"
    own.write_text("mine")

    with pytest.raises(StackmeterError, match="not an empty folder"):
        init(tmp_path / given)

    assert list(tmp_path.iterdir()) == [own]
    assert own.read_text() == "mine"
