"""A server of one of the kinds that slices could flatter or wrong.

PORT      where to listen, on loopback
KIND      a key of `KINDS`
SLOWER    a factor on all its times
"""

import asyncio
import itertools
import os
import random
import time
from contextlib import suppress

SLOWER = float(os.environ.get("SLOWER", 1))
NUMBERS = itertools.count(1)


def compute(milliseconds: float) -> None:
    until = time.process_time() + milliseconds * SLOWER / 1000
    while time.process_time() < until:
        pass


async def varied() -> None:
    """It waits, as on another service, for times with a long tail."""
    await asyncio.sleep(random.lognormvariate(0, 1) * 0.005 * SLOWER)


async def background() -> None:
    """It does half of its work a while after it has answered."""
    compute(0.3)
    asyncio.get_running_loop().call_later(0.05, compute, 0.3)


async def stalls_all() -> None:
    """One request in 50 holds up every other, as a collector or a lock does."""
    compute(0.3 if next(NUMBERS) % 50 else 15)


async def stalls_one() -> None:
    """One request in 50 waits alone."""
    compute(0.3)
    if not next(NUMBERS) % 50:
        await asyncio.sleep(0.1 * SLOWER)


KINDS = {each.__name__: each for each in (varied, background, stalls_all, stalls_one)}


async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with suppress(asyncio.IncompleteReadError, ConnectionError):
        while await reader.readuntil(b"\r\n\r\n"):
            await KINDS[os.environ["KIND"]]()
            writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok")
    writer.close()


async def main() -> None:
    server = await asyncio.start_server(serve, "127.0.0.1", int(os.environ["PORT"]), backlog=4096)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(main())
