import pytest

from fake_judges import serving


@pytest.fixture
def judges():
    with serving() as server:
        yield server
