"""How the time to import a description grows with its size: python -m benchmarks.importing"""

import tempfile
import time
from pathlib import Path

from stackmeter.importing.choices import Choices
from stackmeter.importing.requests import Imported
from stackmeter.importing.sources import read_source
from stackmeter.importing.taurus_file import taurus_file

OPERATIONS = (125, 250, 500, 1000)
REPEATS = 3


def write_description(folder: Path, operations: int) -> Path:
    """Each operation has four files: its path, itself, a parameter and that one's schema."""
    for n in range(operations):
        files = {
            "path": f"get:\n  $ref: get{n}.yaml\n",
            "get": f"parameters:\n- $ref: id{n}.yaml\nresponses:\n  200:\n    description: ok\n",
            "id": f"name: id\nin: path\nschema:\n  $ref: schema{n}.yaml\n",
            "schema": f"type: integer\nexample: {n}\n",
        }
        for name, text in files.items():
            (folder / f"{name}{n}.yaml").write_text(text)
    paths = "".join(f"  /things{n}/{{id}}:\n    $ref: path{n}.yaml\n" for n in range(operations))
    (root := folder / "api.yaml").write_text(f"openapi: 3.0.3\npaths:\n{paths}")
    return root


def seconds_to_import(root: Path, operations: int) -> float:
    """Of CPU, which other work on the machine changes least."""
    began = time.process_time()
    source = read_source(root, Choices())
    taurus_file(source, "api", root.parent)
    if not isinstance(source, Imported) or len(source.requests) != operations:
        raise SystemExit("Some operations were left out.")
    return time.process_time() - began


def main() -> None:
    first = None
    print("operations  files  seconds  time for each, as a ratio to the first row's")
    for operations in OPERATIONS:
        with tempfile.TemporaryDirectory() as folder:
            root = write_description(Path(folder), operations)
            seconds = min(seconds_to_import(root, operations) for _ in range(REPEATS))
        first = first or seconds / operations
        ratio = seconds / operations / first
        print(f"{operations:10}  {4 * operations + 1:5}  {seconds:7.2f}  {ratio:.2f}")


if __name__ == "__main__":
    main()
