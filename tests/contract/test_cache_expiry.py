"""Values expire. A slow machine only makes them last longer, which no check here minds."""

import time

import pytest

from tests.support.caches import CACHES, running_caches

pytestmark = pytest.mark.integration

EXPIRY_SECONDS = 1


@pytest.fixture(scope="module")
def caches(tmp_path_factory):
    env = {"EXPIRY_MS": str(EXPIRY_SECONDS * 1000)}
    with running_caches(tmp_path_factory.mktemp("expiry"), lambda *_: env) as running:
        yield running


@pytest.mark.parametrize("name", CACHES)
def test_a_value_expires_counting_from_its_last_put(caches, name):
    cache = caches[name]
    cache.put("111", "first")
    time.sleep(EXPIRY_SECONDS / 2)
    last_put = time.monotonic()
    cache.put("111", "second")
    while cache.get("111") is not None:
        assert time.monotonic() - last_put < 30, "the value never expired"
        time.sleep(0.1)
    assert time.monotonic() - last_put > EXPIRY_SECONDS * 0.9
