import pytest

from typeset import Paper


@pytest.fixture
def paper(tmp_path):
    return Paper(tmp_path / "pdfs" / "paper.pdf")
