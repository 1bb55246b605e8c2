import os
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

# Set before `datasets` is imported: tests neither share the user's cache nor count as downloads.
CACHE = tempfile.mkdtemp(prefix="diagrambank-tests-")
os.environ.update(
    HF_DATASETS_CACHE=CACHE, HF_UPDATE_DOWNLOAD_COUNTS="0", HF_DATASETS_DISABLE_PROGRESS_BARS="1"
)
if "PYTEST_XDIST_WORKER" in os.environ:  # the other cores have tests of their own
    os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """Files of a few long tests go first, so that no worker is left to finish one alone."""
    items.sort(key=lambda item: item.path.parent.name not in ("cluster", "trust"))


def pytest_addoption(parser):
    parser.addoption("--sequences", type=int, default=6, help="random sequences of commands to play")


def pytest_unconfigure():
    shutil.rmtree(CACHE, ignore_errors=True)


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("needs the benchmark data in ../shared")
    return folder


@pytest.fixture(scope="session")
def built_sample(tmp_path_factory):
    """A folder in which the sample was built through the real pipeline. Do not change it."""
    from diagrambank_builder.build import Options, build

    folder = tmp_path_factory.mktemp("sample")
    build(Options(out=folder / "diagrambank", work=folder / ".diagrambank"))
    return folder


@pytest.fixture(scope="module")  # while Playwright is open, no other test can run an event loop
def browser():
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on PATH")
    flags = "--disable-gpu --disable-quic --disable-background-networking --disable-component-update"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=flags.split())


@pytest.fixture(scope="session")
def firefox(tmp_path_factory):
    from tabs import firefox_tab

    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("needs firefox-esr or firefox on PATH")
    with firefox_tab(program, tmp_path_factory.mktemp("firefox")) as opened:
        yield opened


@pytest.fixture(params=["browser", "firefox"], ids=["chromium", "firefox"])
def tab(request, tmp_path):
    """A page in each browser. It must raise no error, break no policy and ask no other host for anything."""
    from tabs import ChromiumTab

    opened = request.getfixturevalue(request.param)
    if request.param == "browser":
        opened = ChromiumTab(page := opened.new_page(), tmp_path / "downloads")
        request.addfinalizer(page.close)
    opened.resize(1280, 720)
    yield opened
    assert not opened.faults()


@pytest.fixture
def desk(built_sample, tmp_path, monkeypatch):
    """A working folder with the sample's papers in `pdfs/`, and a work store that has scored them."""
    from diagrambank_builder.sources.folder.source import SAMPLE

    shutil.copytree(SAMPLE, tmp_path / "pdfs")
    shutil.copytree(built_sample / ".diagrambank", tmp_path / ".diagrambank")
    monkeypatch.chdir(tmp_path)
    return tmp_path
