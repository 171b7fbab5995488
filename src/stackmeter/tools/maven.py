"""Point the managed Maven at the cache, and Java at this machine's certificates and proxy."""

import os
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass
from xml.sax.saxutils import escape

from stackmeter.tools.cache import cache_dir

# Where Debian and Red Hat keep the system's certificates for Java, a company's own among them.
_TRUST_STORES = [Path("/etc/ssl/certs/java/cacerts"), Path("/etc/pki/java/cacerts")]
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


def keep_repository_in_cache(prefix: Path) -> None:
    """Set it in Maven's own settings, because Maven splits MAVEN_OPTS at a path's spaces."""
    settings = prefix / "opt" / "maven" / "conf" / "settings.xml"
    repository = escape(str(cache_dir() / "maven-repository"))
    stock = settings.read_text(encoding="utf-8")
    settings.write_text(
        stock.replace("</settings>", f"<localRepository>{repository}</localRepository></settings>"),
        encoding="utf-8",
    )


def maven_options() -> str:
    """MAVEN_OPTS. The user's own come last, and so win."""
    properties = {
        # Two builds at once share the repository.
        "aether.syncContext.named.factory": "file-lock",
        "aether.syncContext.named.nameMapper": "file-gav",
        # Fetch descriptors side by side.
        "aether.dependencyCollector.impl": "bf",
    } | network_properties()
    if "https.proxyHost" in properties:
        properties["aether.connector.http.useSystemProperties"] = "true"
    options = [f"-D{name}={value}" for name, value in properties.items()]
    return " ".join([*options, os.environ.get("MAVEN_OPTS", "")]).strip()


def network_properties(host: str | None = None) -> dict[str, str]:
    """What Java needs in order to download, from `host` where that is known."""
    properties = {}
    if store := next(filter(Path.exists, _TRUST_STORES), None):
        properties["javax.net.ssl.trustStore"] = str(store)
    proxy = urlsplit(getproxies().get("https", ""))
    if proxy.hostname and not (host and (host in _LOOPBACK or proxy_bypass(host))):
        properties["https.proxyHost"] = proxy.hostname
        properties["https.proxyPort"] = str(proxy.port or 80)
    return properties
