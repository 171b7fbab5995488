"""A server that takes nothing but HTTP/2 is told from one that only turns a request down."""

import socketserver
import ssl
import threading
from contextlib import contextmanager, suppress

import pytest
import trustme

from stackmeter.generator import Exchange
from stackmeter.measuring.http2 import speaks_only_http2

SETTINGS = bytes([0, 0, 6, 4, 0, 0, 0, 0, 0, 0, 3, 0, 0, 0, 100])
BAD_REQUEST = b"HTTP/1.1 400 Bad Request\r\n\r\n"


@contextmanager
def server(greeting=b"", protocols=()):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    trustme.CA().issue_cert("localhost").configure_cert(tls)
    tls.set_alpn_protocols(protocols)

    def greet(connection, *_):
        with suppress(OSError):
            if protocols:
                tls.wrap_socket(connection, server_side=True).close()
            else:
                connection.recv(100)
                connection.sendall(greeting)

    with socketserver.TCPServer(("127.0.0.1", 0), greet) as running:
        threading.Thread(target=running.serve_forever, args=[0.01], daemon=True).start()
        yield f"http{'s' * bool(protocols)}://127.0.0.1:{running.server_address[1]}/"
        running.shutdown()


def failed(url, status, answer=""):
    return Exchange("a", "GET", url, (), "", status, "", 0, "", False, False, False, answer=answer)


@pytest.mark.parametrize(
    ("serves", "status", "answer", "only"),
    [
        ({"greeting": SETTINGS}, 0, "", True),
        ({"greeting": SETTINGS}, 400, "This endpoint takes HTTP/2 only.", True),
        ({"greeting": SETTINGS}, 400, "No such product.", False),
        ({"greeting": SETTINGS}, 500, "", False),
        ({"greeting": BAD_REQUEST}, 0, "", False),
        ({}, 0, "", False),
        ({"protocols": ["h2"]}, 403, "", True),
        ({"protocols": ["h2", "http/1.1"]}, 403, "", False),
        ({"protocols": ["http/1.1"]}, 0, "", False),
    ],
)
def test_only_a_server_that_takes_http2_and_not_http1_is_named(serves, status, answer, only):
    with server(**serves) as url:
        assert speaks_only_http2([failed(url, status, answer)]) is only
