"""The keystore that a group shares. Each side shows its one certificate and trusts no other."""

import os
import shlex
import ssl
import tempfile
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import platformdirs
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, PrivateFormat, pkcs12

from stackmeter.errors import StackmeterError

# JMeter's defaults. It hands the password to its clients, so only the file's mode guards the key.
_ALIAS, _PASSWORD, _NAME = "rmi", "changeit", "rmi_keystore.jks"

RMI_PROPERTIES = {
    "server.rmi.ssl.disable": "false",
    "server.rmi.ssl.keystore.alias": _ALIAS,
    **{
        f"server.rmi.ssl.{store}.{setting}": value
        for store in ("keystore", "truststore")
        for setting, value in {"file": _NAME, "type": "PKCS12", "password": _PASSWORD}.items()
    },
}


def default_key_path() -> Path:
    return platformdirs.user_config_path("stackmeter") / "worker-key.p12"


def make_key(path: Path) -> None:
    """A file that is there already is kept, since other machines may hold copies of it."""
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name.from_rfc4514_string("CN=stackmeter workers")
    certificate = x509.CertificateBuilder(
        issuer_name=name,
        subject_name=name,
        public_key=key.public_key(),
        serial_number=x509.random_serial_number(),
        # Valid whatever a worker's clock says.
        not_valid_before=datetime(1970, 1, 1, tzinfo=UTC),
        not_valid_after=datetime(9999, 12, 31, tzinfo=UTC),
    ).sign(key, hashes.SHA256())
    locked = serialization.BestAvailableEncryption(_PASSWORD.encode())
    keystore = pkcs12.serialize_key_and_certificates(
        _ALIAS.encode(), key, certificate, None, locked
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    # Linked once whole, with mode 600, so that two workers starting at once agree on one key.
    with tempfile.NamedTemporaryFile(dir=path.parent, buffering=0) as draft:
        draft.write(keystore)
        with suppress(FileExistsError):
            os.link(draft.name, path)


class Key:
    def __init__(self, path: Path) -> None:
        self.path = path.expanduser().absolute()
        self._pem = _as_pem(self.path)

    def tls(self, *, worker: bool) -> ssl.SSLContext:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER if worker else ssl.PROTOCOL_TLS_CLIENT)
        context.minimum_version = ssl.TLSVersion.TLSv1_3
        context.check_hostname = False
        context.verify_mode = ssl.CERT_REQUIRED
        with tempfile.NamedTemporaryFile(buffering=0) as file:  # ssl reads keys only from files
            file.write(self._pem)
            context.load_cert_chain(file.name)
            context.load_verify_locations(file.name)
        return context

    def link_into(self, working_folder: Path) -> None:
        """JMeter's client opens the keystore by the server's path, so that must be relative."""
        link = working_folder / _NAME
        link.unlink(missing_ok=True)
        link.symlink_to(self.path)


def _as_pem(path: Path) -> bytes:
    remedy = "Make one with `stackmeter worker --make-key`, and copy it to every machine."
    if not path.is_file():
        raise StackmeterError(f"There is no worker key at {path}. {remedy}")
    if path.stat().st_mode & 0o077:
        raise StackmeterError(
            f"Other users have access to the worker key, and it lets its holder run code on the "
            f"workers. Run: chmod 600 {shlex.quote(str(path))}"
        )
    with suppress(ValueError):
        key, certificate, _ = pkcs12.load_key_and_certificates(
            path.read_bytes(), _PASSWORD.encode()
        )
        if key and certificate:
            plain = serialization.NoEncryption()
            private = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, plain)
            return private + certificate.public_bytes(Encoding.PEM)
    raise StackmeterError(f"{path} is not a worker key, or was damaged in copying. {remedy}")
