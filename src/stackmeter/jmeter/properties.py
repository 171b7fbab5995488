"""The properties and flags that JMeter starts with."""

import re
from collections.abc import Mapping

import javaproperties
import psutil

# A connection is checked before use only after this long idle, since the check costs a
# millisecond. It is under the 5 s after which Node and Apache close an idle connection.
UNCHECKED_IDLE_SECONDS = 4.5

TUNING = {
    "httpclient4.validate_after_inactivity": str(round(UNCHECKED_IDLE_SECONDS * 1000)),
    "httpclient4.time_to_live": str(24 * 3600 * 1000),  # the driver closes connections itself
    "jmeter.save.saveservice.autoflush": "false",  # they are flushed once for each trial
    "jmeterengine.nongui.port": "0",
    "jmeterengine.nongui.maxport": "0",
    "sampleresult.timestamp.start": "true",
    "summariser.name": "",
}

# For a plan with arrivals, where a connection may also lie idle during a trial.
ARRIVAL_PROPERTIES = {
    "httpclient4.validate_after_inactivity": "900",
    "sample_variables": "stackmeter_arrival,stackmeter_late",
}

_ALWAYS = [
    "-XX:+UseSerialGC",
    "-XX:-UsePerfData",
    "-XX:+ExitOnOutOfMemoryError",  # or users would die one by one, as if a target had failed
    "-Djava.security.manager=allow",  # see java/Firewall.java
    "-Dlog4j2.disable.jmx=true",  # a tenth of JMeter's start
]
_ROOMY = ["-Xms512m", "-Xmn256m"]
_LEAST_ROOMY_HEAP = 2**30

# For a JMeter that is warmed once and then kept.
_LONG_LIVED = [
    "-XX:+IgnoreUnrecognizedVMOptions",  # only Linux has the next one
    "-XX:+UseTransparentHugePages",
    # Reach the optimising compiler after a thousand requests, however long its queue is.
    "-XX:Tier4InvocationThreshold=1000",
    "-XX:Tier4MinInvocationThreshold=300",
    "-XX:Tier4CompileThreshold=3000",
    "-XX:Tier4LoadFeedback=1000",
    # Compile rare branches too, so that a new level does not send code back to the interpreter.
    "-XX:PerMethodTrapLimit=0",
    "-XX:PerBytecodeTrapLimit=0",
    # Inline less, since the compiler shares a core with the users and every plan has to pay it.
    "-XX:MaxInlineLevel=9",
    "-XX:FreqInlineSize=200",
    "-XX:InlineSmallCode=1500",
    "-XX:LoopOptsCount=5",
]


def jvm_flags(own: str, *, long_lived: bool) -> list[str]:
    """`own` has the user's flags, which may set a heap too small for the usual start."""
    limits = re.findall(r"-Xmx(\d+)([kmgt]?)", own, re.IGNORECASE)
    heaps = [int(size) * 1024 ** " kmgt".index(unit.lower() or " ") for size, unit in limits]
    roomy = _ROOMY if min(heaps, default=_LEAST_ROOMY_HEAP) >= _LEAST_ROOMY_HEAP else []
    return _ALWAYS + roomy + _LONG_LIVED if long_lived else _ALWAYS


def default_heap() -> str:
    """For HEAP. It is only a ceiling: the heap grows with the users that the targets need."""
    half = psutil.virtual_memory().total // 2**21
    return f"-Xmx{min(max(half, 1024), 8192)}m"


def property_text(value: object) -> str:
    """A YAML value as a plan would expect to read it."""
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(value)


def property_texts(values: Mapping[object, object]) -> dict[str, str]:
    return {str(key): property_text(value) for key, value in values.items()}


def properties_file(properties: Mapping[str, str]) -> str:
    """Each value arrives exactly as given."""
    return javaproperties.dumps(properties, timestamp=False)
