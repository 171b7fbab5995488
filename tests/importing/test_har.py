"""A recording's requests are sent as they were recorded, or named."""

import base64

import pytest

from tests.support.recordings import entry, har
from tests.support.sources import notes_of, read, urls_of

FORM = "application/x-www-form-urlencoded"
PARTS = "multipart/form-data; boundary=B"
FIELD = '--B\r\nContent-Disposition: form-data; name="a"\r\n\r\n1\r\n'
FILE = '--B\r\nContent-Disposition: form-data; name="f"; filename="f.txt"\r\n'
FILE += "Content-Type: text/plain\r\n\r\n{}\r\n--B--\r\n"


def posting(posted, headers=None, **more):
    post = entry("http://shop.test/post", "POST", headers)
    post["request"] |= more | ({"postData": posted} if posted else {})
    return read(har(entry("http://shop.test/"), post))


@pytest.mark.parametrize(
    ("posted", "length", "body"),
    [
        ({"text": "tea 🍵"}, 8, "tea 🍵"),
        ({"text": base64.b64encode(b"\xff\0").decode(), "encoding": "base64"}, 2, b"\xff\0"),
        ({"text": "\xff\0"}, 2, b"\xff\0"),
        ({"mimeType": PARTS, "text": FIELD + FILE.format("x")}, None, FIELD + FILE.format("x")),
        ({"mimeType": PARTS, "params": [{"name": "a", "value": "1"}]}, None, FIELD + "--B--\r\n"),
        ({"mimeType": FORM, "params": [{"name": "a", "value": "1+1"}]}, 7, "a=1%2B1"),
        ({"mimeType": FORM, "params": [{"name": "a", "value": "1+1"}]}, 5, "a=1+1"),
        (None, 0, None),
    ],
)
def test_a_body_is_sent_as_it_was_recorded(posted, length, body):
    imported = posting(posted, None if length is None else {"Content-Length": str(length)})
    assert (imported.requests[1].body, imported.left_out) == (body, 0)
    assert "another length" not in notes_of(imported)


@pytest.mark.parametrize(
    ("posted", "headers", "more"),
    [
        (None, {"Content-Length": "21"}, {}),
        (None, None, {"bodySize": 21}),
        ({"mimeType": FORM}, None, {}),
        ({"mimeType": FORM, "text": ""}, {"Transfer-Encoding": "chunked"}, {}),
        ({"mimeType": PARTS, "text": FILE.format("")}, {"Content-Length": "999"}, {}),
        ({"mimeType": PARTS, "params": [{"name": "f", "fileName": "f.png"}]}, None, {}),
        ({"text": "\ufffdPNG"}, {"Content-Length": "4"}, {}),
        ({"text": "unpacked"}, {"Content-Encoding": "gzip", "Content-Length": "28"}, {}),
    ],
)
def test_a_body_that_the_recording_lacks_is_named(posted, headers, more):
    imported = posting(posted, headers, **more)
    assert urls_of(imported) == ["/"]
    assert "Left out POST /post. The recording lacks the body" in notes_of(imported)


def test_an_edited_body_is_sent_with_a_note():
    imported = posting({"text": "edited"}, {"Content-Length": "99"})
    assert imported.requests[1].body == "edited"
    assert "had another length, by: POST /post" in notes_of(imported)


def test_every_entry_is_sent_or_counted_as_left_out():
    entries = [
        entry("http://shop.test:443", "CONNECT"),
        entry("shop.test:443", "CONNECT"),
        entry("wss://shop.test/live", status=101),
        entry("data:image/png;base64,AAAA"),
        entry("https://shop.test/", headers={"If-None-Match": "x", "Sec-Fetch-Site": "none"}),
        entry("https://shop.test/a", "OPTIONS", {"Access-Control-Request-Method": "PUT"}),
        entry("https://shop.test/blocked", status=0),
    ]
    imported = read(har(*entries))
    assert (imported.requests[0].headers, imported.left_out) == ([("Sec-Fetch-Site", "none")], 6)
    for words in ("CONNECT", "wss:", "data:", "If-None-Match", "OPTIONS /a", "GET /blocked"):
        assert words in notes_of(imported)


def test_a_recording_that_chrome_stripped_of_its_cookies_is_named():
    for headers, named in ((None, True), ({"Cookie": "a=b"}, False)):
        recording = har(entry("https://shop.test/account", headers=headers))
        recording["log"]["creator"] = {"name": "WebInspector"}
        assert ("with sensitive data" in notes_of(read(recording))) is named


def test_an_answer_from_the_cache_is_expected_whole():
    assert read(har(entry("https://shop.test/", status=304))).requests[0].recorded_status == 200
