from pathlib import Path

import pytest


@pytest.fixture
def empty_cache(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    cache = tmp_path / "the cäche"
    monkeypatch.setenv("STACKMETER_CACHE", str(cache))
    return cache
