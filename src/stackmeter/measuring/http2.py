"""Tell whether requests failed because their server takes nothing but HTTP/2."""

import socket
import ssl
from collections.abc import Sequence
from urllib.parse import urlsplit

from stackmeter.generator import Exchange

# What such servers give for HTTP/1.1. With 0, it was no answer that could be read.
_REFUSALS = {0, 400, 403, 421, 426, 505}
_SETTINGS_FRAME = bytes([0, 0, 0, 4, 0, 0, 0, 0, 0])
_PREFACE = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + _SETTINGS_FRAME
_SECONDS = 2


def speaks_only_http2(exchanges: Sequence[Exchange]) -> bool:
    """Asks the target, but only if every request to it was turned down as such a server would."""
    sent = [each for each in exchanges if each.url and not each.kept]
    if not sent or any(each.status not in _REFUSALS or each.success for each in sent):
        return False
    if any("Timeout" in each.problem for each in sent):
        return False
    url = urlsplit(sent[0].url)
    if url.scheme == "https":
        address = (url.hostname or "", url.port or 443)
        return _agrees_on(address, "h2") and not _agrees_on(address, "http/1.1")
    # An answer in HTTP/1.1 shows that the server speaks it, unless that answer says otherwise.
    if any(each.status in (400, 403, 421) and "HTTP/2" not in each.answer for each in sent):
        return False
    return _answers_preface((url.hostname or "", url.port or 80))


def _agrees_on(address: tuple[str, int], protocol: str) -> bool:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE  # nothing is sent over it
    context.set_alpn_protocols([protocol])
    try:
        with (
            socket.create_connection(address, _SECONDS) as plain,
            context.wrap_socket(plain, server_hostname=address[0]) as secure,
        ):
            return secure.selected_alpn_protocol() == protocol
    except OSError:
        return False


def _answers_preface(address: tuple[str, int]) -> bool:
    try:
        with socket.create_connection(address, _SECONDS) as plain, plain.makefile("rb") as answer:
            plain.sendall(_PREFACE)
            return answer.read(len(_SETTINGS_FRAME))[3:] == _SETTINGS_FRAME[3:]  # of any length
    except OSError:
        return False
