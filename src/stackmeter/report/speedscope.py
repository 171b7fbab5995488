"""Save each profile in speedscope's own format."""

import json

from stackmeter.report.text import one_line
from stackmeter.slug import slug
from stackmeter.store.profiles import Frame, Profile, Profiling

_FORMAT = "https://www.speedscope.app/file-format-schema.json"  # a name, which is never fetched


def file_name(profile: Profile) -> str:
    return f"profiles/{slug(profile.plan)}_{slug(profile.target)}.speedscope.json"


def speedscope_files(profiling: Profiling | None) -> dict[str, bytes]:
    profiles = profiling.profiles if profiling else []
    return {file_name(each): _content(each) for each in profiles if each.microseconds_by_stack()}


def _content(profile: Profile) -> bytes:
    """Its whole width is one request's CPU time, so that two targets' figures compare."""
    times = profile.microseconds_by_stack()
    places: dict[Frame, int] = {}
    samples = [[places.setdefault(frame, len(places)) for frame in stack] for stack in times]
    name = one_line(f"{profile.target} on {profile.plan}: CPU time a request")
    sampled = {"type": "sampled", "name": name, "unit": "microseconds"}
    span = {"startValue": 0, "endValue": sum(times.values())}
    frames = [each.model_dump(exclude={"library"}, exclude_none=True) for each in places]
    return json.dumps(
        {
            "$schema": _FORMAT,
            "name": name,
            "exporter": "stackmeter",
            "shared": {"frames": frames},
            "profiles": [{**sampled, **span, "samples": samples, "weights": list(times.values())}],
        }
    ).encode()
