from datetime import date

import pytest

from diagrambank_builder.sources.openreview.venues import is_venue, venue_years
from diagrambank_common.errors import UserError


def test_sources_are_read_in_any_spelling():
    places = venue_years(["tmlr:2023-24", "NEURIPS:2022", "TMLR:2024–2023", "iclr: 2017"])
    assert list(map(str, places)) == ["ICLR 2017", "NeurIPS 2022", "TMLR 2023", "TMLR 2024"]


def test_paths_are_not_venues():
    assert is_venue("iclr:2025") and is_venue("CVPR:2020-2024")
    assert not any(map(is_venue, ["pdfs", "C:2024", "./ICLR:2025", "ICLR:2025/a.pdf", "https://a.org:8080"]))


def test_next_year_needs_no_file():
    year = date.today().year + 1
    assert venue_years([f"ICML:{year}"])[0].group == f"ICML.cc/{year}/Conference"


@pytest.mark.parametrize("source", ["CVPR:2024", "ICLR:2016", "ICML:2022-2024", "ICLR:2099", "ICLR:1-9999"])
def test_an_unknown_venue_or_year_names_the_known_ones(source):
    with pytest.raises(UserError, match=r"ICLR:2017-\d+, ICML:2023-\d+, NeurIPS:2021-\d+, TMLR:2022-"):
        venue_years([source])


def test_a_file_adds_venues_and_outranks_the_bundled_ones(tmp_path, fake, client):
    (file := tmp_path / "more.toml").write_text(
        '[[venue]]\nname = "CoRL"\nfirst = 2024\ngroup = "CoRL.cc/{year}/Conference"\n'
        '[[venue]]\nname = "iclr"\nfirst = 2025\nlast = 2025\ngroup = "ICLR.cc/2025/Other"\n',
        encoding="utf-8-sig",
    )
    places = venue_years(["corl:2024", "ICLR:2025-2026"], file)
    assert [(place.venue, place.group) for place in places[1:]] == [
        ("ICLR", "ICLR.cc/2025/Other"),
        ("ICLR", "ICLR.cc/2026/Conference"),
    ]
    paper = fake.add("CoRL", 2024)
    assert [(p.id, p.stated["venue"]) for p in client.papers(places).wanted] == [(paper.id, "CoRL")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[[venue", "not valid TOML"),
        ('[[venue]]\nname = "AB"\nfirst = 2024', "group"),
        ("venues = []", "venue"),
    ],
)
def test_a_bad_file_is_explained(tmp_path, text, cause):
    (file := tmp_path / "more.toml").write_text(text)
    with pytest.raises(UserError, match=cause):
        venue_years(["ICLR:2025"], file)
