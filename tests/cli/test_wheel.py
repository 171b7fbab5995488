"""The wheel, installed on its own and used from a folder outside the checkout."""

import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest

from tests.support.runs import BIN, BLANK_CHARTS, ROOT, bzt_command, finish, running_toy, start

pytestmark = pytest.mark.integration

SHIPPED = ("src/stackmeter", "data", "plans", "starter", "targets")
LITTER = (
    "targets/any/node_modules/left.js",
    "targets/any/obj/left.json",
    "targets/any/bin/left.dll",
    "targets/any/target/left.jar",
)
TINY = [f"comparison.{key}" for key in ("users=[2]", "requests=10", "rounds=1", "warmup=0")]


@pytest.fixture(scope="module")
def wheel(tmp_path_factory) -> Path:
    """Built from a copy of the checkout in which targets have been built by hand."""
    copy = tmp_path_factory.mktemp("checkout")
    for folder in SHIPPED:
        shutil.copytree(ROOT / folder, copy / folder, symlinks=True)
    for file in ("pyproject.toml", "README.md", "LICENSE", "taurus.yml", ".gitignore"):
        shutil.copy(ROOT / file, copy)
    for litter in LITTER:
        (copy / litter).parent.mkdir(parents=True)
        (copy / litter).touch()
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel"], cwd=copy, check=True
    )
    return next((copy / "dist").iterdir())


@pytest.fixture(scope="module")
def programs(wheel, tmp_path_factory) -> Path:
    """The bin folder of an environment that has the wheel, and borrows its dependencies."""
    environment = tmp_path_factory.mktemp("venv")
    venv.create(environment, symlinks=True)
    python = environment / "bin" / "python"
    install = [BIN / "uv", "--no-cache", "pip", "install", "--python", python]
    subprocess.run([*install, "--no-index", "--no-deps", wheel], check=True)
    packages = next(environment.glob("lib/*/site-packages"))
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"), encoding="utf-8")
    # From Python 3.12, this is how setuptools gives Taurus its distutils.
    shutil.copy(Path(sysconfig.get_path("purelib"), "distutils-precedence.pth"), packages)
    where = [python, "-c", "from stackmeter.bundled import bundled; print(bundled())"]
    assert subprocess.check_output(where, text=True).startswith(str(packages))
    return environment / "bin"


@pytest.fixture
def project(programs, tmp_path) -> Path:
    subprocess.run([programs / "stackmeter", "init", "my prøject"], cwd=tmp_path, check=True)
    return tmp_path / "my prøject"


def measured(run) -> set[tuple[str, str]]:
    assert run.status == 0, run.output
    cells = run.results["cells"]
    assert {(cell["requests"], cell["failed"]) for cell in cells} == {(10, 0)}
    return {(cell["plan"], cell["target"]) for cell in cells}


def bzt(programs: Path, project: Path, config: str, **options):
    _, *arguments = bzt_command(config, project, *TINY)
    return finish(
        start([programs / "python", "-m", "bzt", *arguments], project, **options), project
    )


def test_the_wheel_holds_every_source_file_and_no_litter(wheel):
    with zipfile.ZipFile(wheel) as archive:
        held = set(archive.namelist())
    listed = subprocess.check_output(["git", "ls-files", "-z", *SHIPPED], cwd=ROOT, text=True)
    sources = {
        name.removeprefix("src/") if name.startswith("src/") else f"stackmeter/_bundled/{name}"
        for name in listed.split("\0")[:-1]
    }

    assert sources - held == set()
    assert [name for name in held if "/targets/any/" in name or name.endswith(".pyc")] == []


def test_a_new_project_runs_the_default_comparison(programs, project):
    assert measured(bzt(programs, project, "taurus.yml", env=BLANK_CHARTS)) == {
        (plan, target)
        for plan in ("page", "record", "fibonacci")
        for target in ("express", "aspnet")
    }


def test_a_new_project_runs_its_own_target(programs, project):
    run = bzt(programs, project, "mine.yml")

    assert measured(run) == {("fibonacci", "express"), ("fibonacci", "mine")}


def test_two_urls_are_compared_with_no_project(programs, tmp_path):
    flags = ["--users=2", "--requests=10", "--rounds=1", "--warmup=0", "--name=a", "--name=b"]
    with running_toy() as first, running_toy() as second:
        urls = [f"http://127.0.0.1:{port}/" for port in (first, second)]
        command = [programs / "stackmeter", "run", *urls, *flags, "-o", "run"]
        run = finish(start(command, tmp_path, env=BLANK_CHARTS), tmp_path)

    assert {target for _, target in measured(run)} == {"a", "b"}
