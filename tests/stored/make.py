"""Store what a user of this version would have, so that every later version proves that it opens it.

Run it once for each new format, from `tests/`: python -m stored.make
"""

import contextlib
import shutil
import tempfile
from pathlib import Path

from click.testing import CliRunner

from diagrambank import FORMAT
from diagrambank_builder.sources.folder.source import SAMPLE
from diagrambank_cli.main import main
from fake_judges import serving


def run(*args):
    result = CliRunner().invoke(main, [*map(str, args)], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


if __name__ == "__main__":
    archive = Path(__file__).resolve().with_name(f"format-{FORMAT}")
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder), serving() as judges:
        papers = [SAMPLE / "gated-memory.pdf", SAMPLE / "late-clients.pdf"]
        run("build", *papers, "--recipe", judges.recipe(Path("judges.toml"), doubt=(0.5, 1)))
        run("takedown", papers[1], "--reason", "an example")
        run("audit", "sample", "--size", 4)
        sheet = Path("diagrambank-audit/sheet.csv").read_text("utf-8-sig").splitlines()[1:]
        Path("labels.csv").write_text(
            "figure_id,label\n" + "".join(f"{row.split(',')[0]},diagram\n" for row in sheet)
        )
        run("audit", "label", "--model", "always-diagram", "--csv", "labels.csv")
        run("audit", "report")
        shutil.rmtree(".diagrambank/cache")
        shutil.make_archive(str(archive), "zip")
