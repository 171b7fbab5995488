"""The application."""

import os
import pathlib
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from operator import attrgetter
from typing import Annotated

from fastapi import FastAPI, Path, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi.templating import Jinja2Templates
from pydantic import BaseModel, BeforeValidator

from .records import Record, Records

_PAGE = pathlib.Path(os.environ["DATA_DIR"], "page.html").read_bytes()
_DIGITS = re.compile(r"[0-9]{1,10}")

records = Records()
templates = Jinja2Templates(directory=pathlib.Path(__file__).with_name("templates"))
templates.env.auto_reload = False


class Greeting(BaseModel):
    message: str


class Term(BaseModel):
    n: int
    value: int


class NoSuchRecordError(Exception):
    pass


def _only_digits(text: str) -> str:
    """Pydantic's own integer would also accept "+5" and " 5"."""
    if not _DIGITS.fullmatch(text):
        raise ValueError("expected a whole number")
    return text


Digits = BeforeValidator(_only_digits)


@asynccontextmanager
async def _lifespan(_: FastAPI) -> AsyncIterator[None]:
    async with records:
        yield


app = FastAPI(lifespan=_lifespan, openapi_url=None)


@app.exception_handler(RequestValidationError)
async def refuse(_: Request, error: RequestValidationError) -> Response:
    return JSONResponse({"error": error.errors()[0]["msg"]}, 400)


@app.exception_handler(NoSuchRecordError)
async def report_absent(_: Request, __: NoSuchRecordError) -> Response:
    return JSONResponse({"error": "no such record"}, 404)


@app.get("/health")
async def health() -> dict[str, str]:
    return {"status": "ok"}


@app.get("/page")
async def page() -> HTMLResponse:
    return HTMLResponse(_PAGE)


@app.get("/json")
async def greeting() -> Greeting:
    return Greeting(message="Hello, World!")


@app.get("/records/{key}")
async def record(key: Annotated[int, Path(le=2**31 - 1), Digits]) -> Record:
    if found := await records.find(key):
        return found
    raise NoSuchRecordError


@app.get("/table/{rows}")
async def table(request: Request, rows: Annotated[int, Path(le=1000), Digits]) -> HTMLResponse:
    by_code = sorted(await records.first(rows), key=attrgetter("code"))
    return templates.TemplateResponse(request, "table.html", {"records": by_code})


@app.get("/fibonacci/{n}")
async def term(n: Annotated[int, Path(le=40), Digits]) -> Term:
    return Term(n=n, value=_fibonacci(n))


def _fibonacci(n: int) -> int:
    """Slow on purpose: every target does the same work."""
    return n if n < 2 else _fibonacci(n - 1) + _fibonacci(n - 2)
