"""A certificate for loopback and the targets' address, made for one run."""

from pathlib import Path

import trustme
from cryptography.hazmat.primitives import serialization


def write_certificate(private_folder: Path, *addresses: str) -> dict[str, str]:
    """Write the PEM files, and return the variables that name them."""
    authority = trustme.CA()
    issued = authority.issue_cert("localhost", "127.0.0.1", "::1", *addresses)
    # PKCS #8 is the one form of key that every runtime reads.
    key = serialization.load_pem_private_key(issued.private_key_pem.bytes(), None).private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    contents = {"CERT": issued.cert_chain_pems[0].bytes(), "KEY": key}
    variables = {}
    for part, content in (contents | {"CA": authority.cert_pem.bytes()}).items():
        file = private_folder / f"{part.lower()}.pem"
        file.write_bytes(content)
        variables[f"TLS_{part}_FILE"] = str(file)
    return variables
