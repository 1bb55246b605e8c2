"""`diagrambank.extract`: the figures of some PDFs, in memory."""

import io
import json
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from PIL import Image

from diagrambank_builder.api.extract import distinct_names, extract_folder
from diagrambank_builder.executors.local import LocalExecutor, cores
from diagrambank_builder.extract.model import BBox, Settings
from diagrambank_common.errors import UserError
from diagrambank_common.files.pdfs import find_pdfs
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
    pdf: Path | None = field(default=None, repr=False)
    # With `vector=True`, the columns of these names:
    form: str | None = field(default=None, repr=False)
    svg: str | None = field(default=None, repr=False)
    graph: dict[str, Any] | None = field(default=None, repr=False)
    graph_coverage: float | None = field(default=None, repr=False)
    words: list[dict[str, Any]] | None = field(default=None, repr=False)
    # Evidence for `classify`:
    typeset: bool = field(default=False, repr=False)

    @property
    def image(self) -> Image.Image:
        return Image.open(io.BytesIO(self.encoded))

    def _repr_html_(self) -> str:
        return figure_html(self.image, f"{self.file}, page {self.page}", self.caption)


def extract(
    paths: str | Path | Sequence[str | Path],
    *,
    vector: bool = False,
    dpi: int = 150,
    workers: int | None = None,
) -> Gallery[Figure]:
    """Every figure of these PDFs or folders, with its caption and citing paragraphs."""
    pdfs = [Path(path).expanduser() for path in ([paths] if isinstance(paths, str | Path) else paths)]
    try:
        settings = Settings(dpi=dpi)
    except ValueError as error:
        raise UserError(str(error)) from None
    with TemporaryDirectory() as out, progress_bars() as progress:
        executor = LocalExecutor(workers or cores())
        report = extract_folder(pdfs, Path(out), settings, executor, vector=vector, progress=progress)
        if not report.papers:
            raise UserError(f"no PDF could be read. {'; '.join(report.lines())}")
        for line in report.lines():
            warn(line)
        found = find_pdfs(pdfs)
        by_name = {name: pdf.path.absolute() for name, pdf in zip(distinct_names(found), found, strict=True)}
        with Path(out, "figures.jsonl").open(encoding="utf-8") as lines:
            return Gallery(
                _figure(row, Path(out), by_name.get(row["file"])) for row in map(json.loads, lines)
            )


def _figure(row: dict[str, Any], out: Path, pdf: Path | None) -> Figure:
    given = {name.removeprefix("figure_"): value for name, value in row.items()}
    given |= {"bbox": tuple(row["bbox"]), "encoded": (out / row["image"]).read_bytes(), "pdf": pdf}
    given["svg"] = row.get("svg") and (out / row["svg"]).read_text("utf-8")
    return Figure(**{field.name: given[field.name] for field in fields(Figure) if field.name in given})
