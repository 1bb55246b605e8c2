import pytest
from click.testing import CliRunner

import diagrambank
from diagrambank_cli.main import main
from diagrambank_common.errors import UserError
from diagrambank_release.maintain.removal import Removed, take_down
from diagrambank_release.reports.overview import LICENCE_MENDS, release_lines
from diagrambank_release.reports.verify import verify
from made_up_rows import PLOT, files_of, paper, picture, release_of, rows_of

OWN = {"title": "Tiny Nets Are All That You Need", "authors": ["Ann Lee"], "doi": "10.1/tiny"}


def images(folder):
    rows = diagrambank.load(source=folder, require_image=True, streaming=True)["train"].decode(False)
    return {row["figure_id"]: row["image"]["bytes"] for row in rows}


@pytest.fixture(params=["public", "private"])
def bank(tmp_path, request):
    papers = [paper("a", {}, {}, PLOT, **OWN), paper("b")]
    return release_of(tmp_path / "bank", papers, kind=request.param).folder


def test_a_papers_images_go_and_its_rows_stay_link_only(bank):
    removed = take_down(bank, "10.1/tiny", "asked", "images")
    rows = rows_of(removed.release, "restriction", "figure_text", "figure_caption")

    assert removed.figures == ["a_fig1", "a_fig2", "a_fig3"]
    assert images(bank) == {"b_fig1": picture("b/1")}
    assert (rows["a_fig1"]["restriction"], rows["a_fig1"]["figure_text"]) == ("taken_down", None)
    assert rows["a_fig1"]["figure_caption"]
    assert verify(bank) == []
    assert take_down(bank, "a", "asked", "images").release.sha256 == removed.release.sha256


def test_whole_rows_leave_no_trace_of_the_authors(bank):
    release = take_down(bank, "a", "asked", "rows").release
    assert list(rows_of(release)) == ["b_fig1"] and list(release.papers) == ["b"]
    assert not any(b"Tiny" in data or b"Ann Lee" in data for data in files_of(bank).values())
    assert verify(bank) == []
    for again in "a", "doi:10.1/tiny", OWN["title"]:  # as after a kill
        assert take_down(bank, again, "asked", "rows") == Removed(release, [], [])


@pytest.mark.parametrize("removes", ["images", "rows"])
def test_a_paper_does_not_come_back_in_any_guise(bank, removes):
    take_down(bank, "a", "asked", removes)
    guises = [
        paper("a", {}, {}, **OWN),
        paper("same_doi", doi="10.1/tiny"),
        paper("anonymous", title="TINY NETS ARE ALL THAT YOU NEED", authors=None),
        paper("retitled", {"looks": "a/2"}),
        paper("namesake", title="Tiny Nets Are All That You Need", authors=["Bo Wu"]),
    ]
    release_of(bank, guises)
    assert images(bank).keys() == {"b_fig1", "namesake_fig1"}
    assert verify(bank) == []


def test_one_figure_goes_wherever_it_moves(bank):
    take_down(bank, "a_fig2", "asked", "images")
    assert images(bank).keys() == {"a_fig1", "b_fig1"}

    release_of(bank, [paper("v2", {}, {"looks": "redrawn"}, {"looks": "a/2"}, {}, **OWN)])
    assert images(bank).keys() == {"a_fig1", "b_fig1", "v2_fig1", "v2_fig4"}


def test_a_dry_run_names_the_copies_and_changes_nothing(bank):
    before = files_of(release_of(bank, [paper("copier", {"looks": "a/1"})]).folder)
    assert take_down(bank, "a", "asked", "rows", dry_run=True).copies == ["copier_fig1"]
    assert files_of(bank) == before


def test_other_peoples_work_is_spared(tmp_path):
    papers = [
        paper("original", {"looks": "x"}, year=2017),
        paper("copier", {"looks": "x"}, title="Supplementary Material", authors=None),
        paper("stranger", title="Supplementary Material"),
    ]
    release_of(tmp_path / "bank", papers)
    take_down(tmp_path / "bank", "copier", "asked", "rows")
    assert images(tmp_path / "bank").keys() == {"original_fig1", "stranger_fig1"}


@pytest.mark.parametrize(
    "target",
    ["arXiv:1605.07648", "On -x", "https://arxiv.org/pdf/1605.07648v4", "https://openreview.net/pdf?id=-x"],
)
def test_a_target_as_a_request_would_spell_it(tmp_path, target):
    release_of(tmp_path / "bank", [paper("-x", arxiv_id="1605.07648"), paper("b")])
    args = ["takedown", target, "--release", str(tmp_path / "bank"), "--reason", "asked by ann@example.org"]
    assert "-x_fig1" in CliRunner().invoke(main, args).stdout
    assert "-x_fig1" in CliRunner().invoke(main, ["takedown", "-x_fig1", *args[2:]]).stdout
    assert "ann@" not in (tmp_path / "bank" / "manifest.json").read_text()


def test_an_unknown_target_is_named(bank):
    with pytest.raises(UserError, match="no paper or figure 'c'"):
        take_down(bank, "c", "asked", "images")


def test_a_title_must_match_past_its_ampersand(tmp_path):
    release_of(tmp_path / "bank", [paper("a", title="Q&A Nets", platform_id="a1")])
    with pytest.raises(UserError, match="no paper or figure"):
        take_down(tmp_path / "bank", "Q&A Benchmarks", "asked", "images")
    for target in ("Q&A Nets", "https://openreview.net/forum?id=a1&noteId=b2"):
        assert take_down(tmp_path / "bank", target, "asked", "images", dry_run=True).figures == ["a_fig1"]


def test_a_dry_run_shows_the_titles_and_alone_needs_no_reason(bank):
    release_of(bank, [paper("copier", {"looks": "a/1"}, title="A Copy")])
    command = ["takedown", "a", "--release", str(bank)]
    output = CliRunner().invoke(main, [*command, "--dry-run"]).output
    assert f"  a: {OWN['title']}\n  copier: A Copy\n" in output
    refused = CliRunner().invoke(main, command)
    assert refused.exit_code == 1 and "--reason" in refused.output and "a_fig1" in images(bank)


def test_licences_are_asked_for_only_where_one_would_help(tmp_path):
    folder = release_of(tmp_path / "bank", [paper("a"), paper("b")]).folder
    assert f"  {LICENCE_MENDS}" not in release_lines(take_down(folder, "a", "asked", "images").release)
    assert f"  {LICENCE_MENDS}" in release_lines(release_of(folder, [paper("c", license=None)]))
