"""The database that one start of a target has to itself, in a server that all targets share."""

import time
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from typing import Any

import pg8000.dbapi
import pymysql

from stackmeter.errors import StackmeterError
from stackmeter.servers.sql import without_values

_SEED = "stackmeter"  # the database of which each is a copy
_TIMEOUT_SECONDS = 60
_ERRORS = (OSError, pymysql.Error, pg8000.dbapi.Error)


class Database(ABC):
    def __init__(self, name: str, server: Mapping[str, str], counted: bool) -> None:
        """`server` has the variables of the server's own command."""
        self.name = name
        self._counted = counted
        self._login: dict[str, Any] = {
            "host": server["HOST"],
            "port": int(server["PORT"]),
            "user": server["AUTH_USER"],
            "password": server["AUTH_PASSWORD"],
        }
        self._connection: Any = None
        self._shown: dict[str, str] = {}

    def create(self) -> None:
        with self._explained("make a database"):
            self._create()
        self._disconnect()

    def drop(self) -> None:
        """Its server may have died, and its files go with that server's in any case."""
        with suppress(*_ERRORS):
            self._drop()
        self._disconnect()

    @contextmanager
    def counting(self) -> Iterator[Callable[[], Counter[str]]]:
        """Gives a function that says how often each statement has run since it was last called."""

        def read() -> Counter[str]:
            counts = Counter[str]()
            for text, calls in self._new_statements().items():
                if text not in self._shown:
                    self._shown[text] = self._without_values(text)
                counts[self._shown[text]] += calls
            return counts

        assert self._counted, "Fleet.count_statements comes before the target's start"
        with self._explained("count statements"), self._recording():
            read()
            yield read

    @abstractmethod
    def _connect(self) -> Any: ...

    @abstractmethod
    def _create(self) -> None: ...

    @abstractmethod
    def _drop(self) -> None: ...

    @abstractmethod
    def _recording(self) -> AbstractContextManager[None]: ...

    @abstractmethod
    def _new_statements(self) -> Counter[str]: ...

    @abstractmethod
    def _without_values(self, text: str) -> str: ...

    def _run(self, sql: str, *values: str) -> list[Any]:
        self._connection = self._connection or self._connect()
        cursor = self._connection.cursor()
        cursor.execute(sql, *([values] if values else []))
        return list(cursor.fetchall()) if cursor.description else []

    def _disconnect(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            with suppress(*_ERRORS):
                connection.close()

    @contextmanager
    def _explained(self, doing: str) -> Iterator[None]:
        try:
            yield
        except _ERRORS as error:
            self._disconnect()
            raise StackmeterError(f"Could not {doing} in {type(self).__name__}: {error}") from None


class MySQL(Database):
    """The target also has an account of that name, by which its statements are known.

    They are read from the general log. performance_schema would need a restart and 400 MB, and
    keeps no text of a statement that is prepared, run and closed, as Go's and PHP's drivers do.
    """

    _rows_read = 0

    def _connect(self) -> Any:
        return pymysql.connect(
            **self._login,
            autocommit=True,
            read_timeout=_TIMEOUT_SECONDS,
            ssl_disabled=True,
            init_command="SET sql_log_off = ON, foreign_key_checks = OFF",
        )

    def _create(self) -> None:
        account = f"{self.name}@'{self._login['host']}'"
        self._run(f"CREATE DATABASE {self.name}")
        self._run(f"CREATE USER {account} IDENTIFIED BY %s", self._login["password"])
        self._run(f"GRANT ALL ON {self.name}.* TO {account}")
        self._run(f"GRANT SELECT ON {_SEED}.* TO {account}")
        # An account's first login needs the server's public key, which few drivers will ask for.
        login: dict[str, Any] = self._login | {"user": self.name, "ssl_disabled": True}
        pymysql.connect(**login).close()
        self._run(f"USE {self.name}")
        for name, _ in self._run(f"SHOW FULL TABLES IN {_SEED} WHERE Table_type = 'BASE TABLE'"):
            table = "`{}`".format(name.replace("`", "``"))
            self._run(self._run(f"SHOW CREATE TABLE {_SEED}.{table}")[0][1])
            self._run(f"INSERT INTO {table} SELECT * FROM {_SEED}.{table}")

    def _drop(self) -> None:
        self._run(f"DROP DATABASE {self.name}")

    @contextmanager
    def _recording(self) -> Iterator[None]:
        self._run(f"USE {self.name}")  # the parser wants one for a table's bare name
        self._run("SET GLOBAL general_log = ON")
        try:
            yield
        finally:
            self._disconnect()  # Ctrl-C may have cut an answer in two, and must not be masked
            with suppress(*_ERRORS):
                self._run("SET GLOBAL general_log = OFF")

    def _new_statements(self) -> Counter[str]:
        rows = self._run(
            f"SELECT argument FROM mysql.general_log WHERE user_host LIKE '{self.name}[%' "
            "AND command_type IN ('Query', 'Execute') "
            "AND LOWER(CONVERT(LEFT(argument, 8) USING latin1)) <> 'execute ' "  # logged twice
            f"LIMIT {self._rows_read}, {2**62}"
        )
        self._rows_read += len(rows)
        return Counter(text.decode(errors="replace") for (text,) in rows)

    def _without_values(self, text: str) -> str:
        """Only its own parser can tell a value from a name for certain."""
        try:
            [[digest]] = self._run("SELECT STATEMENT_DIGEST_TEXT(%s)", text)
        except pymysql.Error:
            digest = None
        return without_values(digest, self.name) if digest else "(a statement that MySQL rejects)"


class PostgreSQL(Database):
    _STARTING_UP = "57P03"
    _calls: Counter[str]

    def _connect(self) -> Any:
        """It accepts connections a moment before it can serve them."""
        patience = time.monotonic() + _TIMEOUT_SECONDS
        while True:
            try:
                connection = pg8000.dbapi.connect(
                    **self._login, database="postgres", timeout=_TIMEOUT_SECONDS, ssl_context=False
                )
            except pg8000.dbapi.DatabaseError as error:
                if self._STARTING_UP not in str(error) or time.monotonic() > patience:
                    raise
                time.sleep(0.02)
            else:
                connection.autocommit = True
                return connection

    def _create(self) -> None:
        # Copied as files, it leaves no pages for the server to write during a trial.
        self._run(f"CREATE DATABASE {self.name} TEMPLATE {_SEED} STRATEGY FILE_COPY")
        if self._counted:  # from the first, or a statement prepared before would never count
            self._run(f"ALTER DATABASE {self.name} SET compute_query_id = on")
            self._run(f"ALTER DATABASE {self.name} SET pg_stat_statements.track = top")

    def _drop(self) -> None:
        self._run(f"DROP DATABASE {self.name} WITH (FORCE)")

    def _recording(self) -> AbstractContextManager[None]:
        self._calls = Counter()
        return nullcontext()

    def _new_statements(self) -> Counter[str]:
        rows = self._run(
            "SELECT query, SUM(calls)::bigint FROM pg_stat_statements JOIN pg_database "
            f"ON dbid = oid WHERE datname = '{self.name}' AND query IS NOT NULL GROUP BY query"
        )
        before, self._calls = self._calls, Counter(dict(rows))
        return self._calls - before

    def _without_values(self, text: str) -> str:
        return without_values(text, self.name)


ENGINES: dict[str, type[Database]] = {"mysql": MySQL, "postgres": PostgreSQL}
