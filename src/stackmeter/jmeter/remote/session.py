"""A worker's side of one plan: it carries out a run's requests until the connection closes."""

import tempfile
import time
from concurrent.futures import Future, ThreadPoolExecutor, wait
from pathlib import Path
from typing import Any

from stackmeter.errors import StackmeterError
from stackmeter.jmeter.barrier import BarrierGenerator
from stackmeter.jmeter.local import OUTCOME
from stackmeter.jmeter.remote import data_files
from stackmeter.jmeter.remote.connection import BEAT_SECONDS, ORDER, Connection, Job, Message
from stackmeter.jmeter.remote.engine import Engine
from stackmeter.jmeter.remote.key import Key
from stackmeter.servers.address import Ports
from stackmeter.servers.usage import cpu_counter


class WorkerSession:
    def __init__(self, connection: Connection, key: Key, host: str) -> None:
        self._connection = connection
        self._key = key
        self._host = host
        self._generator: BarrierGenerator | None = None

    def work(self) -> None:
        """Ends with the connection's OSError, once its JMeter and its files are gone."""
        with (
            tempfile.TemporaryDirectory(prefix="stackmeter-worker-") as folder,
            ThreadPoolExecutor(1) as answering,
        ):
            self._folder = Path(folder)
            try:
                while True:
                    self._reply_with(answering.submit(self._answer, *self._connection.receive()))
            finally:
                if self._generator:
                    self._generator.kill()  # which ends any trial that is under way
                answering.shutdown()
                if self._generator:
                    self._generator.stop()

    def _reply_with(self, answer: Future[Message]) -> None:
        # A beat also finds out that the run is gone, so that no load goes on without one.
        while not wait([answer], BEAT_SECONDS).done:
            self._connection.beat()
        try:
            reply = answer.result()
        except StackmeterError as error:
            reply = {"error": str(error)}, b""
        except OSError as error:
            reply = {"error": f"{error}. Check its free disk space and its limits."}, b""
        self._connection.send(*reply)

    def _answer(self, request: dict[str, Any], payload: bytes) -> Message:
        if self._generator is None:
            return self._open(Job.model_validate(request["job"]), request["place"], payload)
        match request["do"]:
            case "gather":
                self._generator.gather(ORDER.validate_python(request["order"]))
            case "run":
                return _run(self._generator)
            case "clock":
                return {"millis": self._generator.clock_millis()}, b""
            case "disconnect":
                self._generator.disconnect()
        return {}, b""

    def _open(self, job: Job, place: tuple[int, int], files: bytes) -> Message:
        # Not a port of the system's choice, which it could give to another before JMeter is up.
        with Ports().reserved(self._host) as port:
            engine = Engine(job, place, self._key, (self._host, port), self._folder)
            data_files.unpack(files, engine.root)
            self._generator = BarrierGenerator(
                engine,
                self._folder / "samples.jtl",
                data_files.below(engine.root, job.plan_folder),
                job.users,
                arrivals=job.arrivals,
            )
            self._generator.start()
            if not engine.listens():
                raise StackmeterError(f"JMeter did not start. Its last words:\n{engine.output()}")
        return {"host": self._host, "port": port}, b""


def _run(generator: BarrierGenerator) -> Message:
    cpu_seconds = cpu_counter([generator.pid])
    used, began = cpu_seconds(), time.perf_counter()
    outcome = generator.run()
    seconds = time.perf_counter() - began
    busy_seconds = (cpu_seconds() - used) / generator.cores
    fields = OUTCOME.dump_python(outcome, mode="json", exclude={"samples"})
    return {"outcome": fields, "seconds": seconds, "busy_seconds": busy_seconds}, outcome.samples
