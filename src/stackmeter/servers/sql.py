"""A statement as the report shows it: no value, no comment, and the same for the same work.

It takes a digest from MySQL, or a text from pg_stat_statements. That one still has its comments,
and the values of statements such as NOTIFY, DO and ALTER ROLE.
"""

import re
from collections.abc import Iterator

_LONGEST = 4000  # characters

# PostgreSQL's lexical rules. A text may have been cut short, so what is open ends with it.
_ESCAPED = r"'(?:[^'\\]|\\.?)*(?:'|\Z)"
_TOKEN = re.compile(
    rf"""(?xs)
    (?P<space> \s+ | --[^\n\r]* )
  | (?P<comment> /\* )
  | (?P<value>
        [eE]{_ESCAPED} (?: (?:\s|--[^\n\r]*[\n\r])* {_ESCAPED} )*
      | (?:[bBxXnN]|[uU]&)? (?: '[^']*(?:'|\Z) )+
      | (?P<tag> \$ (?:[^\W\d]\w*)? \$ ) .*? (?:(?P=tag)|\Z)
      | \$\d+ | \.?\d(?:[eE][-+]\d|[\w.])* | (?i:true|false)\b )
  | `(?P<name>\w+)` | `[^`]*` | "[^"]*" | [^\W\d][\w$]* | .
    """
)
_COMMENT_EDGE = re.compile(r"/\*|\*/")
_TIDYING = [
    (r" ([,)])|(\() | (\.) ", r"\1\2\3"),
    (r",(?! )", ", "),
    (r"([(=<>,] ?)- ?\?", r"\1?"),
    (r"\(\?(?:, (?:\?|\.\.\.))+\)", "(...)"),
    (r"(?i)\b(IN|VALUES) ?\((?:\?|\.\.\.)\)(?:, \((?:\?|\.\.\.)\))*", r"\1 (...)"),
    (r"[; ]+$", ""),
    # Drivers make up a new name for each of these.
    (
        r"(?i)(\bSAVEPOINT|^(?:ROLLBACK TO|RELEASE)(?! SAVEPOINT)|^DEALLOCATE(?: PREPARE)?|^PREPARE"
        r"|^DECLARE|^CLOSE|^(?:FETCH|MOVE)\b.* (?:FROM|IN)) [^\s(]+",
        r"\1 ?",
    ),
]


def without_values(text: str, database: str) -> str:
    """`database` is the target's own, whose name would set it apart from the others."""
    shown = " ".join("".join(_words(text)).split())
    for pattern, replacement in _TIDYING:
        shown = re.sub(pattern, replacement, shown)
    return re.sub(rf"\b{database}\b(\.)?", lambda name: "" if name[1] else "?", shown)[:_LONGEST]


def _words(text: str) -> Iterator[str]:
    place = 0
    while token := _TOKEN.match(text, place):
        place = _end_of_comment(text, place) if token["comment"] else token.end()
        if token["space"] or token["comment"]:
            yield " "
        else:
            yield "?" if token["value"] else token["name"] or token[0]


def _end_of_comment(text: str, start: int) -> int:
    depth = 0
    for edge in _COMMENT_EDGE.finditer(text, start):
        depth += 1 if edge[0] == "/*" else -1
        if not depth:
            return edge.end()
    return len(text)
