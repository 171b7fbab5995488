"""A small shop with a login and a database, on the standard library alone.

HOST, PORT    where to listen
SCRATCH_DIR   an empty folder for the database

customer1 to customer100 log in with the password open-sesame.
"""

import hashlib
import json
import os
import random
import secrets
import sqlite3
from contextlib import closing
from http import HTTPStatus
from http.cookies import SimpleCookie
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlsplit

DATABASE = Path(os.environ["SCRATCH_DIR"], "shop.db")
CUSTOMERS, PRODUCTS, ORDERS = 100, 2000, 3000
COLOURS = ["black", "blue", "green", "grey", "red", "white", "yellow"]
KINDS = ["bowl", "cup", "jug", "kettle", "plate", "teapot", "tray", "vase"]
SCHEMA = """
CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT UNIQUE, password BLOB);
CREATE TABLE sessions (token TEXT PRIMARY KEY, customer INTEGER);
CREATE TABLE products (id INTEGER PRIMARY KEY, name TEXT, kind TEXT, cents INTEGER);
CREATE TABLE carts (customer INTEGER, product INTEGER, quantity INTEGER);
CREATE TABLE orders (id INTEGER PRIMARY KEY, customer INTEGER);
CREATE TABLE lines (order_id INTEGER, product INTEGER, quantity INTEGER);
CREATE INDEX products_by_kind ON products (kind);
CREATE INDEX carts_by_customer ON carts (customer);
CREATE INDEX orders_by_customer ON orders (customer);
CREATE INDEX lines_by_order ON lines (order_id);
CREATE INDEX lines_by_product ON lines (product, quantity);
"""

Fields = dict[str, str]
Rows = list[dict[str, Any]]


def hashed(name: str, password: str) -> bytes:
    # Far fewer iterations than a real shop needs, so that seeding is quick.
    return hashlib.pbkdf2_hmac("sha256", password.encode(), name.encode(), 100)


def seed(db: sqlite3.Connection) -> None:
    """The same rows at every start, so that two versions do the same work."""
    dice = random.Random(1)

    def item(owner: int) -> tuple[int, int, int]:
        return owner, dice.randrange(PRODUCTS), dice.randint(1, 3)

    def product(number: int) -> tuple[int, str, str, int]:
        kind = dice.choice(KINDS)
        return number, f"{dice.choice(COLOURS)} {kind} no. {number}", kind, dice.randint(200, 9000)

    names = [f"customer{number + 1}" for number in range(CUSTOMERS)]
    tables: dict[str, list[tuple[object, ...]]] = {
        "customers": [(n, name, hashed(name, "open-sesame")) for n, name in enumerate(names)],
        "products": [product(n) for n in range(PRODUCTS)],
        "carts": [item(n % CUSTOMERS) for n in range(8 * CUSTOMERS)],
        "orders": [(n, n % CUSTOMERS) for n in range(ORDERS)],
        "lines": [item(n % ORDERS) for n in range(5 * ORDERS)],
    }
    db.executescript(SCHEMA)
    with db:
        for table, rows in tables.items():
            db.executemany(f"INSERT INTO {table} VALUES ({','.join('?' * len(rows[0]))})", rows)


def select(db: sqlite3.Connection, sql: str, *values: object) -> Rows:
    return [dict(row) for row in db.execute(sql, values)]


def products(db: sqlite3.Connection, customer: int, query: Fields) -> object:
    best_sellers = """
        SELECT id, name, cents, (SELECT sum(quantity) FROM lines WHERE product = id) AS sold
        FROM products WHERE kind = ? ORDER BY sold DESC LIMIT 10"""
    return {"products": select(db, best_sellers, query.get("kind", "teapot"))}


def search(db: sqlite3.Connection, customer: int, query: Fields) -> object:
    matches = """
        SELECT id, name, cents FROM products WHERE instr(name, lower(?)) ORDER BY cents LIMIT 10"""
    return {"matches": select(db, matches, query.get("q", ""))}


def cart(db: sqlite3.Connection, customer: int, query: Fields) -> object:
    contents = """
        SELECT name, quantity, quantity * cents AS cents
        FROM carts JOIN products ON id = product WHERE customer = ?"""
    bought_together = """
        SELECT name FROM carts
        JOIN lines AS same ON same.product = carts.product
        JOIN lines AS other ON other.order_id = same.order_id AND other.product != same.product
        JOIN products ON id = other.product
        WHERE customer = ? GROUP BY id ORDER BY count(*) DESC, id LIMIT 3"""
    items = select(db, contents, customer)
    answer = {"items": items, "cents": sum(item["cents"] for item in items)}
    answer["suggestions"] = select(db, bought_together, customer)
    return answer


def orders(db: sqlite3.Connection, customer: int, query: Fields) -> object:
    latest = """
        SELECT orders.id, group_concat(name, ', ') AS items, sum(quantity * cents) AS cents
        FROM orders JOIN lines ON order_id = orders.id JOIN products ON products.id = product
        WHERE customer = ? GROUP BY orders.id ORDER BY orders.id DESC LIMIT 30"""
    return {"orders": select(db, latest, customer)}


PAGES = {"/products": products, "/search": search, "/cart": cart, "/orders": orders}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = 65536  # headers and body leave in one write

    def handle(self) -> None:
        with closing(connect()) as self.db:
            super().handle()

    def do_POST(self) -> None:
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"] or 0)).decode()))
        name, password = form.get("user", ""), form.get("password", "")
        known = select(self.db, "SELECT id, password FROM customers WHERE name = ?", name)
        if self.path != "/login":
            self.answer(HTTPStatus.NOT_FOUND, {"error": "There is no such form."})
        elif known and secrets.compare_digest(known[0]["password"], hashed(name, password)):
            token = secrets.token_hex(16)
            with self.db:
                self.db.execute("INSERT INTO sessions VALUES (?, ?)", (token, known[0]["id"]))
            self.answer(HTTPStatus.OK, {"user": name}, f"session={token}; Path=/; HttpOnly")
        else:
            self.answer(HTTPStatus.UNAUTHORIZED, {"error": "The user or password is wrong."})

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        if url.path not in PAGES:
            self.answer(HTTPStatus.NOT_FOUND, {"error": "There is no such page."})
        elif (customer := self.customer()) is None:
            self.answer(HTTPStatus.UNAUTHORIZED, {"error": "Log in first."})
        else:
            content = PAGES[url.path](self.db, customer, dict(parse_qsl(url.query)))
            self.answer(HTTPStatus.OK, content)

    def customer(self) -> int | None:
        cookie = SimpleCookie(self.headers["Cookie"]).get("session")
        found = cookie and select(self.db, "SELECT * FROM sessions WHERE token = ?", cookie.value)
        return found[0]["customer"] if found else None

    def answer(self, status: HTTPStatus, content: object, cookie: str | None = None) -> None:
        body = json.dumps(content).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        if cookie:
            self.send_header("Set-Cookie", cookie)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 512


def connect() -> sqlite3.Connection:
    db = sqlite3.connect(DATABASE)
    db.row_factory = sqlite3.Row
    db.execute("PRAGMA synchronous = OFF")  # the database is thrown away
    return db


if __name__ == "__main__":
    with closing(connect()) as database:
        database.execute("PRAGMA journal_mode = WAL")  # a login does not hold up readers
        seed(database)
    Server((os.environ["HOST"], int(os.environ["PORT"])), Handler).serve_forever()
