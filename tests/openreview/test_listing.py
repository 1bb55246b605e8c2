import json
import os
import re
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from diagrambank_builder.metadata.fields import Metadata
from diagrambank_builder.sources.openreview.notes import public_paper, read_note
from diagrambank_builder.sources.openreview.venues import venue_years
from diagrambank_common.errors import UserError
from fake_notes import Paper

ICLR = venue_years(["ICLR:2025"])
EVERY = venue_years(["ICLR:2017-2026", "NeurIPS:2021-2025", "ICML:2023-2025", "TMLR:2022-2026"])


def stated(**fields):
    return read_note(public_paper(Paper("ICLR", 2025, 1, b"", **fields).note()), ICLR[0]).stated


def test_every_venue_year_gives_one_schema(fake, client):
    for place in EVERY:
        for status in ("accepted", "rejected", "withdrawn", "desk_rejected", "undecided"):
            fake.add(place.venue, place.year, status=status)
    listing = client.papers(EVERY)
    assert [(p.stated["venue"], p.stated["year"]) for p in listing.wanted] == [
        (p.venue, p.year) for p in EVERY
    ]
    for paper in listing.wanted:
        made = fake.papers[paper.id]
        assert made.status == "accepted"
        assert re.search("Accept|Poster", paper.stated["decision_text"])
        assert paper.stated == Metadata.model_validate(paper.stated).model_dump(exclude_unset=True)
        assert paper.stated == {
            "platform": "OpenReview",
            "platform_id": made.id,
            "source_url": f"https://openreview.net/forum?id={made.id}",
            "title": made.title,
            "abstract": f"We study {made.title}.",
            "authors": ["Ann Lee", "Bo Wu"],
            "author_ids": ["~Ann_Lee1"],
            "tldr": "Less is more.",
            "keywords": ["pruning", "vision"],
            "areas": ["vision, audio and language"],
            "cdate": date(made.year - 1, 9, 21),
            "venue": made.venue,
            "year": made.year,
            "decision": "accepted",
            "decision_text": paper.stated["decision_text"],
            "bibtex": paper.stated["bibtex"],
            **({} if made.venue == "TMLR" else {"scores": [6, 8, 3]}),
            **({"license": "CC-BY-4.0"} if made.api == 2 else {}),
        }
    meanings = {"desk_rejected": "rejected", "undecided": None}
    assert len(listing.others) == 4 * len(EVERY) - 3  # unpublished TMLR papers count by the year sent in
    for name, paper in listing.others.items():
        assert paper.stated["decision"] == meanings.get(fake.papers[name].status, fake.papers[name].status)


@pytest.mark.parametrize("year", [2019, 2025])
def test_rejected_papers_come_on_request(fake, client, year):
    rejected, withdrawn = (fake.add("ICLR", year, status=status) for status in ("rejected", "withdrawn"))
    listing = client.papers(venue_years([f"ICLR:{year}"]), rejected=True)
    assert [(p.id, p.stated["decision_text"], p.stated["scores"]) for p in listing.wanted] == [
        (rejected.id, "Reject", [6, 8, 3])
    ]
    assert list(listing.others) == [withdrawn.id]
    # A released paper is restated from whichever of these a later command asks for.
    assert client.papers(venue_years([f"ICLR:{year}"])).others[rejected.id] == listing.wanted[0]
    assert client.lookup({rejected.id: ("ICLR", year)})[rejected.id] == listing.wanted[0]


def test_a_journal_is_listed_once_and_cut_by_year(fake, client, notes):
    papers = [fake.add("TMLR", year) for year in (2022, 2023, 2025)]
    listing = client.papers(venue_years(["TMLR:2023-2025"]))
    assert [paper.id for paper in listing.wanted] == [papers[1].id, papers[2].id]
    assert not listing.others and fake.count("/notes") == 2
    assert notes == ["OpenReview shows no accepted paper of TMLR 2024."]


def test_a_paper_listed_twice_is_one(fake, client):
    rejected = fake.add("NeurIPS", 2021, status="rejected")
    first, second, withdrawn = (
        fake.add("NeurIPS", 2021, rejected.pdf, status=status)
        for status in ("accepted", "accepted", "withdrawn")
    )
    listing = client.papers(venue_years(["NeurIPS:2021"]), rejected=True)
    aliases = tuple(sorted([rejected.id, second.id, withdrawn.id]))
    assert [(paper.id, paper.aliases) for paper in listing.wanted] == [(first.id, aliases)]
    assert not listing.others


def test_the_next_harvest_sees_withdrawals_and_new_pdfs(fake, connect):
    revised, withdrawn = fake.add("ICLR", 2025), fake.add("ICLR", 2025)
    with connect() as client:
        before = {paper.id: paper.version for paper in client.papers(ICLR).wanted}
    revised.pdf, withdrawn.status = revised.pdf + b"\n", "withdrawn"
    with connect() as client:
        listing = client.papers(ICLR)
    assert [paper.version != before[paper.id] for paper in listing.wanted] == [True]
    assert listing.others[withdrawn.id].stated["decision"] == "withdrawn"


@pytest.mark.parametrize("hours_later", [0, 7])
def test_a_stopped_listing_resumes_while_it_is_fresh(fake, connect, tmp_path, hours_later):
    fake.page_size = 2
    for _ in range(7):
        fake.add("ICLR", 2025)
    fake.script(None, None, None, "challenge")
    with pytest.raises(UserError, match="challenge"), connect() as client:
        client.papers(ICLR)
    for page in tmp_path.glob("work/cache/listings/*"):
        os.utime(page, (0, page.stat().st_mtime - 3600 * hours_later))
    with connect() as client:
        assert len(client.papers(ICLR).wanted) == 7
    assert fake.count("/notes") == 4 + (5 if hours_later else 2)


def test_a_damaged_page_is_asked_for_again(fake, connect, tmp_path):
    fake.page_size = 2
    for _ in range(3):
        fake.add("ICLR", 2025)
    fake.script(None, "challenge")
    with pytest.raises(UserError, match="challenge"), connect() as client:
        client.papers(ICLR)
    [page] = tmp_path.glob("work/cache/listings/*")
    data = bytearray(page.read_bytes())
    data[len(data) // 2] ^= 1
    page.write_bytes(data)
    with connect() as client:
        assert len(client.papers(ICLR).wanted) == 3
    assert fake.count("/notes") == 2 + 3


def test_the_licence_is_the_papers_own(fake, client):
    for license in (None, "CC BY-NC-SA 4.0", "Our own terms"):  # every reply is under CC BY 4.0
        fake.add("ICLR", 2025, license=license)
    papers = sorted(client.papers(ICLR).wanted, key=lambda paper: paper.number)
    assert [paper.stated.get("license", "absent") for paper in papers] == ["absent", "CC-BY-NC-SA-4.0", None]


@pytest.mark.parametrize(
    ("venue", "fields", "expected"),
    [
        ("TMLR", {}, "CC-BY-4.0"),
        ("TMLR", {"extra": {"license": "CC BY 4.0"}}, "CC-BY-4.0"),
        ("TMLR", {"extra": {"license": "CC BY-NC 4.0"}}, None),
        ("TMLR", {"license": "Our own terms"}, None),
        ("NeurIPS", {"license": None, "content": {"license": "CC BY 4.0"}}, "absent"),  # of its data set
    ],
)
def test_a_journals_older_notes_hold_the_licence_in_their_content(venue, fields, expected):
    note = public_paper(Paper(venue, 2023, 1, b"", **fields).note())
    assert read_note(note, *venue_years([f"{venue}:2023"])).stated.get("license", "absent") == expected


@pytest.mark.parametrize(
    ("year", "content", "expected"),
    [
        (2025, {"venue": "Submitted to ICLR 2025"}, None),
        (2025, {"venue": "Submitted", "venueid": "ICLR.cc/2025/Conference/Rejected_Submission"}, "rejected"),
        (2023, {"venue": "Submitted to ICLR 2023"}, None),
        (2023, {"venue": "Submitted to ICLR 2023", "venueid": "ICLR.cc/2023/Conference"}, "rejected"),
        (2023, {"venue": "ICLR 2023 Tiny Papers", "venueid": "ICLR.cc/2023/Conference"}, None),
        (2017, {"venue": "ICLR 2017 Invite to Workshop", "venueid": "ICLR.cc/2017/conference"}, "rejected"),
    ],
)
def test_submitted_is_a_rejection_only_once_the_venue_has_decided(year, content, expected):
    note = public_paper(Paper("ICLR", year, 1, b"", status="undecided", content=content).note())
    assert read_note(note, *venue_years([f"ICLR:{year}"])).stated["decision"] == expected


def test_what_only_this_account_may_read_stays_out(fake, client):
    fake.add("ICLR", 2025, extra={"readers": ["ICLR.cc/2025/Conference/Reviewers"]})
    paper = fake.add("ICLR", 2025, scores=[5], content={"authors": {"value": ["Ann"], "readers": ["~Ann1"]}})
    fake.raw[2].append(paper.replies()[-1] | {"id": "secret", "readers": ["~Ann1"]})
    listing = client.papers(ICLR)
    assert [(p.id, p.stated.get("authors"), p.stated["scores"]) for p in listing.wanted] == [
        (paper.id, None, [5])
    ]
    assert not listing.others


def test_no_address_is_stated():
    columns = stated(
        content={
            "abstract": "We raise pass@k and mAP@0.5. Write to {ann, bo}@cs.example.org or A.Lee@Example.Com",
            "TLDR": "Ask ann+x@example.org.",
            "keywords": ["bo@example.org", "vision"],
            "authors": ["Ann Lee (ann@example.org)", "bo@example.org", "Cy Ng <****@example.org>"],
            "_bibtex": "@misc{a, author={Ann Lee and bo\\_wu@example.org}}",
        }
    )
    assert not re.search(r"(?i)example\.|bibtex", str(columns))
    assert columns["abstract"] == "We raise pass@k and mAP@0.5. Write to [e-mail] or [e-mail]"
    assert (columns["authors"], columns["keywords"]) == (["Ann Lee", "Cy Ng"], ["vision"])


def test_authors_in_every_form():
    people = [
        {"fullname": "Ann Lee", "username": "~Ann1"},
        {"fullname": "Bo Wu", "username": "b@example.org"},
    ]
    columns = stated(content={"authors": people, "authorids": None})
    assert (columns["authors"], columns["author_ids"]) == (["Ann Lee", "Bo Wu"], ["~Ann1"])
    assert stated(content={"authors": "Ann Lee, Bo Wu"})["authors"] == ["Ann Lee", "Bo Wu"]


JUNK = st.recursive(
    st.none() | st.integers() | st.floats() | st.text() | st.sampled_from(["\ud800", "@a{", "[1,", "['a']"]),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["value", "fullname"]), inner)
    ),
    max_leaves=4,
)
PLAIN = Paper("ICLR", 2025, 1, b"").note()


@given(
    content=st.dictionaries(st.sampled_from(list(PLAIN["content"])), JUNK),
    extra=st.dictionaries(
        st.sampled_from(["number", "cdate", "pdate", "license", "details", "invitations"]), JUNK
    ),
    place=st.sampled_from(EVERY),
)
def test_odd_fields_cost_only_themselves(content, extra, place):
    note = PLAIN | extra | {"content": PLAIN["content"] | content}
    columns = read_note(public_paper(note), place).stated
    assert "title" in content or columns["title"] == "Paper 1 of ICLR 2025"
    assert Metadata.model_validate(columns).model_dump(exclude_unset=True).keys() == columns.keys()
    json.dumps(columns, default=str, ensure_ascii=False).encode()


def test_odd_notes_cost_only_themselves(fake, client):
    good = fake.add("ICLR", 2025)
    fake.add("ICLR", 2025, id="../../etc")
    fake.add("ICLR", 2025, extra={"content": None})
    fake.add("ICLR", 2025, extra={"ddate": 1700000000000})
    assert [paper.id for paper in client.papers(ICLR).wanted] == [good.id]


def test_real_notes(fake, client, shared):
    for file in (shared / "openreview-notes").glob("v*.json"):
        fake.raw[int(file.name[1])] += json.loads(file.read_text())["notes"]
    wanted = {paper.id: paper.stated for paper in client.papers(EVERY, rejected=True).wanted}
    columns = ("venue", "year", "decision", "license", "scores")
    assert {name: tuple(map(paper.get, columns)) for name, paper in wanted.items()} == {
        "B184E5qee": ("ICLR", 2017, "accepted", None, [9]),
        "HJepJh0qKX": ("ICLR", 2019, "rejected", None, None),
        "nZeVKeeFYf9": ("ICLR", 2022, "accepted", None, None),
        "rhgIgTSSxW": ("ICLR", 2024, "accepted", None, None),
        "04RGjODVj3": ("ICLR", 2025, "rejected", "CC-BY-4.0", [3]),
        "Fw4fBE2rqW": ("ICML", 2024, "accepted", "CC-BY-4.0", None),
        "GrB-y0SNkQ": ("NeurIPS", 2021, "rejected", None, None),
    }
    assert "example.org" not in str(wanted)
    assert wanted["nZeVKeeFYf9"]["bibtex"].startswith("@inproceedings{") and wanted["nZeVKeeFYf9"]["tldr"]
    assert wanted["B184E5qee"]["cdate"] == date(2016, 11, 4)
    # A paper of another track, and a review, which has a licence but is no paper.
    found = client.lookup({"8kFctyli9H": ("NeurIPS", 2024), "gZowcvNNqh": None})
    assert [tuple(map(p.stated.get, columns)) for p in found.values()] == [
        ("NeurIPS", 2024, "accepted", "CC-BY-4.0", None)
    ]


def test_lookup_lists_venues_rather_than_asking_for_each_paper(fake, client):
    papers = [fake.add("ICLR", year) for year in (2019, 2025) for _ in range(40)] + [fake.add("ICML", 2024)]
    papers[0].status = "withdrawn"
    fake.add("ICLR", 2025)
    found = client.lookup({p.id: (p.venue, p.year) for p in papers} | {"gone": ("ICLR", 2025), "a,b": None})
    assert found.keys() == {paper.id for paper in papers}
    assert found[papers[0].id].stated["decision"] == "withdrawn"
    assert len(fake.requests) < 15


def test_lookup_with_no_venue_known(fake, client):
    papers = [fake.add(*place) for place in [("ICLR", 2019), ("TMLR", 2024)] for _ in range(12)]
    found = client.lookup(dict.fromkeys([*fake.papers, "gone"]))
    assert {name: (p.stated["year"], p.stated["decision"]) for name, p in found.items()} == {
        paper.id: (paper.year, "accepted") for paper in papers
    }
