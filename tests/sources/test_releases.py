"""From the services' lists to releases, with the sample's PDFs."""

import json
import shutil
from pathlib import Path

import pytest

from diagrambank_builder.build import Options, build
from diagrambank_builder.extract.model import Front
from diagrambank_builder.pipeline.papers import describe
from diagrambank_builder.sources.base import SourcePdf
from diagrambank_builder.sources.folder.source import SAMPLE
from diagrambank_builder.sources.precedence import superseded
from diagrambank_common.errors import UserError
from diagrambank_release.citations.credit import credit_line
from diagrambank_release.format.release import Release
from diagrambank_release.metadata.policy import LicensePolicy
from diagrambank_release.metadata.provenance import new_paper
from diagrambank_release.reports.verify import verify
from fake_sources import CC_BY, NO_REUSE
from hub_steps import run
from made_up_rows import files_of, paper, release_of

PDFS = [SAMPLE / f"{name}.pdf" for name in ("late-clients", "gated-memory", "haze-removal", "repair-agents")]
ALL = ["arxiv:cs.CL:2025-03", "ACL:2024", "pmlr:ICML:2019"]
LONG, PREPRINT, TITLE = "2024.acl-long.1", "2503.00001", "Learning Without Waiting for Anyone"


@pytest.fixture
def built(desk, notes):
    def built(*sources, out="diagrambank", **options):
        notes.clear()
        return build(Options(sources, out=Path(out), workers=1, **options), note=notes.append)

    return built


def with_images(folder="diagrambank"):
    rows = Release.open(Path(folder)).candidates(["paper_id", "link_only"]).to_pylist()
    return {row["paper_id"] for row in rows if not row["link_only"]}


def test_a_public_release_from_all_three_is_the_same_whatever_faults_came_first(fake, built, notes):
    fake.acl(LONG, PDFS[0]), fake.acl("2024.findings-acl.1", PDFS[1]), fake.pmlr("v97", "lee19a", PDFS[2])
    fake.arxiv(PREPRINT, PDFS[3]), fake.arxiv("2503.00002", licenses=[NO_REUSE])

    dry = built(*ALL, dry_run=True, limit=1)
    assert [(plan["listed"], plan["downloads"]) for plan in dry.downloads] == [(2, 1), (1, 1), (1, 1)]
    assert [*dry.lines()] == ["Dry run, with nothing released: 3 of the listed papers would be read."]
    assert "PDFs to download: 1, about 1.0 MB, in at least" in notes[-1] and not fake.downloads()

    fake.script("findings-acl.1.pdf", "403", "404")
    with pytest.raises(UserError, match="refuses us"):
        built(*ALL)
    assert not Path("diagrambank").exists()
    short = built(*ALL)
    assert "Incomplete" in str([*short.lines()]) and [*short.release.manifest.skipped.values()] == [
        "unavailable"
    ]
    assert "could not be fetched" in Path("diagrambank/README.md").read_text()

    papers = built(*ALL).release.papers
    assert with_images() == papers.keys() and verify("diagrambank") == []
    assert {(p["venue"], p["license"], p["license_source"]) for p in papers.values()} == {
        ("ACL", "CC-BY-4.0", "acl anthology"),
        ("ICML", "CC-BY-4.0", "pmlr"),
        (None, "CC-BY-4.0", "arxiv"),
    }
    assert "Bo Wu, Findings of ACL 2024, https://aclanthology.org/" in credit_line(
        papers["2024.findings-acl.1"]
    )
    assert not built(*ALL).changed and len(fake.downloads()) == 4 + 2
    built(*ALL, out="calm")
    assert files_of(Path("calm")) == files_of(Path("diagrambank"))


def test_hydrate_and_from_manifest_fetch_the_versions_that_were_released(fake, built):
    fake.meta["2024.acl-long"] = {"publisher": "Somebody Else"}
    revised = [fake.acl(LONG, PDFS[0]), fake.arxiv(PREPRINT, PDFS[1], licenses=[NO_REUSE])]
    fake.pmlr("v97", "lee19a", PDFS[2])
    papers = built(*ALL, all_licenses=True).release.papers
    assert with_images() == {"pmlr-v97-lee19a"}
    for each in revised:
        each.pdfs.append(PDFS[3].read_bytes()), each.licenses.append(CC_BY)
    shutil.rmtree(".diagrambank/cache/pdfs")
    fake.requests.clear()

    assert run("hydrate", "diagrambank", "--out", "full", "--workers", 1).exit_code == 0
    assert with_images("full") == papers.keys()
    assert run("build", "--from-manifest", "diagrambank", "--out", "again", "--workers", 1).exit_code == 0
    assert sorted(Path(path).name for path in fake.downloads()) == [
        f"{LONG}v1.pdf",
        f"{PREPRINT}v1",
        "lee19a.pdf",
    ]


def test_a_later_versions_licence_never_reaches_the_released_pdf(fake, built):
    preprint = fake.arxiv(PREPRINT, PDFS[0], licenses=[NO_REUSE])
    built(f"arxiv:{PREPRINT}", all_licenses=True)
    preprint.pdfs.append(PDFS[1].read_bytes()), preprint.licenses.append(CC_BY)
    fake.script("v2", "404")
    built(f"arxiv:{PREPRINT}")
    assert not with_images()
    assert built(f"arxiv:{PREPRINT}").release.papers[PREPRINT]["source_version"] == "v2" and with_images()
    preprint.pdfs.append(PDFS[2].read_bytes()), preprint.licenses.append(NO_REUSE)
    assert not built(f"arxiv:{PREPRINT}").changed  # a licence that was given is irrevocable


def test_what_a_later_listing_retracts_or_drops_is_reported(fake, built, notes):
    retracted, _ = fake.acl(LONG, PDFS[0]), fake.acl("2024.acl-long.2", PDFS[1])
    withdrawn = fake.arxiv(PREPRINT, PDFS[2])
    built(*ALL[:2])
    retracted.more = '<retracted date="2025-01-01"/>'
    withdrawn.pdfs.append(None), withdrawn.licenses.append(CC_BY)
    del fake.anthology["2024.acl-long.2"]
    papers = built(*ALL[:2]).release.papers
    for name, words in [
        (LONG, "been retracted"),
        (PREPRINT, "been withdrawn"),
        ("long.2", "no longer listed"),
    ]:
        assert any(name in note and words in note for note in notes)
    assert papers[LONG]["decision"] == papers[PREPRINT]["decision"] == "withdrawn"


def test_another_papers_pdf_does_not_lend_it_a_licence(fake, built):
    fake.arxiv(PREPRINT, PDFS[0], licenses=[NO_REUSE]), fake.arxiv("2503.00002", PDFS[0])
    assert [skip["reason"] for skip in built(ALL[0], all_licenses=True).skipped] == ["same_pdf"]
    assert not with_images()
    fake.pmlr("v97", "ng19a", PDFS[0], authors=[("Cy", "Ng")])
    assert [skip["reason"] for skip in built(ALL[2], f"arxiv:{PREPRINT}").skipped] == ["same_pdf"]
    assert not with_images()


@pytest.mark.parametrize("order", [[ALL[:2]], [ALL[:1], ALL[1:2]], [ALL[1:2], ALL[:1]]])
def test_a_preprint_gives_way_to_its_published_version(fake, built, order):
    fake.acl(LONG, PDFS[0], title=TITLE), fake.arxiv(PREPRINT, PDFS[1], title=TITLE.upper())
    for sources in order:
        summary = built(*sources)
    [staying] = summary.release.papers.values()
    assert (staying["paper_id"], staying["venue"], staying["arxiv_id"]) == (LONG, "ACL", PREPRINT)
    assert [*summary.superseded.values()] == [LONG] and not summary.pruned
    assert len(fake.downloads()) == 1 + (order[0] == ALL[:1]) and not built(*ALL[:2]).changed


def test_an_overrule_passes_to_the_same_picture_in_the_version_that_stays(fake, built, notes):
    fake.meta["2024.acl-long"] = {"publisher": "Somebody Else"}
    fake.acl(LONG, PDFS[1].read_bytes() + b"\n", title=TITLE), fake.arxiv(PREPRINT, PDFS[1], title=TITLE)
    Path("verdicts.csv").write_text("figure_id,verdict\n2503-00001_fig1,drop")
    built(ALL[0], overrule=Path("verdicts.csv"))
    rows = built(ALL[1]).release.candidates(["figure_id", "fate", "overruled"]).to_pylist()
    assert [(r["figure_id"], r["fate"]) for r in rows if r["overruled"]] == [
        ("2024-acl-long-1_fig1", "dropped")
    ]
    assert f"{PREPRINT} is open, but gives way to {LONG}" in notes[-1]
    Path("verdicts.csv").write_text("figure_id,verdict\n2024-acl-long-1_fig1,undo")
    built(overrule=Path("verdicts.csv"))
    assert not built(*ALL[:2]).changed


def test_a_folders_copy_or_other_version_takes_nothing_from_the_service(fake, built):
    fake.acl(LONG, PDFS[2]), fake.arxiv(PREPRINT, PDFS[1])
    Path("pdfs/papers.csv").write_text(
        f"file,title,arxiv_id\n{PDFS[2].name},Mine,\n{PDFS[0].name},Old,{PREPRINT}"
    )
    for pdf in {*Path("pdfs").glob("*.pdf")} - {Path("pdfs", PDFS[n].name) for n in (0, 2)}:
        pdf.unlink()
    papers = built("pdfs", *ALL[:2]).release.papers
    assert {name: paper["source"] for name, paper in papers.items()} == {
        LONG: "acl anthology",
        PREPRINT: "arxiv",
    }
    assert not built("pdfs").changed


@pytest.mark.parametrize(
    ("notice", "license"),
    [("CC-BY-NC-4.0", "CC-BY-NC-4.0"), ("LicenseRef-CC-BY-unversioned", "CC-BY-4.0"), (None, "CC-BY-4.0")],
)
def test_a_pdfs_own_notice_outranks_a_publishers_rule(notice, license):
    pdf = SourcePdf(PDFS[0], "a", "0", {"license": "CC-BY-4.0"}, presumed_license=True, source="pmlr")
    assert describe(new_paper("a"), pdf, Front(license=notice), None, LicensePolicy())["license"] == license


@pytest.mark.parametrize("way", ["takedown", "withdrawal"])
@pytest.mark.parametrize("first", [0, 1])
def test_what_is_withheld_stays_so_when_a_second_source_brings_it(fake, built, way, first):
    fake.acl(LONG, PDFS[0], title=TITLE), fake.arxiv(PREPRINT, PDFS[1], title=TITLE)
    [name] = built(ALL[first]).release.papers
    if way == "takedown":
        run("takedown", name, "--reason", "asked")
    else:
        Path("fix.csv").write_text(f"paper_id,license\n{name},all rights reserved")
        built(metadata=Path("fix.csv"))
    built(ALL[1 - first]), built(ALL[1 - first], out="other")
    assert not with_images() and not with_images("other")


def test_a_withdrawn_figure_stays_withheld_in_a_retitled_version(tmp_path):
    same = {"looks": "alike"}, {}
    withdrawn = {"license": None, "corrected": ["license"], "stated": ["license"]}
    papers = [
        paper("published", *same, authors=["Ann Lee"], source="pmlr", **withdrawn),
        paper("preprint", *same, authors=["Ann Lee"], source="arxiv", year=2023),
    ]
    rows = release_of(tmp_path, papers).candidates(["figure_id", "link_only"]).to_pylist()
    assert [row["figure_id"] for row in rows if not row["link_only"]] == ["preprint_fig2"]


def test_which_versions_give_way():
    def version(name, source, **columns):
        return name, paper(name, **{"title": TITLE, "authors": ["Ann Lee"], "source": source} | columns)

    papers = dict(
        [
            version("proceedings", "pmlr"),
            version("accepted", "openreview", decision="accepted"),
            version("rejected", "openreview", decision="rejected"),
            version("namesake", "arxiv", authors=["Bo Wu"]),
            version("retitled", "arxiv", title="Another Title", doi="10.1/X"),
            version("journal", "folder", title="A Third Title", doi="10.1/x"),
            version("short", "acl anthology", title="Introduction"),
            version("anonymous", "folder", title="Introduction", authors=None),
        ]
    )
    assert superseded(papers) == {"accepted": "proceedings", "retitled": "journal"}


@pytest.mark.parametrize(
    ("link", "name"),
    [
        ("https://aclanthology.org/2024.acl-long.1", "a"),
        ("aclanthology.org/2024.acl-long.1v2.pdf", "a"),
        ("https://www.aclweb.org/anthology/P18-1007/", "b"),
        ("http://proceedings.mlr.press/v97/lee19a/lee19a.pdf", "c"),
        ("https://raw.githubusercontent.com/mlresearch/v97/main/assets/lee19a/lee19a.pdf", "c"),
        ("https://proceedings.mlr.press/v97/lee19a.html#cite", "c"),
        ("proceedings.mlr.press/v97/lee19a", "c"),
        ("https://arxiv.org/abs/2503.00001v3?context=cs", "d"),
    ],
)
def test_a_takedown_by_any_link(tmp_path_factory, link, name):
    if not (folder := tmp_path_factory.getbasetemp() / "linked" / "bank").exists():
        ids = {"a": LONG, "b": "P18-1007", "c": "pmlr-v97-lee19a", "d": PREPRINT, "e": f"{LONG}0"}
        release_of(folder, [paper(key, platform_id=value) for key, value in ids.items()])
    done = run("takedown", link, "--release", folder, "--reason", "asked", "--dry-run", "--json")
    assert json.loads(done.stdout)["figures"] == [f"{name}_fig1"]
