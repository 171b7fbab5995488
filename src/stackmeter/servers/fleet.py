"""All the servers of one run: fetch, build and start them, and leave nothing behind."""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property, partial
from itertools import count
from pathlib import Path
from secrets import token_hex
from typing import Self

import trustme
from cryptography.hazmat.primitives import serialization

from stackmeter.bundled import bundled
from stackmeter.config.target import Target
from stackmeter.environment import users_environment
from stackmeter.errors import StackmeterError
from stackmeter.servers.address import LOOPBACK, Address, Ports, own_address
from stackmeter.servers.build import built_folder, built_revision
from stackmeter.servers.databases import ENGINES, Database
from stackmeter.servers.export import require_same_large_files
from stackmeter.servers.server import Server, StartedServer
from stackmeter.servers.shell import Output, Shell, expand
from stackmeter.servers.workspace import Workspace
from stackmeter.slug import slug
from stackmeter.tools.cache import cache_dir
from stackmeter.tools.toolbox import require

_USER = "stackmeter"
_VERSION_TIMEOUT_SECONDS = 60
_ONLY_COMMITTED = (
    "A revision has only the files that were committed. If it needs others, such as node_modules, "
    "give the target `build` steps that make them."
)

_Steps = list[tuple[str, Callable[[], object]]]  # each with a name for what it makes


class Fleet:
    """A context manager. On exit, every server has stopped and its log is in `logs`."""

    def __init__(
        self,
        targets: Sequence[Target],
        logs: Path | None,
        cpus: Sequence[int] | None = None,
        listen: str | None = None,
        run_dir: Path | None = None,
    ) -> None:
        """Targets listen on the address `listen`. The services that they need stay on loopback.

        Where there is no run folder, commands get a temporary `RUN_DIR`.
        """
        self._run_dir = run_dir
        self._host = own_address(listen)
        self._targets = targets
        self._logs = logs
        self._cpus = cpus or ()
        self._cleanup = ExitStack()
        self._ports = Ports()
        self._password = token_hex(16)
        self._service_passwords: dict[str, str] = defaultdict(lambda: token_hex(16))
        self._services: dict[str, Server] = {}
        self._service_shells: dict[str, Shell] = {}
        self._database_numbers = count(1)
        self._counts_statements = False
        self._builds: dict[str, Path] = {}
        self._kept_logs: list[tuple[str, Output]] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def prepare(
        self, goes_on_without: Callable[[Target, StackmeterError], bool] = lambda *_: False
    ) -> None:
        """Fetch the tools, build everything, and start the services that targets need.

        What failed for one target is not tried again for another that shares it.
        """
        failures: dict[str, StackmeterError] = {}
        for stage in (self._fetching, self._building, self._providing):
            for target in self._targets:
                try:
                    for what, step in stage(target):
                        if what in failures:
                            raise failures[what]
                        step()
                except StackmeterError as error:
                    failures[what] = error
                    if not goes_on_without(target, error):
                        raise
                    self._targets = [each for each in self._targets if each is not target]

    def _fetching(self, target: Target) -> _Steps:
        tools = sorted({tool for each in (*_needed_by([target]), target) for tool in each.tools})
        return [(f"tool {tool}", partial(require, [tool])) for tool in tools]

    def _building(self, target: Target) -> _Steps:
        built = (each for each in (*_needed_by([target]), target) if each.build or each.git)
        return [
            (f"build {each.variant.of if each.variant else each.name}", partial(self._build, each))
            for each in built
        ]

    def _providing(self, target: Target) -> _Steps:
        return [(f"start {s.name}", partial(self._provide, s)) for s in _needed_by([target])]

    def _build(self, target: Target) -> None:
        folder = self._shell(target).folder
        if target.git and any(_is_checkout_of(target, each) for each in self._targets):
            require_same_large_files(target, folder)

    def start(self, target: Target, port: int | None = None) -> Server:
        """Returns once the server is ready. A service that has died is started again first."""
        if target.url is None:
            return self._launch(target, self._host, port, self._password)[0]
        shell = self._configured(target, {}) if target.reset else None
        server = Server(target, Address.of_url(target.url), dict(target.properties), shell)
        server.start()
        return server

    def count_statements(self) -> None:
        """Let it be done for the targets that start from now on. Measuring must be over."""
        self._counts_statements = True

    def services(self, target: Target) -> list[Server]:
        return [self._services[s.name] for s in _needed_by([target]) if s.name in self._services]

    def versions(self, target: Target) -> dict[str, str]:
        found = {}
        for label, command in target.versions.items():
            log = self._log(target)
            shell = replace(self._configured(target, {}), log=log)
            shell.run(command, f"versions.{label}", _VERSION_TIMEOUT_SECONDS)
            found[label] = log.first_line()
        return found

    def service_versions(self) -> dict[str, str]:
        return dict(pair for s in _needed_by(self._targets) for pair in self.versions(s).items())

    def secrets(self) -> list[str]:
        """The generated values that must stay out of the run folder."""
        return [self._password, *self._service_passwords.values()]

    def publish_logs(self, *, ended: bool = False) -> None:
        """Add to the files in `logs` what the servers have written since the last call."""
        if self._logs:
            for name, log in self._kept_logs:
                log.append_to(self._logs / f"target-{slug(name)}.log", ended=ended)

    def _provide(self, service: Target) -> Shell:
        running = self._services.get(service.name)
        if service.name not in self._service_shells or (running and not running.alive()):
            if service.command:
                password = self._service_passwords[service.name]
                server, shell = self._launch(service, LOOPBACK, None, password)
                self._services[service.name] = server
            else:
                shell = self._configured(service, {})
            self._service_shells[service.name] = shell
        return self._service_shells[service.name]

    def _launch(
        self, target: Target, host: str, port: int | None, password: str
    ) -> tuple[Server, Shell]:
        variables: dict[str, str] = {}
        databases: list[Database] = []
        for service in target.services:
            own = dict(self._provide(service).variables)
            if service.database:
                name = own["OWN_DATABASE"] = f"{_USER}{next(self._database_numbers)}"
                databases.append(ENGINES[service.database](name, own, self._counts_statements))
            variables |= expand(service.provides, own)
        variables |= {"HOST": host, "SCRATCH_DIR": str(self._workspace.new_folder())}
        properties = dict(target.properties)
        if target.tls:
            variables |= self._certificate
        if target.credentials:
            variables |= {"AUTH_USER": _USER, "AUTH_PASSWORD": password}
            properties |= {"username": _USER, "password": password}
        with self._ports.reserved(host, port) as port:
            shell = self._configured(target, variables | {"PORT": str(port)})
            address = Address("https" if target.tls else "http", host, port)
            server = StartedServer(target, address, properties, shell)
            server.databases = databases
            self._cleanup.callback(server.stop)
            try:
                server.start()
            except BaseException as error:
                server.stop()
                if isinstance(error, StackmeterError) and target.git and not target.build:
                    raise StackmeterError(f"{error}\n{_ONLY_COMMITTED}") from None
                raise
        return server, shell

    def _configured(self, target: Target, given: dict[str, str]) -> Shell:
        """A shell on the targets' cores, with the target's `env` and the variables `given`."""
        shell = self._shell(target)
        self._run_dir = self._run_dir or self._workspace.new_folder()
        hooks = {"RUN_DIR": str(self._run_dir), "TARGET_NAME": target.name}
        variables = {**shell.variables, **hooks, **given}
        variables |= expand(target.bundled_env | target.env, users_environment() | variables)
        if clash := [key for key in ("PORT", "SCRATCH_DIR") if key in target.env and key in given]:
            raise StackmeterError(
                f"Target {target.name}: {clash[0]} is chosen anew for every start. Remove it "
                "from env, or start the server yourself and give its url."
            )
        log = self._kept_log(target, {key: variables[key] for key in target.env})
        return replace(shell, variables=variables, log=log, cpus=self._cpus)

    def _shell(self, target: Target) -> Shell:
        """A shell in the target's built folder, with its tools."""
        toolbox = require(target.tools) if target.tools else None
        in_folder = partial(self._shell_in, target, toolbox.env if toolbox else {})
        # Looked up once, so that every start runs the same build even if the sources are edited.
        steps = target.build, target.build_inputs
        recipe = repr((target.folder, steps, target.tools, target.git and target.name))
        if recipe not in self._builds:
            versions = toolbox.versions if toolbox else {}
            self._builds[recipe] = (
                built_revision(target, versions, in_folder, self._workspace.new_folder())
                if target.git
                else built_folder(target, versions, in_folder)
            )
        return in_folder(self._builds[recipe])

    def _shell_in(self, target: Target, tools: dict[str, str], folder: Path) -> Shell:
        given = users_environment().get("no_proxy") or users_environment().get("NO_PROXY")
        unproxied = dict.fromkeys([given, "localhost", LOOPBACK, self._host])
        variables = tools | {
            "PYTHON": sys.executable,
            "DATA_DIR": str(bundled("data")),
            "TARGET_DIR": str(folder),
            "no_proxy": ",".join(filter(None, unproxied)),
        }
        if target.git:  # a build step's git must not find the checkout that holds the cache
            variables["GIT_CEILING_DIRECTORIES"] = str(cache_dir())
        return Shell(target.name, folder, variables, self._kept_log(target), self._workspace)

    def _log(self, target: Target, expanded: dict[str, str] | None = None) -> Output:
        return Output(self._workspace.new_folder(), self.secrets(), expanded or target.env)

    def _kept_log(self, target: Target, expanded: dict[str, str] | None = None) -> Output:
        log = self._log(target, expanded)
        self._kept_logs.append((target.name, log))
        return log

    @cached_property
    def _workspace(self) -> Workspace:
        workspace = Workspace()
        self._cleanup.callback(workspace.close)
        self._cleanup.callback(self.publish_logs, ended=True)
        return workspace

    @cached_property
    def _certificate(self) -> dict[str, str]:
        return write_certificate(self._workspace.new_folder(), self._host)


def write_certificate(private_folder: Path, *addresses: str) -> dict[str, str]:
    """Write PEM files for loopback and `addresses`, and return the variables that name them."""
    authority = trustme.CA()
    issued = authority.issue_cert("localhost", "127.0.0.1", "::1", *addresses)
    # PKCS #8 is the one form of key that every runtime reads.
    key = serialization.load_pem_private_key(issued.private_key_pem.bytes(), None).private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    contents = {"CERT": issued.cert_chain_pems[0].bytes(), "KEY": key}
    variables = {}
    for part, content in (contents | {"CA": authority.cert_pem.bytes()}).items():
        file = private_folder / f"{part.lower()}.pem"
        file.write_bytes(content)
        variables[f"TLS_{part}_FILE"] = str(file)
    return variables


def _is_checkout_of(revision: Target, other: Target) -> bool:
    return not other.git and other.repository == revision.repository


def _needed_by(targets: Iterable[Target]) -> list[Target]:
    """Each service once, after those that it needs itself."""
    direct = [service for target in targets for service in target.services]
    return list({each.name: each for s in direct for each in [*_needed_by([s]), s]}.values())
