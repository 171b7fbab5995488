"""A program that starts a server's command, and later turns into a profiler if it is told to.

Many kernels let a process read only its own descendants. A profiler that takes this one's place is
the server's parent, though it begins only once the server is warm.
"""

import json
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

ADDITIONS, ORDERS, OUTPUT = "additions.json", "orders", "profiler.log"


def main(folder: Path, command: list[str]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Not `os.environ`, to which Python adds a locale.
    entries = os.fsdecode(Path("/proc/self/environ").read_bytes()).split("\0")
    env = dict(entry.split("=", 1) for entry in entries if "=" in entry)
    for name, (value, is_list) in json.loads((folder / ADDITIONS).read_bytes()).items():
        env[name] = f"{env[name]} {value}" if is_list and name in env else value
    server = subprocess.Popen(command, env=env)
    threading.Thread(target=_end_with, args=(server,), daemon=True).start()
    orders = json.loads((folder / ORDERS).read_bytes())  # a pipe, so this waits
    os.sched_setaffinity(0, orders["cpus"])
    with (folder / OUTPUT).open("wb") as output:
        os.dup2(output.fileno(), sys.stdout.fileno())
        os.dup2(output.fileno(), sys.stderr.fileno())
    os.execv(orders["argv"][0], orders["argv"])


def _end_with(server: "subprocess.Popen[bytes]") -> None:
    status = server.wait()
    os._exit(status if status >= 0 else 128 - status)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
