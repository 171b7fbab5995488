"""The three caches answer alike. Here each passes its changes to the next, in a ring."""

import gzip
import socket
import ssl

import pytest
from lxml import etree

from tests.support.caches import (
    CACHES,
    NO_VALUE,
    SOAP_PATH,
    SOAP_TYPE,
    envelope,
    running_caches,
    soap_text,
)
from tests.support.targets import environment_of

pytestmark = pytest.mark.integration

NEXT = dict(zip(CACHES, [*CACHES[1:], CACHES[0]], strict=True))
MAX_BODY_BYTES = 65_536
MAX_VALUE_BYTES = 16_384
AWKWARD_TEXT = 'Crème <b> & "100%" + 猫 🐈=\n'
FORM_TYPE = {"Content-Type": "application/x-www-form-urlencoded"}


@pytest.fixture(scope="module")
def ring(tmp_path_factory):
    with socket.socket() as absent:
        absent.bind(("127.0.0.1", 0))  # and never listens
        absent_peer = f"https://127.0.0.1:{absent.getsockname()[1]}"
        with running_caches(
            tmp_path_factory.mktemp("ring"),
            lambda name, urls: {"PEERS": f"{absent_peer}, {urls[NEXT[name]]}"},
        ) as caches:
            yield caches


@pytest.fixture(params=CACHES)
def cache(request, ring):
    return ring[request.param]


@pytest.fixture
def soap(ring):
    return ring["cache-axis2"]


def assert_refused(answer, status):
    assert answer.status_code == status
    assert answer.headers["Content-Type"].startswith("application/json")
    assert answer.json()["error"]


@pytest.mark.parametrize("value", ["test111", AWKWARD_TEXT, ""])
def test_a_value_is_read_back_until_it_is_deleted(cache, value):
    cache.put("111", "an earlier value")
    cache.put("111", value)
    assert cache.get("111") == value
    cache.delete("111")
    assert cache.get("111") is None


def test_rest_answers_are_the_same_to_the_byte(cache):
    assert cache.http.put("/key/same", data={"value": "é"}).status_code == 204
    found = cache.http.get("/key/same")
    assert found.headers["Content-Type"].replace(" ", "") == "application/json;charset=utf-8"
    assert found.content == '{"key":"same","value":"é"}'.encode()
    assert cache.http.delete("/key/same").status_code == 204
    assert cache.http.delete("/key/same").status_code == 204
    missing = cache.http.get("/key/same")
    assert (missing.status_code, missing.json()) == (404, {"error": NO_VALUE})


def test_changes_reach_a_peer_though_another_is_away(cache, ring):
    peer = ring[NEXT[cache.server.name]]
    cache.put("shared", AWKWARD_TEXT)
    assert peer.get("shared") == AWKWARD_TEXT
    cache.delete("shared")
    assert peer.get("shared") is None


def test_a_change_from_a_peer_is_not_passed_on_again(cache, ring):
    peers_peer = ring[NEXT[NEXT[cache.server.name]]]
    peers_peer.put("once", "its own")
    cache.put("once", "new")
    cache.delete("once")
    assert peers_peer.get("once") == "its own"


def test_the_longest_value_reaches_a_peer(cache, ring):
    longest = "é" * (MAX_VALUE_BYTES // 2)
    cache.put("long", longest)
    assert ring[NEXT[cache.server.name]].get("long") == longest


@pytest.mark.parametrize("auth", [None, ("stackmeter", "wrong")])
def test_a_stranger_gets_401_and_changes_nothing(cache, auth):
    cache.put("guarded", "kept")
    for method, path in [
        *((method, "/key/guarded") for method in ("GET", "PUT", "DELETE")),
        ("POST", SOAP_PATH),
        ("GET", f"{SOAP_PATH}?wsdl"),
    ]:
        answer = cache.http.request(method, path, auth=auth)
        assert_refused(answer, 401)
        assert answer.headers["WWW-Authenticate"].startswith("Basic ")
    assert cache.get("guarded") == "kept"


@pytest.mark.parametrize(
    ("key", "form"),
    [
        ("k" * 129, "value=1"),
        ("a%20b", "value=1"),
        ("111", "other=1"),
        ("111", "value=" + "x" * (MAX_VALUE_BYTES + 1)),
    ],
    ids=["long key", "space in key", "no value", "long value"],
)
def test_a_bad_key_or_value_gets_400(cache, key, form):
    assert_refused(cache.http.put(f"/key/{key}", content=form, headers=FORM_TYPE), 400)


def test_a_body_is_taken_up_to_the_limit_and_no_further(cache):
    form = "value=1&padding=".ljust(MAX_BODY_BYTES, "x")
    assert cache.http.put("/key/big", content=form, headers=FORM_TYPE).status_code == 204
    assert_refused(cache.http.put("/key/big", content=form + "x", headers=FORM_TYPE), 413)


def test_a_body_cannot_hide_its_size(cache):
    chunked = cache.http.put("/key/big", content=iter([b"value=1"]), headers=FORM_TYPE)
    assert_refused(chunked, 411)
    zipped = FORM_TYPE | {"Content-Encoding": "gzip"}
    assert_refused(
        cache.http.put("/key/big", content=gzip.compress(b"value=1"), headers=zipped), 411
    )


def test_every_cache_agrees_on_the_same_tls_settings(cache):
    def handshake(context):
        with context.wrap_socket(
            cache.server.address.connect(60), server_hostname="localhost"
        ) as tls:
            return tls.version(), tls.cipher()[0]

    authority = environment_of(cache.server)["TLS_CA_FILE"]
    usual, older, other_curve = (ssl.create_default_context(cafile=authority) for _ in "123")
    assert handshake(usual) == ("TLSv1.3", "TLS_AES_128_GCM_SHA256")
    older.maximum_version = ssl.TLSVersion.TLSv1_2
    other_curve.set_ecdh_curve("prime256v1")
    for refused in (older, other_curve):
        with pytest.raises((ssl.SSLError, ConnectionError)):
            handshake(refused)


def test_the_wsdl_offers_three_operations_by_soap_1_2(soap):
    wsdl = etree.fromstring(soap.http.get(f"{SOAP_PATH}?wsdl").content)
    operations = {each.get("name") for each in wsdl.iterfind("{*}portType/{*}operation")}
    assert operations == {"putValue", "getValue", "deleteValue"}
    [address] = wsdl.iterfind("{*}service/{*}port/{*}address")
    assert address.tag == "{http://schemas.xmlsoap.org/wsdl/soap12/}address"
    assert address.get("location").startswith(soap.server.address.url)
    xml = envelope("deleteValue", key="111")
    answer = soap.http.post(address.get("location"), content=xml, headers=SOAP_TYPE)
    assert soap_text(answer, "return") == "true"


def test_soap_answers_a_bad_key_with_a_senders_fault(soap):
    answer = soap.send(envelope("putValue", key="a b", value="1"))
    assert answer.is_error
    assert soap_text(answer, "Value").endswith(":Sender")
    assert soap_text(answer, "Text").startswith("A key is")


def test_soap_has_the_same_limit_on_the_body(soap):
    assert_refused(soap.send(envelope("getValue", key="111").ljust(MAX_BODY_BYTES + 1)), 413)


@pytest.mark.parametrize("content_type", ["application/soap+xml", "text/xml"])
@pytest.mark.parametrize("definition", ['"expanded"', 'SYSTEM "{file}"'])
def test_soap_expands_no_entities(soap, tmp_path, definition, content_type):
    file = tmp_path / "entity.txt"
    file.write_text("expanded")
    doctype = f"<!DOCTYPE s:Envelope [<!ENTITY e {definition.format(file=file.as_uri())}>]>"
    xml = doctype + envelope("putValue", key="entity", value="&e;")
    answer = soap.http.post(SOAP_PATH, content=xml, headers={"Content-Type": content_type})
    assert answer.is_error
    assert "expanded" not in answer.text
    assert soap.get("entity") is None
