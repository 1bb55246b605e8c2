import subprocess
import sys
from pathlib import Path

import pymupdf

ROOT = Path(__file__).parents[1]
SHIPPED = ROOT / "builder" / "diagrambank_builder" / "sample"


def pages_by_file(folder):
    return {path.name: [page.get_text() for page in pymupdf.open(path)] for path in folder.glob("*.pdf")}


def test_the_shipped_sample_is_small_marked_and_what_the_script_makes(tmp_path):
    shipped = pages_by_file(SHIPPED)
    assert len(shipped) == 6
    assert sum(path.stat().st_size for path in SHIPPED.iterdir()) < 1_500_000
    for name, pages in shipped.items():
        assert "made up for DiagramBank’s sample" in pages[0], name

    subprocess.run([sys.executable, "-m", "scripts.sample", "--out", tmp_path], cwd=ROOT, check=True)
    assert pages_by_file(tmp_path) == shipped
    assert (tmp_path / "papers.csv").read_text("utf-8") == (SHIPPED / "papers.csv").read_text("utf-8")
