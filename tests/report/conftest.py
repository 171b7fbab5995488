"""Reports that several tests read, and the browser that opens them."""

import shutil
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path

import pytest
from playwright.sync_api import Browser, BrowserContext, Page, sync_playwright

from stackmeter.report.build import build_report
from tests.support.reports import default_sized_run, hostile_run


@pytest.fixture(scope="package")
def default_report(tmp_path_factory) -> Path:
    folder = default_sized_run().write(tmp_path_factory.mktemp("default"))
    build_report(folder)
    return folder.path


@pytest.fixture(scope="package")
def hostile_report(tmp_path_factory) -> Path:
    folder = hostile_run().write(tmp_path_factory.mktemp("hostile") / "run")
    build_report(folder)
    return folder.path


@pytest.fixture(scope="module")
def browser() -> Iterator[Browser]:
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "These tests need Chromium: sudo apt-get install chromium"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="module")
def offline(browser) -> Callable[..., BrowserContext]:
    """A report stores nothing in the browser, so the tests can share its contexts."""
    return cache(partial(browser.new_context, offline=True))


@pytest.fixture
def open_report(offline) -> Iterator[Callable[..., Page]]:
    """Opens a report offline. The test fails if the page logs anything or asks for anything."""
    pages, complaints = [], []

    def open_(folder: Path, width: int = 1200, height: int = 900, **options) -> Page:
        page, address = offline(**options).new_page(), (folder / "index.html").as_uri()
        pages.append(page)
        page.set_viewport_size({"width": width, "height": height})
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", complaints.append)
        page.on("request", lambda request: request.url == address or complaints.append(request.url))
        page.goto(address)
        return page

    yield open_
    for page in pages:
        page.close()
    assert complaints == []
