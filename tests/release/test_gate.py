import io

import pyarrow.parquet as pq
import pytest

import diagrambank
from diagrambank_common.errors import UserError
from diagrambank_release.metadata.attribution import is_reproduced
from diagrambank_release.metadata.policy import LicensePolicy
from diagrambank_release.metadata.spdx import spdx_id
from diagrambank_release.reports.verify import verify
from made_up_rows import files_of, paper, picture, release_of, rows_of


def published(folder):
    """Every image and every figure's words in any Parquet file of the folder."""
    tables = [
        pq.read_table(io.BytesIO(data))
        for name, data in files_of(folder).items()
        if "papers-" not in name and name.endswith(".parquet")
    ]
    rows = [row for table in tables for row in table.to_pylist()]
    return {row["image"]["bytes"] for row in rows if row["image"]}, {
        r["figure_id"] for r in rows if r["figure_text"]
    }


@pytest.mark.parametrize(
    ("license", "restriction"),
    [
        ("CC-BY-4.0", None),
        ("CC-BY-SA-3.0", None),
        ("CC0-1.0", None),
        (None, "unknown_license"),
        ("CC-BY-NC-4.0", "license_terms"),
        ("CC-BY-ND-4.0", "license_terms"),
        ("CC-BY-NC-SA-4.0", "license_terms"),
        ("LicenseRef-all-rights-reserved", "license_terms"),
    ],
)
def test_an_image_is_published_only_under_an_open_licence(tmp_path, license, restriction):
    release = release_of(tmp_path / "bank", [paper("a", license=license)])
    [row] = diagrambank.load(source=release.folder)["train"]

    assert (row["restriction"], row["redistributable"]) == (restriction, not restriction)
    assert published(release.folder) == ((set(), set()) if restriction else ({picture("a/1")}, {"a_fig1"}))
    assert row["figure_caption"] and row["bbox"] and row["image_hash"]


def test_a_recipe_can_allow_more_and_quote_less(tmp_path):
    papers = [paper("nc", license="CC-BY-NC-4.0"), paper("nd", license="CC-BY-ND-4.0")]
    release = release_of(
        tmp_path / "bank", papers, licenses=LicensePolicy(allow=["cc by-nc 4.0"], quotations=False)
    )
    rows = rows_of(release, "figure_caption", "figure_context")

    assert published(release.folder)[0] == {picture("nc/1")}
    assert rows["nc_fig1"]["figure_caption"]
    assert (rows["nd_fig1"]["figure_caption"], rows["nd_fig1"]["figure_context"]) == (None, None)
    assert verify(release.folder) == []


def test_a_licence_does_not_cover_other_peoples_figures(tmp_path):
    papers = [
        paper("origin", {"looks": "x"}, license=None, year=2020, authors=["Ann Lee"]),
        paper("stranger", {"looks": "x"}, {"reproduced": True}),
        paper("same_author", {"looks": "x"}, authors=["Bo Wu", "ANN LEE"]),
        paper("earlier", {"looks": "x"}, year=2019),
    ]
    rows = rows_of(release_of(tmp_path / "bank", papers), "restriction")
    assert {figure_id: row["restriction"] for figure_id, row in rows.items()} == {
        "origin_fig1": "unknown_license",
        "stranger_fig1": "repeats_restricted",
        "stranger_fig2": "reproduced",
        "same_author_fig1": None,
        "earlier_fig1": None,
    }


def test_a_published_image_leaves_when_its_closed_original_arrives(tmp_path):
    release_of(tmp_path / "bank", [paper("copy", {"looks": "x"})])
    release_of(tmp_path / "bank", [paper("origin", {"looks": "x"}, license=None, year=2020)])
    assert published(tmp_path / "bank") == (set(), set())


def test_a_private_release_keeps_every_image_and_still_marks_them(tmp_path):
    release = release_of(tmp_path / "bank", [paper("a", license=None)], kind="private")
    [row] = diagrambank.load(source=release.folder, require_image=True)["train"]
    assert row["image"] and row["figure_text"] and not row["redistributable"]
    assert "do not share" in (release.folder / "README.md").read_text()


def test_an_image_that_becomes_free_but_is_not_at_hand_waits(tmp_path):
    papers = [paper("a", license="CC-BY-NC-4.0")]
    release_of(tmp_path / "bank", papers)
    release = release_of(tmp_path / "bank", [paper("b")], licenses=LicensePolicy(allow=["CC-BY-NC-4.0"]))
    assert release.manifest.counts.images_not_at_hand == 1 and verify(release.folder) == []
    assert picture("a/1") in published(release_of(release.folder, papers).folder)[0]


def test_captions_that_were_dropped_are_not_silently_left_null(tmp_path):
    release_of(tmp_path / "bank", [paper("a", license=None)], licenses=LicensePolicy(quotations=False))
    with pytest.raises(UserError, match="neither the release nor the work store"):
        release_of(tmp_path / "bank", [], licenses=LicensePolicy())


def test_turning_private_without_the_images_changes_nothing(tmp_path):
    before = files_of(release_of(tmp_path / "bank", [paper("a", license=None)]).folder)
    with pytest.raises(UserError, match=r"a_fig1 .* in neither the release nor the work store"):
        release_of(tmp_path / "bank", [], kind="private")
    assert files_of(tmp_path / "bank") == before


@pytest.mark.parametrize(
    "caption",
    [
        "Figure 1: A cell. Reproduced from [17].",
        "Figure 1: A cell, adapted from Lee et al. (2020).",
        "Figure 1: A cell (image taken from https://example.org).",
        "Figure 1: A cell, reprinted with permission.",
        "Figure 1: A cell. Figure from (Wu, 2021).",
        "Figure 1: A cell (left, credit: [5]).",
        "Figure 1: The model, from Vaswani et al. (2017).",
        "Figure 1: A cell. From [3].",
        "Figure 1: Illustration by Ann Lee.",
        "Figure 1: A cell. Photo by Ann Lee on Unsplash.",
        "Figure 1: A cell, originally published in Nature.",
        "Figure 1: A cell. Adapted with modifications from Lee et al.",
        "Figure 1: A cell. Source: the vendor's manual.",
        "Figure 1: A cell. © 2019 IEEE.",
        "Figure 1: A cell, courtesy of the museum.",
    ],
)
def test_captions_that_credit_another_source(caption):
    assert is_reproduced(caption)


@pytest.mark.parametrize(
    "caption",
    [
        "Figure 1: Samples taken from the posterior.",
        "Figure 1: The model is adapted from source to target.",
        "Figure 1: An agent with write permission. From left to right: two steps.",
        "Figure 1: Tokens that are correctly reproduced count as memorised.",
        "Figure 1: Credit assignment over time, for each data source: text and code.",
    ],
)
def test_captions_that_do_not(caption):
    assert not is_reproduced(caption)


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("cc by 4.0", "CC-BY-4.0"),
        ("CC_BY_4", "CC-BY-4.0"),
        ("Creative Commons Attribution-NonCommercial-NoDerivatives 4.0 International", "CC-BY-NC-ND-4.0"),
        ("https://creativecommons.org/licenses/by-sa/4.0/deed.en", "CC-BY-SA-4.0"),
        ("http://creativecommons.org/publicdomain/zero/1.0/", "CC0-1.0"),
        ("CC0", "CC0-1.0"),
        ("mit", "MIT"),
        ("All rights reserved", "LicenseRef-all-rights-reserved"),
        ("http://arxiv.org/licenses/nonexclusive-distrib/1.0/", "LicenseRef-arxiv-nonexclusive"),
    ],
)
def test_licences_as_people_write_them(written, expected):
    assert spdx_id(written) == expected


@pytest.mark.parametrize("written", ["CC BY", "not CC BY 4.0", "CC-BY-4.0 except figures", "open access"])
def test_an_unclear_licence_is_never_guessed(written):
    with pytest.raises(ValueError, match="write"):
        spdx_id(written)
