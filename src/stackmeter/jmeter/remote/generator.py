"""Run each trial on all the workers at once. Each gate takes its share (see gate/Share.java)."""

import secrets
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

import polars as pl

from stackmeter.jmeter import wrapping
from stackmeter.jmeter.generator import Generator, JMeterStoppedError, Order, Outcome
from stackmeter.jmeter.jmx import Node, plan_xml
from stackmeter.jmeter.remote import data_files
from stackmeter.jmeter.remote.client import Client
from stackmeter.jmeter.remote.dispatch import Dispatch
from stackmeter.jmeter.remote.job import Job
from stackmeter.jmeter.remote.key import Key
from stackmeter.jmeter.remote.shift import ORDER

_T = TypeVar("_T")


@dataclass(frozen=True)
class Group:
    """The workers of one run."""

    names: Sequence[str]
    key_path: Path
    run: str = field(default_factory=lambda: secrets.token_hex(8))


class RemoteGenerator(Generator):
    def __init__(self, group: Group, job: Job, plan: Node, files: set[Path], private: Path) -> None:
        """`files` are sent as well as those that the plan names."""
        self._group = group
        self._names = group.names[: job.users]  # so that each has a user for its arrivals
        self._job = job
        self._private = private
        plan = wrapping.for_workers(plan, threads=-(-job.users // len(self._names)))
        self._files = files | data_files.relocate(plan, Path(job.plan_folder), job.properties)
        data_files.check_size(job.name, self._files)
        self._plan = plan_xml(plan)
        self._clients: list[Client] = []
        self._threads = ThreadPoolExecutor(len(self._names) + 1)
        self._dispatch: Dispatch | None = None
        self._lost: JMeterStoppedError | None = None
        self._header = b""

    def start(self) -> None:
        key = Key(self._group.key_path)
        for place, name in enumerate(self._names):
            self._clients.append(Client(name, key))
            self._clients[-1].engage(f"{self._group.run}/{place}")
        self._dispatch = Dispatch(self._plan, self._job, key, self._private)
        self._started = self._threads.submit(self._start_plan, self._dispatch)

    def gather(self, order: Order) -> None:
        request = {"do": "gather", "order": ORDER.dump_python(order, mode="json")}
        self._ask_all(request)

    def run(self) -> Outcome:
        """Waits for every worker that is left, so that no trial can overlap the next."""
        try:
            outcome = _together([part.result() for part in self._on_each(_run)])
        except JMeterStoppedError as error:
            if not self._header:  # the first trial only checks the targets' answers
                raise
            self._lost = error
            # The others' samples are left out too: they were taken at a lower load.
            return Outcome(self._header, spoilt=str(error).partition(" Its last words")[0])
        self._header = outcome.samples[: outcome.samples.index(b"\n") + 1]
        return outcome

    def disconnect(self) -> None:
        self._ask_all({"do": "disconnect"})

    def stop(self) -> None:
        for client in self._clients:
            client.line.cut()
        if self._dispatch:
            self._dispatch.cancel()
        self._threads.shutdown()
        for client in self._clients:
            client.line.close()

    def _start_plan(self, dispatch: Dispatch) -> None:
        files, among = data_files.pack(self._files), len(self._clients)
        opened = self._on_each(lambda c: c.open(self._job, (self._clients.index(c), among), files))
        dispatch.send({name: url.result() for name, url in zip(self._names, opened, strict=True)})

    def _ask_all(self, request: dict[str, object]) -> None:
        """The others do not carry on for a lost worker: the load would no longer be the same."""
        self._started.result()
        if self._lost:
            raise self._lost
        for reply in self._on_each(lambda client: client.ask(request)):
            reply.result()

    def _on_each(self, work: Callable[[Client], _T]) -> list[Future[_T]]:
        futures = [self._threads.submit(work, client) for client in self._clients]
        wait(futures)
        return futures


def _run(client: Client) -> Outcome:
    """One worker's part of the trial, with its samples moved to this machine's clock."""
    fields, samples = client.ask({"do": "run"})
    rows = pl.read_csv(samples, infer_schema=False, encoding="utf8-lossy")
    rows = rows.with_columns(pl.col("timeStamp").cast(pl.Int64) - client.clock_ahead_millis())
    return Outcome(rows.write_csv().encode(), **fields)


def _together(parts: list[Outcome]) -> Outcome:
    first, *others = (part.samples for part in parts)
    return Outcome(
        first + b"".join(samples.partition(b"\n")[2] for samples in others),
        abandoned=any(part.abandoned for part in parts),
        answers="".join(part.answers for part in parts),
        unsent=sum(part.unsent for part in parts),
        generator_load=max(part.generator_load or 0.0 for part in parts),
    )
