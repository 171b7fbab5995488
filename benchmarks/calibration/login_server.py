"""A server with sessions of its own, which logs what each request was to it.

PORT        where to listen, on loopback
LOGS        a prefix for its log's path, to which it adds its process id
"""

import json
import os
import secrets
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

WORK_SECONDS = 0.01  # only for a user who is logged in, so that a refusal is the quicker answer

sessions: set[str] = set()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = 65536

    def do_GET(self) -> None:
        cookie = self.headers.get("Cookie", "").removeprefix("sid=")
        session = self.headers.get("Authorization") or cookie
        if session and session not in sessions:
            self._answer("foreign", 302, {"Location": "/form"})
        elif self.path == "/login":
            sessions.add(token := secrets.token_hex(8))
            self._answer("login", 200, {"Set-Cookie": f"sid={token}; Path=/"}, token)
        elif self.path != "/account":
            self._answer("other", 200, {})
        elif session:
            time.sleep(WORK_SECONDS)
            self._answer("served", 200, {})
        else:
            self._answer("anonymous", 302, {"Location": "/form"})

    def _answer(self, event: str, status: int, headers: dict[str, str], token: str = "") -> None:
        with Path(f"{os.environ['LOGS']}-{os.getpid()}.log").open("a") as log:
            print(event, file=log)
        body = json.dumps({"token": token}).encode()
        self.send_response(status)
        for name, value in (headers | {"Content-Length": str(len(body))}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


if __name__ == "__main__":
    ThreadingHTTPServer.request_queue_size = 512
    ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
