import pytest

from diagrambank_builder.sources.openreview.client import OpenReview
from fake_openreview import FakeOpenReview


@pytest.fixture
def timeout():
    """Long, so that a busy machine adds no requests. Tests that wait for it, or for retries, shorten it."""
    return 10


@pytest.fixture
def fake(timeout):
    with FakeOpenReview(timeout=timeout) as fake:
        yield fake


@pytest.fixture
def notes():
    return []


@pytest.fixture
def connect(fake, notes, tmp_path):
    return lambda work="work": OpenReview(tmp_path / work, notes.append)


@pytest.fixture
def client(connect):
    with connect() as client:
        yield client
