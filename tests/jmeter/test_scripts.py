"""Which script samplers are taken to send nothing. test_users.py has JMeter run such a one."""

from xml.sax.saxutils import escape

import pytest

from stackmeter.jmeter.jmx import read_plan
from stackmeter.jmeter.scripts import mark_scripts_that_send_nothing
from stackmeter.jmeter.variables import Variables
from tests.support.plans import element, group, request, write_plan

PAGE = request("/page")


def counts(folder, beside=PAGE, **fields):
    write_plan(folder / "plan.jmx", group(element("JSR223Sampler", "Script", **fields) + beside))
    plan = read_plan(folder / "plan.jmx")
    mark_scripts_that_send_nothing(plan, Variables(plan, {}), folder)
    [script] = (node for node in plan.descendants() if node.name == "Script")
    return not script.get("stackmeter.sends_nothing")


@pytest.mark.parametrize(
    "text",
    [
        "",
        'vars.put("url", "http://shop/client?send(")',
        "// HttpClient comes later\nlog.info('Socket')",
        "import groovy.json.JsonOutput\nvars.put('body', JsonOutput.toJson([a: 1]))",
        "import java.time.Instant\ndef url = URLEncoder.encode(Instant.now().toString())",
    ],
)
def test_a_script_that_only_prepares_is_not_counted(tmp_path, text):
    assert not counts(tmp_path, script=escape(text))


@pytest.mark.parametrize(
    "text",
    [
        '"http://${host}/".toURL().text',
        'new URL("http://shop/").text',
        'new Socket("shop", 80).close()',
        "HttpClient.newHttpClient().send(request, handler)",
        "groovy.sql.Sql.newInstance(address).rows('select 1')",
        "props.producer.send(record)",
        "vars.getObject('cache').get('key')",
        "import redis.clients.jedis.Jedis\nnew Jedis('shop').ping()",
    ],
)
def test_a_script_that_may_send_is_counted(tmp_path, text):
    assert counts(tmp_path, script=escape(text))


def test_a_script_in_a_file_is_read_and_one_that_cannot_be_is_counted(tmp_path):
    (tmp_path / "quiet.groovy").write_text("log.info('hello')")
    (tmp_path / "loud.groovy").write_text("new Socket('shop', 80)")
    found = [counts(tmp_path, filename=f"{name}.groovy") for name in ("quiet", "loud", "absent")]
    assert found == [False, True, True]


def test_a_plan_of_scripts_alone_counts_them(tmp_path):
    assert counts(tmp_path, beside=element("DebugSampler", "Debug"), script="sleep(5)")
