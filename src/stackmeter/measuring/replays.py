"""Find out which of a run's plans wrk can replay, and keep their recordings."""

from collections.abc import Callable, Sequence

from stackmeter.errors import StackmeterError
from stackmeter.generator import Exchange
from stackmeter.jmeter.plan import Plan
from stackmeter.measuring.loads.procedure import Result
from stackmeter.measuring.log import Log, NotCrossChecked
from stackmeter.measuring.request import RunRequest
from stackmeter.measuring.start import RunningTarget
from stackmeter.wrk.obstacles import obstacle
from stackmeter.wrk.recordings import Recordings


class Replays:
    def __init__(
        self,
        request: RunRequest,
        log: Log,
        recordings: Recordings,
        forgo: Callable[[NotCrossChecked], None],
    ) -> None:
        self._request, self._log, self._forgo = request, log, forgo
        self._recordings = recordings
        self._untried: set[tuple[str, str]] = set()  # recordings in which nothing failed

    def prepare(self) -> dict[str, str]:
        """Fetch wrk if any plan may need it. Returns its version."""
        wrk, found = self._request.replayer, self._obstacle_in_run()
        plans = [plan for plan in self._request.plans if self.allow(plan, None)]
        if plans and not found:
            try:
                wrk.start()
            except StackmeterError as error:
                found = f"wrk could not be had ({str(error).splitlines()[0].rstrip('.')})"
        for plan in plans if found else ():
            self._forgo(NotCrossChecked(plan.name, found or ""))
        return {"wrk": wrk.version} if wrk.version else {}

    def allow(self, plan: Plan, exchanges: Sequence[Exchange] | None) -> bool:
        """From the plan alone, or from what JMeter has been seen to send too."""
        if any(each.plan == plan.name for each in self._log.of(NotCrossChecked)):
            return False
        if found := obstacle(plan, exchanges, writes=self._request.comparison.cross_check is True):
            self._forgo(NotCrossChecked(plan.name, found))
        return not found

    def keep(self, plan: Plan, running: RunningTarget, recording: Result) -> None:
        trial, exchanges = recording.trial, recording.outcome.exchanges
        if len(exchanges) < trial.requests:
            self._forgo(NotCrossChecked(plan.name, "the plan has more data than wrk can hold"))
        elif self.allow(plan, exchanges):
            self._recordings.keep(plan.name, trial.target, running.server.address.port, exchanges)
            if not trial.failed:
                self._untried.add((plan.name, trial.target))

    def misread(self, result: Result) -> str | None:
        """If wrk's first trial fails where JMeter did not, the target is not to blame."""
        trial = result.trial
        if (trial.plan, trial.target) not in self._untried or trial.generator != "wrk":
            return None
        self._untried.remove((trial.plan, trial.target))
        if trial.requests and not trial.failed:
            return None
        cause = next(iter(trial.causes), "no answer came")
        found = f"wrk did not get the answers that JMeter got from {trial.target} ({cause})"
        self._forgo(NotCrossChecked(trial.plan, found))
        return found

    def _obstacle_in_run(self) -> str | None:
        comparison, targets = self._request.comparison, self._request.targets
        if comparison.cross_check is False:
            return f"{self._request.options.key('cross-check')} is false"
        if len(targets) < 2:
            return "there is only one target, and a cross-check gives ratios"
        if comparison.workers:
            return "the load came from workers, and wrk runs only on this machine"
        if comparison.cross_check is True:
            return None
        if not comparison.warmup:
            return "the run is cold, and wrk would warm the targets"
        reset = next((target.name for target in targets if target.reset), None)
        return reset and (
            f"{reset} is reset before each trial, so its answers may depend on earlier requests"
        )
