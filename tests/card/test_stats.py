import json

import pytest
from click.testing import CliRunner

from diagrambank_cli.main import main
from diagrambank_release.metadata.policy import LicensePolicy
from diagrambank_release.reports import stats
from made_up_rows import PLOT, paper, release_of

GLANCED = PLOT | {"clip_label": None, "clip_confidence": None, "head_label": "plot"}


def papers():
    return [
        paper(
            "a", {"figure_caption": "Figure 1: one two three four five six"}, PLOT | {"figure_context": []}
        ),
        paper("b", {}, GLANCED, PLOT | {"clip_label": "photo"}, venue="mockml", year=2023, license=None),
        paper("c", venue="Demo\x1b[2J", decision="rejected"),
        paper("bare", venue=None, year=None) | {"figures": []},
    ]


@pytest.fixture(scope="module")
def bank(tmp_path_factory):
    return release_of(tmp_path_factory.mktemp("stats") / "bank", papers(), skipped={"0" * 64: "encrypted"})


def test_the_tables(bank):
    described = stats.describe(bank.folder)
    assert described["total"] == {
        "papers": 4,
        "figures": 6,
        "kept": 3,
        "figures_per_paper": 1.5,
        "papers_with_a_figure": 0.75,
        "diagram_share": 3 / 6,
        "plot_share": 2 / 6,
        "photo_share": 1 / 6,
        "other_share": 0,
        "caption_words": 28 / 6,
        "context_coverage": 5 / 6,
    }
    assert [(row["papers"], row["figures"]) for row in described["by_venue"]] == [(1, 1), (2, 5), (1, 0)]
    assert [(row["year"], row["kept"]) for row in described["by_year"]] == [(2023, 1), (2024, 2), (None, 0)]
    assert len(described["by_venue_and_year"]) == 4
    assert described["note"] is None


def test_the_funnel_accounts_for_every_paper_and_figure(bank):
    assert [tuple(step.values()) for step in stats.describe(bank.folder)["funnel"]] == [
        ("papers given", 5, {}),
        ("papers read", 4, {"encrypted": 1}),
        ("papers with a figure", 3, {"no_figure": 1}),
        ("figures", 6, {}),
        ("kept", 3, {"head_confident_against": 3}),
        ("in cascade_release", 2, {"rejected_paper": 1}),
        ("with an image", 1, {"link_only": 1}),
    ]


def test_withheld_quotations_do_not_count_as_missing(tmp_path):
    release = release_of(tmp_path / "bank", papers(), licenses=LicensePolicy(quotations=False))
    total = stats.describe(release.folder)["total"]
    assert (total["caption_words"], total["context_coverage"]) == (16 / 3, 2 / 3)


def test_imported_papers_give_no_share_that_needs_dropped_figures(tmp_path):
    release = release_of(tmp_path / "bank", [paper("old", imported=True, year=2020), paper("new", {}, PLOT)])
    described = stats.describe(release.folder)
    assert [row["diagram_share"] for row in (*described["by_year"], described["total"])] == [None, 0.5, None]
    assert described["total"]["kept"] == 2
    assert stats.IMPORTED in stats.lines(described, ["year"])


def test_the_command_needs_no_image_shard(tmp_path):
    release = release_of(tmp_path / "bank", papers())
    for shard in release.manifest.shards:
        if shard.cell:
            (release.folder / shard.path).unlink()
    text = CliRunner().invoke(main, ["stats", str(release.folder), "--by", "venue-and-year"]).output
    assert "no venue no year" in text
    assert "\x1b" not in text
    as_json = CliRunner().invoke(main, ["stats", str(release.folder), "--json"]).output
    assert json.loads(as_json) == stats.describe(release.folder)
