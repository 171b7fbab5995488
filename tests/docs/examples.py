"""The manual's fenced examples, and a project in which they can be tried."""

import re
import shlex
import shutil
from dataclasses import dataclass

from markdown_it import MarkdownIt

from tests.support.repositories import commit, git, new_repository
from tests.support.runs import ROOT, TOY_SERVER

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
SHOP = ROOT / "examples" / "shop"
RELEASED_RUN = ROOT / "tests" / "store" / "released" / "0.1.0"

_SAVED_AS = re.compile(r"[Ss]ave\s+this\s+as\s+`([^`]+)`")
_NEEDS_GIT = re.compile(r"git:|gate\.yml")
_PASS_ON = f"""
const [program, ...rest] = {TOY_SERVER!r};
require("child_process").spawn(program, rest, {{ stdio: "inherit" }});
"""


@dataclass(frozen=True)
class Example:
    page: str
    line: int
    language: str
    text: str
    saved_as: str | None

    def __str__(self):
        return f"{self.page}:{self.line}"

    def commands(self):
        """Each simple command's words, without its redirections and leading variables."""
        commands = []
        for line in self.text.replace("\\\n", " ").splitlines():
            lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
            lexer.whitespace_split = True
            words, redirected = [], False
            for word in [*lexer, ";"]:
                if word in ("|", "||", "&", "&&", ";"):
                    commands += [words] if words else []
                    words, redirected = [], False
                elif word in ("<", ">", ">>", ">&"):
                    redirected = True
                elif not redirected and (words or not re.match(r"\w+=", word)):
                    words.append(word.removeprefix(".venv/bin/"))
        return commands


def examples_in(page):
    tokens = MarkdownIt().parse(page.read_text(encoding="utf-8"))
    for index, token in enumerate(tokens):
        if token.type == "fence":
            named = _SAVED_AS.search(tokens[index - 2].content)  # the paragraph above
            yield Example(
                page.name, token.map[0] + 1, token.info, token.content, named and named[1]
            )


EXAMPLES = [example for page in PAGES for example in examples_in(page)]


def write_project(scratch, page):
    """A checkout with two runs and some result files, servers, and what `page` says to save."""
    project = scratch / "project"
    for folder in (project, scratch / "main", scratch / "app"):
        folder.mkdir()
        (folder / "server.js").write_text(_PASS_ON, encoding="utf-8")
    shutil.copy(ROOT / "taurus.yml", project)
    for name in ("gate.yml", "shop.py"):
        shutil.copy(SHOP / name, project)
    for folder in ("plans", "data"):
        shutil.copytree(ROOT / folder, project / folder)
    for name in ("latest", "monday"):
        shutil.copytree(RELEASED_RUN, project / "reports" / name)
    for name in ("old", "new", "before/1", "before/2", "after/1", "after/2"):
        (project / name).parent.mkdir(exist_ok=True)
        shutil.copy(next(RELEASED_RUN.glob("samples/*.jtl")), project / f"{name}.jtl")
    for example in EXAMPLES:
        if example.page == page and example.saved_as:
            file = project / example.saved_as
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(example.text, encoding="utf-8")
    if any(example.page == page and _NEEDS_GIT.search(example.text) for example in EXAMPLES):
        commit(new_repository(project), "The project")
        git(project, "update-ref", "refs/remotes/origin/main", "HEAD")
        git(project, "tag", "v1.4")
    return project
