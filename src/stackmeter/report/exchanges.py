"""What `stackmeter check` shows of one user's requests and their answers."""

from collections.abc import Iterator

from stackmeter.config.secrets import masked_answer, masked_body, masked_header, masked_url
from stackmeter.generator import Exchange
from stackmeter.measuring.checking import Checked
from stackmeter.measuring.verification import excerpt
from stackmeter.report import figures

_HIDDEN_HEADERS = ("connection", "content-length", "host", "user-agent")  # JMeter adds them


def lines_of(checked: Checked) -> Iterator[str]:
    yield f"\n{checked.plan} on {checked.target}"
    for stage, exchanges in checked.exchanges.items():
        # One user repeats a plan that has branches, until it has taken them all.
        for exchange in {(each.label, each.success): each for each in exchanges}.values():
            yield from _exchange(exchange, "" if stage == "load" else f"{stage}: ")
    for warning in checked.warnings:
        yield f"  Warning: {warning.message}"


def _exchange(exchange: Exchange, stage: str) -> Iterator[str]:
    kept = " (kept: not in the figures)" if exchange.kept else ""
    yield f"  {'ok    ' if exchange.success else 'FAILED'} {stage}{exchange.label}{kept}"
    if exchange.url:
        yield f"    > {exchange.method} {masked_url(exchange.url)}"
    for name, value in exchange.headers:
        if name.lower() not in _HIDDEN_HEADERS:
            yield f"    > {name}: {masked_header(name, value)}"
    if exchange.body and exchange.body not in exchange.url:
        body = exchange.body.encode("latin-1").decode(errors="replace")
        yield f"    > {excerpt(masked_body(body))}"
    if exchange.status:
        kind = exchange.content_type or "no content type"
        size = figures.counted(exchange.size, "byte")
        yield f"    < {exchange.status}, {kind}, {size}, {exchange.millis} ms"
    if exchange.answer.strip():
        # The words of a failure say why it failed.
        answer = masked_answer(exchange.answer) if exchange.success else exchange.answer
        yield f"    < {excerpt(answer)}"
    if not exchange.success:
        yield f"    ! {excerpt(exchange.problem)}"
