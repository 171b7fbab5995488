"""What is known to be no secret. Whatever is not described here is taken for one."""

import os
import re

_WORD = re.compile(r"(?:[A-Z]?[a-z]{1,14}(?:[A-Z][a-z]{1,14})*|[A-Z]{1,10})\d{0,2}|\d{1,5}")
_SHORT_WORD = re.compile(r"[A-Z]?[a-z]{1,7}|[A-Z]{1,7}")
_RUN = re.compile(r"[A-Za-z0-9]+")
_PLAIN = re.compile(
    r"-?\d{1,5}(\.\d{1,3})?(ms|[smhdkg%])?|\d{1,3}0{3,}|\d{4}-\d\d-\d\d"
    r"|true|false|null|none|keep|skip|target|value|desc|localhost|https?|json|html|text|utf-8|gzip|(application|text|image)/[a-z.+-]+",
    re.IGNORECASE,
)
_LONGEST_BY_SIZE_ALONE = 3
# Parameters that choose among a few words.
_OPTION = re.compile(
    r"sort(.?by)?|order(.?by)?|format|mode|lang(uage)?|locale|view|type|kind|status|category"
    r"|fields|include|expand|action|size|algo(rithm)?|cache",
    re.IGNORECASE,
)
_CHOICE = re.compile(r"-?[a-z]{1,10}([_,][a-z]{1,10})?")
_HEADER = re.compile(
    r"accept(-.*)?|content-(type|encoding|language|length)|cache-control|connection|user-agent"
    r"|soapaction|host|origin|pragma|priority|te|dnt|upgrade-insecure-requests|x-requested-with"
    r"|sec-(fetch|ch)-.*",
    re.IGNORECASE,
)
_VARIABLE = re.compile(r"\$?\{[\w.-]+\}")
_FUNCTION = re.compile(r"\$?\{__(\w+)\(([^${}()]*)\)\}")
_FIRST_ARGUMENT_IS_A_NAME = ("P", "property", "V", "env")
_OF_THE_SYSTEM = re.compile(
    r"(.*_)?(PATH|DIRS?|HOME|ROOT|FILE|PREFIX|VERSION|SHA|REF|BRANCH|TAG|NAME|SLUG|TITLE|MESSAGE)"
    r"|(OLD)?PWD|LANG(UAGE)?|LC_.*|LS_COLORS|(COLOR)?TERM|SHELL|USER|LOGNAME|HOSTNAME|TZ|NO_PROXY",
    re.IGNORECASE,
)
_ADDRESS = re.compile(
    r"(\w+://[\w.:\[\]-]+|(?=/))(?P<path>/[^?#@\s]*)?"
    r"|\d+(\.\d+){2,3}(:\d+)?|([a-z0-9-]+\.)+[a-z]{2,6}(:\d+)?"
)


def is_wordlike(text: str) -> bool:
    """Made of words and small numbers, as names and sentences are and random keys are not."""
    return all(map(_WORD.fullmatch, _RUN.findall(text)))


def is_short_word(text: str) -> bool:
    return bool(_SHORT_WORD.fullmatch(text))


def is_reference(text: str) -> bool:
    """It only names what the running plan will put there, as `${token}` does."""

    def reduced(call: re.Match[str]) -> str:
        arguments = call[2].split(",")[call[1] in _FIRST_ARGUMENT_IS_A_NAME :]
        return "" if all(map(is_plain, arguments)) else call[0]

    text = _VARIABLE.sub(lambda name: "" if is_wordlike(name[0]) else name[0], text)
    while (shorter := _FUNCTION.sub(reduced, text)) != text:
        text = shorter
    return not text.strip()


def is_plain(value: str) -> bool:
    """Too short or too common to guard anything."""
    return len(value) <= _LONGEST_BY_SIZE_ALONE or bool(_PLAIN.fullmatch(value))


def is_a_choice(name: str, value: str) -> bool:
    return bool(_OPTION.fullmatch(name) and _CHOICE.fullmatch(value))


def is_standard_header(name: str) -> bool:
    return bool(_HEADER.fullmatch(name))


def is_a_place(value: str) -> bool:
    """A file, a version, a host, or an address with no credentials and no query."""
    address = _ADDRESS.fullmatch(value)
    return bool(address and is_wordlike(address["path"] or "")) or os.path.exists(value)  # noqa: PTH110


def describes_the_system(variable: str) -> bool:
    return bool(_OF_THE_SYSTEM.fullmatch(variable))
