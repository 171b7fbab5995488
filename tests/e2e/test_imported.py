"""What curl's flags, a copied command, a HAR and an OpenAPI file put on the wire."""

import json
import shutil
import subprocess

import pytest

from tests.support import curl_commands
from tests.support.recordings import entry, har
from tests.support.runs import BLANK_CHARTS, run_stackmeter
from tests.support.sites import sites

pytestmark = pytest.mark.integration

QUICK = ["-o", "run", "--users", "1", "--requests", "2", "--warmup", "0", "--rounds", "1"]
TEXT = '{"grüße": "${__time()} \\\\ \\$ \\, a\\nb 🍵",\r\n "password": "hush-$NOT_SET-1"}'


def on_the_wire(seen):
    """Without the two headers that say which client it was."""
    own = {("Connection", "keep-alive"), *(h for h in seen.headers if h[0] == "User-Agent")}
    return seen.method, seen.target, sorted(h for h in seen.headers if h not in own), seen.body


def files_with(folder, text):
    return [p for p in folder.rglob("*") if p.is_file() and text.encode() in p.read_bytes()]


@pytest.mark.skipif(not shutil.which("curl"), reason="the reference is the real curl")
@pytest.mark.parametrize(
    "flags",
    [
        [
            *("-X", "OPTIONS", "--json", TEXT, "-u", "ann:hush-pw", "-b", "a=hush-1; b=2"),
            *("-H", "X-Two: 1", "-H", "X-Two: 2", "-H", "Host: shop.test"),
            *("-H", "Connection: close"),
        ],
        ["--data-urlencode", "note=a&b🍵", "-d", "@form.txt", "--data-raw", "@raw", "-d", "z"],
    ],
)
def test_run_sends_what_curl_sends(tmp_path, flags):
    (tmp_path / "form.txt").write_text("a=1&\r\napi_key=hush-key\n")
    with sites("a") as (a,):
        url = f"{a.url}/find?q=a|b&f={{x}}&token=hush-query"
        curl = ["curl", "-gs", "--noproxy", "*", url, *flags]
        subprocess.run(curl, cwd=tmp_path, check=True, capture_output=True)
        run = run_stackmeter(tmp_path, "run", url, *flags, *QUICK, env=BLANK_CHARTS)
    assert run.status == 0, run.output
    theirs, *ours = map(on_the_wire, a.seen)
    assert ours == [theirs] * 3
    assert files_with(run.folder, "hush") == []


@pytest.mark.skipif(not shutil.which("curl"), reason="the reference is the real curl")
def test_seeded_commands_arrive_as_they_do_from_bash_and_curl(tmp_path):
    with sites("a") as (a,):
        curl_commands.run_by_bash("\n".join(curl_commands.commands(2, 120, a.url)), tmp_path)
        count, env = len(a.seen), curl_commands.ENVIRONMENT
        checked = run_stackmeter(tmp_path, "check", "by-bash.sh", a.url, env=env)
    assert checked.status == 0, checked.output
    arrived = [curl_commands.comparable(s.method, s.target, s.headers, s.body) for s in a.seen]
    assert count >= 120
    assert arrived[count:] == arrived[:count]


def test_a_status_unlike_the_recordings_is_named_before_any_load(tmp_path):
    with sites("a") as (a,):
        recording = har(entry(f"{a.url}/name"), entry(f"{a.url}/redirect?to=/login"))
        (tmp_path / "shop.har").write_text(json.dumps(recording))
        run = run_stackmeter(tmp_path, "run", a.url, "--plan", "shop.har", env=BLANK_CHARTS)
    assert run.status == 1
    assert "got status 302: A status of 2xx is expected, as it was recorded" in run.output
    assert a.counts() == {"/name": 1, "/redirect": 1}


def test_a_har_runs_as_it_is_and_so_does_the_file_imported_from_it(tmp_path):
    with sites("a", "old") as (a, old):
        sent = {"Cookie": "consent=hush-yes", "Origin": old.url, "Content-Type": "application/json"}
        later = {"Cookie": "consent=hush-yes; session=stale", "Authorization": "Bearer hush-token"}
        entries = [
            entry(f"{old.url}/token", "POST", sent, TEXT, sets="session=stale", kind="document"),
            entry(f"{old.url}/app.js", kind="script"),
            entry(f"{old.url}/items?q=${{x}}&api_key=hush-key", headers=later),
        ]
        (tmp_path / "shop.har").write_text(json.dumps(har(*entries)))
        flags = ["--plan", "shop.har", "-b", "given=1; session=old", *QUICK]
        run = run_stackmeter(tmp_path, "run", a.url, *flags, env=BLANK_CHARTS)
        assert run.status == 0, run.output
        assert a.counts() == {"/token": 3, "/items": 3}
        assert run.total(a.url)["requests"] == 4
        assert files_with(run.folder, "hush") == []

        assert run_stackmeter(tmp_path, "import", "shop.har", "-o", "shop.yml").status == 0
        assert "hush" not in (tmp_path / "shop.yml").read_text()
        secrets = {"PASSWORD": "hush-$NOT_SET-1", "TOKEN": "hush-token", "API_KEY": "hush-key"}
        secrets["COOKIE_CONSENT"] = "hush-yes"
        checked = run_stackmeter(tmp_path, "check", "shop.yml", a.url, env=secrets)
        assert checked.status == 0, checked.output
    assert old.connections == 0
    for (login, items), given in ((a.seen[:2], {"given=1"}), (a.seen[-2:], set())):
        assert (login.body.decode(), login.all("Origin")) == (TEXT, [a.url])
        assert items.target == "/items?q=${x}&api_key=hush-key"
        assert items.all("Authorization") == ["Bearer hush-token"]
        assert set(items.all("Cookie")[0].split("; ")) == {
            "consent=hush-yes",
            "session=fresh",
            *given,
        }
