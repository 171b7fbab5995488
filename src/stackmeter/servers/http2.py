"""Ask a server whether it speaks HTTP/2, once it has turned HTTP/1.1 down."""

import ssl

from stackmeter.servers.address import Address

_SETTINGS_FRAME = bytes([0, 0, 0, 4, 0, 0, 0, 0, 0])
_PREFACE = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + _SETTINGS_FRAME
_SECONDS = 2


def wants_http2(address: Address) -> bool:
    """Over TLS, that it does not offer HTTP/1.1 too. Without TLS, only a request can show that."""
    if address.protocol == "https":
        return _agrees_on(address, "h2") and not _agrees_on(address, "http/1.1")
    return _answers_preface(address)


def _agrees_on(address: Address, protocol: str) -> bool:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname, context.verify_mode = False, ssl.CERT_NONE  # nothing is sent over it
    context.set_alpn_protocols([protocol])
    try:
        with (
            address.connect(_SECONDS) as plain,
            context.wrap_socket(plain, server_hostname=address.host.strip("[]")) as secure,
        ):
            return secure.selected_alpn_protocol() == protocol
    except OSError:
        return False


def _answers_preface(address: Address) -> bool:
    try:
        with address.connect(_SECONDS) as plain, plain.makefile("rb") as answer:
            plain.sendall(_PREFACE)
            return answer.read(len(_SETTINGS_FRAME))[3:] == _SETTINGS_FRAME[3:]  # of any length
    except OSError:
        return False
