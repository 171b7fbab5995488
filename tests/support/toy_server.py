"""A small server to measure in tests. It logs every request, and misbehaves on demand.

PORT      where to listen, on HOST or else on loopback
LOG       a file that gets one JSON line per request
FAULT     500 (which echoes X-Key), wrong, hang or die; it begins after AFTER requests
UNTIL     the last request with the fault
DELAY     seconds to wait before each answer
QUOTA     answers a second, and how many it saves up while idle, as in 40,60
IDLE      seconds after which an idle connection is closed
BODY      text to add to each answer
HOLD      a file with a count; past it, the file becomes *.held, and answers wait until that is gone
"""

import asyncio
import json
import os
import ssl
import sys
import time
from pathlib import Path

FAULT = os.environ.get("FAULT")
AFTER = int(os.environ.get("AFTER", 0))
UNTIL = float(os.environ.get("UNTIL", "inf"))
DELAY = float(os.environ.get("DELAY", 0))
IDLE = float(os.environ.get("IDLE", 600))
HOLD = os.environ.get("HOLD")
PAGE = "End of the test page" + os.environ.get("BODY", "")

QUOTA, BURST = map(float, os.environ.get("QUOTA", "inf,0").split(","))

served = next_token = 0


async def read_request(reader):
    head = await asyncio.wait_for(reader.readuntil(b"\r\n\r\n"), IDLE)
    first, *lines = head.decode().strip().split("\r\n")
    headers = {name.lower(): value for name, _, value in (each.partition(": ") for each in lines)}
    body = await reader.readexactly(int(headers.get("content-length", 0)))
    method, path, _ = first.split()
    return {"method": method, "path": path, "headers": headers, "body": body.decode()}


async def wait_while_held():
    order, held = Path(HOLD), Path(f"{HOLD}.held")
    if order.exists() and served > int(order.read_text() or served):
        order.rename(held)
        print("toy server: holding", file=sys.stderr, flush=True)
    while held.exists():
        await asyncio.sleep(0.02)


async def answer(request):
    global served, next_token
    served += 1
    next_token = max(next_token, time.monotonic() - BURST / QUOTA) + 1 / QUOTA
    fault = FAULT if AFTER < served <= UNTIL else None
    if HOLD:
        await wait_while_held()
    if fault == "die":
        print("toy server: out of cheese", file=sys.stderr, flush=True)
        os._exit(1)
    await asyncio.sleep(3600 if fault == "hang" else max(DELAY, next_token - time.monotonic()))
    if fault == "500":
        return f"500 Refused {request['headers'].get('x-key', '')}".strip(), "no"
    return "200 OK", "something else" if fault == "wrong" else PAGE


async def serve_connection(reader, writer):
    try:
        while True:
            request = await read_request(reader)
            request["client"] = writer.get_extra_info("peername")[1]
            log.write(json.dumps(request) + "\n")
            status, body = await answer(request)
            writer.write(f"HTTP/1.1 {status}\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode())
            if request["headers"].get("connection") == "close":
                break
    except (TimeoutError, asyncio.IncompleteReadError, ConnectionError):
        pass
    writer.close()


async def main():
    host, port = os.environ.get("HOST", "127.0.0.1"), int(os.environ["PORT"])
    tls = None
    if "TLS_CERT_FILE" in os.environ:
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(os.environ["TLS_CERT_FILE"], os.environ["TLS_KEY_FILE"])
    server = await asyncio.start_server(serve_connection, host, port, backlog=4096, ssl=tls)
    await server.serve_forever()


with open(os.environ.get("LOG", os.devnull), "a", buffering=1) as log:  # noqa: PTH123
    asyncio.run(main())
