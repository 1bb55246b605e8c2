import hashlib
import os
import signal
import threading
from pathlib import Path

import pytest

from diagrambank_builder.extract.model import Skip
from diagrambank_builder.sources.openreview.client import OpenReview
from diagrambank_builder.sources.openreview.pdfs import batches, downloads
from diagrambank_builder.sources.openreview.pdfs.downloads import Estimate
from diagrambank_builder.sources.openreview.venues import venue_years
from diagrambank_common.errors import UserError
from fake_notes import made_up_pdf
from fake_openreview import PAGE, RETRYABLE, flipped

BOTH = venue_years(["ICLR:2023", "ICLR:2025"])


def add(fake, count, year=2025, hashed=True):
    """Unless `hashed`, the names of their files are not their SHA-1."""
    papers = [fake.add("ICLR", year) for _ in range(count)]
    for paper in papers:
        paper.link = None if hashed else f"/pdf/{hashlib.sha1(paper.id.encode()).hexdigest()}.pdf"
    return sorted(papers, key=lambda paper: paper.id)


def harvest(client, have=()):
    """Each paper's bytes, or the reason that it has none."""
    results = list(client.download(client.papers(BOTH).wanted, have))
    got = {paper.id: pdf.reason if isinstance(pdf, Skip) else pdf.read_bytes() for paper, pdf in results}
    assert len(got) == len(results)
    return got


def everything(fake):
    return {name: paper.pdf for name, paper in fake.papers.items()}


def join_downloads():
    for thread in threading.enumerate():
        if thread.name == "downloads":
            thread.join(20)
            assert not thread.is_alive()


def test_pdfs_come_in_batches_and_only_once(fake, client, capsys):
    add(fake, 51), add(fake, 3, 2023)
    assert client.estimate(client.papers(BOTH).wanted) == Estimate(54, 5, 0)
    assert harvest(client) == harvest(client) == everything(fake)
    assert (fake.count("/attachment"), fake.count("/pdf"), fake.count("/login")) == (2, 3, 1)
    assert client.estimate(client.papers(BOTH).wanted) == Estimate(0, 0, 0)
    assert capsys.readouterr().out == ""


def test_a_new_revision_or_a_damaged_file_is_fetched_again(fake, client):
    revised, damaged, _ = add(fake, 3)
    paths = {paper.id: path for paper, path in client.download(client.papers(BOTH).wanted)}
    revised.pdf = made_up_pdf("revised")
    paths[damaged.id].write_bytes(damaged.pdf[:50])
    assert harvest(client) == everything(fake)
    assert sorted(fake.served.values()) == [1, 2, 2]


@pytest.mark.parametrize("hashed", [True, False])
def test_a_bit_that_flips_in_the_work_store_is_noticed(fake, client, hashed):
    damaged, *_ = add(fake, 3, hashed=hashed)
    paths = {paper.id: path for paper, path in client.download(client.papers(BOTH).wanted)}
    paths[damaged.id].write_bytes(flipped(damaged.pdf))
    fake.served.clear()
    assert harvest(client) == everything(fake) and fake.served.keys() == {damaged.id}


@pytest.mark.parametrize("faults", [["flip"], [None, "flip"]])
@pytest.mark.parametrize(("year", "route"), [(2023, "/pdf"), (2025, "/attachment")])
def test_a_bit_that_flips_on_the_way_is_noticed(fake, client, year, route, faults):
    add(fake, 3 if year == 2023 else 51, year)
    fake.script(*faults, route=route)
    assert harvest(client) == everything(fake)
    assert any(request.fault for request in fake.requests)


def test_hashes_that_are_not_sha1_cost_a_second_request_each(fake, client):
    add(fake, 4, 2023, hashed=False)
    assert harvest(client) == harvest(client) == everything(fake) and fake.count("/pdf") == 8


@pytest.mark.parametrize("fault", [*RETRYABLE, "drip"])
@pytest.mark.parametrize("timeout", [0.4])
def test_each_retryable_error_is_retried(fake, client, fault):
    add(fake, 2), add(fake, 1, 2023)
    for route in ("/login", "/notes", "/attachment", "/pdf"):
        fake.script(fault, route=route)
    assert harvest(client) == everything(fake)
    assert sum(request.fault == fault for request in fake.requests) == 4


def test_downloads_run_ahead_of_their_reader(fake, client):
    add(fake, 5, 2023)
    pdfs = client.download(client.papers(BOTH).wanted)
    assert not fake.served
    next(pdfs)
    join_downloads()
    assert len(fake.served) == 5


@pytest.mark.parametrize(("status", "reason"), [(500, "download_failed"), (403, "unavailable")])
@pytest.mark.parametrize("timeout", [1])
def test_the_rerun_fetches_just_what_failed(fake, client, status, reason):
    bad = [add(fake, 3)[0], add(fake, 3, 2023)[1]]
    fake.broken = {paper.id: status for paper in bad}
    assert harvest(client) == everything(fake) | {paper.id: reason for paper in bad}
    fake.broken = {}
    assert harvest(client) == everything(fake)
    assert set(fake.served.values()) == {1}


def test_an_outage_ends_the_run_but_broken_papers_do_not_end_the_next(fake, client, notes):
    papers = add(fake, 24, 2023)
    fake.broken = {paper.id: 404 for paper in papers[:20]}
    assert set(harvest(client).values()) == {"unavailable", "download_failed"}
    assert fake.count("/pdf") == 20 and "keeps failing" in notes[-1]
    harvest(client)
    assert set(fake.served) == {paper.id for paper in papers[20:]}


def test_a_page_is_neither_stored_nor_asked_for_again(fake, client, tmp_path):
    add(fake, 4, 2023)
    fake.script("page", "page", route="/pdf")
    assert sorted(harvest(client).values()) == ["challenged"] * 2 + ["download_failed"] * 2
    assert fake.count("/pdf") == 2 and not list(tmp_path.rglob("*.pdf"))
    assert harvest(client) == everything(fake)


def test_a_challenge_ends_the_harvest_and_loses_nothing(fake, client):
    add(fake, 4, 2023)
    fake.script(None, "challenge", route="/pdf")
    with pytest.raises(UserError, match="challenge"):
        harvest(client)
    assert fake.count("/pdf") == 2
    assert harvest(client) == everything(fake) and set(fake.served.values()) == {1}


def test_what_is_no_pdf_is_skipped(fake, client, tmp_path):
    add(fake, 2)
    odd = {
        fake.add("ICLR", 2025, b"plain words").id: "not_a_pdf",
        fake.add("ICLR", 2025, link="").id: "no_pdf",
        fake.add("ICLR", 2025, link="file:///nowhere.pdf").id: "unavailable",
    }
    assert harvest(client) == everything(fake) | odd
    assert len(list(tmp_path.rglob("*.pdf"))) == 2


@pytest.mark.parametrize(
    ("name", "hashed", "requests"),
    [
        (lambda paper, place: "../../same.pdf", True, 1),
        (lambda paper, place: f"{207 - paper.number}_wrong.pdf", True, 1),
        (lambda paper, place: f"{207 - paper.number}_wrong.pdf", False, 1 + 2 * 6),
    ],
)
@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_a_batch_is_matched_safely_or_not_at_all(fake, client, tmp_path, name, hashed, requests):
    add(fake, 6, hashed=hashed)
    fake.member_name = name
    assert harvest(client) == everything(fake)
    assert fake.count("/attachment") == requests
    assert {path.parents[1] for path in tmp_path.rglob("*.pdf")} == {tmp_path / "work/cache/pdfs"}


@pytest.mark.parametrize("trouble", ["no PDF", "400"])
def test_odd_papers_do_not_end_batching_for_the_rest(fake, client, trouble):
    first, second, *_ = add(fake, 110)
    if trouble == "400":
        fake.broken, odd = {first.id: 400}, {first.id: "unavailable"}
    else:
        first.pdf, second.pdf = b"plain words", b"more words"
        odd = dict.fromkeys([first.id, second.id], "not_a_pdf")
    assert harvest(client) == everything(fake) | odd
    assert fake.count("/attachment") < 15


def test_sizes_are_capped(fake, client, monkeypatch):
    for module in (batches, downloads):
        monkeypatch.setattr(module, "MAX_PDF_BYTES", 1000)
    add(fake, 2)
    large = fake.add("ICLR", 2025, made_up_pdf("x" * 2000))
    assert harvest(client) == everything(fake) | {large.id: "too_large"}


def test_other_sites_get_no_token(fake, client):
    linked, page = (fake.add("ICLR", 2025, link=f"{fake.urls[None]}/{name}") for name in ("a.pdf", "page"))
    moved = fake.add("ICLR", 2023)
    fake.redirects["/pdf"] = f"{fake.urls[None]}/b.pdf"
    fake.foreign = {"/a.pdf": linked.pdf, "/b.pdf": moved.pdf, "/page": PAGE}
    assert harvest(client) == everything(fake) | {page.id: "not_a_pdf"}
    assert [request.token for request in fake.requests if request.api is None] == [None] * 3


def test_the_quota_is_obeyed_and_its_wait_shown(fake, client, notes):
    add(fake, 4, 2023)
    fake.quotas["/pdf"] = (2, 1.5)
    assert harvest(client) == everything(fake)
    assert fake.count("/pdf") == 5
    assert "the wait is 0:00:0" in notes[-1] and "PDFs to download: 2" in notes[-1]


def test_a_quota_in_the_headers_is_never_overrun(fake, client):
    add(fake, 1)
    fake.quotas["/notes"] = (1, 0.5)
    assert len(client.papers(venue_years(["ICLR:2025"])).wanted) == 1
    assert fake.count("/notes") == 2


@pytest.fixture
def interruptible():
    """A shell's background job starts with SIGINT ignored."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.mark.parametrize("stop", ["close", "ctrl-c"])
def test_a_quota_wait_can_be_stopped_and_is_remembered(fake, connect, tmp_path, interruptible, stop):
    add(fake, 80, 2023)
    with connect() as client:
        papers = client.papers(BOTH).wanted
        assert client.estimate(papers).seconds == 2 * 3600  # at 36 an hour
    fake.quotas["/pdf"], waiting = (10, 1800), threading.Event()
    with OpenReview(tmp_path / "work", lambda line: waiting.set()) as client:
        pdfs = client.download(papers)
        assert all(isinstance(next(pdfs)[1], Path) for _ in range(10)) and waiting.wait(20)
        if stop == "close":
            pdfs.close()
        else:
            with pytest.raises(KeyboardInterrupt):
                threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
                next(pdfs)
        join_downloads()
    with connect() as client:
        assert client.estimate(papers).seconds == pytest.approx(1800 + 6 * 3600, abs=60)
    assert fake.count("/pdf") == 11


def test_local_pdfs_are_used_but_never_for_another_revision(fake, client, tmp_path, notes):
    same, stale, cut, _ = add(fake, 4)
    (own := tmp_path / "own").mkdir()
    (own / "any name.PDF").write_bytes(same.pdf)
    (own / f"{stale.id}.pdf").write_bytes(made_up_pdf("as submitted"))
    (own / f"{cut.id}.pdf").write_bytes(cut.pdf[:40])
    assert client.estimate(client.papers(BOTH).wanted, [own]).downloads == 3
    assert harvest(client, [own]) == everything(fake)
    assert same.id not in fake.served and "not the current revisions" in notes[-1]


@pytest.mark.parametrize("hashed", [True, False])
def test_a_name_is_enough_only_where_the_note_states_no_hash(fake, client, tmp_path, hashed):
    (own := tmp_path / "own").mkdir()
    [hosted], linked = add(fake, 1, hashed=hashed), fake.add("ICLR", 2025, link=f"{fake.urls[None]}/a.pdf")
    (own / f"{hosted.id}.pdf").write_bytes(made_up_pdf("as submitted"))
    (own / f"{linked.id}.pdf").write_bytes(linked.pdf)
    assert harvest(client, [own]) == everything(fake) and not fake.count("/a.pdf")
