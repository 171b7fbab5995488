"""Every bundled target gives the same answer on every route that it declares."""

import csv
import hashlib
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from http.client import HTTPConnection, HTTPResponse
from pathlib import Path

import lxml.html
import pytest

from stackmeter.bundled import bundled
from stackmeter.config.target import resolve_targets
from stackmeter.measuring.machine import allow_connections
from tests.support.targets import declared_routes, environment_of, serving

pytestmark = pytest.mark.integration

JSON = "application/json"
HTML = "text/html; charset=utf-8"
LARGEST = {"records": 2**31 - 1, "table": 1000, "fibonacci": 40, "delay": 10_000, "primes": 100_000}
MALFORMED = ["-1", "abc", "1.5", "1e1", "0x5", "+5", "%205", "%20", "5%0A", "٣", "9" * 30]
MALFORMED += ["00000000001", "1%20OR%201=1"]


def targets_of(route):
    return pytest.mark.parametrize("target", serving(route))


def answer(response, status, content_type):
    assert response.status_code == status, response.text[:500]
    # Servers differ in the case and spacing of a media type, which mean nothing.
    given = response.headers["content-type"].lower().replace(" ", "")
    # JSON is always UTF-8, so frameworks differ in whether they say so.
    assert given.replace("json;charset=utf-8", "json") == content_type.replace(" ", "")
    return response


def test_every_bundled_folder_declares_routes_or_is_needed_by_one_that_does(tmp_path):
    targets = resolve_targets(serving("health"), tmp_path)
    covered = {name for target in targets for name in (target.name, *target.needs)}
    assert covered == set(declared_routes()) - {"postgres"}  # which only users' own targets need


@targets_of("health")
def test_health_answers_200(http):
    assert http.get("/health").status_code == 200


@targets_of("health")
def test_every_declared_version_can_be_read(fleet, target, tmp_path):
    versions = fleet.versions(resolve_targets([target], tmp_path)[0])
    assert versions
    assert all(any(letter.isdigit() for letter in version) for version in versions.values())


@targets_of("page")
def test_the_page_is_the_bundled_file(http):
    page = answer(http.get("/page"), 200, HTML)
    assert page.content == bundled("data", "page.html").read_bytes()


@targets_of("records")
def test_a_record_is_its_row_with_any_script_intact(http):
    first = answer(http.get("/records/1"), 200, JSON).json()
    assert list(first) == ["id", "code", "name", "city", "quantity"]
    assert first | {"code": None} == {
        "id": 1,
        "code": None,
        "name": "Crème brûlée",
        "city": "Zürich",
        "quantity": 919,
    }
    other = http.get("/records/48").json()
    assert (other["name"], other["city"]) == ("Green tea 🍵", "東京")


@targets_of("records")
def test_more_users_than_pooled_connections_each_get_their_own_record(started, target):
    with bundled("data", "record-ids.csv").open(encoding="utf-8") as file:
        feed = list(csv.DictReader(file))
    assert sorted(int(row["id"]) for row in feed) == list(range(1, 10_001))
    address = started(target).address

    def fetch(row):  # over a connection of its own, since threads can lose one in httpx's pool
        with closing(HTTPConnection(address.host, address.port, timeout=60)) as line:
            line.request("GET", f"/records/{row['id']}")
            return line.getresponse().read().decode()

    with ThreadPoolExecutor(50) as users:
        bodies = users.map(fetch, feed[::50])
    for row, body in zip(feed[::50], bodies, strict=True):
        assert body.startswith(f'{{"id":{row["id"]},"code":"{row["code"]}"')


@targets_of("records")
def test_an_absent_record_is_404(http):
    assert http.get("/records/10000").status_code == 200
    for absent in (0, 10_001, LARGEST["records"]):
        assert answer(http.get(f"/records/{absent}"), 404, JSON).json()["error"]


@targets_of("json")
def test_json_is_one_small_object(http):
    assert answer(http.get("/json"), 200, JSON).text == '{"message":"Hello, World!"}'


def table_of(http, rows):
    page = lxml.html.fromstring(answer(http.get(f"/table/{rows}"), 200, HTML).text)
    assert page.findtext(".//caption") == f"{rows} records"
    assert page.xpath("//th/text()") == ["Id", "Code", "Name", "City", "Quantity"]
    return [[cell.text_content() for cell in row] for row in page.xpath("//tr[td]")]


@targets_of("table")
def test_the_table_has_the_first_records_in_the_order_of_their_codes(http):
    for rows in (0, 1, 20, LARGEST["table"]):
        codes = {n: hashlib.sha256(b"record-%d" % n).hexdigest()[:12] for n in range(1, rows + 1)}
        expected = [[str(n), codes[n]] for n in sorted(codes, key=codes.get)]
        assert [row[:2] for row in table_of(http, rows)] == expected


@targets_of("table")
def test_the_table_shows_each_record_as_text(http):
    for row in table_of(http, 11):  # every name and every city
        assert row == [str(value) for value in http.get(f"/records/{row[0]}").json().values()]
    assert "<td>Fish &amp; &lt;chips&gt;</td>" in http.get("/table/3").text


@targets_of("json")
def test_1000_users_are_served_at_once_and_keep_their_connections(started, target):
    allow_connections(1000)
    host, port = started(target).address.host, started(target).address.port
    with ExitStack() as stack:
        lines = [
            stack.enter_context(socket.create_connection((host, port), 60)) for _ in range(1000)
        ]
        for _ in range(1 if target == "slim" else 2):  # its notes say why Apache closes them
            for line in lines:
                line.sendall(f"GET /health HTTP/1.1\r\nHost: {host}\r\n\r\n".encode())
            for line in lines:
                with HTTPResponse(line) as response:
                    response.begin()
                    assert (response.status, response.read()) == (200, b'{"status":"ok"}')
                if response.will_close:
                    line.close()


@targets_of("fibonacci")
def test_fibonacci_gives_the_nth_term(http):
    for n, value in {0: 0, 1: 1, 2: 1, 20: 6765, 25: 75025}.items():
        assert answer(http.get(f"/fibonacci/{n}"), 200, JSON).text == f'{{"n":{n},"value":{value}}}'


@targets_of("delay")
def test_delay_answers_no_sooner_than_asked(http):
    assert http.get("/delay/0").text == '{"ms":0}'
    began = time.monotonic()
    assert answer(http.get("/delay/100"), 200, JSON).text == '{"ms":100}'
    assert time.monotonic() - began > 0.09


@targets_of("primes")
def test_primes_include_the_limit(http):
    for limit, primes in {0: "[]", 1: "[]", 2: "[2]", 9: "[2,3,5,7]", 11: "[2,3,5,7,11]"}.items():
        assert answer(http.get(f"/primes/{limit}"), 200, JSON).text == primes
    primes = http.get("/primes/5000").json()
    assert (len(primes), primes[-1]) == (669, 4999)


@targets_of("file")
def test_the_file_is_the_generated_one(http, started, target):
    content = answer(http.get("/file"), 200, "text/plain; charset=utf-8").content
    assert content == Path(environment_of(started(target))["LARGE_FILE"]).read_bytes()
    assert content.startswith(b"1\t134364\n2\t847433\n")
    assert content.count(b"\n") == content.count(b"\t") == 500_000


@pytest.mark.parametrize(("route", "target"), [(r, t) for r in LARGEST for t in serving(r)])
def test_a_bad_parameter_is_400_with_a_message(http, route):
    for parameter in [*MALFORMED, LARGEST[route] + 1]:
        response = http.get(f"/{route}/{parameter}")
        assert response.status_code == 400, parameter
        assert answer(response, 400, JSON).json()["error"]


@pytest.mark.parametrize(
    ("path", "target"),
    [
        (p, t)
        for p in ("page", "file", "json", "records/1", "table/5", "fibonacci/5")
        for t in serving(p.split("/")[0])
    ],
)
def test_no_answer_offers_a_shortcut_for_the_next_request(http, path):
    headers = http.get(f"/{path}").headers
    assert not {"etag", "last-modified", "content-encoding"} & set(headers)
