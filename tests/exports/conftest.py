import datetime

import pytest

from hub_steps import few_papers
from made_up_rows import paper, release_of


def papers():
    """The later split has values in columns that are null all through the earlier one."""
    odd = {"venue": "Demo Vision", "tldr": "Two\nlines\u2028and 图", "cdate": datetime.date(2024, 1, 2)}
    return [
        *few_papers(),
        paper("2604.20857", {"figure_id": "2604.20857_figA.4", "figure_number": "A.4"}, **odd),
        paper("test-time", {}, {"reproduced": True}, license="CC-BY-SA-4.0"),
        paper("Test-Time", {"clip_confidence": 0.5}, title="Another"),
    ]


@pytest.fixture(scope="session")
def public(tmp_path_factory):
    return release_of(tmp_path_factory.mktemp("public") / "diagrambank", papers()).folder


@pytest.fixture(scope="session")
def private(tmp_path_factory):
    return release_of(tmp_path_factory.mktemp("private") / "diagrambank", papers(), kind="private").folder
