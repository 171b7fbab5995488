"""Small services in which `priceCart` does as much work as `STEPS` says."""

import json

NODE = """\
const cluster = require("node:cluster");
function priceCart(x) {
  for (let i = 0; i < steps; i++) x = (Math.imul(x, 1001) + i) ^ (x >>> 7);
  return x;
}
function renderPage(x) {
  for (let i = 0; i < 200000; i++) x = (Math.imul(x, 1003) + i) ^ (x >>> 7);
  return x;
}
const steps = Number(process.env.STEPS);
let state = 1;
if (cluster.isPrimary) cluster.fork();
else require("node:http").createServer((request, response) => {
  state = renderPage(priceCart(state));
  response.end("ok");
}).listen(process.env.PORT, process.env.HOST);
"""

PYTHON = """\
import os
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
def priceCart():
    for _ in range(200_000):
        pass
class Handler(BaseHTTPRequestHandler):
    protocol_version, wbufsize = "HTTP/1.1", -1
    def do_GET(self):
        priceCart()
        self.send_response(200)
        self.send_header("Content-Length", "2")
        self.end_headers()
        self.wfile.write(b"ok")
    def log_message(self, *_):
        pass
server = ThreadingHTTPServer((os.environ["HOST"], int(os.environ["PORT"])), Handler)
if os.fork():
    os.wait()
else:
    server.serve_forever()
"""

JAVA = """\
import com.sun.net.httpserver.HttpServer;
public class Shop {
  static int state;
  static void priceCart() {
    for (int i = 0; i < 2_000_000; i++) state = (state * 1001 + i) ^ (state >>> 7);
  }
  public static void main(String[] words) throws Exception {
    System.setProperty("sun.net.httpserver.nodelay", "true");
    int port = Integer.parseInt(System.getenv("PORT"));
    var server = HttpServer.create(new java.net.InetSocketAddress("127.0.0.1", port), 16);
    server.createContext("/", exchange -> {
      priceCart();
      exchange.sendResponseHeaders(200, 2);
      exchange.getResponseBody().write("ok".getBytes());
      exchange.close();
    });
    server.start();
  }
}
"""

GO = """\
package main
import ("net"; "os")
var state int
//go:noinline
func priceCart() {
    for i := 0; i < 2000000; i++ { state = (state*1001 + i) ^ (state >> 7) }
}
func main() {
    listener, _ := net.Listen("tcp", "127.0.0.1:"+os.Getenv("PORT"))
    for {
        client, _ := listener.Accept()
        go func() {
            for request := make([]byte, 4096); ; {
                if _, err := client.Read(request); err != nil { return }
                priceCart()
                client.Write([]byte("HTTP/1.1 200 OK\\r\\nContent-Length: 2\\r\\n\\r\\nok"))
            }
        }()
    }
}
"""


def service(folder, files, **keys):
    """The target in a folder of its own, after which it is named."""
    folder.mkdir()
    for name, text in files.items():
        (folder / name).write_text(text)
    return {"name": folder.name, "dir": str(folder), **keys}


def node_behind_npm(folder, steps, blank_lines=0):
    package = json.dumps({"scripts": {"start": "node shop.js"}})
    files = {"shop.js": "\n" * blank_lines + NODE, "package.json": package}
    return service(folder, files, command="npm start", tools=["node"], env={"STEPS": str(steps)})
