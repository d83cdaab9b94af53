"""A real browser. A test module that has `pytest_plugins = ["tests.browser"]` gets these fixtures.

PYTEST_DONT_REWRITE, since a module may import `PHONE` before pytest sees that line.
"""

import os
import shutil

import pytest

PHONE = {"width": 390, "height": 844}
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"]


@pytest.fixture(scope="module")
def browser():
    """It ends with the module, since Playwright's event loop would be in the way of any other test's."""
    program = shutil.which(os.environ.get("CHROMIUM", "chromium"))
    if not program:
        pytest.skip("needs chromium on the PATH, or its path in CHROMIUM")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=_QUIET)


@pytest.fixture
def page(browser):
    """A new tab. An exception in one of its scripts fails the test."""
    errors = []
    with browser.new_context() as context:
        tab = context.new_page()
        tab.on("pageerror", lambda error: errors.append(error))
        yield tab
    assert not errors, errors
