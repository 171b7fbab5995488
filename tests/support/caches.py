"""Run the three caches, and speak to each in its own way."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from xml.sax.saxutils import escape

import httpx
from lxml import etree

from stackmeter.config.target import resolve_targets
from stackmeter.servers.address import Ports
from stackmeter.servers.fleet import Fleet
from stackmeter.servers.server import Server
from tests.support.runs import SHORT_LIVED_TARGETS
from tests.support.targets import client_of

CACHES = ["cache-node", "cache-jersey", "cache-axis2"]
SOAP_PATH = "/services/Cache"
SOAP_TYPE = {"Content-Type": "application/soap+xml; charset=UTF-8"}
NO_VALUE = "No value has that key."


def envelope(operation: str, **xml: str) -> str:
    fields = "".join(f"<{name}>{content}</{name}>" for name, content in xml.items())
    return (
        '<s:Envelope xmlns:s="http://www.w3.org/2003/05/soap-envelope"><s:Body>'
        f'<{operation} xmlns="urn:stackmeter:cache">{fields}</{operation}></s:Body></s:Envelope>'
    )


def soap_text(answer: httpx.Response, tag: str) -> str | None:
    return etree.fromstring(answer.content).findtext(f".//{{*}}{tag}")


class RestCache:
    def __init__(self, server: Server) -> None:
        self.server = server
        self.http = client_of(server)

    def put(self, key: str, value: str) -> None:
        assert self.http.put(f"/key/{key}", data={"value": value}).status_code == 204

    def get(self, key: str) -> str | None:
        answer = self.http.get(f"/key/{key}")
        return None if answer.status_code == 404 else answer.json()["value"]

    def delete(self, key: str) -> None:
        assert self.http.delete(f"/key/{key}").status_code == 204


class SoapCache(RestCache):
    def send(self, xml: str) -> httpx.Response:
        return self.http.post(SOAP_PATH, content=xml, headers=SOAP_TYPE)

    def put(self, key: str, value: str) -> None:
        answer = self.send(envelope("putValue", key=key, value=escape(value)))
        assert soap_text(answer, "return") == "true", answer.text

    def get(self, key: str) -> str | None:
        answer = self.send(envelope("getValue", key=key))
        if answer.is_error:
            assert soap_text(answer, "Text") == NO_VALUE
        return soap_text(answer, "return")

    def delete(self, key: str) -> None:
        assert soap_text(self.send(envelope("deleteValue", key=key)), "return") == "true"


@contextmanager
def running_caches(
    folder: Path, env_of: Callable[[str, dict[str, str]], dict[str, str]]
) -> Iterator[dict[str, RestCache]]:
    """`env_of` is given a cache's name and the URLs that all three will have."""
    free = Ports()
    ports = {name: free.take() for name in CACHES}
    urls = {name: f"https://127.0.0.1:{port}" for name, port in ports.items()}
    entries = [{"use": name, "env": SHORT_LIVED_TARGETS | env_of(name, urls)} for name in CACHES]
    targets = resolve_targets(entries, folder)
    with Fleet(targets, folder) as fleet, ExitStack() as clients:
        fleet.prepare()
        caches = {}
        for target in targets:
            kind = SoapCache if target.properties["interface"] == "soap" else RestCache
            caches[target.name] = kind(fleet.start(target, ports[target.name]))
            clients.callback(caches[target.name].http.close)
        yield caches
