"""Start some targets under profilers, warm them, and load them in turns."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

from stackmeter.analysis.profiles import compare_profiles
from stackmeter.config.target import Target
from stackmeter.explaining.profilers.profiler import NoProfileError
from stackmeter.explaining.server import ProfiledServer
from stackmeter.explaining.time_limit import OutOfTime, TimeLimit
from stackmeter.explaining.turns import Turn, Turns
from stackmeter.servers.fleet import Fleet
from stackmeter.servers.jit import Jit
from stackmeter.servers.workspace import Workspace
from stackmeter.store.profiles import Obstacle, Profile

LEAST_ROUNDS, _USUAL_ROUNDS, _MOST_ROUNDS = 3, 10, 24
_ENOUGH_CPU_SECONDS = 3  # for each target. A server that mostly waits needs more rounds for it.
RESERVE_SECONDS = 5  # for stopping the servers and reading their profiles
_MOST_FAILED = 0.1

_WARMING_SHARE = 0.4  # of the time that is left once the servers are up
_LEAST_WARMING = 2  # rounds
_MOST_WARMING_WITH_GC = 6  # where the compiler's threads collect garbage too, and may never rest
_QUIET_SHARE = 0.1

_Step = Callable[[Sequence[ProfiledServer]], None]


def sample(
    targets: Iterable[tuple[Target, Profile]],
    fleet: Fleet,
    turns: Turns,
    limit: TimeLimit,
    when_warm: _Step = lambda _: None,
    when_loaded: _Step = lambda _: None,
) -> None:
    """Fills in each profile. It raises if the load was broken off, but keeps the rounds so far."""
    servers: list[ProfiledServer] = []
    with ExitStack() as stack:
        stack.callback((workspace := Workspace()).close)
        stack.callback(_side_by_side, servers, ProfiledServer.stop)
        try:
            with limit.enforced(RESERVE_SECONDS):
                for target, profile in targets:
                    profile.generator = turns.generator
                    servers.append(ProfiledServer(target, fleet, workspace.new_folder(), profile))
                _warm(servers, turns, limit)
                when_warm(servers)
                for server in servers:
                    with _noting_obstacle(server.profile):
                        server.begin_sampling(limit)
                living = [server for server in servers if server.running.server.alive()]
                _rounds(living, turns, limit)
                when_loaded(living)
        except OutOfTime:
            _side_by_side(servers, lambda server: _finish(server, limit))
            raise
        _side_by_side(servers, lambda server: _finish(server, limit))


def _warm(servers: Sequence[ProfiledServer], turns: Turns, limit: TimeLimit) -> None:
    """All get as much load as the slowest to warm, so that they are alike."""
    until = RESERVE_SECONDS + (limit.left - RESERVE_SECONDS) * (1 - _WARMING_SHARE)
    readings = [[server.running.server.jit()] for server in servers]
    while not readings[0][1:] or (limit.left > until and not all(map(_is_warm, readings))):
        for server in servers:
            turns.prepare(server.running)
        _round(servers, turns, len(readings[0]))
        for server, own in zip(servers, readings, strict=True):
            own.append(server.running.server.jit())


def _is_warm(readings: Sequence[Jit | None]) -> bool:
    """From its compiler's counters before the first round, and after each."""
    if len(readings) <= _LEAST_WARMING:
        return False
    then, now = readings[-1 - _LEAST_WARMING], readings[-1]
    if not (then and now) or (now.includes_gc and len(readings) > _MOST_WARMING_WITH_GC):
        return True
    compiling = now.compiler_seconds - then.compiler_seconds
    return compiling <= _QUIET_SHARE * (now.cpu_seconds - then.cpu_seconds)


def _rounds(servers: Sequence[ProfiledServer], turns: Turns, limit: TimeLimit) -> None:
    """A server whose requests fail drops out, since failing is other work than answering."""
    longest, failed = 0.0, dict.fromkeys(servers, 0)
    for number in range(_MOST_ROUNDS):
        if _is_enough(servers, number) or limit.left < RESERVE_SECONDS + 1 + longest:
            break
        began = limit.spent
        for server in servers:
            turns.prepare(server.running)
        for server in servers:
            server.begin_round()
        for server, own in zip(servers, _round(servers, turns, number), strict=True):
            server.end_round(own.requests, own.seconds)
            failed[server] += own.failed
            sent = sum(each.requests for each in server.profile.rounds)
            if not own.requests or failed[server] > _MOST_FAILED * sent:
                server.profile.obstacle = Obstacle(code="failures")
                server.profile.rounds.clear()
        servers = [server for server in servers if server.profile.rounds]
        longest = max(longest, limit.spent - began)


def _is_enough(servers: Sequence[ProfiledServer], rounds: int) -> bool:
    sampled = [server.profile for server in servers if not server.profile.obstacle]
    seconds = (sum(each.cpu_seconds for each in profile.rounds) for profile in sampled)
    if rounds < _USUAL_ROUNDS or all(each >= _ENOUGH_CPU_SECONDS for each in seconds):
        return rounds >= _USUAL_ROUNDS
    found = [compare_profiles(servers[0].profile, each.profile) for each in servers[1:]]
    return bool(found) and all(each and each.is_waiting for each in found)  # no function is named


def _round(servers: Sequence[ProfiledServer], turns: Turns, number: int) -> list[Turn]:
    """Each server's turns added up. The order flips, so that a drift falls on all alike."""
    totals = [Turn(0, 0, 0)] * len(servers)
    for turn in range(turns.in_a_round):
        for place in sorted(range(len(servers)), reverse=bool((number + turn) % 2)):
            old, new = totals[place], turns.send(servers[place].running)
            counts = old.requests + new.requests, old.failed + new.failed
            totals[place] = Turn(*counts, old.seconds + new.seconds)
    return totals


def _finish(server: ProfiledServer, limit: TimeLimit) -> None:
    with _noting_obstacle(server.profile):
        if not server.profile.obstacle:
            if len(server.profile.rounds) < LEAST_ROUNDS:
                raise NoProfileError("out-of-time")
            server.finish(limit)


def _side_by_side(servers: Sequence[ProfiledServer], act: Callable[[ProfiledServer], None]) -> None:
    with ThreadPoolExecutor(max(len(servers), 1)) as threads:
        list(threads.map(act, servers))


@contextmanager
def _noting_obstacle(profile: Profile) -> Iterator[None]:
    try:
        yield
    except NoProfileError as error:
        profile.obstacle = error.obstacle
