"""One real JMeter test, saved as CSV and as XML at once."""

import subprocess
from http.server import BaseHTTPRequestHandler
from pathlib import Path

import pytest

from stackmeter.tools.jmeter import jmeter_home
from tests.support.result_files import read_sides
from tests.support.sites import serving

pytestmark = pytest.mark.integration


class Shop(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response({"/fine": 200, "/moved": 302, "/broken": 500}[self.path])
        self.send_header("Location", "/fine")
        self.end_headers()
        self.wfile.write(f"\x01 for port {self.client_address[1]}".encode())

    def log_message(self, *_):
        pass


def test_what_jmeter_writes_as_csv_and_as_xml_gives_the_same_figures(tmp_path):
    with serving(Shop) as server:
        command = [
            *(jmeter_home() / "bin" / "jmeter", "-n", "-t", Path(__file__).with_name("shop.jmx")),
            *("-l", "results.csv", "-j", "jmeter.log", f"-Jport={server.server_port}"),
            "-Jjmeter.save.saveservice.timestamp_format=yyyy/MM/dd HH:mm:ss.SSS",
        ]
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, timeout=120)

    files = {kind: [(tmp_path / f"results.{kind}").read_bytes()] for kind in ("csv", "xml")}
    results = read_sides(tmp_path, files)

    csv, xml = (total.model_dump(exclude={"target", "file"}) for total in results.totals)
    assert csv == xml
    assert (csv["requests"], csv["failed"]) == (24, 12)
    assert [(failure["cause"], failure["count"]) for failure in csv["failures"]] == [
        ("500 Internal Server Error", 6),
        ("Test failed: text expected to equal / paid", 6),
    ]
    for kind in files:
        labels = [(c.label, c.transaction) for c in results.labels if c.target == kind]
        assert labels == [
            *((label, False) for label in ("Broken", 'Größe, "XL"', "Moved", "Wrong")),
            *((label, True) for label in ("Browse", "Pay")),
        ]
