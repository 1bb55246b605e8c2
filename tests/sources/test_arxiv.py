import csv

import pytest

from diagrambank_builder.sources.arxiv.record import license_at, names_in
from diagrambank_common.errors import UserError
from diagrambank_release.metadata.policy import LicensePolicy
from fake_sources import CC_BY, NO_REUSE, stub_pdf

MONTH = "arxiv:cs.CL:2025-03"
IDS = [f"2503.0000{n}" for n in range(1, 6)]


@pytest.fixture
def month(fake):
    for paper_id in ["2401.00001", *reversed(IDS), "2504.00001"]:  # all were changed since the month began
        fake.arxiv(paper_id)


def test_a_month_is_sifted_from_all_that_changed_since(fake, month, listed):
    assert [*listed("arXiv:CS.cl:2025-3")] == IDS
    assert "set=cs:cs:CL&from=2025-03-01" in fake.requests[0].path and "until" not in fake.requests[0].path
    fake.requests.clear()
    assert [*listed(MONTH, "arxiv:cs.CL:2025-04", f"arxiv:{IDS[0]}")] == [*IDS, "2504.00001"]
    assert len(fake.requests) == 4


@pytest.mark.parametrize("fault", ["empty page", "empty end", "badResumptionToken", "noRecordsMatch"])
def test_a_list_that_breaks_off_is_made_whole(fake, month, listed, fault):
    fake.script("resumptionToken", None, fault)
    assert [*listed(MONTH)] == IDS and not fake.faults


@pytest.mark.parametrize("fault", ["empty end", "badResumptionToken", "noRecordsMatch", "404"])
def test_a_list_that_keeps_breaking_off_is_an_error(fake, month, listed, fault):
    fake.script("resumptionToken", *[fault] * 20)
    with pytest.raises(UserError, match="nothing was changed"):
        listed(MONTH)


def test_each_version_comes_with_its_own_licence(fake, listed, fetched):
    paper = fake.arxiv("2401.01234", licenses=[NO_REUSE, CC_BY])
    paper.pdfs.append(stub_pdf("second"))
    latest, first = (listed(f"arxiv:2401.01234{version}")[paper.id].stated for version in ("", "v1"))
    assert (latest["license"], latest["source_url"]) == ("CC-BY-4.0", "https://arxiv.org/abs/2401.01234v2")
    assert (first["license"], first["title"]) == ("LicenseRef-arxiv-nonexclusive", "Version 1")
    assert (first["authors"], first["year"], first["venue"]) == (["Ann Lee"], 2024, None)
    assert [fetched(f"arxiv:2401.01234{version}")[paper.id] for version in ("v1", "")] == paper.pdfs


def test_withdrawn_papers_and_on_request_closed_ones_are_left_out(fake, listed):
    fake.arxiv(IDS[0], licenses=[CC_BY] * 2).pdfs.append(None)
    fake.arxiv(IDS[1], licenses=[CC_BY] * 3).pdfs += [None, stub_pdf("revived")]
    fake.arxiv(IDS[2], licenses=[NO_REUSE])
    fake.arxiv(IDS[3], licenses=[None])
    assert [*listed(MONTH, wants=LicensePolicy().permits)] == [IDS[1]]
    assert [*listed(MONTH)] == IDS[1:4] and listed(MONTH)[IDS[3]].stated["license"] is None
    assert not listed(f"arxiv:{IDS[0]}v1")


@pytest.mark.parametrize(
    ("argument", "cause"),
    [
        ("arxiv:2401.99999", "no paper 2401.99999"),
        ("arxiv:2401.00001v7", "latest is v1"),
        ("arxiv:cs.XX:2025-03", "check the category"),
        ("arxiv:cs.CL:2025-02", "no paper of 2025-02"),
        ("arxiv:cs.CL:2099-01", "future"),
        *((f"arxiv:{name}", "write it like") for name in ("cs.CL:2025-13", "cs.CL", "../x", "")),
    ],
)
def test_what_arxiv_lacks_is_named(month, listed, argument, cause):
    with pytest.raises(UserError, match=cause):
        listed(argument)


@pytest.mark.parametrize(
    ("authors", "names"),
    [
        ("A. Lee (1 and 2), B. Wu, Jr. and C. Ng ((1) MIT, (2) UCL)", ["A. Lee", "B. Wu Jr.", "C. Ng"]),
        (r"Mustafa \c{C}elik, J\"{o}rg M{\"u}ller, and D.~Ng", ["Mustafa Çelik", "Jörg Müller", "D. Ng"]),
        (r"The Llama Team: Jo\~ao Garc\'ia, Bo Wu, et al.", ["The Llama Team", "João García", "Bo Wu"]),
    ],
)
def test_names(authors, names):
    assert names_in(authors) == names


def test_real_records(fake, shared, listed):
    folder = shared / "source-records" / "arxiv"
    with (folder / "licences.csv").open() as file:
        licenses = [license_at(row["name"]) for row in csv.DictReader(file)]
    assert all(licenses)
    assert [*filter(LicensePolicy().permits, licenses)] == [
        *("CC-BY-4.0", "CC-BY-SA-4.0", "CC0-1.0", "CC-BY-3.0", "CC-PDDC")
    ]
    found = {}
    for name in ("1706.03762", "hep-th/9711200", "2508.11450", "2609.12825"):
        data = next(folder.glob(f"oai_raw_{name.replace('/', '_')}*")).read_bytes()
        wrapped = b"<OAI-PMH><GetRecord>%s</GetRecord></OAI-PMH>" % data
        fake.files["arxiv/oai"] = wrapped if data.startswith(b"<record") else data
        paper = listed(f"arxiv:{name}")[name]
        found[paper.version + name] = (
            paper.stated["year"],
            paper.stated["license"],
            paper.stated["authors"][-1],
        )
    assert found == {
        "v71706.03762": (2017, "LicenseRef-arxiv-nonexclusive", "Illia Polosukhin"),
        "v3hep-th/9711200": (1997, None, "Juan M. Maldacena"),
        "v22508.11450": (2025, "CC-BY-NC-SA-4.0", "Jagath C. Rajapakse"),
        "v22609.12825": (2026, "CC-BY-4.0", "Ayse Keles"),
    }


def test_a_suffix_is_not_cited_as_the_surname(fake, listed):
    fake.arxiv("2503.00001", authors=[("Bo", "Wu, Jr."), ("Ann", "Lee")])
    [paper] = listed("arxiv:2503.00001").values()
    assert "{Wu, Jr., Bo and Ann Lee}" in paper.stated["bibtex"]
