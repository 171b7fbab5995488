"""Which tools the cache has."""

import platform
from importlib.metadata import version

from stackmeter.doctor.checks import Diagnosis
from stackmeter.errors import StackmeterError
from stackmeter.tools.cache import is_cached
from stackmeter.tools.catalogue import catalogue
from stackmeter.tools.installed import installed, is_installed, is_managed
from stackmeter.tools.jmeter import JMETER_VERSION, home_name


def checks() -> list[Diagnosis]:
    own = f"{version('stackmeter')}, with Taurus {version('bzt')}"
    tools = {name: _tool(name) for name in catalogue()}
    # JMeter's home is named after its Java.
    has_jmeter = tools["java"].state == "ok" and is_cached(home_name())
    return [
        Diagnosis("ok", "stackmeter", f"{own}, on Python {platform.python_version()}"),
        *tools.values(),
        Diagnosis("ok", "jmeter", JMETER_VERSION)
        if has_jmeter
        else _absent("jmeter", JMETER_VERSION),
    ]


def _tool(name: str) -> Diagnosis:
    if not is_managed(name):
        try:
            return Diagnosis("ok", name, f"{installed(name).version}, the system's own")
        except StackmeterError as error:
            # Comparing URLs needs only Java.
            return Diagnosis("warning" if name == "java" else "note", name, "missing", str(error))
    lock = catalogue()[name].lock
    if is_installed(name):
        return Diagnosis("ok", name, lock.version)
    return _absent(name, f"{lock.version} ({lock.size / 1e6:.0f} MB)")


def _absent(name: str, what: str) -> Diagnosis:
    remedy = f"A run fetches it if needed. To do so now: python -m stackmeter.tools fetch {name}"
    return Diagnosis("note", name, f"{what} is not fetched yet", remedy)
