"""The example shop in a git repository, and real edits to its source."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from stackmeter.errors import StackmeterError

EXAMPLE = Path(__file__).parents[2] / "examples" / "shop"
_FIRST_DAY = datetime(2025, 1, 1, 12, tzinfo=UTC)


@dataclass(frozen=True)
class Edit:
    subject: str
    replacements: dict[str, str]

    def apply(self, repository: Path) -> None:
        file = repository / "shop.py"
        source = file.read_text(encoding="utf-8")
        for old, new in self.replacements.items():
            if old not in source:
                raise StackmeterError(f"{file} no longer has {old!r}. Update {self.subject!r}.")
            source = source.replace(old, new)
        file.write_text(source, encoding="utf-8")


def _after(old: str, added: str) -> dict[str, str]:
    return {old: old + added}


def _before(old: str, added: str) -> dict[str, str]:
    return {old: added + old}


# The range of ids sets its cost, which is to be about 30% of /cart's with one user.
_LISTED_TWICE = '''\
    listed_twice = """
        SELECT name FROM products WHERE id >= 950
        AND name IN (SELECT name FROM carts JOIN products ON id = product WHERE customer = ?)
        GROUP BY name HAVING count(*) > 1"""
    if doubtful := select(db, listed_twice, customer):
        answer["listed_twice"] = doubtful
'''
_WAIT = """\
        if LUCK.randrange(50) == 0:
            time.sleep(0.1)
"""
_LOG = "        SERVED.append((self.requestline, dict(self.headers), body))\n"

# No edit changes an answer, so that only its cost can give it away.
QUERY = Edit(
    "Warn of products that are listed twice", _before("    return answer\n", _LISTED_TWICE)
)
STALL = Edit(
    "Wait for 100 ms in one request of 50",
    _after("import sqlite3\n", "import time\n")
    | _before("SCHEMA = ", "LUCK = random.Random(50)\n")
    | _before("        url = urlsplit(self.path)\n", _WAIT),
)
LEAK = Edit(
    "Keep a log of requests",
    _before("SCHEMA = ", "SERVED = []\n") | _before("        self.send_response(status)\n", _LOG),
)
NONE = Edit("Change nothing", {})

_HARMLESS = [
    Edit(
        "Name the password",
        {'"open-sesame"': "PASSWORD"} | _before("SCHEMA = ", 'PASSWORD = "open-sesame"\n'),
    ),
    Edit("Rename hashed to password_hash", {"hashed(": "password_hash("}),
    Edit("Reword the refusal", {"Log in first.": "Log in to see this page."}),
    Edit("Keep the cookie to this site", _after("; HttpOnly", "; SameSite=Lax")),
    Edit("Lengthen the backlog", {"request_queue_size = 512": "request_queue_size = 1024"}),
    Edit("Rename the database", {'"shop.db"': '"shop.sqlite3"'}),
    Edit("Require a name of customers", {"name TEXT UNIQUE": "name TEXT UNIQUE NOT NULL"}),
    Edit(
        "Spell out the encoding",
        {"json.dumps(content).encode()": 'json.dumps(content).encode("utf-8")'},
    ),
    Edit("Serve the best sellers at the root", _after("PAGES = {", '"/": products, ')),
    Edit("Lengthen session tokens", {"token_hex(16)": "token_hex(20)"}),
    Edit("Trim the user's name", _after('form.get("user", "")', ".strip()")),
    Edit("Rename dice to generator", {"dice": "generator"}),
    Edit(
        "Wait longer for a locked database", {"connect(DATABASE)": "connect(DATABASE, timeout=10)"}
    ),
    Edit("Default to loopback", {'os.environ["HOST"]': 'os.environ.get("HOST", "127.0.0.1")'}),
    Edit("Reword the missing page", {"There is no such page.": "The shop has no such page."}),
]
SIXTEEN = [*_HARMLESS[:10], QUERY, *_HARMLESS[10:]]


def git(repository: Path, *arguments: str, day: int = 0) -> str:
    """The same commands give the same commits, whatever the user's own settings."""
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    env |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    date = (_FIRST_DAY + timedelta(days=day)).isoformat()
    for role in ("GIT_AUTHOR", "GIT_COMMITTER"):
        env |= {f"{role}_NAME": "shop", f"{role}_EMAIL": "shop@example.com", f"{role}_DATE": date}
    return subprocess.check_output(["git", *arguments], cwd=repository, env=env, text=True).strip()


def make_repository(folder: Path) -> Path:
    """The example as it stands, committed on main."""
    folder.mkdir(parents=True, exist_ok=True)
    for name in (".gitignore", "gate.yml", "shop.py"):
        shutil.copy(EXAMPLE / name, folder)
    git(folder, "init", "--quiet", "--initial-branch=main")
    git(folder, "add", ".gitignore", "gate.yml", "shop.py")
    git(folder, "commit", "--quiet", "--message=Open the shop")
    return folder


def commit_sixteen(repository: Path) -> list[str]:
    """The commits' hashes. They are a day apart on a new branch, and main stays where it is."""
    git(repository, "switch", "--quiet", "--create", "work")
    for day, edit in enumerate(SIXTEEN, 1):
        edit.apply(repository)
        git(repository, "commit", "--quiet", "--all", f"--message={edit.subject}", day=day)
    return git(repository, "rev-list", "--reverse", "main..work").split()
