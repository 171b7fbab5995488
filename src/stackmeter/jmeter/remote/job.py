"""A plan and its trials, as a worker is told of them."""

from pydantic import BaseModel, TypeAdapter

from stackmeter.generator import Order
from stackmeter.tools.plugins import Plugins

ORDER = TypeAdapter(Order)


class Job(BaseModel):
    """Its paths are those of the run's machine."""

    name: str
    users: int  # of all the workers together
    arrivals: bool
    long_lived: bool
    plan_properties: dict[str, str]
    properties: dict[str, str]  # the plan's, and those that Taurus gives every JMeter
    system_properties: dict[str, str]
    plugins: Plugins
    jars: list[str]
    plan_folder: str
    working_folder: str
