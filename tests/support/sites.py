"""Servers in the test's own process, which keep every request as it came on the wire."""

import socketserver
import ssl
import threading
import time
import uuid
from collections import Counter
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from http.server import ThreadingHTTPServer
from urllib.parse import parse_qs, unquote

import trustme

_ZSTD_OF_FINE_40_TIMES = bytes.fromhex("28b52ffd20a05d00002066696e65010099294704")


@dataclass
class Seen:
    method: str
    target: str  # the path and query
    headers: list[tuple[str, str]]
    body: bytes

    @property
    def path(self):
        return self.target.partition("?")[0]

    def all(self, name):
        return [value for key, value in self.headers if key.lower() == name.lower()]


class _Handler(socketserver.StreamRequestHandler):
    """The end of a path chooses the answer."""

    disable_nagle_algorithm = True

    def handle(self):
        self.server.connections += 1
        with suppress(OSError, ValueError):
            while self.rfile.peek(1)[:1].isalpha() and self._answer(self._read()):
                pass
            if self.rfile.peek(1):  # such as the start of TLS
                self.wfile.write(b"HTTP/1.1 400 Bad Request\r\nContent-Length: 0\r\n\r\n")

    def _read(self):
        method, target, _ = self.rfile.readline().decode().split(" ")
        lines = iter(
            lambda: self.rfile.readline().decode(errors="surrogateescape").rstrip("\r\n"), ""
        )
        headers = [(name, value.strip()) for name, _, value in (x.partition(":") for x in lines)]
        seen = Seen(method, target, headers, b"")
        seen.body = self.rfile.read(int(next(iter(seen.all("Content-Length")), 0)))
        self.server.seen.append(seen)
        return seen

    def _answer(self, seen):
        status, more, body = 200, "", "fine"
        others = parse_qs(seen.target.partition("?")[2]).get("to", [])
        match seen.path.rpartition("/")[2]:
            case "redirect" | "307" | "308" as end:
                status = int(end.replace("redirect", "302"))
                more = f"Location: {unquote(others[0])}\r\n"
            case "secure":
                more = "Set-Cookie: guarded=yes; Path=/; Secure\r\n"
            case "zstd":
                body, more = _ZSTD_OF_FINE_40_TIMES.decode("latin-1"), "Content-Encoding: zstd\r\n"
            case "page":
                body = "".join(f'<img src="{each}">' for each in others)
            case "refuse":
                status, body = 401, '{"error": "who are you?"}'
            case "token":
                body = f'{{"token": "{uuid.uuid4().hex}1"}}'
                more = "Set-Cookie: session=fresh; Path=/\r\n"
            case "name":
                body = f'{{"served by": "{self.server.name}"}}'
            case "endless":
                self.wfile.write(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n")
                while True:
                    self.wfile.write(b"1\r\nx\r\n")
                    time.sleep(0.02)
        head = f"HTTP/1.1 {status} Said\r\n{more}Content-Type: text/html\r\n"
        sent = "" if seen.method == "HEAD" else body
        self.wfile.write(f"{head}Content-Length: {len(body)}\r\n\r\n{sent}".encode("latin-1"))
        return "close" not in seen.all("Connection")


class Site(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 256
    _tls = None

    def __init__(self, name):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.name, self.seen, self.connections = name, [], 0
        self.port = self.server_address[1]
        self.address = f"127.0.0.1:{self.port}"
        self.url = f"http://{self.address}"

    def require_server_name(self):
        """Speak TLS, and only to a client that names the host."""
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        trustme.CA().issue_cert("localhost").configure_cert(context)
        context.sni_callback = lambda _, name, __: (
            None if name == "localhost" else ssl.ALERT_DESCRIPTION_UNRECOGNIZED_NAME
        )
        self._tls, self.url = context, f"https://localhost:{self.port}"

    def finish_request(self, request, client_address):
        with suppress(ssl.SSLError):
            secure = self._tls and self._tls.wrap_socket(request, server_side=True)
            with secure or nullcontext(request) as connection:
                super().finish_request(connection, client_address)

    def at(self, prefix):
        return [each for each in self.seen if each.path.startswith(prefix)]

    def counts(self, prefix=""):
        return Counter(each.path for each in self.at(prefix))


@contextmanager
def running(server):
    threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
    try:
        yield server
    finally:
        server.shutdown()
        server.server_close()


def serving(handler):
    """For a test that writes its own answers. The server's `url` says where it listens."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), handler)
    server.url = f"http://127.0.0.1:{server.server_port}"
    return running(server)


@contextmanager
def sites(*names):
    with ExitStack() as stack:
        yield [stack.enter_context(running(Site(name))) for name in names]
