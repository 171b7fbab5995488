"""Taurus's JMeter executor, set to build a plan as usual and to start the managed JMeter on it."""

import copy
import os
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path

from bzt.jmx import JMX
from bzt.modules.jmeter import JMeter, JMeterExecutor

from stackmeter.jmeter import tuning
from stackmeter.jmeter.gate_jar import gate_jar
from stackmeter.jmeter.jmx import Node, plan_xml, read_plan
from stackmeter.jmeter.properties import properties_file, property_text
from stackmeter.tools.jmeter import jmeter_home

# Taurus acts like a browser by default. A cache would skip requests, and fetching a page's
# images would add some, so here a scenario has to ask for either.
_PLAIN_CLIENT = {"store-cache": False, "retrieve-resources": False, "use-dns-cache-mgr": False}
_OUTPUT_LINES = 12


class TrialExecutor(JMeterExecutor):  # type: ignore[misc]
    def build(self, script: Path | None) -> Node:
        """The plan after Taurus has built it, or has applied the scenario's changes to it."""
        self._script = script
        self.settings = copy.deepcopy(self.engine.config["modules"]["jmeter"])
        self.settings.merge({"version": "5.6.3", "detect-plugins": False, "gui": False})
        scenario = self.get_scenario()
        if script:
            read_plan(script)  # for its plainer message about a broken file
        else:
            for key, value in _PLAIN_CLIENT.items():
                scenario.data.setdefault(key, value)
        self.prepare()
        return read_plan(Path(self.modified_jmx))

    @property
    def scenario_properties(self) -> dict[str, str]:
        properties = self.get_scenario().get("properties")
        return {str(key): property_text(value) for key, value in properties.items()}

    def use(self, wrapped: Node, log: Path, jvm_flags: list[str]) -> None:
        Path(self.modified_jmx).write_bytes(plan_xml(wrapped))
        self.jmeter_log = str(log)
        # The user's own flags come last, and so win.
        self.env.set({"JVM_ARGS": " ".join([*jvm_flags, self.env.get("JVM_ARGS") or ""])})

    def launch(self, properties: Mapping[str, str]) -> "subprocess.Popen[bytes]":
        usual = {str(key): property_text(value) for key, value in self.properties.items()}
        classpath = [str(gate_jar()), usual["user.classpath"]]
        if self._script:
            classpath.append(str(self._script.parent))
        ours = tuning.PROPERTIES | {"user.classpath": os.pathsep.join(classpath)}
        # Written again, since Taurus does not escape what it writes.
        Path(self.properties_file).write_text(properties_file({**usual, **ours, **properties}))
        self.tool.tool_path = str(jmeter_home() / "bin" / "jmeter")
        self.startup()
        process: subprocess.Popen[bytes] = self.process
        return process

    def output(self) -> str:
        log = Path(self.jmeter_log)
        texts = [Path(self.stdout.name), Path(self.stderr.name), *([log] if log.exists() else [])]
        lines = [line for path in texts for line in path.read_text(errors="replace").splitlines()]
        said = [line for line in lines if " INFO " not in line and not line.startswith("\t")]
        return "\n".join(list(dict.fromkeys(filter(None, said)))[-_OUTPUT_LINES:])

    # What follows overrides Taurus.

    def get_script_path(self, required: bool = False, scenario: object = None) -> str | None:
        """A private copy, since Taurus writes its modified plan beside the one it is given."""
        if not self._script:
            return None
        return str(shutil.copyfile(self._script, self.engine.create_artifact("plan", ".jmx")))

    def install_required_tools(self) -> None:
        """Nothing is fetched until the whole configuration has been checked."""
        self.tool = self._get_tool(JMeter, config=self.settings, props=self.properties)

    def add_result_writers(self, jmx: JMX) -> None:
        """JMeter writes nothing for Taurus: the driver passes on measured trials alone."""
        self.kpi_jtl = self.engine.create_artifact("kpi", ".jtl")

    def _execute(self, args: list[str]) -> object:
        return super()._execute([*args, "-LWARN"])
