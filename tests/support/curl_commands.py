"""Seeded curl commands with awkward quoting, and what real bash and curl send for them."""

import os
import random
import re
import shlex
import subprocess
from urllib.parse import quote

ENVIRONMENT = {"WORD": "tea-for-two", "SPACED": "a  b"}

_IN_A_URL = [*"ab1$'!*(),;=&+@:|^`\"<>~\\?/", "%20", "é", "${x}", "/./", "/../", "//"]
_IN_A_HEADER = [*"ab1 $'\"\\`!#&;|(){}[]<>*?~^=,:%", "ë", "茶", "${__time()}", '^"', "\\$", "$ a"]
_IN_A_BODY = [
    *_IN_A_HEADER,
    "\n",
    "\r\n",
    "\t",
    "🍵",
    "\x01",
    "\x85",
    "\u2028",
    "\\,",
    "\\\n",
    "]]>",
]


def commands(seed, count, url):
    rng = random.Random(seed)
    return [_command(rng, f"{url}/{number}") for number in range(count)]


def run_by_bash(script, folder):
    env = {"PATH": os.environ["PATH"], "HOME": str(folder), "LC_ALL": "C.UTF-8", **ENVIRONMENT}
    (folder / "by-bash.sh").write_bytes(script.encode())
    subprocess.run(["bash", "by-bash.sh"], cwd=folder, env=env, capture_output=True, check=False)


def comparable(method, target, headers, body):
    """Without what only says which client it was, and the letters that either may choose."""
    own = ("user-agent", "connection", "host", "content-length")
    kept = sorted((name.lower(), value) for name, value in headers if name.lower() not in own)
    if boundary := re.search(r"boundary=([\w-]+)", str(kept)):
        kept = [(name, value.replace(boundary[1], "B")) for name, value in kept]
        body = body.replace(boundary[1].encode(), b"B")
    encoded = re.sub(r"[^\x00-\x7f]+", lambda text: quote(text[0]), target)
    return method, re.sub(r"%\w\w", lambda code: code[0].upper(), encoded), kept, body


def _command(rng, url):
    def text(pieces):
        return "".join(rng.choices(pieces, k=rng.randint(1, 7)))

    def word(value):
        return _quoted(rng, value)

    def variable():
        return rng.choice(["", "", "$WORD''", '"${SPACED}"', '"${UNSET:-x y}"'])

    # A backslash before a bracket would be curl's escape.
    ending = rng.choice(["", "", r"?f\[a\]=\{b\}", "?ids[]=1", "/{x,y}", "/[09-10]", "#part"])
    flags = [word(f"{url}/{text(_IN_A_URL)}z{ending}")]
    for name in rng.sample(["X-One", "X-Two", "X-Two", "Accept"], rng.randint(0, 3)):
        flags.append(f"-H {word(f'{name}: v{text(_IN_A_HEADER)}')}{variable()}z")
    others = ["-H 'Accept:'", "-H 'X-Empty;'", "-sS", "-b a=1 -b 'b=2'"]
    others += [f"-u {word('ann:' + text(_IN_A_HEADER))}", "-e http://from.test/"]
    flags += rng.sample(others, rng.randint(0, 2))
    kinds = ["-d", "--data-raw", "--data-binary", "--data-urlencode", "--json"]
    kinds = rng.choices(rng.choice([kinds, kinds, ["--form-string"]]), k=rng.randint(0, 3))
    for kind in kinds:
        raw = rng.choice(["", "", "", r"$'\xff\x80'"])
        flags.append(f"{kind} {word('k=' + text(_IN_A_BODY))}{variable()}{raw}")
    if rng.random() < 0.3:
        flags.append(f"-X{rng.choice(['PUT', 'PATCH', 'DELETE', 'GET', 'OPTIONS', 'PURGE'])}")
    rng.shuffle(flags)
    line = "curl" + "".join(rng.choice([" ", "  ", " \\\n  "]) + each for each in flags)
    return line + rng.choice(["", "", " | cat", " > /dev/null 2>&1", " ;", " # it's a comment"])


def _quoted(rng, value):
    """In pieces, each quoted in a way of its own."""
    cuts = sorted(rng.sample(range(len(value) + 1), min(len(value), rng.randint(0, 3))))
    pieces = (value[a:b] for a, b in zip([0, *cuts], [*cuts, len(value)], strict=True))
    return "".join(rng.choice([shlex.quote, _double, _bare, _ansi])(piece) for piece in pieces)


def _double(text):
    return '"' + re.sub(r'([$`"\\])', r"\\\1", text) + '"'


def _bare(text):
    return "".join("'\n'" if c == "\n" else c if c.isalnum() else f"\\{c}" for c in text)


def _ansi(text):
    def escaped(c):
        if c.isascii():
            return c if c.isalnum() else f"\\{ord(c):03o}" if ord(c) % 2 else f"\\x{ord(c):02x}"
        return f"\\U{ord(c):08x}" if ord(c) > 0xFFFF else f"\\u{ord(c):04x}"

    return "$'" + "".join(map(escaped, text)) + "'"
