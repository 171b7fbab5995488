"""Bodies that come from files, or that are made of parts."""

import hashlib
import mimetypes
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from stackmeter.importing.requests import Body, body_of, bytes_of
from stackmeter.importing.selection import LeftOutError

MAX_BODY_BYTES = 10_000_000

MULTIPART = "multipart/form-data"


@dataclass(frozen=True)
class Part:
    name: str
    content: Body
    file_name: str | None = None
    content_type: str | None = None


def multipart(parts: Sequence[Part], given_type: str | None = None) -> tuple[str, Body]:
    """The Content-Type and the body. A boundary that `given_type` names is kept."""
    kind, written = given_type or MULTIPART, list(map(_written, parts))
    if named := re.search(r'boundary="?([^";]+)', kind, re.IGNORECASE):
        boundary = named[1]
    else:  # no part can hold its own hash, and the same parts give the same file
        boundary = hashlib.sha256(b"".join(written)).hexdigest()[:40]
        kind += f"; boundary={boundary}"
    line = bytes_of(f"--{boundary}")
    return kind, body_of(b"".join(line + b"\r\n" + each for each in written) + line + b"--\r\n")


def _written(part: Part) -> bytes:
    head = f'Content-Disposition: form-data; name="{_escaped(part.name)}"'
    if part.file_name is not None:
        head += f'; filename="{_escaped(part.file_name)}"'
    if kind := part.content_type or (part.file_name and type_of_file(part.file_name)):
        head += f"\r\nContent-Type: {kind}"
    return bytes_of(head) + b"\r\n\r\n" + bytes_of(part.content) + b"\r\n"


def _escaped(name: str) -> str:
    return name.replace('"', "%22").replace("\r", "%0D").replace("\n", "%0A")


def type_of_file(name: str) -> str:
    return mimetypes.guess_type(name)[0] or "application/octet-stream"


def read_body(file: Path) -> bytes:
    if not file.is_file():
        raise LeftOutError(f"There is no file {file} to send. Check its path.")
    if file.stat().st_size > MAX_BODY_BYTES:
        raise LeftOutError(f"{file} is over the limit of {MAX_BODY_BYTES:,} bytes for a body.")
    return file.read_bytes()


def file_within(folder: Path | None, named_from: Path | None, name: str) -> Path:
    """A file that a source names. The source may be a stranger's, so it must lie in its folder."""
    if folder is None or named_from is None:
        raise LeftOutError(f"{name} cannot be found from standard input. Give the source's path.")
    if not (file := (named_from / name).resolve()).is_relative_to(folder.resolve()):
        raise LeftOutError(
            f"{name} lies outside the source's folder, so it is not read. Move it in there."
        )
    if not file.is_file():
        raise LeftOutError(f"There is no file {name}. Put it where the source looks for it.")
    return file
