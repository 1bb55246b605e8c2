import shutil

import pytest

from diagrambank_release.hub.push import push
from fake_hub import serving
from hub_steps import REPO, few_papers
from made_up_rows import release_of


@pytest.fixture
def hub(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with serving(tmp_path) as hub:
        yield hub


@pytest.fixture(scope="session")
def unpushed_original(tmp_path_factory):
    return release_of(tmp_path_factory.mktemp("unpushed") / "diagrambank", few_papers()).folder


@pytest.fixture
def unpushed(unpushed_original, tmp_path):
    return shutil.copytree(unpushed_original, tmp_path / "ada")


@pytest.fixture
def ada(hub, unpushed):
    """The folder of the maintainer who made the first push."""
    push(unpushed, REPO)
    hub.forget_traffic()
    return unpushed


@pytest.fixture
def bo(tmp_path):
    """Where a second maintainer will pull to."""
    return tmp_path / "bo"
