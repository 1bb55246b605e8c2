"""What all three services are held to."""

import json
import threading
from itertools import pairwise

import pytest

from diagrambank_common.errors import UserError
from fake_sources import PASSING, stub_pdf
from hub_steps import run

ARGUMENTS = ["ACL:2024", "pmlr:v97", "arxiv:cs.CL:2025-03"]
LISTS = dict(zip(ARGUMENTS, ["acl.xml", "citeproc", "oai"], strict=True))
each_service = pytest.mark.parametrize("argument", ARGUMENTS)


@pytest.fixture(autouse=True)
def papers(fake):
    fake.page_size = 10
    for n in range(1, 8):
        fake.acl(f"2024.acl-long.{n}"), fake.pmlr("v97", f"lee19{n}"), fake.arxiv(f"2503.0000{n}")


def whole(outcomes):
    return [pdf for pdf in outcomes.values() if isinstance(pdf, bytes) and pdf.endswith(b"%%EOF\n")]


@each_service
def test_faults_that_pass_cost_nothing(fake, fetched, listed, argument):
    for fault in PASSING:
        fake.script(LISTS[argument], fault)
        assert len(listed(argument)) == 7
    fake.script(
        "pdf", *(step for pair in zip(PASSING[::2], PASSING[1::2], strict=False) for step in (*pair, None))
    )
    fake.script("pdf", PASSING[-1])
    assert len(whole(fetched(argument))) == 7 and not fake.faults
    assert all(request.agent.startswith("diagrambank/") for request in fake.requests)


@each_service
@pytest.mark.parametrize("fault", ["500", "cut unframed", "page", "huge", "entities", "403", "429 for a day"])
def test_a_list_that_does_not_come_is_an_error(fake, listed, argument, fault):
    fake.script(LISTS[argument], *[fault] * 9)
    with pytest.raises(UserError, match="nothing was changed"):
        listed(argument)
    assert len(fake.requests) <= (1 if fault in ("huge", "403", "429 for a day") else 5)


@pytest.mark.parametrize(
    ("argument", "faults", "reason"),
    [
        ("ACL:2024", ["wrong"] * 3, "wrong_checksum"),
        ("arxiv:cs.CL:2025-03", ["not public"], "unavailable"),
        ("pmlr:v97", ["cut unframed"] * 5, "download_failed"),
        ("pmlr:v97", ["page"] * 3, "not_a_pdf"),
        ("pmlr:v97", ["404"], "unavailable"),
        ("ACL:2024", ["huge"], "too_large"),
    ],
)
def test_one_bad_pdf_costs_only_itself_and_the_rerun_fetches_only_it(fake, fetched, argument, faults, reason):
    fake.script("pdf", None, *faults)
    outcomes = fetched(argument)
    assert [*outcomes.values()][1] == reason and len(whole(outcomes)) == 6
    fake.requests.clear()
    assert len(whole(fetched(argument))) == 7 and len(fake.downloads()) == 1


@pytest.mark.parametrize("faults", [["403"], ["429 for a day"], ["429"] * 5, ["503"] * 25])
def test_a_refusal_or_an_outage_stops_the_downloads_and_the_rerun_resumes(fake, fetched, faults):
    fake.script("pdf", None, *faults)
    with pytest.raises(UserError, match="run this again later"):
        fetched("ACL:2024")
    assert len(fake.downloads()) == 1 + len(faults)
    fake.requests.clear()
    assert len(whole(fetched("ACL:2024"))) == 7 and len(fake.downloads()) == 6


def test_a_paper_that_is_always_refused_does_not_end_every_run(fake, fetched):
    fake.script("long.1.pdf", "403", "403")
    with pytest.raises(UserError, match="refuses us"):
        fetched("ACL:2024")
    assert len(whole(fetched("ACL:2024"))) == 6 and fake.requests[-1].fault == "403"


def test_the_pace_and_a_wait_that_is_asked_for_are_kept(fake, fetched, connect, notes, monkeypatch):
    monkeypatch.setenv("DIAGRAMBANK_MIRROR_PACE", "0.05")
    fake.script("pdf", "503 for a second")
    fetched("arxiv:2503.00001,2503.00002")
    gaps = [b.at - a.at for a, b in pairwise(fake.requests)]
    assert min(gaps) >= 0.05 and gaps[2] >= 1 and notes == ["arXiv asks for a wait of 0:00:01."]
    monkeypatch.delenv("DIAGRAMBANK_MIRROR_PACE")
    with connect("arxiv:") as source:
        assert source.service.pace == 3 and "DIAGRAMBANK_MIRROR_PACE=0" in notes[-1]


def test_downloads_run_ahead_of_their_reader(fake, connect):
    last = threading.Event()
    fake.on_request = lambda path: path.endswith("long.7.pdf") and last.set()
    with connect("ACL:2024") as source:
        next(downloads := source.fetch(source.list_papers(["ACL:2024"]).wanted))
        assert last.wait(30) and len([*downloads]) == 6


def test_only_whole_copies_of_the_right_version_save_a_download(fake, fetched, tmp_path):
    (own := tmp_path / "own").mkdir()
    for name in ("2024.acl-long.1", "2024.acl-long.2"):
        (own / f"{name}.pdf").write_bytes(stub_pdf("2024.acl-long.1"))
    assert len({*whole(fetched("ACL:2024", own_pdfs=[own]))}) == 7 and len(fake.downloads()) == 6
    next((tmp_path / "work").rglob("*.pdf")).write_bytes(stub_pdf("damaged"))
    assert len(whole(fetched("ACL:2024", own_pdfs=[own]))) == 7 and len(fake.downloads()) == 7


@pytest.mark.parametrize(("name", "value"), [("ACL_URL", "mirror/acl"), ("MIRROR_PACE", "-1")])
def test_a_bad_setting_is_named(listed, monkeypatch, name, value):
    monkeypatch.setenv(f"DIAGRAMBANK_{name}", value)
    with pytest.raises(UserError, match=f"DIAGRAMBANK_{name} must be"):
        listed("ACL:2024")


def test_the_check_says_which_service_has_changed(fake):
    fake.with_samples()
    checked = run("check")
    assert (checked.exit_code, checked.stdout.count("ok "), len(fake.downloads())) == (0, 9, 3)
    fake.preprints["1706.03762"].licenses = [None]
    fake.script("naloma.xml", "page")
    checked = run("check", "--json")
    failed = [finding for finding in map(json.loads, checked.stdout.splitlines()) if not finding["ok"]]
    assert checked.exit_code == 1 and [f["venue"] for f in failed] == ["acl:2022.naloma", "arxiv:1706.03762"]
    assert (
        run("check", "PMLR", "ACL:2024").exit_code == 0 and "openreview" in run("check", "ICLR:2025").stderr
    )
