"""The real Plugins Manager, installing into a private cache from the lock and from a mock site."""

import json
import subprocess
import sys
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest

from stackmeter.errors import StackmeterError
from stackmeter.tools.cache import cache_dir, marker_file
from stackmeter.tools.gui import gui_home
from stackmeter.tools.jmeter import (
    JMETER_LOCK,
    LOCKED_PLUGINS,
    home_name,
    jmeter_home,
    locked_catalogue,
    managed_java,
)
from stackmeter.tools.plugin_names import plugin_of
from stackmeter.tools.plugins import Plugins, equipped_homes, install_plugins
from tests.support.dead_ends import dead_end
from tests.support.runs import wait_until

pytestmark = pytest.mark.integration

INSTALL = (
    "from stackmeter.tools.plugins import *; "
    "print(install_plugins(Plugins(('jpgc-casutg',))).versions)"
)


@pytest.fixture(autouse=True)
def private_cache(tmp_path, monkeypatch):
    """It borrows Java and the plain JMeter, and a dead proxy cuts it off from the network."""
    plain = jmeter_home()
    java = cache_dir() / managed_java().relative_to(cache_dir()).parts[0]
    monkeypatch.setenv("STACKMETER_CACHE", str(tmp_path / "my cäche"))
    cache_dir().mkdir()

    def borrow(name, folder):
        (cache_dir() / name).symlink_to(folder)
        marker_file(name).touch()

    borrow(java.name, java)
    borrow(home_name(), plain)
    with dead_end() as proxy:
        monkeypatch.setenv("https_proxy", proxy)
        yield


@pytest.fixture
def site(tmp_path):
    """A catalogue in which `acme-pace` 1.0 is sound, and 2.0 is a web page in place of a jar."""
    root = tmp_path / "site"
    root.mkdir()
    jars = locked_catalogue(jmeter_home()).parent
    (root / "pace-1.0.jar").symlink_to(next(jars.glob("*-tst-*.jar")))
    (root / "pace-2.0.jar").write_text("<html>Sign in to use this network</html>")
    (root / "acmelib-1.0.jar").symlink_to(next(jars.glob("*-cmn-*.jar")))
    handler = partial(SimpleHTTPRequestHandler, directory=root)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        url = f"http://127.0.0.1:{server.server_port}/"
        libs = {"acmelib": f"{url}acmelib-1.0.jar"}
        versions = {v: {"downloadUrl": f"{url}pace-{v}.jar", "libs": libs} for v in ("1.0", "2.0")}
        timer = next(p for p in json.loads(LOCKED_PLUGINS.read_bytes()) if p["id"] == "jpgc-tst")
        entry = timer | {"id": "acme-pace", "versions": versions}
        (root / "index.html").write_text(json.dumps([entry]))
        threading.Thread(target=partial(server.serve_forever, 0.01), daemon=True).start()
        server.url = url
        yield server
        server.shutdown()


def jars_of(home):
    return {jar.name for jar in Path(home).glob("lib/**/*.jar")}


def refusal(name, catalogue):
    with pytest.raises(StackmeterError) as refused:
        install_plugins(Plugins((name,), catalogue))
    assert not equipped_homes()
    return str(refused.value)


def test_after_an_install_is_killed_two_at_once_finish_it_offline_and_the_gui_has_it():
    before = jars_of(jmeter_home())
    start = partial(subprocess.Popen, [sys.executable, "-c", INSTALL], stdout=subprocess.PIPE)
    with start() as killed:
        wait_until(lambda: any(cache_dir().glob("*-plugins-*/tmp*")), "the manager to start")
        killed.kill()
    assert not equipped_homes()

    with start() as first, start() as second:
        printed = {first.communicate()[0], second.communicate()[0]}

    assert printed == {b"{'jpgc-casutg': '2.10'}\n"}
    (home,) = equipped_homes()
    added = {"jmeter-plugins-casutg-2.10.jar", "jmeter-plugins-cmn-jmeter-0.8.jar"}
    assert jars_of(home) == jars_of(gui_home()) == before | added
    assert jars_of(jmeter_home()) == before


def test_another_plugin_comes_from_the_catalogue_at_the_version_asked_and_only_once(site):
    plugins = Plugins(("acme-pace=1.0",), site.url)
    equipped = install_plugins(plugins)
    site.shutdown()
    site.server_close()

    assert equipped.versions == {"acme-pace": "1.0"}
    assert jars_of(equipped.home) - jars_of(jmeter_home()) == {"pace-1.0.jar", "acmelib-1.0.jar"}
    assert install_plugins(plugins) == equipped


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("acme-paces", "no plugin acme-paces. Did you mean acme-pace?"),
        ("acme-pace=3", "no version 3 of acme-pace. Choose from: 2.0, 1.0."),
        ("acme-pace", "fetched acme-pace, but JMeter cannot load that"),
    ],
)
def test_what_the_catalogue_cannot_supply_is_named_and_nothing_is_kept(site, name, words):
    assert words in refusal(name, site.url)


def test_a_catalogue_out_of_reach_is_named_with_what_needs_none():
    with dead_end() as catalogue:
        message = refusal("jpgc-casutgg", catalogue)

    assert "could not be read (ConnectException: Connection refused)" in message
    assert "Did you mean jpgc-casutg?" in message
    assert "These need no catalogue: jpgc-casutg=2.10, jpgc-tst=2.5" in message


def test_each_locked_plugin_has_its_jars_hashed_and_its_classes_known():
    hashed = json.loads(JMETER_LOCK.read_bytes())
    for plugin in json.loads(LOCKED_PLUGINS.read_bytes()):
        (version,) = plugin["versions"].values()
        assert {version["downloadUrl"], *version["libs"].values()} <= hashed.keys()
        classes = [plugin["markerClass"], *plugin["componentClasses"]]
        assert set(map(plugin_of, classes)) == {plugin["id"]}
