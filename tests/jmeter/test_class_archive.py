import os
import subprocess

import pytest

from stackmeter.jmeter.class_archive import archive_flags
from stackmeter.jmeter.properties import default_heap, jvm_flags
from stackmeter.tools.jmeter import jmeter_home

pytestmark = pytest.mark.integration


def test_a_jmeter_with_a_runs_flags_takes_its_classes_from_the_archive(tmp_path):
    """Java says nothing when it cannot use an archive, and only starts more slowly."""
    flags = [archive_flags(), *jvm_flags("", long_lived=True), "-Xlog:class+load:classes.txt"]
    env = os.environ | {"JVM_ARGS": " ".join(flags), "HEAP": default_heap()}
    subprocess.run(
        [jmeter_home() / "bin" / "jmeter", "--version"], cwd=tmp_path, env=env, check=True
    )
    loaded = (tmp_path / "classes.txt").read_text()
    assert "org.apache.jmeter.JMeter source: shared objects file" in loaded
