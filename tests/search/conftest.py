import shutil

import pytest
from click.testing import CliRunner

from diagrambank_cli.main import main
from diagrambank_search.index.update import update
from diagrambank_search.searcher import Searcher
from fake_model_apis import serving
from made_up_rows import paper, release_of


@pytest.fixture(scope="session")
def running_apis():
    with serving() as apis:
        yield apis


@pytest.fixture(autouse=True)
def apis(running_apis, monkeypatch, tmp_path):
    """Every SDK points at the fake, and no real key is in sight."""
    running_apis.calls.clear()
    running_apis.script.clear()
    for name in ("GEMINI_API_KEY", "GOOGLE_API_KEY", "OPENAI_API_KEY", "DIAGRAMBANK_EMBEDDINGS_KEY"):
        monkeypatch.delenv(name, raising=False)
    for name in ("DIAGRAMBANK_EMBEDDINGS_URL", "OPENAI_BASE_URL", "GOOGLE_GEMINI_BASE_URL"):
        monkeypatch.setenv(name, running_apis.url)
    monkeypatch.chdir(tmp_path)
    return running_apis


@pytest.fixture(scope="session")
def sample(built_sample, tmp_path_factory):
    """The sample, indexed with the real default models."""
    return Searcher(
        shutil.copytree(built_sample / "diagrambank", tmp_path_factory.mktemp("search") / "sample")
    )


@pytest.fixture
def bank(tmp_path):
    """Makes ./diagrambank from made-up papers, indexed through the fake endpoint and with no image model."""

    def make(*papers, **terms):
        release_of(tmp_path / "diagrambank", papers, **terms)
        update(tmp_path / "diagrambank", "api:words", "none")
        return Searcher(tmp_path / "diagrambank")

    return make


@pytest.fixture
def animals():
    def about(animal, **columns):
        figure = {"figure_caption": f"Figure 1: how the {animal} moves", "diagram_type": "pipeline"}
        return paper(
            animal, figure, title=f"A study of the {animal}", abstract=f"We watch a {animal}.", **columns
        )

    return [
        about("heron", year=2022, source_url="https://example.org/heron"),
        about("otter", year=2023, venue="Demo Vision", license="CC0-1.0"),
        about("lynx", license=None),
    ]


@pytest.fixture
def run():
    return lambda *words: CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
