import sys
from pathlib import Path

import pytest

CLIENTS = Path(sys.prefix) / "clients"  # scripts/test fills it


@pytest.fixture(scope="module")
def page_with(browser):
    """Opens a blank page that has run one of the clients' scripts, and from which no request leaves."""

    def opened(script):
        if not (CLIENTS / script).exists():
            pytest.skip(f"needs {script}, which scripts/test installs")
        page = browser.new_page(viewport={"width": 1000, "height": 700})
        page.route("**/*", lambda route: route.abort())
        page.set_content("<!doctype html><body style='margin:0'></body>")
        page.add_script_tag(path=CLIENTS / script)
        return page

    return opened
