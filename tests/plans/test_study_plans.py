"""The other studies' plans, each run on its own against a server that gives set answers."""

import csv
import subprocess
import sys
from collections import Counter
from http.server import BaseHTTPRequestHandler

import pytest

from stackmeter.bundled import bundled
from stackmeter.tools.jmeter import jmeter_home
from tests.support.sites import serving


@pytest.fixture
def passes(tmp_path):
    """Runs a plan once for each of the bodies, and tells which of them it accepted."""

    def run(plan, bodies, *options):
        waiting = list(bodies)

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                self.rfile.read(int(self.headers.get("Content-Length", 0)))
                body = waiting.pop(0).encode()
                self.send_response(200)
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

            do_POST = do_GET  # noqa: N815

        command = [jmeter_home() / "bin" / "jmeter", "-n", "-t", bundled("plans", f"{plan}.jmx")]
        command += ["-l", "samples.csv", f"-Jrequests={len(bodies)}", *options]
        command += [f"-Jusers{level}={int(level == 1)}" for level in range(1, 6)]
        with serving(Handler) as server:
            port = f"-Jport={server.server_port}"
            subprocess.run([*command, port], cwd=tmp_path, check=True, timeout=300)
        with (tmp_path / "samples.csv").open(encoding="utf-8") as samples:
            return [sample["success"] == "true" for sample in csv.DictReader(samples)]

    return run


@pytest.mark.integration
def test_delay_accepts_only_the_wait_that_it_asked_for(passes):
    assert passes("delay", ['{"ms":7}', '{"ms":70}'], "-Jms=7") == [True, False]


@pytest.mark.integration
def test_primes_accepts_only_the_whole_list(passes):
    lists = ["[2,3,5,7,11]", "[2,3,5,7]", "[2,3,5,7,9,11]"]

    assert passes("primes", lists, "-Jlimit=11") == [True, False, False]


@pytest.mark.integration
@pytest.mark.parametrize("kept", [0, 1024])
def test_file_hashes_a_body_unless_jmeter_is_told_to_keep_only_its_start(kept, passes, tmp_path):
    file = tmp_path / "lines.txt"
    subprocess.run(
        [sys.executable, bundled("targets", "large-file", "generate.py"), file], check=True
    )
    text = file.read_text(encoding="ascii")
    bodies = [text, text[:-100], "0" + text[1:], text[:-2] + "x\n"]

    accepted = passes("file", bodies, f"-Jhttpsampler.max_bytes_to_store_per_request={kept}")

    assert accepted == [True, False, False, bool(kept)]


@pytest.mark.integration
def test_documents_accepts_only_the_sorted_document_and_a_whole_append(passes):
    def document(number, lines=(0, 1)):
        return "".join(f"This is text that is line {n:03} of document-{number:02}\n" for n in lines)

    reads = [document(1, (1, 0)), document(1), *map(document, range(3, 11))]

    assert passes("documents", [*reads, '{"appended":4}']) == [False, False, *[True] * 8, False]


def test_the_feed_reads_every_document_ten_times_for_each_write():
    with bundled("data", "document-operations.csv").open(encoding="utf-8") as feed:
        counts = Counter((row["operation"], row["document"]) for row in csv.DictReader(feed))

    assert counts == {
        (operation, f"document-{number:02}"): times
        for operation, times in (("read", 10), ("write", 1))
        for number in range(1, 31)
    }
