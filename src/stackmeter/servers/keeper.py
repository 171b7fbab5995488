"""A program that runs one command and sees to it that none of its processes is left.

It reads its orders as a line of JSON and answers with the pid. It stops the whole process
tree when its standard input closes, which also happens when the driver is killed outright.
A tree with a stop signal of its own is first asked with that, and given time to write its files.
"""

import contextlib
import ctypes
import json
import os
import re
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path

import psutil

_PR_SET_CHILD_SUBREAPER = 36
_GRACE_SECONDS = 3


def main() -> int:
    line = sys.stdin.readline()
    if not line:
        return 1
    orders = json.loads(line)
    if sys.platform == "linux":
        # Orphans become our children, so even a process that starts a new session is found.
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        if orders["cpus"]:
            os.sched_setaffinity(0, orders["cpus"])
    # The driver decides when a command stops. Unlike SIG_IGN, a handler is not inherited.
    stop_signal = signal.Signals[orders["stop_signal"] or "SIGTERM"]
    for number in (signal.SIGINT, signal.SIGTERM, stop_signal):
        signal.signal(number, lambda *_: None)
    try:
        command = subprocess.Popen(
            orders["argv"],
            cwd=orders["cwd"],
            env=orders["env"],
            stdin=subprocess.DEVNULL,
            stdout=sys.stderr,
            start_new_session=True,
        )
    except OSError as error:
        print(f"Cannot run {error.filename}: {error.strerror}", file=sys.stderr)
        return 127
    try:
        os.write(sys.stdout.fileno(), f"{command.pid}\n".encode())
        _wait_for_either(command.wait, lambda: os.read(sys.stdin.fileno(), 1))
        if orders["stop_signal"]:
            _ask_to_stop(stop_signal, orders["stop_seconds"])
    finally:
        _stop_tree(command.pid)
    status = command.wait()
    return status if status >= 0 else 128 - status


def _wait_for_either(*waits: Callable[[], object]) -> None:
    over = threading.Event()

    def watch(wait: Callable[[], object]) -> None:
        wait()
        over.set()

    for wait in waits:
        threading.Thread(target=watch, args=(wait,), daemon=True).start()
    over.wait()


def ignores(pid: int, number: int) -> bool:
    with contextlib.suppress(OSError):
        status = Path(f"/proc/{pid}/status").read_bytes()
        if ignored := re.search(rb"^SigIgn:\s+(\w+)$", status, re.MULTILINE):
            return bool(int(ignored[1], 16) >> (number - 1) & 1)
    return False


def _ask_to_stop(stop_signal: signal.Signals, seconds: float) -> None:
    """Every process hears it, as with Ctrl-C, since a shell or npm may not pass it on."""
    asked = [process for process in _living() if not ignores(process.pid, stop_signal)]
    for process in asked:
        with contextlib.suppress(psutil.Error):
            process.send_signal(stop_signal)
            process.resume()
    patience = time.monotonic() + seconds
    while any(process in asked for process in _living()):
        if time.monotonic() > patience:
            print(f"Still running {seconds:g} s after {stop_signal.name}.", file=sys.stderr)
            return
        time.sleep(0.02)


def _stop_tree(group: int) -> None:
    patience = time.monotonic() + _GRACE_SECONDS
    for process in _living():
        with contextlib.suppress(psutil.Error):
            process.terminate()
            process.resume()  # a stopped process would not hear it
    while (living := _living()) and time.monotonic() < patience + _GRACE_SECONDS:
        if time.monotonic() > patience:
            for process in living:
                with contextlib.suppress(psutil.Error):
                    process.kill()
        time.sleep(0.02)
    if sys.platform != "linux":
        # Orphans are out of sight here, but most are still in the command's group.
        with contextlib.suppress(OSError):
            os.killpg(group, signal.SIGKILL)


def _living() -> list[psutil.Process]:
    living = []
    for process in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.Error):
            # A process whose first thread has ended reads as a zombie while the others run on.
            if process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1:
                living.append(process)
    return living


if __name__ == "__main__":
    sys.exit(main())
