"""How advice spells a setting: as a key of `comparison:`, or as a flag of `stackmeter run`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Options:
    flags: bool = False

    def key(self, name: str) -> str:
        return f"--{name}" if self.flags else f"comparison.{name}"

    def setting(self, name: str, value: object) -> str:
        """As it is typed on the command line."""
        return f"--{name} {value}" if self.flags else f"-o comparison.{name}={value}"


def option(command: str) -> Options:
    """For the reader who typed `command`."""
    return Options(flags=command.startswith("stackmeter run "))
