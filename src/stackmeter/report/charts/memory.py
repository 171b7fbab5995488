"""Memory against requests served, with a line for each start of each target."""

from collections.abc import Sequence

from stackmeter.analysis.results import MemoryCourse
from stackmeter.report import figures
from stackmeter.report.charts.cell_figures import points
from stackmeter.report.charts.chart import Spec, amount, from_zero, keyed, layer
from stackmeter.report.charts.palette import Palette


def memory_chart(courses: Sequence[MemoryCourse], palette: Palette) -> Spec:
    targets = [course.target for course in courses]
    warming, warm, ends = [], [], []
    for course in courses:
        label = palette.label(course.target)
        rows = [
            {"target": label, "start": course.start, "requests": requests, "megabytes": peak / 1e6}
            for requests, peak in zip(course.requests, course.peak_bytes, strict=True)
        ]
        count = sum(requests <= course.warm_after for requests in course.requests)
        first = max(count - 1, 0)
        warming += rows[:count]
        warm += rows[first:]
        tip = (
            f"{label}, start {course.start}: {figures.size(course.peak_bytes[first])} after "
            f"{figures.counted(course.requests[first], 'request')}"
        )
        ends.append(rows[first] | {"tip": tip})
    served = {"title": "Requests served since the start", "format": ",d", "labelOverlap": True}
    place = {
        "x": amount("requests", scale={"zero": False, "nice": False}, axis=served),
        "y": amount("megabytes", **from_zero("Megabytes")),
    }
    joined = {"color": palette.colour(targets), "detail": {"field": "start"}, **place}
    layers = [
        layer(warm, {"type": "line", "strokeWidth": 2}, **joined),
        points(ends, palette, targets, **place),
    ]
    if not warming:
        return {"layer": layers}
    dashed = layer(warming, {"type": "line", "strokeWidth": 1.25, "strokeDash": [4, 3]}, **joined)
    return keyed({"layer": [dashed, *layers]}, "Warm-up is dashed, and ends at the mark")
