"""What a later harvest makes of papers that are already released."""

from pathlib import Path

import pytest

import diagrambank
from diagrambank_builder.build import Options, build
from diagrambank_builder.sources.folder.source import SAMPLE
from fake_openreview import FakeOpenReview


@pytest.fixture
def venue(desk):
    with FakeOpenReview() as fake:
        fake.first = fake.add("ICLR", 2025, SAMPLE / "gated-memory.pdf")
        fake.second = fake.add("ICLR", 2025, SAMPLE / "haze-removal.pdf")
        yield fake


def harvest(**options):
    notes = []
    return build(Options(["iclr:2025"], **options), note=notes.append), "\n".join(notes)


def papers_in(view):
    return set(diagrambank.load(view)["train"]["paper_id"])


def test_released_papers_are_not_downloaded_again_even_on_another_machine(venue):
    first, _ = harvest()
    again, _ = harvest(work=Path("another_laptop"))
    assert again.release.sha256 == first.release.sha256 and set(venue.served.values()) == {1}


def test_a_withdrawal_and_a_new_pdf_are_noticed(venue):
    harvest()
    venue.first.status, venue.second.pdf = "withdrawn", (SAMPLE / "scene-graphs.pdf").read_bytes()
    summary, notes = harvest()

    assert "is now withdrawn" in notes and "has a new PDF" in notes
    assert summary.papers == {"already released": 1, "redone": 1}
    assert (papers_in("rejected"), papers_in("cascade_release")) == ({venue.first.id}, {venue.second.id})


def test_a_paper_that_is_gone_is_reported_and_stays_until_pruned(venue):
    harvest()
    del venue.papers[venue.first.id]
    summary, notes = harvest()
    assert "no longer listed" in notes and len(summary.release.papers) == 2
    assert list(harvest(prune=True)[0].release.papers) == [venue.second.id]


def test_a_dry_run_and_a_limit_let_a_user_try_first(venue):
    assert "PDFs to download: 2" in harvest(dry_run=True)[1] and not venue.served
    assert harvest(limit=1)[0].papers == {"added": 1} and len(venue.served) == 1


def test_rejected_papers_come_on_request_and_stay_apart(venue):
    venue.second.status = "rejected"
    assert len(harvest()[0].release.papers) == 1
    harvest(rejected=True)
    assert papers_in("rejected") == {venue.second.id} and papers_in("all_clip") == {venue.first.id}
