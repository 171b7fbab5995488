"""A service with many functions, written out for Node, Python and Java.

Every function runs the same kind of loop, for its own number of steps. So a planted loss has a size
that needs no profiler: its extra steps, times what the service's own clock finds a step to take.
"""

import random
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from stackmeter.tools.toolbox import require

FUNCTIONS = [
    f"{verb}{noun}"
    for verb in ("load", "check", "price", "sort", "render", "audit")
    for noun in ("Cart", "User", "Stock", "Offer", "Order")
]

_NODE = """\
const http = require("node:http");
{functions}
function handle(x) {{
{calls}
  return x;
}}
let state = 1, nanos = 0, served = 0;
http.createServer(async (request, response) => {{
  if (request.url === "/clock") return response.end(`${{nanos}} ${{served}}`);
  const began = process.threadCpuUsage();
  state = handle(state);
  const spent = process.threadCpuUsage(began);
  nanos += 1000 * (spent.user + spent.system);
  served++;
  if ({sleep_ms}) await new Promise((wake) => setTimeout(wake, {sleep_ms}));
  response.end("ok");
}}).listen(process.env.PORT, process.env.HOST);
"""
_NODE_FUNCTION = """\
function {name}(x) {{
  for (let i = 0; i < {steps}; i++) x = (Math.imul(x, {factor}) + i) ^ (x >>> 7);
  return x;
}}"""

_PYTHON = """\
import os
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
{functions}
def handle(x):
{calls}
    return x
class Handler(BaseHTTPRequestHandler):
    protocol_version, wbufsize, disable_nagle_algorithm = "HTTP/1.1", -1, True
    nanos = served = 0
    def do_GET(self):
        body = f"{{Handler.nanos}} {{Handler.served}}".encode()
        if self.path != "/clock":
            began = time.thread_time_ns()
            handle(1)
            spent, body = time.thread_time_ns() - began, b"ok"
            Handler.nanos += spent
            Handler.served += 1
            if {sleep_ms}:
                time.sleep({sleep_ms} / 1000)
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)
    def log_message(self, *_):
        pass
ThreadingHTTPServer.request_queue_size = 128
ThreadingHTTPServer((os.environ["HOST"], int(os.environ["PORT"])), Handler).serve_forever()
"""
_PYTHON_FUNCTION = """\
def {name}(x):
    for i in range({steps}):
        x = (x * {factor} + 7) % 8191
    return x"""

_JAVA = """\
import com.sun.net.httpserver.HttpServer;
import java.lang.management.ManagementFactory;
import java.net.InetSocketAddress;
public class Shop {{
static int state = 1;
static long nanos, served;
{functions}
static int handle(int x) {{
{calls}
  return x;
}}
public static void main(String[] words) throws Exception {{
  System.setProperty("sun.net.httpserver.nodelay", "true");
  int port = Integer.parseInt(System.getenv("PORT"));
  var server = HttpServer.create(new InetSocketAddress(System.getenv("HOST"), port), 128);
  var clock = ManagementFactory.getThreadMXBean();
  server.createContext("/", exchange -> {{
    String answer = nanos + " " + served;
    if (!exchange.getRequestURI().getPath().equals("/clock")) {{
      long began = clock.getCurrentThreadCpuTime();
      state = handle(state);
      nanos += clock.getCurrentThreadCpuTime() - began;
      served++;
      answer = "ok";
      if ({sleep_ms} > 0) java.util.concurrent.locks.LockSupport.parkNanos({sleep_ms} * 1000000L);
    }}
    exchange.sendResponseHeaders(200, answer.length());
    exchange.getResponseBody().write(answer.getBytes());
    exchange.close();
  }});
  server.start();
}}
}}
"""
_JAVA_FUNCTION = """\
static int {name}(int x) {{
  for (int i = 0; i < {steps}; i++) x = (x * {factor} + i) ^ (x >>> 7);
  return x;
}}"""


@dataclass(frozen=True)
class Language:
    file: str
    program: str
    function: str
    call: str
    command: list[str]
    tools: list[str]
    steps: int  # of all the functions in a request
    busy_share: float  # roughly, of a request's CPU time; the rest is the server's own

    def write(self, folder: Path, steps: Mapping[str, int], sleep_ms: int = 0) -> dict[str, Any]:
        """The target, named after its folder. Its functions have other lines in each folder."""
        functions = [
            self.function.format(name=name, steps=count, factor=1001 + 2 * place)
            for place, (name, count) in enumerate(steps.items())
        ]
        calls = "\n".join(self.call.format(name=name) for name in steps)
        source = self.program.format(functions="\n".join(functions), calls=calls, sleep_ms=sleep_ms)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / self.file).write_text("\n" * len(folder.name) + source)
        if self.file.endswith(".java"):
            javac = ["javac", "-J-XX:TieredStopAtLevel=1", self.file]
            subprocess.run(javac, cwd=folder, env=require(self.tools).env, check=True)
        return {
            "name": folder.name,
            "dir": str(folder),
            "command": self.command,
            "tools": self.tools,
        }

    def usual_steps(self) -> dict[str, int]:
        weights = dict(
            zip(FUNCTIONS, random.Random(0).choices(range(1, 10), k=len(FUNCTIONS)), strict=True)
        )
        return {name: self.steps * each // sum(weights.values()) for name, each in weights.items()}

    def steps_with_loss(self, function: str, loss: float) -> dict[str, int]:
        steps = self.usual_steps()
        return steps | {function: steps[function] + round(self.steps * loss / self.busy_share)}


LANGUAGES = {
    "node": Language(
        "shop.js",
        _NODE,
        _NODE_FUNCTION,
        "  x = {name}(x);",
        ["node", "shop.js"],
        ["node"],
        120_000,
        0.8,
    ),
    "python": Language(
        "shop.py",
        _PYTHON,
        _PYTHON_FUNCTION,
        "    x = {name}(x)",
        [sys.executable, "shop.py"],
        [],
        12_000,
        0.85,
    ),
    "java": Language(
        "Shop.java",
        _JAVA,
        _JAVA_FUNCTION,
        "  x = {name}(x);",
        ["java", "Shop"],
        ["java"],
        120_000,
        0.8,
    ),
}
