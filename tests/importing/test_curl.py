"""Curl commands, held against real bash and curl."""

import shlex
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stackmeter.errors import StackmeterError
from stackmeter.importing.requests import bytes_of
from stackmeter.importing.taurus_file import taurus_file
from tests.support.curl_commands import ENVIRONMENT, commands, comparable, run_by_bash
from tests.support.sites import sites
from tests.support.sources import notes_of, read, urls_of

pytestmark = pytest.mark.integration  # the shell's parser is a fetched tool

SCRIPT = r"""#!/bin/bash
set -e
export BASE=URL; id=7
curl "$BASE/users?\$top=5" -H 'X-Name: Zoë' -d "price=\$5" | cat
curl $BASE/a/${id} -G --data-urlencode 'q=a b' -d 'n=1' && curl -I "$BASE/"
curl $BASE/b --url-query 'a=b c' --url-query +x=%20 -r 0-5 --oauth2-bearer t -H @headers.txt
curl $BASE/form -F a=1 -F f=@note.txt -F 'g=<note.txt' -F 'h=@bytes;type=a/b;filename=x"y'
curl $BASE/files/ -T note.txt -H 'Expect:'
curl $BASE/bytes --data-binary @bytes -d @note.txt
curl -g "$BASE/g?a[0]={x}" --path-as-is "$BASE/a/../b"
curl $BASE/here --data-binary @- <<END
{"id": $id, "price": "\$5 \" \\"}
END
curl $BASE/here --json @- <<'END'
{"id": "$id \$"}
END
curl $BASE/here --data-binary @- <<< 'a ^" b'
curl $BASE/cut?a=1&b=2
wait
"""


@pytest.mark.skipif(not shutil.which("curl"), reason="the reference is the real curl")
def test_commands_are_read_as_what_bash_and_curl_send(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, value in ENVIRONMENT.items():
        monkeypatch.setenv(name, value)
    (tmp_path / "note.txt").write_bytes(b"a\r\nb\n")
    (tmp_path / "bytes").write_bytes(bytes(range(256)))
    (tmp_path / "headers.txt").write_text("A: 1\nB: 2\n")
    with sites("a") as (a,):
        script = SCRIPT.replace("URL", a.url) + "\n".join(commands(1, 150, a.url))
        run_by_bash(script, tmp_path)
    imported = read(script)
    ours = [
        comparable(
            each.method,
            each.path_and_query,
            [(name, value.encode("latin-1").decode()) for name, value in each.all_headers],
            bytes_of(each.body or ""),
        )
        for each in imported.requests
    ]
    assert ours == [comparable(s.method, s.target, s.headers, s.body) for s in a.seen]
    assert "A & outside quotes ends the command" in notes_of(imported)


@settings(derandomize=True, deadline=None, database=None, max_examples=40)
@given(st.text(st.characters(codec="utf-8", max_codepoint=0x1FFFF, min_codepoint=1), min_size=1))
def test_any_body_survives_the_shells_quoting(body):
    command = shlex.join(["curl", "http://shop.test/", "--data-raw", body])
    assert read(command + "\n").requests[0].body == body


def test_line_ends_may_be_mixed():
    imported = read("curl shop.test/a \\\r\n -d 'x\r\ny'\r\n\ncurl shop.test/b\r\n")
    assert (urls_of(imported), imported.requests[0].body) == (["/a", "/b"], "x\r\ny")


def test_variables_that_multiply_are_refused():
    with pytest.raises(StackmeterError, match="variables come to over"):
        read("A=x\n" + "A=$A$A\n" * 60 + "curl shop.test -d $A")


def test_an_emoji_that_a_browser_escaped_in_halves_is_whole():
    assert read(r"curl shop.test --data-raw $'\ud83c\udf75'").requests[0].body == "🍵"


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ('curl shop.test -d "$(touch ran)"', "Nothing is run"),
        ('T=`touch ran`; curl shop.test -H "A: $T"', "--param T=VALUE"),
        ("curl $NOT_SET/items", "--param NOT_SET=VALUE"),
        ("curl shop.test -u ann:$NOT_SET", "--param NOT_SET=VALUE"),
        ('curl shop.test -d "price=$5"', "single quotes"),
        ("curl shop.test -d {a,b}", "Quote it"),
        ("curl shop.test -d @gone", "There is no file gone"),
        ("echo a | curl shop.test -d @-", "piped"),
        ("for i in 1 2; do curl shop.test/$i; done", "Loops"),
        ("true || curl shop.test", "only after a failure"),
        ("curl shop.test \\ ", "a space after the backslash"),
        ("curl shop.test \N{EN DASH}H a", "a long dash"),
        ("curl 'shop.test/a b'", "%20"),
        ("curl 'shop.test/[1-99999999]'", "Narrow its ranges"),
        ("curl -X CONNECT shop.test", "tunnel"),
        ("curl -X HEAD -d a shop.test", "no body with HEAD"),
        ("curl other.test", "--site http://other.test"),
    ],
)
def test_a_command_that_cannot_be_sent_is_named_and_the_rest_go_on(
    command, words, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    imported = read(f"curl shop.test/fine\n{command}\n")
    assert (urls_of(imported), imported.left_out) == (["/fine"], 1)
    assert words in notes_of(imported)
    assert list(tmp_path.iterdir()) == []


def test_a_variables_value_stays_out_of_the_imported_file(tmp_path, monkeypatch):
    monkeypatch.setenv("TENANT", "hush-hush-hush")
    imported = read('curl shop.test/$ID -H "X-A: $TENANT" -H "X-B: $API_TOKEN"', params={"ID": "7"})
    written = taurus_file(imported, "a", tmp_path)
    assert "hush" not in written.text
    assert all(each in written.text for each in ("/7", "${TENANT}", "X-B: ${API_TOKEN}"))
    assert "Export them as: API_TOKEN, TENANT." in written.notes[-1]


def test_a_jar_gives_only_that_sites_cookies_and_one_that_is_written_is_kept_by_each_user(tmp_path):
    rows = [f"{site}\tFALSE\t/\tFALSE\t0\tid\t{site}" for site in ("shop.test", "bank.test")]
    (tmp_path / "jar").write_text("\n".join(["# Netscape HTTP Cookie File", *rows]))
    assert read(f"curl shop.test -b {tmp_path}/jar").requests[0].header("Cookie") == "id=shop.test"
    assert read("curl -c new shop.test/in; curl -b new shop.test/me").keeps_cookies


def test_what_jmeter_will_do_otherwise_is_said():
    notes = notes_of(read("curl shop.test --http2 -A '' -H 'Accept-Encoding: zstd;q=1, br'"))
    assert all(words in notes for words in ("--http2", "User-Agent", "zstd"))
