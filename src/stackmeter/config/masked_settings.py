"""A target's command and a Taurus file's settings, with only what is known to be harmless."""

import re
from collections.abc import Mapping, Sequence

from stackmeter.config.harmless import is_a_place, is_plain, is_short_word, is_wordlike
from stackmeter.config.secrets import CREDENTIAL_NAME, MASK, is_harmless, masked, masked_url

_COMMANDS = ("command", "build", "setup", "reset", "teardown")
_ADDRESSES = ("url", "ready")
# Any report shows these. Under a key whose names are the user's own, they mean nothing.
_NAMES = ("name", "title", "use", "dir", "git", "study", "script", "scenario", "executor")
_CHOICES = ("tools", "needs", "stop-signal")
_FREE_NAMES = ("env", "provides", "properties", "variables", "sweep", "versions", "hosts")
_VARIABLE = re.compile(r"\$\{?[A-Z_]+\}?")
_PATH = re.compile(r"[\w.*-]*(/[\w.*-]*)+|[\w-]+\.[a-z]{2,4}")


def masked_command(command: str | Sequence[str]) -> str:
    words = command.split() if isinstance(command, str) else [str(word) for word in command]
    return " ".join(map(_word, ["", *words], words))


def masked_settings(value: object, key: str = "", parent: str = "") -> object:
    """`value` is what a Taurus file has under `key`, which is under `parent`."""
    if isinstance(value, Mapping):
        if key == "scenario":  # the run folder has the plan itself
            return {"script": str(value["script"])} if value.get("script") else MASK
        if key in _FREE_NAMES:
            return {str(name): _free(str(name), inner) for name, inner in value.items()}
        return {str(name): masked_settings(inner, str(name), key) for name, inner in value.items()}
    if isinstance(value, list):
        is_words = key in ("command", "reset") and all(isinstance(each, str) for each in value)
        return (
            masked_command(value) if is_words else [masked_settings(v, key, parent) for v in value]
        )
    if not isinstance(value, str):
        return _free(key, value) if CREDENTIAL_NAME.search(key) else _scalar(value)
    if key in _COMMANDS:
        return masked_command(value)
    is_a_setting = parent == "comparison" and not CREDENTIAL_NAME.search(key)
    if is_a_setting or key in _ADDRESSES + _NAMES + _CHOICES:
        return masked_url(value)
    return masked(key, value)


def _free(name: str, value: object) -> object:
    if isinstance(value, list):
        return [_free(name, each) for each in value]
    return _scalar(value) if is_harmless(name, str(value)) else MASK


def _scalar(value: object) -> object:
    return value if value is None or isinstance(value, int | float) else str(value)


def _word(before: str, word: str) -> str:
    name, equals, value = word.partition("=")
    if equals and value.strip("=") and is_wordlike(name):
        return f"{name}={value if _is_public(name, value) else MASK}"
    if word.startswith("--"):
        return word if is_wordlike(word) else MASK
    if word.startswith("-"):  # its value may follow at once, as in -psecret
        return word if is_plain(word[2:]) else word[:2] + MASK
    if not before:
        return word if is_wordlike(word) else word.rpartition("/")[2]
    is_verb = is_short_word(word) and not (before.startswith("-") or CREDENTIAL_NAME.search(before))
    return word if is_verb or _is_public(before, word) else MASK


def _is_public(name: str, value: str) -> bool:
    if _VARIABLE.fullmatch(value) or is_harmless(name, value):
        return True
    is_path = is_a_place(value) or (_PATH.fullmatch(value) and is_wordlike(value))
    return bool(is_path) and not CREDENTIAL_NAME.search(name)
