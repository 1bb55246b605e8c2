"""`diagrambank.extract`: the figures of some PDFs, in memory."""

import io
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from PIL import Image

from diagrambank_builder.api.extract import extract_folder
from diagrambank_builder.executors.local import LocalExecutor, cores
from diagrambank_builder.extract.model import BBox, Settings
from diagrambank_common.errors import UserError
from diagrambank_common.notebook import Gallery, figure_html
from diagrambank_common.progress import progress_bars, warn


@dataclass(frozen=True)
class Figure:
    file: str
    page: int
    number: str
    caption: str
    bbox: BBox = field(repr=False)
    context: list[str] = field(repr=False)
    text: str = field(repr=False)
    encoded: bytes = field(repr=False)

    @property
    def image(self) -> Image.Image:
        return Image.open(io.BytesIO(self.encoded))

    def _repr_html_(self) -> str:
        return figure_html(self.image, f"{self.file}, page {self.page}", self.caption)


def extract(
    paths: str | Path | Sequence[str | Path], *, dpi: int = 150, workers: int | None = None
) -> Gallery[Figure]:
    """Every figure of these PDFs or folders, with its caption and citing paragraphs."""
    pdfs = [Path(path).expanduser() for path in ([paths] if isinstance(paths, str | Path) else paths)]
    with TemporaryDirectory() as out, progress_bars() as progress:
        executor = LocalExecutor(workers or cores())
        report = extract_folder(pdfs, Path(out), Settings(dpi=dpi), executor, progress=progress)
        if not report.papers:
            raise UserError(f"no PDF could be read. {'; '.join(report.lines())}")
        for line in report.lines():
            warn(line)
        with Path(out, "figures.jsonl").open(encoding="utf-8") as lines:
            return Gallery(_figure(json.loads(line), Path(out)) for line in lines)


def _figure(row: dict[str, Any], out: Path) -> Figure:
    fields = {name.removeprefix("figure_"): value for name, value in row.items() if name != "image"}
    fields |= {"bbox": tuple(row["bbox"]), "encoded": (out / row["image"]).read_bytes()}
    return Figure(**fields)
