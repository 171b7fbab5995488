"""Run each trial on all the workers at once. Each barrier takes its share (see java/Share.java)."""

import secrets
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from stackmeter.generator import Answers, Generator, GeneratorStoppedError, Order, Outcome
from stackmeter.jmeter.jmx import Node, copy_of_plan, plan_xml
from stackmeter.jmeter.remote import data_files
from stackmeter.jmeter.remote.client import Client, WorkerPart
from stackmeter.jmeter.remote.connection import Job
from stackmeter.jmeter.remote.dispatch import Dispatch
from stackmeter.jmeter.remote.key import Key

_T = TypeVar("_T")


@dataclass(frozen=True)
class WorkerGroup:
    """The workers of one run."""

    names: Sequence[str]
    key_path: Path
    run: str = field(default_factory=lambda: secrets.token_hex(8))


class RemoteGenerator(Generator):
    def __init__(
        self, group: WorkerGroup, job: Job, plan: Node, files: set[Path], private: Path
    ) -> None:
        """`files` are sent as well as those that the plan names."""
        self._group = group
        self._names = group.names[: job.users]  # so that each has a user for its arrivals
        self._job = job
        self._private = private
        plan = copy_of_plan(plan)
        self._files = files | data_files.relocate(plan, Path(job.plan_folder), job.properties)
        data_files.check_size(job.name, self._files)
        self._plan = plan_xml(plan)
        self._clients: list[Client] = []
        self._threads = ThreadPoolExecutor(len(self._names) + 1)
        self._dispatch: Dispatch | None = None
        self._lost: GeneratorStoppedError | None = None
        self._header = b""

    def start(self) -> None:
        key = Key(self._group.key_path)
        for place, name in enumerate(self._names):
            self._clients.append(Client(name, key))
            self._clients[-1].engage(f"{self._group.run}/{place}")
        self._dispatch = Dispatch(self._plan, self._job, key, self._private)
        self._started = self._threads.submit(self._start_plan, self._dispatch)

    def gather(self, order: Order) -> None:
        self._have_all(lambda client: client.gather(order))

    def run(self) -> Outcome:
        """Waits for every worker that is left, so that no trial can overlap the next."""
        try:
            outcome = _together([part.result() for part in self._on_each(Client.run)])
        except GeneratorStoppedError as error:
            if not self._header:  # the first trial only checks the targets' answers
                raise
            self._lost = error
            # The others' samples are left out too: they were taken at a lower load.
            return Outcome(self._header, spoilt=str(error).partition(" Its last words")[0])
        self._header = outcome.samples[: outcome.samples.index(b"\n") + 1]
        return outcome

    def disconnect(self) -> None:
        self._have_all(Client.disconnect)

    def stop(self) -> None:
        for client in self._clients:
            client.connection.cut()
        if self._dispatch:
            self._dispatch.cancel()
        self._threads.shutdown()
        for client in self._clients:
            client.connection.close()

    def _start_plan(self, dispatch: Dispatch) -> None:
        files, among = data_files.pack(self._files), len(self._clients)
        opened = self._on_each(lambda c: c.open(self._job, (self._clients.index(c), among), files))
        dispatch.send({name: url.result() for name, url in zip(self._names, opened, strict=True)})

    def _have_all(self, do: Callable[[Client], None]) -> None:
        """The others do not carry on for a lost worker: the load would no longer be the same."""
        self._started.result()
        if self._lost:
            raise self._lost
        for done in self._on_each(do):
            done.result()

    def _on_each(self, work: Callable[[Client], _T]) -> list[Future[_T]]:
        futures = [self._threads.submit(work, client) for client in self._clients]
        wait(futures)
        return futures


def _together(parts: list[WorkerPart]) -> Outcome:
    outcomes = [part.outcome for part in parts]
    first, *others = (outcome.samples for outcome in outcomes)
    # Over the whole trial, or a worker with next to nothing to send would look busy.
    load = max(part.busy_seconds for part in parts) / max(part.seconds for part in parts)
    return Outcome(
        first + b"".join(samples.partition(b"\n")[2] for samples in others),
        abandoned=any(outcome.abandoned for outcome in outcomes),
        unsent=sum(outcome.unsent for outcome in outcomes),
        generator_load=min(load, 1.0),
        exchanges=[exchange for outcome in outcomes for exchange in outcome.exchanges],
        strays=[stray for outcome in outcomes for stray in outcome.strays],
        script_error=next(filter(None, (outcome.script_error for outcome in outcomes)), None),
        sampler_error=next(filter(None, (outcome.sampler_error for outcome in outcomes)), None),
        unreached=[name for outcome in outcomes for name in outcome.unreached],
        answers=_pooled([answers for outcome in outcomes for answers in outcome.answers]),
    )


def _pooled(tallies: list[Answers]) -> list[Answers]:
    kinds: dict[tuple[str, str, str], list[Answers]] = {}
    for each in tallies:
        kinds.setdefault((each.label, each.status, each.content_type), []).append(each)
    pooled = []
    for alike in kinds.values():
        count = sum(each.count for each in alike)
        mean_bytes = sum(each.count * each.mean_bytes for each in alike) / count
        pooled.append(alike[0].model_copy(update={"count": count, "mean_bytes": mean_bytes}))
    return pooled
