"""Notice this user's other runs on the machine, however little CPU they take."""

import platform
import secrets
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import platformdirs
from filelock import FileLock, Timeout


@contextmanager
def presence() -> Iterator[Path]:
    """Hold a lock that other runs can see. Where it cannot be written, the run goes unseen."""
    # Several machines may share one home folder.
    runs = platformdirs.user_state_path("stackmeter") / f"runs-on-{platform.node()}"
    own = runs / f"{secrets.token_hex(8)}.lock"
    with ExitStack() as stack:
        with suppress(OSError):
            own.parent.mkdir(parents=True, exist_ok=True)
            stack.enter_context(FileLock(own))
            stack.callback(own.unlink, missing_ok=True)
        yield own


def has_neighbour(own: Path) -> bool:
    with suppress(OSError):
        for other in set(own.parent.glob("*.lock")) - {own}:
            try:
                with FileLock(other, blocking=False):
                    other.unlink(missing_ok=True)  # left by a run that was killed
            except Timeout:
                return True
    return False
