"""Find the plans, targets and data that ship with stackmeter."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent


def bundled(*parts: str) -> Path:
    """A bundled path such as `bundled("plans")`, from a wheel or from a checkout."""
    in_wheel = _PACKAGE / "_bundled"
    root = in_wheel if in_wheel.is_dir() else _PACKAGE.parents[1]
    return root.joinpath(*parts)
