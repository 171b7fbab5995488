"""Keep a second run out of a folder while one is writing to it."""

from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from stackmeter.errors import StackmeterError
from stackmeter.store.run_folder import RunFolder


@contextmanager
def locked(folder: RunFolder) -> Iterator[None]:
    """The system lets go of the lock when its process ends, so a killed run leaves none."""
    lock = FileLock(folder.lock_file)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise StackmeterError(
            f"A run is still going in {folder.path}. Wait for it to end, or stop it."
        ) from None
    try:
        yield
    finally:
        folder.lock_file.unlink(missing_ok=True)
        lock.release()
