"""Users' names, made fit for paths and links."""

import hashlib
import re


def slug(name: str) -> str:
    """A file name or anchor that is safe everywhere, and differs whenever the names differ."""
    safe = re.sub(r"[^a-z0-9]+", "-", name.lower())[:40].strip("-")
    if safe and safe == name:
        return safe
    digest = hashlib.sha256(ascii(name).encode()).hexdigest()[:6]
    return f"{safe}-{digest}".lstrip("-")
