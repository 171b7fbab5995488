"""The real Maven behind `https_proxy`. Its repository and the proxy are both on loopback."""

import base64
import os
import socketserver
import subprocess
import threading
from pathlib import Path

import pytest

from stackmeter.tools import maven
from stackmeter.tools.installed import installed
from stackmeter.tools.toolbox import require

pytestmark = pytest.mark.integration

MIRROR = """<settings><mirrors><mirror>
<id>near</id><mirrorOf>*</mirrorOf><url>https://localhost:{port}/</url>
</mirror></mirrors></settings>"""


class Demanding(socketserver.StreamRequestHandler):
    """It asks for a login, and then passes nothing on."""

    def handle(self):
        if not self.rfile.peek(1).startswith(b"C"):
            return self.server.heads.append("direct")
        head = "".join(iter(lambda: self.rfile.readline().decode().rstrip("\r\n"), ""))
        self.server.heads.append(head)
        status = "403 No" if "Proxy-Authorization" in head else "407 Who"
        answer = f"HTTP/1.1 {status}\r\nProxy-Authenticate: Basic\r\nConnection: close\r\n\r\n"
        return self.wfile.write(answer.encode())


@pytest.mark.parametrize("exempt", ["other.test", "other.test, localhost"])
def test_maven_follows_a_proxy_with_no_scheme_and_a_password_unless_exempt(
    tmp_path, monkeypatch, exempt
):
    env = os.environ | require(["java", "maven"]).env
    settings = Path(installed("maven").path[0]).parent / "conf/settings.xml"
    own = tmp_path / "opt/maven/conf/settings.xml"  # other tests are using the real one
    own.parent.mkdir(parents=True)
    own.write_bytes(settings.read_bytes())
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Demanding) as server:
        server.heads, port = [], server.server_address[1]
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        monkeypatch.setenv("https_proxy", f"ann:hush%40pw@127.0.0.1:{port}")
        monkeypatch.setenv("no_proxy", exempt)
        env |= maven.follow_proxy(tmp_path)
        (tmp_path / "user.xml").write_text(MIRROR.format(port=port))
        command = ["mvn", "-B", "-gs", own, "-s", "user.xml", f"-Dmaven.repo.local={tmp_path}"]
        subprocess.run([*command, "a:b:1:c"], cwd=tmp_path, env=env, capture_output=True)
        server.shutdown()
    assert "hush" not in own.read_text() + env["MAVEN_OPTS"]
    if "localhost" in exempt:
        assert set(server.heads) == {"direct"}
    else:
        assert any(base64.b64encode(b"ann:hush@pw").decode() in head for head in server.heads)
