from contextlib import contextmanager

import pytest
import requests

from diagrambank_common.errors import UserError
from diagrambank_common.files.tables import read_table
from diagrambank_common.web.loopback import listen
from diagrambank_release.audit.review import open_review
from diagrambank_release.maintain.removal import take_down
from made_up_rows import PLOT, archive_of, paper, release_of
from tabs import running

CAPTION = "<img src=x onerror=alert(1)> a close call"
VOTE = {"judge": "voter_1", "model": "some-vlm", "prompt": "p", "label": "plot"}


@pytest.fixture
def reviewing(tmp_path):
    judged = PLOT | {"diagram_probability": 0.45, "votes": [VOTE], "figure_caption": CAPTION}
    papers = [
        paper("-dash", {"diagram_probability": 0.99}, judged, PLOT | {"diagram_probability": 0.01}),
        paper("closed", {"diagram_probability": 0.7}, license=None),
        paper("unstored", PLOT | {"diagram_probability": 0.05}),
    ]
    folder = release_of(tmp_path / "bank", papers).folder
    archives = {
        p["paper_id"]: [archive_of(tmp_path / f"{n}.zip", p["figures"])] for n, p in enumerate(papers[:2])
    }

    @contextmanager
    def served(table=tmp_path / "overrules.csv"):
        with listen(0) as listener:
            page = open_review(folder, lambda _: archives, table, listener)
            with running(page.server, listener):
                yield page.url

    return served


def test_doubtful_and_dropped_figures_are_seen_and_overruled(reviewing, tab, tmp_path):
    def shown():
        return tab.js("$$('li').map((node) => node.dataset.id)")

    (table := tmp_path / "overrules.csv").write_text("Figure ID;verdict\nunstored_fig1;KEEP\n")
    with reviewing() as url:
        tab.resize(390, 760)
        tab.goto(url)
        tab.sees(".caption", CAPTION)
        tab.sees(".facts", "some-vlm says plot")
        assert shown() == ["-dash_fig2", "closed_fig1"]
        tab.until(
            "$$('li img').every((image) => image.naturalWidth === 12) && document.body.scrollWidth <= 390"
        )
        tab.click(".picture")
        tab.until("box('dialog img').width > 300")
        tab.press("Escape")
        tab.click("li button", "Keep")
        tab.sees("#pending", "Verdicts saved: 2")

        tab.choose("select", "dropped")
        tab.sees("li", "not at hand")
        assert shown() == ["-dash_fig2", "unstored_fig1", "-dash_fig3"]
        tab.click("[data-id=unstored_fig1] [aria-pressed=true]")
        tab.sees("#pending", "Verdicts saved: 1")
        tab.click("input")
        tab.press(*"CLOSE")
        tab.until("$$('li').length === 1")
    tab.click("li button", "Drop")
    tab.sees("#trouble", "That verdict was not saved")
    assert [line.cells for line in read_table(table, "figure_id")] == [
        {"figure_id": "-dash_fig2", "verdict": "keep"}
    ]


def test_it_shows_nothing_that_was_taken_down_and_spoils_no_table(reviewing, tmp_path):
    with reviewing() as url:
        assert requests.get(f"{url}image?id=closed_fig1").ok
        take_down(tmp_path / "bank", "closed", "asked", "images")
        assert requests.get(f"{url}image?id=closed_fig1").status_code == 404
        assert (
            requests.post(f"{url}verdict", json={"figure_id": "closed_fig1", "verdict": "drop"}).status_code
            == 403
        )
    (notes := tmp_path / "notes.csv").write_text("figure_id,verdict,why\nclosed_fig1,drop,a plot\n")
    for table, message in (notes, "is left as it is"), (tmp_path / "bank" / "list.csv", "inside the release"):
        with pytest.raises(UserError, match=message), reviewing(table):
            pass
