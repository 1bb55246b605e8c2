import pytest
import yaml

from diagrambank_builder.metadata.bib import fields_of
from diagrambank_builder.sources.pmlr.venues import venues
from diagrambank_common.errors import UserError
from fake_sources import stub_pdf

LIST = "pmlr/v97/assets/bib/citeproc.yaml"


def test_a_volume_by_its_number_or_by_its_venue_and_year(fake, listed, fetched):
    names = [("Albert", "No"), ('"Tom" Q', "O'Neil: Jr"), ("Null", "Herv\\'e")]
    fake.pmlr("v97", "no19a", title="$\\alpha$-Nets: 5% &amp; More\x92", authors=names)
    fake.pmlr("v97", "chair19a", title="Welcome", more="i-xviii")
    assert listed("pmlr:v97") == listed("PMLR:icml:2019") == listed("pmlr:97", "pmlr:ICML:19")
    [paper] = listed("pmlr:v97").values()
    stated = paper.stated
    assert (stated["title"], stated["abstract"]) == ("α-Nets: 5% & More", "On no19a.")
    assert stated["authors"] == ["Albert No", '"Tom" Q O\'Neil: Jr', "Null Hervé"]
    assert (stated["venue"], stated["year"], stated["license"]) == ("ICML", 2019, "CC-BY-4.0")
    assert stated["source_url"] == "https://proceedings.mlr.press/v97/no19a.html"
    assert fields_of(stated["bibtex"])["volume"] == "97"
    assert fetched("pmlr:v97") == {"pmlr-v97-no19a": stub_pdf("no19a")}


@pytest.mark.parametrize(
    ("volume", "title", "published", "venue", "year", "licensed"),
    [
        (
            "v54",
            "20th Conference on Artificial Intelligence and Statistics",
            "2017-04-10",
            "AISTATS",
            2017,
            False,
        ),
        (
            "v53",
            "Proceedings of the 2nd Workshop on Trees 2017",
            "2017-06-01",
            "Workshop on Trees",
            2017,
            True,
        ),
        ("v60", "Conformal Prediction", "2016-12-01", "Conformal Prediction", 2016, False),
        ("r5", "Workshop on Statistics 2005", "2021-03-30", "Workshop on Statistics", 2005, False),
        ("v301", "Medical Imaging with Deep Learning", "2026-05-01", "MIDL", 2025, True),
        ("v97", "Proceedings of the 2018 Conference on Learning Theory", "2018-07-01", "COLT", 2018, True),
    ],
)
def test_the_licence_goes_by_date_and_the_venue_by_title(
    fake, listed, volume, title, published, venue, year, licensed
):
    fake.pmlr(volume, "a", volume_title=title, published=published)
    [stated] = (paper.stated for paper in listed(f"pmlr:{volume}").values())
    assert (stated["venue"], stated["year"], "license" in stated) == (venue, year, licensed)


@pytest.mark.parametrize(
    ("title", "published"),
    [
        ("Proceedings of the Conference on Robot Learning", "2019-05-24"),
        ("Proceedings of the 37th International Conference on Machine Learning", "2020-11-21"),
        ("Workshop at the 36th International Conference on Machine Learning", "2019-05-24"),
    ],
)
def test_a_volume_that_is_not_the_venue_and_year_is_refused(fake, listed, title, published):
    fake.pmlr("v97", "a", volume_title=title, published=published)
    with pytest.raises(UserError, match="and not ICML 2019"):
        listed("pmlr:ICML:2019")


def test_a_later_year_is_found_in_the_index(fake, listed):
    year = max(venues()["icml"].by_year) + 1
    index = [{"volume": 998, "description": f"Proceedings of GRaM at ICML {year}"}]
    index += [{"volume": 999, "description": f"Proceedings of ICML {year}"}]
    fake.files["pmlr/proceedings.yaml"] = yaml.safe_dump(index).encode()
    fake.pmlr(
        "v999", "a", volume_title="International Conference on Machine Learning", published=f"{year}-09-01"
    )
    assert [*listed(f"pmlr:ICML:{year}")] == ["pmlr-v999-a"]
    for wrong in (f"pmlr:ICML:{year + 1}", "pmlr:CVPR:2020", "pmlr:v5", "pmlr:"):
        with pytest.raises(UserError, match="PMLR"):
            listed(wrong)


def test_a_list_that_is_cut_anywhere_is_never_taken_for_a_shorter_one(fake, listed):
    for slug in "ab":
        fake.pmlr("v97", slug)
    whole = fake.answer(f"/{LIST}", None)
    for end in (whole.rindex(b"- title"), *range(0, len(whole) - 20, 61)):
        fake.files[LIST] = whole[:end]
        with pytest.raises(UserError, match="nothing was changed"):
            listed("pmlr:v97")


def test_yaml_without_end_is_refused(fake, listed):
    fake.files[LIST] = b"- " * 100_000
    with pytest.raises(UserError, match="nested too deeply"):
        listed("pmlr:v97")


def test_real_records(fake, shared, listed):
    for folder in shared.glob("source-records/pmlr/v*/"):
        posts = [next(yaml.safe_load_all(path.read_text())) for path in sorted(folder.glob("_posts/*"))]
        records = yaml.safe_dump([post | {"PDF": post["pdf"]} for post in posts], allow_unicode=True)
        fake.files[f"pmlr/{folder.name}/assets/bib/citeproc.yaml"] = records.encode()
    papers = listed("pmlr:ICML:2013-2014", "pmlr:CoRL:2017", "pmlr:MIDL:2024")
    assert {i: paper.stated.get("license") for i, paper in papers.items()} == {
        **dict.fromkeys(["pmlr-v28-yu13a", "pmlr-v32-abbasi-yadkori14"]),
        **dict.fromkeys(
            ["pmlr-v78-antonova17a", "pmlr-v250-afzal24a", "pmlr-v250-loizillon24a"], "CC-BY-4.0"
        ),
    }
    assert papers["pmlr-v78-antonova17a"].url == f"{fake.url}/pmlr/v78/antonova17a/antonova17a.pdf"
    assert "SVM for Learning" in papers["pmlr-v28-yu13a"].stated["title"]
