"""What maintainers do, for the tests of publishing and exports."""

import io
import json

import pyarrow.parquet as pq
from click.testing import CliRunner

from diagrambank import sha256
from diagrambank_cli.main import main
from diagrambank_release.maintain import removal
from made_up_rows import PLOT, paper

REPO = "lab/diagrambank"


def few_papers():
    return [
        paper("old", {}, {"clip_confidence": 0.75}, PLOT, year=2022),
        paper("unlicensed", license=None, year=2022),
        paper("middle", year=2023),
        paper("seen", venue="Demo Vision", year=2024),
        paper("refused", decision="rejected"),
    ]


def run(*arguments, input=None):
    return CliRunner().invoke(main, list(map(str, arguments)), input=input, catch_exceptions=False)


def take_down(folder, paper_id, removes="images"):
    return removal.take_down(folder, paper_id, "asked by the author", removes, False).release


def edited(files, change):
    """The manifest after `change`, and a card that names it."""
    manifest = json.loads(files["manifest.json"])
    change(manifest)
    data = json.dumps(manifest).encode()
    card = files["README.md"].replace(sha256(files["manifest.json"]).encode(), sha256(data).encode())
    return {"manifest.json": data, "README.md": card}


def visible(files):
    return {path: data for path, data in files.items() if not path.startswith(".")}


def images_in(files):
    """The bytes of every image and SVG in these files' shards."""
    tables = [pq.read_table(io.BytesIO(data)) for data in files if data.startswith(b"PAR1")]
    cells = (
        cell for t in tables for name in {"image", "svg"} & {*t.column_names} for cell in t[name].to_pylist()
    )
    return {cell.encode() if isinstance(cell, str) else cell["bytes"] for cell in cells if cell}
