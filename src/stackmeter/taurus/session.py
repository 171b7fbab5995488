"""Drive a run from Taurus's loop, so that Taurus works only between trials."""

import errno
import logging
import shlex
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NoReturn

from bzt import NormalShutdown, RCProvider, TaurusException
from bzt.engine import Engine, Service

from stackmeter.analysis.results import Results
from stackmeter.config.known_secrets import Secrets
from stackmeter.console import console, printable
from stackmeter.errors import StackmeterError
from stackmeter.explaining.explainer import Explainer
from stackmeter.measuring.lifecycle import LiveRun, withdraw_verdict
from stackmeter.report.build import build_report
from stackmeter.report.dashboards import write_dashboards
from stackmeter.report.gate import gate_view
from stackmeter.report.terminal import print_summary
from stackmeter.store.run_folder import RunFolder
from stackmeter.taurus.check import check_configuration
from stackmeter.taurus.embedded import RESUMED
from stackmeter.taurus.reporters import KpiFile, drop_base_modules, failed_criteria
from stackmeter.taurus.request import read_request
from stackmeter.taurus.signals import signals_held, stop_on_signals

_OUT_OF_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class Session:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        # Taurus has already copied the configuration there, secrets included.
        Path(engine.artifacts_dir).chmod(0o700)
        logging.raiseExceptions = False  # on a full disk, each line of its log would be a traceback
        stop_on_signals()  # again, since polars took Ctrl-C for itself on import
        drop_base_modules(engine)
        self._secrets = Secrets.inherited()  # until the run knows more
        resumed = RunFolder(path) if (path := RESUMED.get()) else None
        with _as_taurus_error(self._engine, self._secrets):
            if resumed:
                engine.config.merge({"comparison": {"seed": resumed.read_manifest().settings.seed}})
            try:
                self._request, executors = read_request(engine)
            except BaseException:
                if not resumed:
                    withdraw_earlier_verdict(engine.config.get("comparison"))
                raise
            self._run = LiveRun(self._request, resumed)
        self._secrets = self._run.writer.secrets
        self.executors = list(executors.values())
        self._kpi_files = {
            plan.name: KpiFile(plan, Path(executors[plan.name].kpi_jtl))
            for plan in self._request.plans
        }
        explainer = Explainer(self._request, self._run.writer, self._run.recordings)
        self._trials = self._run.results(afterwards=explainer.explain)
        conclusion = _Conclusion(self)
        engine.services.insert(0, conclusion)
        engine.prepared.append(conclusion)

    def advance(self) -> bool:
        """Run trials for one turn of Taurus's loop, so that it never sleeps. True when done."""
        until = time.monotonic() + self._engine.check_interval
        with _as_taurus_error(self._engine, self._secrets):
            for result in self._trials:
                if self._engine.reporters and result.trial.kind == "measured":
                    self._kpi_files[result.trial.plan].add(result)
                if time.monotonic() > until:
                    return False
        return True

    def stop(self) -> None:
        with _as_taurus_error(self._engine, self._secrets), signals_held():
            self._trials.close()

    def conclude(self) -> None:
        """Write the report, and end as it says."""
        try:
            self.stop()
        finally:
            try:
                results = self._report() if self._run.writer.begun else None
            finally:
                self._run.release()
                stop_on_signals()  # for the modules that Taurus concludes after this one
        if results:
            _exit_by(results)

    def _report(self) -> Results:
        """A signal ends the slow dashboards, but never costs the report."""
        folder = self._run.writer.folder
        with _as_taurus_error(self._engine, self._secrets):
            try:
                if criteria := failed_criteria(self._engine):
                    self._run.writer.add_failed_criteria(criteria)
                if self._request.comparison.dashboards:
                    stop_on_signals()
                    write_dashboards(folder)
            finally:
                with signals_held():
                    results = _write_report(folder)
        return results


class _Conclusion(Service):  # type: ignore[misc]
    """Taurus concludes services after reporters, and `passfail` may fail a run only then."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session

    def post_process(self) -> None:
        self._session.conclude()


def check_instead(engine: Engine) -> NoReturn:
    """It ends Taurus before any of its services or reporters has started."""
    Path(engine.artifacts_dir).chmod(0o700)
    stop_on_signals()
    with _as_taurus_error(engine, Secrets.inherited()):
        check_configuration(engine)
    raise NormalShutdown


@contextmanager
def _as_taurus_error(engine: Engine, secrets: Secrets) -> Iterator[None]:
    """Taurus shows its own exceptions as a message, and any other with a traceback."""
    try:
        yield
    except StackmeterError as error:
        raise _RunError(printable(secrets.scrub(str(error)))) from None
    except OSError as error:
        remedy = "Check the path, its permissions and free disk space."
        if error.errno in _OUT_OF_ROOM:
            remedy = (
                "Make room on the disks of the run folder, of the temporary folder and of "
                f"{engine.artifacts_dir}."
            )
        raise _RunError(printable(secrets.hide(f"{error}. {remedy}"))) from error


def withdraw_earlier_verdict(comparison: object) -> None:
    """Where the configuration is refused, so that its keys can be read only as they stand."""
    if isinstance(comparison, dict) and comparison.get("overwrite", None) in (True, "true"):
        folder = RunFolder(Path(str(comparison.get("report", None))).expanduser())
        if folder.holds_a_run():
            with suppress(StackmeterError, OSError), folder.locked():
                withdraw_verdict(folder)


def _write_report(folder: RunFolder) -> Results:
    place = shlex.quote(str(folder.path))
    complete = folder.read_manifest().complete
    try:
        results = build_report(folder)
        print_summary(results)
        print(f"Report: {folder.path / 'index.html'}")
    except (StackmeterError, OSError):
        console.print(f"The trials are kept. To report on them: stackmeter report {place}")
        raise
    finally:
        if not complete:
            console.print(f"To go on with the run: stackmeter resume {place}")
    return results


def _exit_by(results: Results) -> None:
    if results.gate_outcome == "failed":
        raise _GateFailed(printable(gate_view(results).in_brief))
    if not results.complete:
        raise _RunError("Not every planned trial was measured. The report says why.")
    if not all(check.passed for check in results.gate):
        raise _GateFailed(printable(gate_view(results).in_brief))
    if left_out := results.run.left_out:
        names = printable(", ".join(left_out))
        raise _RunError(f"Left out, and so not measured: {names}. The report says why.")
    if silent := [cell for cell in results.totals if cell.failed == cell.requests]:
        raise _RunError(
            printable(f"No request to {silent[0].target} succeeded in {silent[0].plan}.")
        )


class _RunError(TaurusException):  # type: ignore[misc]
    pass


class _GateFailed(TaurusException, RCProvider):  # type: ignore[misc]
    def get_rc(self) -> int:
        return 3
