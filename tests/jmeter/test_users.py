"""Who sends what, counted at two servers. One JMeter runs every case, as a branch of one plan."""

import itertools
import random
import threading
import time
import uuid
from collections import Counter
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import polars as pl
import psutil
import pytest

from stackmeter.analysis.sample_figures import peak_concurrency
from stackmeter.config.comparison import ComparisonKeys, LoadKeys
from stackmeter.config.loads import Level, Rate
from stackmeter.errors import StackmeterError
from stackmeter.generator import Order
from stackmeter.jmeter.barrier import BarrierGenerator
from stackmeter.jmeter.data_sets import clean_data_sets
from stackmeter.jmeter.jmx import plan_xml, read_plan
from stackmeter.jmeter.plan import Scenario, prepare_plan
from stackmeter.samples.recorded import read_timed_samples, read_trial_samples
from stackmeter.samples.table import tally
from tests.jmeter.launcher import PlainLauncher
from tests.support.plans import element, group, request, write_plan

pytestmark = pytest.mark.integration

ROWS = 5000


class Handler(BaseHTTPRequestHandler):
    """/login makes a session, which it gives as a cookie and as its body."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        cookie = self.headers.get("Cookie", "").removeprefix("session=")
        port = self.client_address[1]
        self.server.seen.append(
            SimpleNamespace(
                path=self.path, cookie=cookie, port=port, headers=self.headers.items(), body=sent
            )
        )
        began = time.perf_counter()
        if self.path.startswith("/wait/"):
            time.sleep(int(self.path.removeprefix("/wait/")) % 10 / 10_000)
        body = uuid.uuid4().hex if self.path == "/login" else "fine"
        self.send_response(302 if self.path == "/moved" else 200)
        if self.path == "/login":
            self.server.sessions.append(body)
            self.send_header("Set-Cookie", f"session={body}")
        self.send_header("Location", "/landing")
        self.send_header("Content-Type", "text/plain")
        self.send_header("Content-Length", str(len(body)))
        self.server.seen[-1].millis = (time.perf_counter() - began) * 1000
        self.end_headers()
        self.wfile.write(body.encode())

    do_POST = do_GET  # noqa: N815

    def log_message(self, *_):
        pass


def fields(prefix, **values):
    return {f"{prefix}.{key}": value for key, value in values.items()}


def together(*children, name="Together"):
    return element("GenericController", name, "".join(children))


def data_set(name, file, mode="shareMode.all"):
    values = {"variableNames": name, "shareMode": mode, "recycle": "true", "delimiter": ","}
    return element("CSVDataSet", name, filename=file, **values)


def counter(name, *, per_user=False, **values):
    values = {"name": name, "start": 100, "incr": 2, "per_user": per_user} | values
    return element("CounterConfig", name, **fields("CounterConfig", **values))


def share(percent, *, per_user):
    values = fields("ThroughputController", style=1, percentThroughput=percent, perThread=per_user)
    return element("ThroughputController", "Share", request(f"/{percent}"), **values)


def script(name, text):
    return element("BeanShellSampler", name, **{"BeanShellSampler.query": text})


def pace(mode):
    """100 a second."""
    extra = f'<intProp name="calcMode">{mode}</intProp>'
    timer = element("ConstantThroughputTimer", "Pace", extra=extra, throughput=6000)
    return timer + request("/paced")


def transaction(name, *children, timers):
    own = {"TransactionController.includeTimers": str(timers).lower()}
    return element("TransactionController", name, "".join(children), **own)


def rendezvous(size):
    return element("SyncTimer", "Meet", groupSize=size, timeoutInMs=0)


TOKEN = fields("RegexExtractor", refname="token", regex="(.+)", template="$1$", match_number=1)
LOGIN = together(request("/login"), element("RegexExtractor", "Token", **TOKEN))
RAW_BODY = (
    '<boolProp name="HTTPSampler.postBodyRaw">true</boolProp>'
    '<elementProp name="HTTPsampler.Arguments" elementType="Arguments">'
    '<collectionProp name="Arguments.arguments"><elementProp name="" elementType="HTTPArgument">'
    '<stringProp name="Argument.value">café</stringProp></elementProp></collectionProp>'
    "</elementProp>"
)
POST = fields("HTTPSampler", path="/order?n=1", method="POST", contentEncoding="UTF-8")
FETCH = 'new java.net.URL("http://127.0.0.1:" + props.get("port") + "/by-script").getContent();'
PRECISE = {"throughput": 100, "throughputPeriod": 1, "duration": 1, "batchSize": 1}
THINK = {"ConstantTimer.delay": 5}
ADDS_50_MS = "prev.setEndTime(prev.getEndTime() + 50);"
CASES = {
    "login": element("OnceOnlyController", "Once", LOGIN) + request("/account/${token}"),
    "property": request("/had/${__P(kept,nothing)}${__setProperty(kept,${__P(port)})}"),
    "data": data_set("row", "rows.csv")
    + data_set("own", "rows.csv", "shareMode.thread")
    + counter("all")
    + counter("each", per_user=True)
    + request("/${row}/${all}/${__counter(FALSE)}")
    + request("/user/${__threadNum}/${own}/${each}/${__counter(TRUE)}"),
    "round": data_set("word", "quoted.csv")
    + counter("turn", start=1, incr=1, end=2, format="00")
    + request("/${turn}/${__urlencode(${word})}"),
    "unchecked": data_set("late", "${__eval(rows.csv)}")
    + request("/${late}/${__StringFromFile(rows.csv)}"),
    "names": request("/page") + request("/page-2") + request("/moved", follow_redirects="true"),
    "helpers": element("DebugSampler", "Debug")
    + script("Prepares", 'vars.put("url", "http://shop/client");')
    + script("Sends", FETCH)
    + script("Fails", "IsSuccess = false;")
    + request("/page"),
    "waits": request("/wait/${__counter(FALSE)}", "wait"),
    "timed": transaction(
        "with timers",
        transaction(
            "without",
            request("/moved", follow_redirects="true"),
            request("/page", children=element("ConstantTimer", "Think", **THINK)),
            timers=False,
        ),
        script("Sends", FETCH),
        timers=True,
    ),
    "stated": request(
        "/page", children=element("BeanShellPostProcessor", "Adds", script=ADDS_50_MS)
    ),
    "mix": "".join(share(percent, per_user=False) for percent in (50, 30, 20)),
    "own-mix": "".join(share(percent, per_user=True) for percent in (50, 30, 20)),
    "everyone": rendezvous(0) + request("/buy"),
    "too-many": rendezvous(50) + request("/buy"),
    "in-threes": together(rendezvous(3), request("/a")) + together(rendezvous(2), request("/b")),
    **{f"pace-{mode}": pace(mode) for mode in range(5)},
    "precise": element("PreciseThroughputTimer", "Pace", **PRECISE) + request("/paced"),
    "post": request("/login") + element("HTTPSamplerProxy", "Order", extra=RAW_BODY, **POST),
}


def prepared(folder, workload, **load):
    path = folder / "plan.jmx"
    write_plan(path, element("CookieManager", "Cookies"), group(workload))
    tree = read_plan(path)
    clean_data_sets(tree, {}, folder, folder)
    scenario = Scenario("plan", "plan.jmx", tree, folder, {}, LoadKeys(**load))
    prepare_plan(scenario, ComparisonKeys(targets=["unused"]), [])
    path.write_bytes(plan_xml(tree))


@pytest.fixture(scope="module")
def jmeter(tmp_path_factory):
    folder = tmp_path_factory.mktemp("users")
    (folder / "rows.csv").write_text("".join(f"r{row}\n" for row in range(ROWS)))
    (folder / "quoted.csv").write_text('"a,b"\n"say ""é"""\n"two\nlines"\n', encoding="utf-8")
    branches = "".join(together(content, name=name) for name, content in CASES.items())
    choice = {"SwitchController.value": "${__P(case)}"}
    prepared(folder, element("SwitchController", "Case", branches, **choice))
    generator = BarrierGenerator(PlainLauncher(folder), folder / "samples.jtl", folder, 20)
    generator.start()
    yield generator
    generator.stop()


@pytest.fixture
def send(jmeter):
    """Runs a trial of a case on target a, b or c, and gives what that server saw of it."""
    with ExitStack() as stack:
        servers = {}

        def gather(case, target, users, iterations, level=None, **order):
            if target not in servers:
                server = servers[target] = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
                server.socket.listen(100)
                server.sessions = []
                threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
                stack.enter_context(server)
                stack.callback(server.shutdown)
            server = servers[target]
            server.seen = []
            properties = {"case": case, "host": "127.0.0.1", "port": str(server.server_port)}
            level = level or Level(users=users, requests=iterations)
            jmeter.gather(Order(level, properties, target, **order))

        def trial(case, target, *load, **order):
            gather(case, target, *load, **order)
            return seen_by(servers[target], jmeter.run())

        def in_slices(case, turns, *load, **order):
            """`turns` has each slice's target. Also gives what each server saw in each slice."""
            for target in dict.fromkeys(turns):
                gather(case, target, *load, slices=turns.count(target), pairing="same", **order)
            outcomes, counts = {}, []
            for target in turns:
                before = Counter({name: len(servers[name].seen) for name in set(turns)})
                outcomes[target] = jmeter.run_slice(target)
                counts.append(Counter({name: len(servers[name].seen) for name in before}) - before)
            return {name: seen_by(servers[name], each) for name, each in outcomes.items()}, counts

        def seen_by(server, outcome):
            return SimpleNamespace(
                seen=server.seen,
                paths=[each.path for each in server.seen],
                sessions=list(server.sessions),
                outcome=outcome,
                table=read_trial_samples(outcome.samples),
            )

        # New users for all three, so that nothing is left of the last test's.
        for target in "abc":
            trial("names", target, 1, 0, start=0)
        trial.in_slices = in_slices
        yield trial
        jmeter.disconnect()


@pytest.mark.parametrize("level", [None, Rate(rate=400, duration=0.1)], ids=["users", "rate"])
def test_each_user_logs_in_once_to_each_target_and_keeps_to_its_own_session(send, level):
    for target in "abab":
        trial = send("login", target, 4, 40, level)
        visits = [each for each in trial.seen if each.path != "/login"]
        assert len(visits) == 40
        assert {each.cookie for each in visits} <= set(trial.sessions)
        assert all(each.path == f"/account/{each.cookie}" for each in visits)
        assert not any(each.cookie for each in trial.seen if each.path == "/login")
        assert level or len(trial.sessions) == 4


def test_a_restarted_target_gets_new_users_and_the_other_keeps_its_own(send, jmeter):
    before = {target: send("login", target, 10, 10) for target in "ab"}
    threads = psutil.Process(jmeter.pid).num_threads()
    for start in (2, 3, 4):
        again = send("login", "a", 10, 10, start=start)
        assert again.paths.count("/login") == 10
        assert not {each.cookie for each in again.seen} & set(before["a"].sessions)
    other = send("login", "b", 10, 10)
    assert "/login" not in other.paths
    assert {each.port for each in other.seen} == {each.port for each in before["b"].seen}
    assert psutil.Process(jmeter.pid).num_threads() < threads + 10


def test_a_property_that_the_plan_sets_stays_with_its_target(send):
    first, other, again = (send("property", target, 1, 1).paths for target in "aba")
    assert first == other == ["/had/nothing"] != again


def test_data_begins_at_the_top_for_each_start_of_each_target(send):
    expected = ["/r0/100/1", "/user/1/r0/100/1", "/r1/102/2", "/user/1/r1/102/2"]
    for target, start in [("a", 1), ("b", 1), ("a", 2)]:
        assert send("data", target, 1, 2, start=start).paths == expected


def test_a_file_that_only_jmeter_can_find_also_has_a_place_for_each_target(send):
    trials = [
        send("unchecked", t, 1, 1, start=s) for t, s in zip("abaa", (1, 1, 1, 2), strict=True)
    ]
    assert [each.paths for each in trials] == [["/r0/r0"], ["/r0/r0"], ["/r1/r1"], ["/r0/r0"]]


def test_rows_and_counters_start_over_at_their_end(send):
    paths = ["/01/a%2Cb", "/02/say+%22%C3%A9%22", "/01/two%0Alines", "/02/a%2Cb"]
    assert send("round", "a", 1, 4).paths == paths


def values(paths):
    """Each source's values. Users race for the shared ones, so those are taken one by one."""
    found = Counter(path for path in paths if path.startswith("/user"))
    for path in set(paths) - set(found):
        found.update(enumerate(path.split("/")[1:]))
    return found


@pytest.mark.parametrize("seed", range(3))
def test_paired_trials_send_the_same_data_and_no_target_gets_a_value_twice(send, seed):
    chance, ever = random.Random(seed), {target: Counter() for target in "abc"}
    for pairing in range(6):
        users, sent = chance.choice([1, 1, 4]), []
        for target in chance.sample("abc", 3):
            for _ in range(chance.randrange(3)):
                ever[target] += values(send("data", target, 2, chance.randrange(2, 9)).paths)
            sent.append(send("data", target, users, 8, pairing=str(pairing // 2)).paths)
            ever[target] += values(sent[-1])
        assert values(sent[0]) == values(sent[1]) == values(sent[2])
        assert users > 1 or sent[0] == sent[1] == sent[2]
    assert {max(counts.values()) for counts in ever.values()} == {1}


@pytest.mark.parametrize("seed", range(3))
def test_slices_add_up_to_the_whole_trial_with_its_shares_and_its_data(send, seed):
    chance = random.Random(seed)
    users, count, iterations = chance.randint(1, 6), chance.randint(2, 7), chance.randint(30, 60)
    turns = [name for _ in range(count) for name in chance.sample("abc", 3)]
    trials, slices = send.in_slices("data", turns, users, iterations)
    assert [list(seen) for seen in slices] == [[name] for name in turns]
    sizes = {seen.total() // 2 for seen in slices}
    assert sizes <= {iterations // count, iterations // count + 1}
    assert values(trials["a"].paths) == values(trials["b"].paths) == values(trials["c"].paths)
    for trial in trials.values():
        assert len(set(trial.paths)) == trial.table.height == 2 * iterations
        shares = Counter(each.port for each in trial.seen).values()
        assert (len(shares), max(shares) - min(shares) <= 2) == (users, True)
        assert trial.outcome.slicing.count == count


def test_sessions_and_properties_stay_with_their_target_from_slice_to_slice(send):
    trials, _ = send.in_slices("login", "abbaab", 3, 30)
    for trial in trials.values():
        assert len(trial.sessions) == 3
        assert {each.cookie for each in trial.seen} - {""} == set(trial.sessions)
    trials, _ = send.in_slices("property", "abbaab", 1, 3)
    assert set(trials["a"].paths) & set(trials["b"].paths) == {"/had/nothing"}
    assert all(len(set(trial.paths)) == 2 for trial in trials.values())


def test_a_paired_trial_that_needs_more_rows_than_its_pair_repeats_none(send):
    send("data", "a", 1, 2, pairing="one")
    paths = send("data", "b", 1, 3).paths + send("data", "b", 1, 6, pairing="one").paths
    assert len(set(paths)) == 18


def test_every_request_counts_whatever_its_name_and_a_redirect_counts_once(send):
    trial = send("names", "a", 1, 200)
    assert Counter(trial.table["label"]) == {"/page": 200, "/page-2": 200, "/moved": 200}
    assert set(Counter(trial.paths).values()) == {200}
    assert {
        (a.label, a.status, a.content_type, a.count, a.mean_bytes) for a in trial.outcome.answers
    } == {(label, "200", "text/plain", 200, 4) for label in ("/page", "/page-2", "/moved")}
    assert not trial.outcome.exchanges


def test_only_what_sends_or_fails_is_counted(send):
    trial = send("helpers", "a", 1, 3)
    assert Counter(trial.paths) == {"/by-script": 3, "/page": 3}
    assert Counter(trial.table["label"]) == {"Sends": 3, "Fails": 3, "/page": 3}


@pytest.mark.parametrize(("case", "users"), [("mix", 4), ("own-mix", 4), ("own-mix", 20)])
def test_a_mix_is_verified_whole_and_keeps_its_shares(send, case, users):
    assert set(send(case, "a", 1, 1, verify=True).paths) == {"/50", "/30", "/20"}
    iterations = 40 if users == 4 else 20
    counts = Counter(send(case, "a", users, iterations).paths)
    assert counts == {f"/{percent}": iterations * percent / 100 for percent in (50, 30, 20)}


def test_paired_trials_have_the_same_mix_after_unequal_warm_ups(send):
    send("own-mix", "a", 1, 3)
    first, second = (send("own-mix", target, 1, 4, pairing="one").paths for target in "ab")
    assert first == second


@pytest.mark.parametrize(("case", "each"), [("everyone", 1), ("too-many", 1), ("in-threes", 2)])
def test_a_synchronizing_timer_never_waits_for_users_who_cannot_come(send, case, each):
    for users, iterations in [(1, 2), (7, 31), (4, 9)]:
        assert len(send(case, "a", users, iterations).paths) == each * iterations


def test_a_synchronizing_timer_keeps_its_users_in_step(send):
    ports = [each.port for each in send("everyone", "a", 5, 50).seen]
    assert {len(set(ports[at : at + 5])) for at in range(0, 50, 5)} == {5}


def test_a_synchronizing_timer_is_refused_by_name_at_a_rate(tmp_path):
    with pytest.raises(StackmeterError, match="Synchronizing Timer 'Meet'"):
        prepared(tmp_path, CASES["everyone"], rate=10)


@pytest.mark.parametrize(("mode", "users"), [(0, 1), *itertools.product((1, 2, 3, 4), [10])])
def test_a_throughput_timer_paces_the_levels_users_from_the_first_request(send, mode, users):
    send(f"pace-{mode}", "a", 20, 20)  # users who then sit out must not slow the pace
    seconds = tally(send(f"pace-{mode}", "a", users, 20).table).seconds
    # At 100 a second. A burst would take 0.1 s; the first request may be late on a busy machine.
    assert seconds > 0.13


def test_idle_users_do_not_slow_a_throughput_timer(send):
    send("pace-2", "a", 20, 20)
    # Twenty times as long if all the threads were counted.
    assert tally(send("pace-2", "a", 1, 30).table).seconds < 3


def test_a_precise_throughput_timer_does_not_catch_up_on_idle_time(send):
    assert tally(send("precise", "a", 10, 100).table).seconds > 0.7


def test_times_under_a_millisecond_follow_those_that_the_server_measured(send):
    send("waits", "a", 1, 100)
    trial = send("waits", "a", 1, 300)
    beyond = trial.table["elapsed"] - pl.Series(each.millis for each in trial.seen)
    assert read_timed_samples(trial.outcome.samples)[1] == 0.001
    assert beyond.min() > 0  # in whole milliseconds, many would be quicker than the server
    assert peak_concurrency(trial.table) == 1


def test_redirects_scripts_and_transactions_are_timed_as_jmeter_times_them(send):
    trial = send("timed", "a", 1, 40)
    coarse = pl.read_csv(trial.outcome.samples)["elapsed"]
    table = trial.table.with_columns(pl.col("label").cast(pl.String), coarse=coarse)
    times = {label: own for (label,), own in table.partition_by("label", as_dict=True).items()}
    assert len(times) == 5
    for label, own in times.items():
        assert (own["elapsed"] % 1 != 0).mean() > 0.5, label
        assert abs((own["elapsed"] - own["coarse"]).median()) < 1, label
    fine = {label: own["elapsed"] for label, own in times.items()}
    assert (fine["without"] - fine["/moved"] - fine["/page"]).abs().max() < 0.003
    assert (fine["with timers"] - fine["without"] - fine["Sends"]).min() > 4  # the timer's 5 ms


def test_a_time_that_a_script_sets_stands(send):
    table, tick = read_timed_samples(send("stated", "a", 1, 3).outcome.samples)
    assert table["elapsed"].min() >= 50
    assert tick == 1


def test_exchanges_are_what_the_server_received(send):
    trial = send("post", "a", 1, 1, keep_exchanges=True)
    login, order = trial.outcome.exchanges
    assert (login.sets_cookie, login.size, order.sets_cookie, order.size) == (True, 32, False, 4)
    assert login.checksum != order.checksum
    assert (order.method, order.status, order.content_type) == ("POST", 200, "text/plain")
    assert order.url.endswith(trial.paths[1])
    assert sorted(order.headers) == sorted(trial.seen[1].headers)
    assert order.body.encode("latin-1") == trial.seen[1].body == "café".encode()
    names = send("names", "b", 1, 1, keep_exchanges=True).outcome.exchanges
    assert [each.redirected for each in names] == [False, False, True]
