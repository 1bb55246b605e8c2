import pytest

from fake_openreview import FakeOpenReview


@pytest.fixture(autouse=True)
def openreview(tmp_path, monkeypatch):
    """Nobody is logged in to it until a test says so."""
    monkeypatch.chdir(tmp_path)
    with FakeOpenReview(login=False) as fake:
        yield fake


@pytest.fixture
def logged_in(openreview):
    with FakeOpenReview() as fake:
        yield fake
