import os
import shutil

import pytest


@pytest.fixture(scope="module")
def browser():
    """Headless Chromium, which can look up no host."""
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on PATH")
    with sync_playwright() as driver:
        offline = ["--host-resolver-rules=MAP * ~NOTFOUND"]
        yield driver.chromium.launch(executable_path=program, args=offline, timeout=120_000)
