"""Profiles as a sampling profiler would give them, on a machine whose speed drifts."""

import numpy as np

from stackmeter.store.profiles import Frame, Profile, ProfiledRound

SHOP = {f"step{number}": 10.0 + number for number in range(20)}  # µs a request; 390 in all


def profile(target, times=SHOP, seed=0, *, wait=0, pace=1, file="shop.js", first_line=1, **fields):
    """A key of `times` is a function's name, or a whole stack of frames."""
    random = np.random.default_rng([seed, *target.encode()])
    stacks = [
        key if isinstance(key, tuple) else (Frame(name=key, file=file, line=first_line + place),)
        for place, key in enumerate(times)
    ]
    frames = list(dict.fromkeys(frame for stack in stacks for frame in stack))
    costs, rounds = np.array(list(times.values())), []
    for drift in np.random.default_rng(seed).lognormal(0, 0.15, 10):
        cpu = costs.sum() * pace * drift * random.lognormal(0, 0.04) / 1e6
        requests = round(0.4 / (cpu + wait / 1e6))
        shares = random.multinomial(300, costs / costs.sum()) / 300
        rounds.append(
            ProfiledRound(
                requests=requests,
                seconds=0.4,
                cpu_seconds=cpu * requests,
                stack_seconds=dict(enumerate(shares * cpu * requests)),
            )
        )
    places = [[frames.index(frame) for frame in stack] for stack in stacks]
    fields = {"plan": "page", "runtime": "Node.js", "frames": frames, "stacks": places} | fields
    return Profile(target=target, rounds=rounds, **fields)
