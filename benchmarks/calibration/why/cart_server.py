"""A shop on the managed MySQL or PostgreSQL. With LOOP=true it fetches each price by itself.

Like a real service it has a pool that prepares its connections, and a job that polls a table.
"""

import json
import os
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from queue import Empty, SimpleQueue
from typing import Any

import pg8000.dbapi
import pymysql

LINES = 19  # of every cart

pool: SimpleQueue[Any] = SimpleQueue()
cart_ids = count(1)


def connect() -> Any:
    login: dict[str, Any] = {k: os.environ[f"DB_{k.upper()}"] for k in ("host", "user", "password")}
    login |= {"port": int(os.environ["DB_PORT"]), "database": os.environ["DB_NAME"]}
    if os.environ["ENGINE"] == "mysql":
        return pymysql.connect(**login, autocommit=True, ssl_disabled=True)
    connection = pg8000.dbapi.connect(**login, ssl_context=False)
    connection.autocommit = True
    connection.cursor().execute("SET application_name = 'shop'")
    return connection


def query(sql: str, *values: object) -> list[Any]:
    try:
        connection = pool.get_nowait()
    except Empty:
        connection = connect()
    cursor = connection.cursor()
    cursor.execute(sql, values)
    rows = list(cursor.fetchall()) if cursor.description else []
    pool.put(connection)
    return rows


def poll_jobs() -> None:
    while True:
        query("SELECT id FROM carts WHERE owner IS NULL")
        time.sleep(0.1)


class Shop(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        owner = self.rfile.read(int(self.headers["Content-Length"])).decode()
        query(f"INSERT INTO carts /* of {owner} */ VALUES (%s, %s)", id_ := next(cart_ids), owner)
        self.answer({"id": id_})

    def do_GET(self) -> None:
        query("SELECT owner FROM carts WHERE id = %s", int(self.path.removeprefix("/carts/")))
        items = query("SELECT id, price FROM items")
        if os.environ["LOOP"] == "true":
            items = [query("SELECT price FROM items WHERE id = %s", id_)[0] for id_, _ in items]
        self.answer({"total": sum(item[-1] for item in items)})

    def answer(self, content: object) -> None:
        body = json.dumps(content).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


if __name__ == "__main__":
    query("CREATE TABLE carts (id INT PRIMARY KEY, owner VARCHAR(64))")
    query("CREATE INDEX by_owner ON carts (owner)")
    query("CREATE TABLE items (id INT PRIMARY KEY, price INT)")
    query("INSERT INTO items SELECT id, quantity FROM records WHERE id <= %s", LINES)
    threading.Thread(target=poll_jobs, daemon=True).start()
    ThreadingHTTPServer((os.environ["HOST"], int(os.environ["PORT"])), Shop).serve_forever()
