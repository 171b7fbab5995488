"""A target as it runs during one start."""

from dataclasses import dataclass, replace

from stackmeter.config.target import Target
from stackmeter.jmeter.addressing import ADDRESS_PROPERTIES
from stackmeter.jmeter.wrapping import LOGIN_PROPERTIES
from stackmeter.servers.server import Server


@dataclass(frozen=True)
class RunningTarget:
    target: Target
    server: Server
    services: list[Server]

    @property
    def properties(self) -> dict[str, str]:
        """What a plan needs in order to reach it."""
        address = self.server.address
        properties = {key: str(getattr(address, key)) for key in ADDRESS_PROPERTIES}
        if self.target.url_credentials:
            login = (replace(address, base="").url, *self.target.url_credentials)
            properties |= dict(zip(LOGIN_PROPERTIES, login, strict=True))
        return properties | self.server.properties

    def dead_process(self) -> Server | None:
        """The server, or a service that it needs, if it has exited."""
        return next((each for each in [*self.services, self.server] if not each.alive()), None)
