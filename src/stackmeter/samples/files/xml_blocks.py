"""Stream an XML result file into blocks with the same fields as a CSV one."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from io import BufferedReader
from xml.parsers import expat

import polars as pl

from stackmeter.samples.files.row_kinds import NO_URL
from stackmeter.samples.files.source import ResultFile
from stackmeter.samples.table import TRANSACTION_MESSAGE, absent_fields

BLOCK_BYTES = 4 * 2**20
_SAMPLES = ("sample", "httpSample")
_FIELDS = {
    "ts": "timeStamp",
    "t": "elapsed",
    "lb": "label",
    "rc": "responseCode",
    "rm": "responseMessage",
    "tn": "threadName",
    "s": "success",
    "by": "bytes",
    "na": "allThreads",
    "hn": "Hostname",
    "sc": "SampleCount",
    "failureMessage": "failureMessage",
    "URL": "URL",
}
_SCHEMA = pl.Schema(dict.fromkeys(_FIELDS.values(), pl.String) | {"row": pl.UInt32})

# Entities of the file's own, and the control characters that JMeter writes and XML forbids.
_KEPT_AS_TEXT = re.compile(
    r"&(?=#x(?:[0-8bcef]|1[0-9a-f]|fff[ef]|d[89a-f][0-9a-f]{2});|(?!#|(?:lt|gt|amp|quot|apos);))"
)
_DECLARATION = re.compile(r"\ufeff?<\?xml .*?\?>")


def xml_blocks(file: BufferedReader, source: ResultFile) -> Iterator[pl.DataFrame]:
    """JMeter's fields as text. `row` is the line on which the sample begins."""
    reader = _Reader()
    try:
        for text in _text_from_root(file, source):
            reader.feed(_KEPT_AS_TEXT.sub("&amp;", _DECLARATION.sub("", text)))
            fields = pl.DataFrame(reader.take(), _SCHEMA, orient="row")
            yield fields.with_columns(**absent_fields(fields.columns))
    except expat.ExpatError as error:
        raise source.refusal(
            f"the XML is damaged on line {error.lineno} ({expat.ErrorString(error.code)}). "
            "Repair or remove the sample there."
        ) from error
    if reader.is_unfinished:
        source.note_cut_short()


def _text_from_root(file: BufferedReader, source: ResultFile) -> Iterator[str]:
    """Pieces that end with a tag. The parser never sees a DOCTYPE, so it can expand nothing."""
    pieces = codecs.getincrementaldecoder("utf-8")()
    prolog, root, pending = pieces.decode(file.read(2**16)).partition("<testResults")
    if not root:
        raise source.refusal(
            "this XML has no <testResults>, so it is not a JMeter result file. "
            "Give the file that `jmeter -l` wrote; a .jmx is a plan, not its results."
        )
    pending = "\n" * prolog.count("\n") + root + pending
    while more := file.read(BLOCK_BYTES):
        pending += pieces.decode(more)
        end = max(pending.rfind(">"), pending.rfind(";")) + 1
        yield pending[:end]
        pending = pending[end:]
    yield pending


@dataclass
class _Sample:
    attributes: dict[str, str]
    line: int
    counted: bool  # an outer sample, or one of the requests inside a transaction
    members: list["_Sample"] = field(default_factory=list)

    @property
    def is_transaction(self) -> bool:
        return self.attributes.get("rm", "").startswith(TRANSACTION_MESSAGE)

    @property
    def is_cut_short(self) -> bool:
        """Of one that holds samples: a transaction that was still open when the test ended."""
        fields = self.attributes
        return (fields["URL"], fields.get("rm"), fields.get("dt", "")) == (NO_URL, "", "")


class _Reader:
    def __init__(self) -> None:
        self._whole: list[_Sample] = []
        self._open: list[_Sample] = []
        self._roots = 0
        self._message: list[str] = []
        self._parser = expat.ParserCreate()
        self._parser.StartElementHandler = self._start
        self._parser.EndElementHandler = self._end
        self.feed("<files>")  # one root over files that were joined end to end

    @property
    def is_unfinished(self) -> bool:
        return self._roots > 0

    def feed(self, text: str) -> None:
        self._parser.Parse(text)

    def take(self) -> list[tuple[str | int | None, ...]]:
        whole, self._whole = self._whole, []
        return [(*map(sample.attributes.get, _FIELDS), sample.line) for sample in whole]

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        if name in _SAMPLES:
            attributes["URL"] = NO_URL if name == "sample" else name  # only whether it has one
            if self._open and self._open[-1].is_cut_short:
                self._open[-1].attributes["rm"] = TRANSACTION_MESSAGE
            counted = not self._open or (self._open[-1].counted and self._open[-1].is_transaction)
            self._open.append(_Sample(attributes, self._parser.CurrentLineNumber, counted))
        elif name == "failureMessage":
            self._parser.CharacterDataHandler = self._message.append
        elif name == "testResults":
            self._roots += 1

    def _end(self, name: str) -> None:
        if name in _SAMPLES:
            sample = self._open.pop()
            if sample.counted:
                parent = self._open[-1].members if self._open else self._whole
                parent += [*sample.members, sample]
        elif name == "failureMessage":
            self._parser.CharacterDataHandler = None
            if self._message and self._open:
                self._open[-1].attributes.setdefault("failureMessage", "".join(self._message))
            self._message.clear()
        elif name == "testResults":
            self._roots -= 1
