"""A server whose capacity is known, since it waits out each request's turn instead of computing.

PORT        where to listen, on loopback
CAPACITY    answers a second, one at a time
FREEZE_AT   the number of the request at which it stops for one second
"""

import asyncio
import os
import time
from contextlib import suppress

SERVICE_SECONDS = 1 / float(os.environ["CAPACITY"])
FREEZE_AT = int(os.environ.get("FREEZE_AT", 0))


class Queue:
    def __init__(self) -> None:
        self._served = 0
        self._free_at = 0.0

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(asyncio.IncompleteReadError, ConnectionError):
            while await reader.readuntil(b"\r\n\r\n"):
                await asyncio.sleep(self._wait())
                writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok")
        writer.close()

    def _wait(self) -> float:
        self._served += 1
        now, frozen = time.monotonic(), self._served == FREEZE_AT
        self._free_at = max(now, self._free_at) + SERVICE_SECONDS + frozen
        return self._free_at - now


async def main() -> None:
    port = int(os.environ["PORT"])
    server = await asyncio.start_server(Queue().serve, "127.0.0.1", port, backlog=4096)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(main())
