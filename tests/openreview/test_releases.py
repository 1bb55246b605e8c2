"""A venue of each generation, from the first request to a release that loads."""

import shutil
from pathlib import Path

import datasets
import pytest

from diagrambank_builder.build import Options, build
from diagrambank_builder.sources.folder.source import SAMPLE
from diagrambank_common.errors import UserError
from fake_openreview import RETRYABLE

SOURCES = ["ICLR:2023", "ICLR:2025"]
pytestmark = pytest.mark.parametrize("timeout", [0.5])


@pytest.fixture
def papers(fake, desk):
    pdfs = sorted(SAMPLE.glob("*.pdf"))
    more = {"abstract": "Write to ann@example.org for the code."}
    return [fake.add("ICLR", 2023 + 2 * (n % 2), pdf, content=more) for n, pdf in enumerate(pdfs)]


def harvest(out, **options):
    build(Options(SOURCES, out=Path(out), workers=1, **options))
    files = (path for path in Path(out).rglob("*") if path.is_file())
    return {str(path.relative_to(out)): path.read_bytes() for path in files}


def test_the_release_loads_and_only_licensed_papers_have_images(fake, papers):
    harvest("bank")
    rows = list(datasets.load_dataset("bank", "cascade_release", split="train"))
    # Some of these PDFs print a licence of their own.
    by_note = [row for row in rows if row["license_source"] != "pdf"]
    assert {(row["year"], row["license"], row["image"] is not None) for row in by_note} == {
        (2023, None, False),
        (2025, "CC-BY-4.0", True),
    }
    for row in rows:
        assert (row["title"], row["scores"]) == (fake.papers[row["paper_id"]].title, [6, 8, 3])
    assert "example.org" not in str(rows)


def test_faults_change_no_byte(fake, papers):
    calm = harvest("calm")
    shutil.rmtree(".diagrambank/cache/pdfs")
    fake.served.clear()
    fake.script("cut", None, "429", "challenge", "page", route="/pdf")
    fake.script("stall", "cut unframed", "expired", route="/attachment")
    fake.script("500", None, "502", "hang up", route="/notes")
    fake.seed_faults(1, share=0.2)
    with pytest.raises(UserError, match="challenge"):
        harvest("stormy")
    assert harvest("stormy") != calm  # one paper met a web page
    assert harvest("stormy") == calm
    assert set(fake.served.values()) == {1}
    assert {request.fault for request in fake.requests} >= set(RETRYABLE)
