"""A server that repeats whatever it is told: in its log, and in its failures.

It fails after FAIL_AFTER requests to /next, and keeps what it received in RECEIVED.
"""

import json
import os
import re
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from pathlib import Path

nexts = count(1)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        told = " ".join([self.path, *self.headers.values(), body])
        words = " ".join(re.findall(r"\w+", told))  # with nothing to show what each one is
        print(told, words, sep="\n", flush=True)
        with Path(os.environ.get("RECEIVED", os.devnull)).open("a") as received:
            print(told, file=received)
        fails = self.path.startswith("/next") and next(nexts) > float(
            os.environ.get("FAIL_AFTER", "inf")
        )
        answer = (words if fails else json.dumps({"ticket": os.environ["TICKET"]})).encode()
        self.send_response(*((500, f"Refused {words}") if fails else (200,)))
        self.send_header("Content-Length", str(len(answer)))
        self.end_headers()
        self.wfile.write(answer)

    do_POST = do_GET  # noqa: N815


print(*map(os.environ.get, ("GIVEN", "UNUSED", "INHERITED", "HOOK")), sep="\n", flush=True)
ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
