import pytest
from hypothesis import given
from hypothesis import strategies as st

from diagrambank_builder.metadata.bib import fields_of
from diagrambank_builder.sources.acl.ids import Id, venue_of
from diagrambank_builder.sources.acl.source import AclSource
from diagrambank_builder.sources.openreview.source import OpenReviewSource
from diagrambank_builder.sources.registry import source_of
from diagrambank_common.errors import UserError
from fake_sources import stub_pdf


@pytest.fixture
def event(fake):
    for name in ("acl-long.1", "acl-long.2", "acl-srw.1", "findings-acl.1", "findings-emnlp.1", "bionlp-1.1"):
        fake.acl(f"2024.{name}")
    fake.meta = {"2024.acl-srw": {"venues": ["acl", "ws"]}, "2024.bionlp-1": {"venues": ["bionlp", "ws"]}}
    fake.colocated["2024.acl"] = ["2024.bionlp-1", "2024.findings-acl"]


@pytest.mark.parametrize("old_layout", [False, True])
def test_a_paper_is_read_in_either_layout_and_its_latest_revision_is_fetched(
    fake, listed, fetched, old_layout
):
    fake.old_layout = old_layout
    title = r"<fixed-case>BERT</fixed-case> &amp; <tex-math>\alpha</tex-math>-<i>nets</i>"
    fake.acl("2024.acl-long.1", title=title, authors=[("", "Mausam"), ("Zoë", "de Wit")]).pdfs.append(
        revised := stub_pdf("revised")
    )
    stated = listed("ACL:2024")["2024.acl-long.1"].stated
    assert (stated["title"], stated["authors"]) == ("BERT & α-nets", ["Mausam", "Zoë de Wit"])
    assert (stated["venue"], stated["year"], stated["license"]) == ("ACL", 2024, "CC-BY-4.0")
    cited = fields_of(stated["bibtex"])
    assert (cited["booktitle"], cited["pages"]) == ("Proceedings of 2024.acl-long", "1–15")
    assert cited["url"] == stated["source_url"] == "https://aclanthology.org/2024.acl-long.1/"
    assert fetched("ACL:2024") == {"2024.acl-long.1": revised}


def test_an_event_is_its_conference_and_findings_and_on_request_its_workshops(fake, event, listed):
    main = ["2024.acl-long.1", "2024.acl-long.2", "2024.findings-acl.1"]
    assert [*listed("ACL:2024")] == main and not fake.asked("bionlp")
    venues = {i: paper.stated["venue"] for i, paper in listed("acl:24", workshops=True).items()}
    assert venues == dict.fromkeys(main, "ACL") | {
        "2024.acl-srw.1": "ACL Workshop",
        "2024.bionlp-1.1": "BIONLP",
    }
    fake.colocated.clear()
    assert [*listed("ACL:2024")] == main


def test_any_collection_volume_or_paper_can_be_named(event, listed):
    names = ["acl:bionlp:2024", "acl:2024.findings-emnlp", "ACL:2024.acl-long.2", "acl:2024.bionlp"]
    assert [*listed(*names)] == ["2024.bionlp-1.1", "2024.findings-emnlp.1", "2024.acl-long.2"]
    for wrong in ("acl:2024.acl-long.9", "ACL:2023", "acl:../x", "acl:", "acl:a-b:2024", "EMNLP:2024.acl"):
        with pytest.raises(UserError, match="like"):
            listed(wrong)


def test_findings_that_the_event_names_must_be_there(fake, event, listed):
    fake.script("findings", "404")
    with pytest.raises(UserError, match=r"lacks 2024\.findings-acl, which is part of ACL 2024"):
        listed("ACL:2024")


def test_a_workshop_with_only_front_matter_does_not_stop_its_event(fake, event, listed):
    fake.acl("2024.panel-1.0"), fake.colocated["2024.acl"].append("2024.panel-1")
    assert len(listed("ACL:2024", workshops=True)) == 5


def test_nothing_retracted_or_removed_is_wanted(fake, listed, notes):
    for number, more in enumerate(["", '<retracted date="2025-01-01"/>', '<removed date="2025-01-01"/>', ""]):
        fake.acl(f"2024.acl-long.{number}", more=more)
    assert [*listed("ACL:2024")] == ["2024.acl-long.3"] and "retracted or removed: 2." in notes[-1]


@pytest.mark.parametrize("meta", [{"year": 2015}, {"type": "journal"}, {"publisher": "ELRA and ICCL"}])
def test_only_acls_own_recent_proceedings_are_given_a_licence(fake, listed, meta):
    fake.acl("2024.acl-long.1")
    fake.meta["2024.acl-long"] = meta
    assert "license" not in listed("ACL:2024")["2024.acl-long.1"].stated


@pytest.mark.parametrize(
    ("name", "tags", "venue"),
    [
        ("D19-1001", ["ijcnlp", "emnlp"], "EMNLP"),
        ("D19-5002", ["emnlp", "ws"], "EMNLP Workshop"),
        ("W19-0103", ["ws", "scil"], "SCIL"),
        ("K18-1001", ["conll", "ws"], "CoNLL"),
        ("2021.findings-emnlp.1", ["findings"], "EMNLP"),
    ],
)
def test_ids_and_their_venues(name, tags, venue):
    assert str(Id.parse(name)) == name and venue_of(Id.parse(name), tags) == venue


@given(st.from_regex(r"[A-Z][0-9]{2}-[0-9]{4}", fullmatch=True))
def test_an_old_id_is_written_as_it_was_read(name):
    assert str(Id.parse(name)) == name


def test_a_venues_file_keeps_its_venue_on_openreview(tmp_path):
    (file := tmp_path / "more.toml").write_text(
        '[[venue]]\nname = "EMNLP"\nfirst = 2023\ngroup = "EMNLP/{year}"'
    )
    assert [source_of("emnlp:2023", file), source_of("ACL:2023", file)] == [OpenReviewSource, AclSource]


def test_real_collections(fake, shared, listed):
    fake.files = {
        f"acl/xml/{path.name}": path.read_bytes() for path in shared.glob("source-records/acl/*.xml")
    }
    papers = listed("acl:2022.acl")
    assert papers["2022.acl-long.1"].stated["title"].startswith("AdapLeR: Speeding up")
    assert papers["2022.acl-long.52"].version == "3cdadeb9"
    assert {paper.stated["license"] for paper in papers.values()} == {"CC-BY-4.0"}
    assert "license" not in (journal := listed("CL:1989")["J89-1001"].stated)
    assert journal["bibtex"].startswith("@article{stock-1989-parsing,")
    assert not listed("LREC:2006", "acl:2021.mrl", "acl:2022.facl")  # elsewhere, retracted, and with no PDF
