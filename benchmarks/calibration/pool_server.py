"""A server whose best pool is known: its store serves 8 at once, and more only queue there.

PORT    where to listen, on loopback
POOL    how many requests it lets through to the store at once
"""

import asyncio
import os
from contextlib import suppress

STORE_SERVES, STORE_SECONDS = 8, 0.01


async def main() -> None:
    pool, store = asyncio.Semaphore(int(os.environ["POOL"])), asyncio.Semaphore(STORE_SERVES)

    async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while await reader.readuntil(b"\r\n\r\n"):
                async with pool, store:
                    await asyncio.sleep(STORE_SECONDS)
                writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok")
        writer.close()

    server = await asyncio.start_server(serve, "127.0.0.1", int(os.environ["PORT"]), backlog=4096)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(main())
