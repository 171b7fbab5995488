"""Point the managed Maven at the cache, and Java at this machine's certificates and proxy."""

import os
import re
from pathlib import Path
from urllib.parse import SplitResult, unquote, urlsplit
from urllib.request import getproxies, proxy_bypass
from xml.sax.saxutils import escape

from stackmeter.tools.cache import cache_dir

# Where Debian and Red Hat keep the system's certificates for Java, a company's own among them.
_TRUST_STORES = [Path("/etc/ssl/certs/java/cacerts"), Path("/etc/pki/java/cacerts")]
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_PASSWORD = "STACKMETER_PROXY_PASSWORD"
_PROXY_ID = "https_proxy"
_OWN_PROXY = re.compile(f"<proxy><id>{_PROXY_ID}</id>.*?</proxy>")


def keep_repository_in_cache(prefix: Path) -> None:
    """Set it in Maven's own settings, because Maven splits MAVEN_OPTS at a path's spaces."""
    settings = _settings_file(prefix)
    repository = escape(str(cache_dir() / "maven-repository"))
    stock = settings.read_text(encoding="utf-8")
    settings.write_text(
        stock.replace("</settings>", f"<localRepository>{repository}</localRepository></settings>"),
        encoding="utf-8",
    )


def follow_proxy(prefix: Path) -> dict[str, str]:
    """Put `https_proxy` and `no_proxy` in Maven's settings. Returns the variables they read."""
    proxy, entry = _proxy(), ""
    if proxy.hostname:
        names = [name.strip().lstrip("*.") for name in getproxies().get("no", "").split(",")]
        exempt = "|".join(f"{name}|*.{name}" for name in names if name)
        fields = {
            "protocol": "https",
            "host": proxy.hostname,
            "port": str(proxy.port or 80),
            "nonProxyHosts": "*" if getproxies().get("no") == "*" else exempt,
            "username": unquote(proxy.username or ""),
            "password": f"${{env.{_PASSWORD}}}" if proxy.password else "",  # never in a file
        }
        tags = "".join(f"<{k}>{escape(v)}</{k}>" for k, v in fields.items() if v)
        entry = f"<proxy><id>{_PROXY_ID}</id>{tags}</proxy>"
    file = _settings_file(prefix)
    before = file.read_text(encoding="utf-8")
    after = _OWN_PROXY.sub("", before).replace("</proxies>", f"{entry}</proxies>", 1)
    if after != before:
        draft = file.with_suffix(f".{os.getpid()}")  # another run may be reading it
        draft.write_text(after, encoding="utf-8")
        draft.replace(file)
    return {_PASSWORD: unquote(proxy.password)} if proxy.password else {}


def maven_options() -> str:
    """MAVEN_OPTS. The user's own come last, and so win."""
    properties = {
        # Two builds at once share the repository.
        "aether.syncContext.named.factory": "file-lock",
        "aether.syncContext.named.nameMapper": "file-gav",
        # Fetch descriptors side by side.
        "aether.dependencyCollector.impl": "bf",
    } | _trust_properties()
    options = [f"-D{name}={value}" for name, value in properties.items()]
    return " ".join([*options, os.environ.get("MAVEN_OPTS", "")]).strip()


def network_properties(host: str) -> dict[str, str]:
    """What a Java program other than Maven needs in order to download from `host`."""
    proxy = _proxy()
    if not proxy.hostname or host in _LOOPBACK or (host and proxy_bypass(host)):
        return _trust_properties()
    address = {"https.proxyHost": proxy.hostname, "https.proxyPort": str(proxy.port or 80)}
    return _trust_properties() | address


def _trust_properties() -> dict[str, str]:
    store = next(filter(Path.exists, _TRUST_STORES), None)
    return {"javax.net.ssl.trustStore": str(store)} if store else {}


def _proxy() -> SplitResult:
    given = getproxies().get("https", "")
    return urlsplit(given if "://" in given else f"//{given}")


def _settings_file(prefix: Path) -> Path:
    return prefix / "opt" / "maven" / "conf" / "settings.xml"
