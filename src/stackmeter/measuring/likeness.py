"""Tell whether a target answers a label with something else than the baseline does.

Answers may vary with the data, so one is unlike only if it resembles none of the baseline's.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from urllib.parse import urlsplit

from pydantic_core import from_json

from stackmeter.generator import Exchange
from stackmeter.store.records import AnswerOutline, Difference

_SIZE_FACTOR = 4
_DEEPEST_KEY = 4
_MOST_KEYS_SHOWN = 40
# A key or a part of a path that is not a word is data, such as an id or an address.
_WORD = re.compile(r"[@$]?[^\W\d](?:[^\W\d]|[-.:]){0,39}\d{0,3}|")
_ANY = "*"


@dataclass(frozen=True)
class AnswerShape:
    """An answer without its values."""

    status: int
    content_type: str
    size: int
    final_path: tuple[str, ...] | None
    keys: frozenset[str] | None  # as in `items.price`; None where too little of it was kept

    @classmethod
    def of(cls, exchange: Exchange, base: str) -> "AnswerShape":
        """`base` is the path that begins each of its target's URLs."""
        final_path = None
        if exchange.redirected_to:
            path = urlsplit(exchange.redirected_to).path.partition(";")[0]
            if f"{path}/".startswith(f"{base}/"):
                path = path.removeprefix(base)
            final_path = tuple(map(_word, (path or "/").split("/")))
        content_type = exchange.content_type.partition(";")[0].strip().lower()
        return cls(exchange.status, content_type, exchange.size, final_path, _keys_of(exchange))


@dataclass(frozen=True)
class Contrast:
    """All of one target's answers to a label, beside all of the baseline's."""

    share: float  # of the target's answers that are unlike
    difference: Difference  # this and the outlines are of the first such answer
    of_baseline: AnswerOutline
    of_target: AnswerOutline


def contrast(
    of_baseline: Sequence[AnswerShape], of_target: Sequence[AnswerShape]
) -> Contrast | None:
    usual, own = _Habits(of_baseline), _Habits(of_target)
    unlike = [(shape, found) for shape in of_target if (found := usual.difference(shape, own))]
    if not unlike:
        return None
    shape, difference = unlike[0]
    outlines = usual.outline(of_baseline[0]), own.outline(shape)
    return Contrast(len(unlike) / len(of_target), difference, *outlines)


class _Habits:
    """What one target's answers to a label have in common."""

    def __init__(self, shapes: Sequence[AnswerShape]) -> None:
        self._shapes = set(shapes)
        self._paths = {shape.final_path for shape in shapes}
        known = [shape.keys for shape in shapes if shape.keys]
        self._constant_keys = frozenset.intersection(*known) if known else frozenset()

    def difference(self, shape: AnswerShape, its_own: "_Habits") -> Difference | None:
        """The first test that leaves none of these answers like `shape`."""
        like = [each for each in self._shapes if each.status // 100 == shape.status // 100]
        if not like:
            return "status"
        path = its_own._template(shape.final_path)
        if not (like := [e for e in like if _same_path(self._template(e.final_path), path)]):
            return "url"
        if not (like := [each for each in like if _subtype(each) == _subtype(shape)]):
            return "type"
        if not (like := [each for each in like if not self._lost_half(each, shape)]):
            return "keys"
        return None if any(_similar_size(each, shape) for each in like) else "size"

    def outline(self, shape: AnswerShape) -> AnswerOutline:
        path = self._template(shape.final_path)
        keys = sorted(self._fields(shape), key=lambda key: (key.count("."), key))
        return AnswerOutline(
            status=shape.status,
            content_type=shape.content_type,
            size=shape.size,
            final_path=None if path is None else "/".join(path),
            keys=keys[:_MOST_KEYS_SHOWN],
        )

    def _fields(self, shape: AnswerShape) -> frozenset[str]:
        """A key that comes and goes is optional, or is itself data."""
        return (shape.keys or frozenset()) & self._constant_keys

    def _lost_half(self, usual: AnswerShape, shape: AnswerShape) -> bool:
        fields = self._fields(usual)
        if not fields or shape.keys is None:
            return False
        outermost = {key for key in fields if "." not in key}
        return any(2 * len(keys - shape.keys) >= len(keys) for keys in (fields, outermost) if keys)

    def _template(self, path: tuple[str, ...] | None) -> tuple[str, ...] | None:
        """A part that changes from one answer to the next is data."""
        if path is None:
            return None
        others = [other for other in self._paths if other and len(other) == len(path)]
        return tuple(_ANY if len(set(ps)) > 1 else ps[0] for ps in zip(*others, strict=True))


def _same_path(one: tuple[str, ...] | None, other: tuple[str, ...] | None) -> bool:
    if one is None or other is None or len(one) != len(other):
        return one == other
    return all(a == b or _ANY in (a, b) for a, b in zip(one, other, strict=True))


def _subtype(shape: AnswerShape) -> str:
    """Servers disagree about `text/xml` and `application/xml`."""
    return shape.content_type.rpartition("/")[2]


def _similar_size(usual: AnswerShape, shape: AnswerShape) -> bool:
    if usual.keys and shape.keys and shape.keys - usual.keys and shape.size > usual.size:
        return True  # it has added fields
    smaller, larger = sorted((usual.size, shape.size))
    return larger == smaller or larger < _SIZE_FACTOR * smaller


def _keys_of(exchange: Exchange) -> frozenset[str] | None:
    try:
        return frozenset(_keys(from_json(exchange.answer.removeprefix("\ufeff")), _DEEPEST_KEY))
    except ValueError:
        return frozenset() if len(exchange.answer.encode()) >= exchange.size else None


def _keys(value: object, depth: int) -> Iterator[str]:
    if isinstance(value, list):
        for item in value:
            yield from _keys(item, depth)
    elif isinstance(value, dict) and depth:
        for key, inner in value.items():
            yield (word := _word(key))
            yield from (f"{word}.{below}" for below in _keys(inner, depth - 1))


def _word(text: str) -> str:
    return text if _WORD.fullmatch(text) else _ANY
