"""Taurus's JMeter executor, set to build a plan as usual and to start the managed JMeter on it."""

import copy
import os
import re
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path

from bzt import TaurusException
from bzt.jmx import JMX
from bzt.modules.jmeter import JMeter, JMeterExecutor
from lxml import etree

from stackmeter.errors import StackmeterError
from stackmeter.jmeter.class_archive import archive_flags
from stackmeter.jmeter.jar import elements_jar
from stackmeter.jmeter.jmx import Node, plan_xml, read_plan
from stackmeter.jmeter.local import last_words
from stackmeter.jmeter.plugin_needs import check_plugins
from stackmeter.jmeter.properties import (
    TUNING,
    default_heap,
    jvm_flags,
    properties_file,
    property_texts,
)
from stackmeter.taurus.plugins import named_plugins
from stackmeter.tools.jmeter import JMETER_VERSION
from stackmeter.tools.plugins import install_plugins

# Taurus acts like a browser by default. A cache would skip requests, and fetching a page's
# images would add some, so here a scenario has to ask for either.
_PLAIN_CLIENT = {"store-cache": False, "retrieve-resources": False, "use-dns-cache-mgr": False}
# Taurus hands `settings.proxy` to JMeter, which would send even loopback load through it.
_NO_PROXY_ON_LOOPBACK = "-Dhttp.nonProxyHosts=localhost|127.0.0.1|[::1]"
# The properties that name more jars for JMeter, each with its separator.
_OWN_JARS = {"user.classpath": os.pathsep, "search_paths": ";", "plugin_dependency_paths": ";"}
_PARALLEL_CONTROLLER = "com.blazemeter.jmeter.controller.ParallelSampler"
_PLUGINS_JSON_ASSERTION = (
    "com.atlantbh.jmeter.plugins.jsonutils.jsonpathassertion.JSONPathAssertion"
)


class TrialExecutor(JMeterExecutor):  # type: ignore[misc]
    def build(self, name: str, script: Path | None) -> Node:
        """The plan after Taurus has built it, or has applied the scenario's changes to it."""
        self._name, self._script = name, script
        self.settings = copy.deepcopy(self.engine.config["modules"]["jmeter"])
        self.settings.merge({"version": JMETER_VERSION, "detect-plugins": False, "gui": False})
        self.plugins = named_plugins(self.settings)
        scenario = self.get_scenario()
        if script:
            read_plan(script)  # for its plainer message about a broken file
        else:
            for key, value in _PLAIN_CLIENT.items():
                scenario.data.setdefault(key, value)
        scenario.data["disable-listeners"] = False  # they are removed later, with a note
        try:
            self.prepare()
        except (TaurusException, AttributeError, LookupError, TypeError, ValueError) as error:
            raise StackmeterError(
                f"Scenario {name}: Taurus could not build it ({error}). Check it against the "
                "`requests` syntax in Taurus's manual."
            ) from error
        self._tree = read_plan(Path(self.modified_jmx))
        _keep_requests_of_transactions(self._tree)
        _use_stock_json_assertions(self._tree)
        _set_variables_with_stock_elements(self._tree)
        return self._tree

    def check_unnamed_plugins(self) -> None:
        """What named ones bring is known only once they are installed."""
        if not self.plugins.names:
            check_plugins(self._name, self._tree, [], self._own_jars())

    @property
    def scenario_properties(self) -> dict[str, str]:
        properties = self.get_scenario().get("properties")
        return property_texts(properties)

    @property
    def system_properties(self) -> set[str]:
        """Their names."""
        flags = re.findall(r"-D([^\s=]+)", self.env.get("JVM_ARGS") or "")
        return {*flags, *map(str, self.settings.get("system-properties", None) or ())}

    def install_plugins(self) -> dict[str, str]:
        """Their versions. A plan that needs yet another is refused."""
        equipped = install_plugins(self.plugins)
        library = equipped.home / "lib"
        classpath = [library / "ext", library, *self._own_jars()]
        check_plugins(self._name, self._tree, self.plugins.names, classpath)
        return equipped.versions

    def use(self, wrapped: Node, log: Path, *, long_lived: bool) -> None:
        Path(self.modified_jmx).write_bytes(plan_xml(wrapped))
        self.jmeter_log = str(log)
        # The user's own flags come last, and so win.
        own, heap = self.env.get("JVM_ARGS") or "", self.env.get("HEAP") or default_heap()
        self._flags = [
            *jvm_flags(f"{heap} {own}", long_lived=long_lived),
            _NO_PROXY_ON_LOOPBACK,
            own,
        ]
        self.env.set({"HEAP": heap})

    def launch(self, properties: Mapping[str, str]) -> "subprocess.Popen[bytes]":
        usual = property_texts(self.properties)
        classpath = os.pathsep.join([str(elements_jar()), usual["user.classpath"]])
        ours = TUNING | {"user.classpath": classpath}
        # Written again, since Taurus does not escape what it writes.
        Path(self.properties_file).write_text(properties_file({**usual, **ours, **properties}))
        for stream in (self.stdout, self.stderr):  # Taurus expects to start JMeter only once
            stream.seek(0)
            stream.truncate()
        self.tool.tool_path = str(install_plugins(self.plugins).home / "bin" / "jmeter")
        self.env.set({"JVM_ARGS": " ".join([archive_flags(), *self._flags])})
        self.startup()
        process: subprocess.Popen[bytes] = self.process
        return process

    def output(self) -> str:
        return last_words(Path(self.stdout.name), Path(self.stderr.name), Path(self.jmeter_log))

    def _own_jars(self) -> list[Path]:
        return [
            Path(entry)
            for key, separator in _OWN_JARS.items()
            for entry in str(self.properties.get(key, "")).split(separator)
            if entry
        ]

    # What follows overrides Taurus.

    def prepare(self) -> None:
        super().prepare()
        if self._script:  # Taurus took the folder of the private copy
            self.properties["user.classpath"] += os.pathsep + str(self._script.parent)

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

    def _set_remote_port(self) -> None:
        """JMeter gets no UDP port for a stop command, so none is looked for."""
        self.management_port = 0

    def _execute(self, args: list[str]) -> object:
        return super()._execute([*args, "-LWARN"])


def _keep_requests_of_transactions(plan: Node) -> None:
    """With "Generate parent sample", JMeter would record a transaction and none of its requests."""
    for node in plan.descendants():
        if node.kind == "TransactionController":
            node.set("TransactionController.parent", False)
    for node in reversed(list(plan.descendants())):  # inner ones first, since each is copied
        if node.kind == _PARALLEL_CONTROLLER and node.get("PARENT_SAMPLE") == "true":
            node.set("PARENT_SAMPLE", False)  # a transaction round it gives the same time
            inner = node.copy()
            node.become("TransactionController", "TransactionControllerGui")
            node.element[:] = node.below[:] = []
            node.set("TransactionController.includeTimers", True)
            node.add(inner)


def _use_stock_json_assertions(plan: Node) -> None:
    """Taurus builds `assert-jsonpath` from a plugin, whose element JMeter has since taken in."""
    for element in list(plan.below.iter(_PLUGINS_JSON_ASSERTION)):
        element.tag = "JSONPathAssertion"
        element.set("testclass", "JSONPathAssertion")
        element.set("guiclass", "JSONPathAssertionGui")


def _set_variables_with_stock_elements(plan: Node) -> None:
    """Taurus builds `set-variables` from a plugin. A Debug Sampler sends nothing either."""
    for node in [each for each in plan.descendants() if each.kind == JMX.SET_VAR_ACTION]:
        parameters = Node.new("UserParameters", node.name, "UserParametersGui")
        names = etree.SubElement(parameters.element, "collectionProp", name="UserParameters.names")
        users = etree.SubElement(
            parameters.element, "collectionProp", name="UserParameters.thread_values"
        )
        values = etree.SubElement(users, "collectionProp", name="values")
        for number, row in enumerate(node.element.iterfind(".//*[@elementType='Argument']")):
            for table, field in ((names, "name"), (values, "value")):
                text = row.findtext(f"*[@name='Argument.{field}']", "")
                etree.SubElement(table, "stringProp", name=str(number)).text = text
        node.become("DebugSampler", "TestBeanGUI")
        node.element[:] = []
        for shown in ("JMeterVariables", "JMeterProperties", "SystemProperties"):
            node.set(f"display{shown}", False)
        node.add(parameters)
