"""One plan, as a worker is told of it."""

from pydantic import BaseModel

from stackmeter.tools.plugins import Plugins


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
