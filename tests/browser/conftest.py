import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

import voxjury
from tests.browser.listener import PATIENCE_MS, Listener
from tests.browser.studies import build_study

expect.set_options(timeout=PATIENCE_MS)


# Playwright runs an event loop in this thread, which must be gone before other packages' tests.
@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            args=["--autoplay-policy=document-user-activation-required"],
        )
        yield chromium
        chromium.close()


@pytest.fixture
def visit(browser):
    """Opens a link in a fresh profile. The test fails if a page throws or breaks its policy."""
    listeners = []

    def open_link(url, *, script="", by=Listener, **options):
        context = browser.new_context(**{"viewport": {"width": 1280, "height": 800}, **options})
        context.set_default_timeout(PATIENCE_MS)
        context.add_init_script(script)
        listeners.append(by(context.new_page()))
        if url:
            listeners[-1].page.goto(url)
        return listeners[-1]

    yield open_link
    for listener in listeners:
        listener.page.context.close()
    assert [fault for listener in listeners for fault in listener.faults] == []


@pytest.fixture
def serve(tmp_path):
    """Builds a study in `tmp_path` from the text of its settings, and serves it."""
    with ExitStack() as servers:
        yield lambda *tables, **options: servers.enter_context(
            voxjury.serve(build_study(tmp_path, "\n".join(tables), **options), port=0)
        )
