import pytest

import diagrambank


@pytest.fixture(scope="session")
def sample(built_sample):
    return built_sample / "diagrambank"


@pytest.fixture(scope="session")
def rows(sample):
    """The sample's diagrams that have their image."""
    return list(diagrambank.load(source=sample, split="train", vector=True, require_image=True))


@pytest.fixture(scope="session")
def held_out(rows):
    return [row for row in rows if row["venue"] == "MockML"]


@pytest.fixture
def out(tmp_path, monkeypatch):
    """An empty folder of predictions."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "out").mkdir()
    return tmp_path / "out"
