"""One plan during one start: verify each target, warm it, then run the rounds at every level."""

from collections.abc import Iterator, Sequence

from stackmeter.config.loads import AnyLevel, Level, Rate
from stackmeter.measuring import incidents
from stackmeter.measuring.bench import Bench, Entrant, Result
from stackmeter.measuring.connections import Connections
from stackmeter.measuring.progress import RunProgress
from stackmeter.measuring.schedule import shuffled
from stackmeter.measuring.search import begin_search, probe_seconds
from stackmeter.measuring.slots import Slot, filled_slots
from stackmeter.measuring.warming import Warming
from stackmeter.store.records import Incident, Warmup

_ONE_PASS = Level(users=1, requests=1)


class Visit:
    def __init__(self, bench: Bench, entrants: Sequence[Entrant], progress: RunProgress) -> None:
        self.plan = bench.plan
        self._bench = bench
        self._journal = bench.journal
        self._settings = bench.journal.manifest.settings
        self._progress = progress
        self._filled = filled_slots(bench.journal.trials)
        self._entrants = {entrant.name: entrant for entrant in entrants}
        self._connections = {e.name: Connections(keepalive=self.plan.keepalive) for e in entrants}

    def verify(self) -> list[Incident]:
        """Why each target that fails the plan's own assertions has been left out."""
        if not self.plan.has_barrier:
            return []  # it cannot be run with one user; its assertions still judge every trial
        problems, answers = [], {}
        for entrant in list(self._entrants.values()):
            self._show(f"checking {entrant.name}")
            result = self._record(self._bench.run(entrant, "verify", _ONE_PASS))
            if result.trial.failed or not result.trial.requests:
                problems.append(incidents.wrong_answer(entrant, result))
                del self._entrants[entrant.name]
            else:
                answers[entrant.name] = result.outcome.answers
        self._bench.generator.disconnect()
        if self._bench.start == 1 and self.plan.same_requests_every_iteration and not problems:
            self._compare(answers)
        return problems

    def measure(self, rounds: range) -> Iterator[Result]:
        """Yields every trial. Levels ascend, so no trial shares a server with idle connections."""
        if self._settings.warmup:
            yield from self._warm(self._settings.warmup)
        for level in self.plan.load.levels or [None]:
            for round_ in rounds:
                turns = self._turns(level, round_)
                if level:
                    yield from self._round(turns, level, round_)
                else:
                    yield from self._searches(turns, round_)
        self._bench.generator.disconnect()

    def _turns(self, level: AnyLevel | None, round_: int) -> list[str]:
        """The targets in this round's order, but for those that had their turn before a resume."""
        names = [target.name for target in self._journal.manifest.targets]
        order = shuffled(names, self._settings.seed, self.plan.name, level, round_)
        return [n for n in order if Slot(self.plan.name, level, round_, n) not in self._filled]

    def _round(self, turns: list[str], level: AnyLevel, round_: int) -> Iterator[Result]:
        for name in turns:
            if entrant := self._entrants.get(name):
                self._show(f"{level}, round {round_}, {name}")
                yield self._record(self._judge(entrant, self._measured(entrant, level, round_)))
            self._progress.finish_trial()

    def _searches(self, turns: list[str], round_: int) -> Iterator[Result]:
        """Targets alternate trial by trial, so that drift falls on all their searches alike."""
        searches = {name: begin_search(self.plan, name, self._journal.trials) for name in turns}
        seconds = probe_seconds(self.plan.scenario.keys)
        while searches:
            for name, search in list(searches.items()):
                over = True
                if entrant := self._entrants.get(name):
                    level = Rate(rate=search.rate, duration=seconds)
                    self._show(f"search {round_}, {level}, {name}")
                    result = self._judge(entrant, self._measured(entrant, level, round_))
                    if (probe := result.trial.probe) and not result.trial.invalid:
                        probe.found = search.record(probe)
                        over = probe.found is not None
                    yield self._record(result)
                if over:
                    del searches[name]
                    self._progress.finish_trial()

    def _warm(self, limit: float) -> Iterator[Result]:
        """Targets take turns, so that none is left to warm the generator for the others."""
        warmings = {
            name: Warming.of(self.plan, entrant.target, limit, self._warmed(name))
            for name, entrant in self._entrants.items()
        }
        while warmings:
            for name, warming in list(warmings.items()):
                self._show(f"warming {name}")
                entrant, level = self._entrants[name], warming.next_level()
                self._connections[name].using(level)
                result = self._record(
                    self._judge(entrant, self._bench.run(entrant, "warmup", level))
                )
                warming.trials.append(result.trial)
                if name not in self._entrants:
                    del warmings[name]
                elif warming.over:
                    self._record_warmup(name, warmings.pop(name))
                yield result

    def _warmed(self, target: str) -> float:
        """Seconds of warm-up that earlier plans gave `target` in this start."""
        earlier = self._journal.manifest.warmups
        return sum(w.seconds for w in earlier if (w.target, w.start) == (target, self._bench.start))

    def _measured(self, entrant: Entrant, level: AnyLevel, round_: int) -> Result:
        if isinstance(level, Rate) or not (self._settings.warmup and self.plan.has_barrier):
            # Arrivals open connections as they need them, and a cold trial pays for its own.
            self._bench.generator.disconnect()
            return self._bench.run(entrant, "measured", level, round_)
        connections = self._connections[entrant.name]
        if opening := connections.opening_trial(level):
            self._record(self._bench.run(entrant, "connect", opening))
        connections.using(level)
        result = self._bench.run(entrant, "measured", level, round_)
        if (
            opening
            or entrant.dead_process()
            or not connections.newly_found_to_close_early(result.causes)
        ):
            return result
        result.trial.kind, result.trial.round = "connect", None
        self._record(result)
        return self._measured(entrant, level, round_)

    def _judge(self, entrant: Entrant, result: Result) -> Result:
        """A target that died or hangs sits out the rest of this start."""
        troubled = result.trial.failed or not entrant.server.alive()
        if troubled and (process := entrant.dead_process()):
            incident = incidents.died(self.plan.name, entrant, process)
        elif result.outcome.abandoned:
            incident = incidents.abandoned(self.plan.name, entrant)
        else:
            if not result.trial.probe:  # a search takes that as the generator's limit
                result.trial.invalid = result.trial.invalid or incidents.generator_ran_out(result)
            return result
        result.trial.invalid = incident.symptom
        self._journal.add_incident(incident)
        del self._entrants[entrant.name]
        return result

    def _compare(self, answers: dict[str, str]) -> None:
        (baseline, expected), *others = answers.items()
        for name, answer in others:
            if answer != expected:
                incident = incidents.answers_differ(
                    self.plan.name, name, baseline, (answer, expected)
                )
                self._journal.add_incident(incident)

    def _record(self, result: Result) -> Result:
        self._journal.add_trial(result.trial, result.outcome.samples)
        return result

    def _record_warmup(self, target: str, warming: Warming) -> None:
        self._journal.manifest.warmups.append(
            Warmup(
                plan=self.plan.name,
                target=target,
                start=self._bench.start,
                seconds=warming.seconds,
                levelled=warming.levelled,
            )
        )
        self._journal.save()

    def _show(self, doing: str) -> None:
        self._progress.show(f"start {self._bench.start}, {self.plan.name}: {doing}")
