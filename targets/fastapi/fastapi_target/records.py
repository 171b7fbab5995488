"""The records table, over a pool of connections."""

import math
from os import environ
from pathlib import Path
from typing import Self

import asyncmy
from asyncmy.cursors import DictCursor
from pydantic import BaseModel

_SELECT = "SELECT id, code, name, city, quantity FROM records"
_TIMEOUT_SECONDS = 10


class Record(BaseModel):
    id: int
    code: str
    name: str
    city: str
    quantity: int


class Records:
    async def __aenter__(self) -> Self:
        self._pool = await asyncmy.create_pool(
            host=environ["DB_HOST"],
            port=int(environ["DB_PORT"]),
            database=environ["DB_NAME"],
            user=environ["DB_USER"],
            password=environ["DB_PASSWORD"],
            # Without TLS, the first login after MySQL starts encrypts the password with this key.
            server_public_key=Path(environ["DB_PUBLIC_KEY_FILE"]).read_bytes(),
            maxsize=math.ceil(int(environ["DB_POOL_SIZE"]) / int(environ["WORKERS"])),
            autocommit=True,  # or a connection would go on reading its first snapshot
            connect_timeout=_TIMEOUT_SECONDS,
            read_timeout=_TIMEOUT_SECONDS,
        )
        return self

    async def __aexit__(self, *_: object) -> None:
        self._pool.close()
        await self._pool.wait_closed()

    async def find(self, id_: int) -> Record | None:
        return next(iter(await self._query(f"{_SELECT} WHERE id = %s", id_)), None)

    async def first(self, count: int) -> list[Record]:
        return await self._query(f"{_SELECT} WHERE id <= %s", count)

    async def _query(self, sql: str, value: int) -> list[Record]:
        async with self._pool.acquire() as connection, connection.cursor(DictCursor) as cursor:
            await cursor.execute(sql, (value,))
            return [Record.model_validate(row) for row in await cursor.fetchall()]
