"""Made-up samples, written in the ways that JMeter writes them, and read back."""

import csv
import io
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

from stackmeter.analysis.files.imported import ImportedFile
from stackmeter.analysis.results import Results, RunWarning
from stackmeter.report.results.files import analyse_files
from stackmeter.samples.files.digest import digest
from stackmeter.samples.files.source import ResultFile

BEGAN = 1_709_370_000_123  # on 2 March 2024, which reads as 3 February too
DEFAULT_HEADER = (
    "timeStamp,elapsed,label,responseCode,responseMessage,threadName,dataType,success,"
    "failureMessage,bytes,sentBytes,grpThreads,allThreads,URL,Latency,IdleTime,Connect"
)
TAURUS_HEADER = (
    "timeStamp,elapsed,label,responseCode,responseMessage,threadName,success,bytes,"
    "grpThreads,allThreads,Latency,Hostname,Connect"
)


@dataclass(frozen=True)
class Sample:
    at: int  # milliseconds after BEGAN
    elapsed: int
    label: str = "Home"
    success: bool = True
    code: str = "200"
    message: str = "OK"
    assertion: str = ""
    thread: str = "Users 1-1"
    users: int = 1
    host: str = "one"
    inner: tuple["Sample", ...] = ()


def transaction(label: str, *inner: Sample) -> Sample:
    failing = sum(not sample.success for sample in inner)
    message = f"Number of samples in transaction : {len(inner)}, number of failing samples : "
    elapsed = inner[-1].at + inner[-1].elapsed - inner[0].at
    return Sample(
        inner[0].at, elapsed, label, not failing, message=f"{message}{failing}", inner=inner
    )


def steady(count: int, every: int, since: int = 0, **fields: object) -> list[Sample]:
    """One user's requests, back to back."""
    return [Sample(since + number * every, every, **fields) for number in range(count)]


def as_csv(
    samples: Iterable[Sample],
    header: str = DEFAULT_HEADER,
    separator: str = ",",
    stamp: Callable[[int], object] = int,
) -> str:
    text = io.StringIO()
    writer = csv.DictWriter(text, header.split(","), "0", "ignore", delimiter=separator)
    writer.writeheader()
    writer.writerows(_row(sample, stamp) for sample in _flat(samples))
    return text.getvalue().replace("\r\n", "\n")


def as_xml(samples: Iterable[Sample]) -> str:
    head = '<?xml version="1.0" encoding="UTF-8"?>\n<testResults version="1.2">\n'
    return f"{head}{''.join(map(_element, samples))}</testResults>\n"


def read(folder: Path, content: str | bytes, **options: object) -> Results:
    return read_sides(folder, {"only": [content]}, **options)


def read_sides(folder: Path, sides: dict[str, Sequence[str | bytes]], **options) -> Results:
    files = []
    for name, contents in sides.items():
        for number, content in enumerate(contents):
            path = folder / f"{name}-{number}.jtl"
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
            files.append(ImportedFile(name, digest(ResultFile(path, **options))))
    return analyse_files(files, "stackmeter report", margin=0.05)


def warned(results: Results) -> dict[str, RunWarning]:
    return {warning.code: warning for warning in results.warnings}


def _flat(samples: Iterable[Sample]) -> Iterable[Sample]:
    for sample in samples:
        yield sample
        yield from _flat(sample.inner)


def _row(sample: Sample, stamp: Callable[[int], object]) -> dict[str, object]:
    return asdict(sample) | {
        "timeStamp": stamp(BEGAN + sample.at),
        "responseCode": sample.code,
        "responseMessage": sample.message,
        "threadName": sample.thread,
        "dataType": "text",
        "success": str(sample.success).lower(),
        "failureMessage": sample.assertion,
        "bytes": 100,
        "allThreads": sample.users,
        "Hostname": sample.host,
    }


def _element(sample: Sample) -> str:
    attributes = {
        "t": sample.elapsed,
        "ts": BEGAN + sample.at,
        "s": str(sample.success).lower(),
        "lb": sample.label,
        "rc": sample.code,
        "rm": sample.message,
        "tn": sample.thread,
        "by": 100,
        "na": sample.users,
    }
    written = " ".join(f"{name}={quoteattr(str(value))}" for name, value in attributes.items())
    body = "".join(map(_element, sample.inner))
    if sample.assertion:
        message = f"<failureMessage>{escape(sample.assertion)}</failureMessage>"
        body += f"<assertionResult><failure>true</failure>{message}</assertionResult>"
    return f"<httpSample {written}>{body}</httpSample>\n"
