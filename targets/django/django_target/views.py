"""What each route answers."""

import os
import re
from collections.abc import Mapping
from operator import attrgetter
from pathlib import Path

from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render

from .models import Record

_PAGE = Path(os.environ["DATA_DIR"], "page.html").read_bytes()
_DIGITS = re.compile(r"[0-9]{1,10}")


def health(request: HttpRequest) -> HttpResponse:
    return _json({"status": "ok"})


def page(request: HttpRequest) -> HttpResponse:
    return HttpResponse(_PAGE)


def greeting(request: HttpRequest) -> HttpResponse:
    return _json({"message": "Hello, World!"})


def record(request: HttpRequest, text: str) -> HttpResponse:
    try:
        return _json(Record.objects.values().get(id=_whole_number(text, 2**31 - 1)))
    except Record.DoesNotExist:
        return _json({"error": "no such record"}, 404)


def table(request: HttpRequest, text: str) -> HttpResponse:
    records = Record.objects.filter(id__lte=_whole_number(text, 1000))
    return render(request, "table.html", {"records": sorted(records, key=attrgetter("code"))})


def term(request: HttpRequest, text: str) -> HttpResponse:
    n = _whole_number(text, 40)
    return _json({"n": n, "value": _fibonacci(n)})


def refuse(request: HttpRequest, exception: Exception) -> HttpResponse:
    return _json({"error": str(exception)}, 400)


def _json(body: Mapping[str, object], status: int = 200) -> JsonResponse:
    """With no spaces, as the plans expect."""
    compact = {"separators": (",", ":"), "ensure_ascii": False}
    return JsonResponse(body, status=status, json_dumps_params=compact)


def _whole_number(text: str, most: int) -> int:
    if not _DIGITS.fullmatch(text) or int(text) > most:
        raise BadRequest(f"expected a whole number from 0 to {most}")
    return int(text)


def _fibonacci(n: int) -> int:
    """Slow on purpose: every target does the same work."""
    return n if n < 2 else _fibonacci(n - 1) + _fibonacci(n - 2)
