"""Drive a run from Taurus's loop, so that Taurus works only between trials."""

import signal
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import FrameType

from bzt import ManualShutdown, RCProvider, TaurusException
from bzt.engine import Engine

from stackmeter.analysis.results import Results
from stackmeter.conduct.run import Run
from stackmeter.console import printable
from stackmeter.errors import StackmeterError
from stackmeter.report.build import build_report
from stackmeter.report.dashboards import write_dashboards
from stackmeter.report.terminal import print_summary
from stackmeter.taurus.feed import drop_base_modules, feed_taurus
from stackmeter.taurus.request import read_request

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


class Session:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        # Taurus has already copied the configuration there, secrets included.
        Path(engine.artifacts_dir).chmod(0o700)
        drop_base_modules(engine)
        with _as_taurus_error():
            self._request, self._executors = read_request(engine)
            self._run = Run(self._request)
        self.executors = list(self._executors.values())
        self._trials = self._run.trials()
        _on_stop_signals(_interrupt)

    def advance(self) -> bool:
        """Run trials for one turn of Taurus's loop, so that it never sleeps. True when done."""
        until = time.monotonic() + self._engine.check_interval
        plans = {plan.name: plan for plan in self._request.plans}
        with _as_taurus_error():
            for result in self._trials:
                name = result.trial.plan
                if self._engine.reporters and result.trial.kind == "measured":
                    feed_taurus(result, plans[name], Path(self._executors[name].kpi_jtl))
                if time.monotonic() > until:
                    return False
        return True

    def stop(self) -> None:
        with _as_taurus_error():
            self._trials.close()

    def conclude(self) -> None:
        self.stop()
        _on_stop_signals(_interrupt)
        with _as_taurus_error():
            if not self._run.verified:
                self._run.discard()
                return
            folder = self._run.journal.folder
            if self._request.comparison.dashboards:
                write_dashboards(folder)
            results = build_report(folder)
            print_summary(results)
            print(f"Report: {folder.path / 'index.html'}")
        _exit_by(results)


def _exit_by(results: Results) -> None:
    if failed := [check.message for check in results.gate if not check.passed]:
        raise _GateFailed(printable(" ".join(failed)))
    if not results.complete:
        raise _RunError("Not every planned trial was measured. The report says why.")
    if silent := [cell for cell in results.totals if cell.failed == cell.requests]:
        raise _RunError(
            printable(f"No request to {silent[0].target} succeeded in {silent[0].plan}.")
        )


class _RunError(TaurusException):  # type: ignore[misc]
    pass


class _GateFailed(TaurusException, RCProvider):  # type: ignore[misc]
    def get_rc(self) -> int:
        return 3


@contextmanager
def _as_taurus_error() -> Iterator[None]:
    """Taurus shows its own exceptions as a message, and any other with a traceback."""
    try:
        yield
    except StackmeterError as error:
        raise _RunError(printable(str(error))) from error
    except OSError as error:
        raise _RunError(f"{error}. Check the path, its permissions and free disk space.") from error


def _on_stop_signals(handler: signal.Handlers | Callable[[int, FrameType | None], None]) -> None:
    for number in _STOP_SIGNALS:
        signal.signal(number, handler)


def _interrupt(number: int, frame: FrameType | None) -> None:
    # A second signal must not break off the stopping of the servers.
    _on_stop_signals(signal.SIG_IGN)
    raise ManualShutdown
