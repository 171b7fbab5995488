"""A server that counts for itself what it is sent, and answers as a test tells it to."""

import asyncio
import re
import ssl
import threading
from contextlib import suppress

import pytest
import trustme

from stackmeter.generator import Exchange


class CountingServer:
    def __init__(self, answer=None, *, tls=False, closes=False, idle_seconds=None, workers=10_000):
        """`answer` takes a request's number, from 1. It gives a status and body, bytes or None."""
        self.requests, self.used_connections = [], 0
        self.connections = self.open = self.in_flight = self.most_in_flight = 0
        self.answer, self._closes, self._idle_seconds = answer, closes, idle_seconds
        self._workers, self._writers = asyncio.Semaphore(workers), []
        context = None
        if tls:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            trustme.CA().issue_cert("127.0.0.1").configure_cert(context)
        self._loop = asyncio.new_event_loop()
        self._listener = self._loop.run_until_complete(
            asyncio.start_server(self._serve, "127.0.0.1", 0, ssl=context, backlog=2048)
        )
        port = self._listener.sockets[0].getsockname()[1]
        self.url = f"http{'s' if tls else ''}://127.0.0.1:{port}"
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    def exchange(self, path="/", **changes):
        fields = {
            "label": "get",
            "method": "GET",
            "url": self.url + path,
            "headers": (),
            "body": "",
            "status": 200,
            "content_type": "",
            "size": 100,
            "checksum": "",
            "sets_cookie": False,
            "redirected": False,
        }
        return Exchange(**fields | changes)

    def die(self):
        """For an `answer` to call."""
        self._listener.close()
        for writer in self._writers:
            writer.transport.abort()

    def stop(self):
        async def end():
            self.die()
            tasks = asyncio.all_tasks() - {asyncio.current_task()}
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

        asyncio.run_coroutine_threadsafe(end(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _serve(self, reader, writer):
        self.connections += 1
        self.open += 1
        self._writers.append(writer)
        with suppress(asyncio.IncompleteReadError, asyncio.CancelledError, OSError):
            async with self._workers:
                await self._converse(reader, writer)
        self.open -= 1
        writer.close()

    async def _converse(self, reader, writer):
        first = True
        while first or not self._closes:
            async with asyncio.timeout(None if first else self._idle_seconds):
                head = await reader.readuntil(b"\r\n\r\n")
            length = re.search(rb"Content-Length: (\d+)", head)
            self.requests.append(head + await reader.readexactly(int(length[1]) if length else 0))
            self.used_connections += first
            first = False
            self.in_flight += 1
            self.most_in_flight = max(self.most_in_flight, self.in_flight)
            answer = await self.answer(len(self.requests)) if self.answer else (200, b"x" * 100)
            self.in_flight -= 1
            if answer is None:
                return
            if isinstance(answer, bytes):
                writer.write(answer)
                continue
            status, body, *headers = answer
            headers += ["Connection: close"] * self._closes + [f"Content-Length: {len(body)}"]
            writer.write("\r\n".join([f"HTTP/1.1 {status} X", *headers, "", ""]).encode() + body)


@pytest.fixture
def serve():
    servers = []

    def start(*arguments, **options):
        servers.append(CountingServer(*arguments, **options))
        return servers[-1]

    yield start
    for server in servers:
        server.stop()
