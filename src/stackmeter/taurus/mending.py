"""Undo what Taurus assumes of a plan and a comparison does not share."""

from stackmeter.jmeter.jmx import Node

_PLUGINS_JSON_ASSERTION = (
    "com.atlantbh.jmeter.plugins.jsonutils.jsonpathassertion.JSONPathAssertion"
)


def keep_requests_of_transactions(plan: Node) -> None:
    """With "Generate parent sample", JMeter would record a transaction and none of its requests."""
    for node in plan.descendants():
        if node.kind == "TransactionController":
            node.set("TransactionController.parent", False)


def use_stock_json_assertions(plan: Node) -> None:
    """Taurus builds `assert-jsonpath` from a plugin, whose element JMeter has since taken in."""
    for element in list(plan.below.iter(_PLUGINS_JSON_ASSERTION)):
        element.tag = "JSONPathAssertion"
        element.set("testclass", "JSONPathAssertion")
        element.set("guiclass", "JSONPathAssertionGui")
