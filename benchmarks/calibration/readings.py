"""Are the figures right? Beside wrk's, and with the counters read or left unread."""

import math
import random
import shutil
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from unittest.mock import patch

from benchmarks.calibration.lab import JMETER_ALONE, bzt, comparison_config, serving, wrk
from stackmeter.analysis.statistics import log_mean
from stackmeter.measuring.instruments import Instruments
from stackmeter.store.run_folder import RunFolder
from stackmeter.taurus.embedded import run_taurus

PLANS, USERS = ("page", "fibonacci"), 10


def against_wrk(folder: Path, turns: int) -> str:
    theirs, ours = defaultdict(list), defaultdict(list)
    with serving(["express"]) as (address,):
        for plan in PLANS:
            wrk(address, plan, USERS, seconds=3)  # warms the server
        for turn in range(1, turns + 1):
            for plan in PLANS:
                theirs[plan].append(wrk(address, plan, USERS, seconds=3))
                place = folder / f"{plan}-{turn}"
                config = comparison_config(
                    place, [plan], targets=[address.url], users=USERS, **JMETER_ALONE
                )
                ours[plan].append(bzt(place, config).results.totals[0].throughput.value or 0)
    return "\n".join(
        f"{plan}: {fmean(ours[plan]):.0f} a second against wrk's {fmean(theirs[plan]):.0f}, "
        f"or {fmean(ours[plan]) / fmean(theirs[plan]):.0%}; by turn "
        + ", ".join(f"{a / b:.0%}" for a, b in zip(ours[plan], theirs[plan], strict=True))
        for plan in PLANS
    )


def counters(folder: Path, trials: int) -> str:
    """One start of one server, where a coin decides whether each trial's counters are read."""
    shutil.rmtree(folder, ignore_errors=True)
    coin, meter = random.Random(1), Instruments.meter
    settings = {"targets": ["express"], "users": USERS, "starts": 1, "rounds": trials}
    with patch.object(
        Instruments,
        "meter",
        lambda it, run, sides, idle: meter(it, run, coin.choice([sides, {}]), idle),
    ):
        run_taurus(comparison_config(folder, ["page"], **settings, **JMETER_ALONE))
    measured = [t for t in RunFolder(folder / "run").read_trials() if t.kind == "measured"]
    read, unread = ([t.rate for t in measured if bool(t.target_usage) is s] for s in (True, False))
    without, with_them = (log_mean(list(map(math.log, rates))) for rates in (unread, read))
    estimate = with_them.over(without).estimate()
    return (
        f"{len(read)} trials with the counters read had {estimate.value:.3f} times the rate of "
        f"{len(unread)} without ({estimate.low:.3f} to {estimate.high:.3f})."
    )
