"""`diagrambank.convert`: find a figure, wherever it is, and give it in another format."""

import io
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from PIL import Image

from diagrambank_builder.convert.formats import FORMATS, credit_in_pdf, credit_in_svg, render
from diagrambank_builder.extract.model import BBox, Extraction, Settings, Skip
from diagrambank_builder.extract.paper import extract_pdf
from diagrambank_builder.extract.pdf.document import open_pdf
from diagrambank_builder.vector.model import Limits
from diagrambank_builder.vector.stage import Task, Vectorized, vectorize_figure
from diagrambank_common.errors import UserError
from diagrambank_common.files.atomic import replacing
from diagrambank_common.files.tables import read_text
from diagrambank_common.notebook import figure_html
from diagrambank_graphs.drawing import Word
from diagrambank_release.metadata.figure_ids import joined, paper_and_place, told_apart

MAX_SVG_BYTES = 64 * 2**20


class Original(NamedTuple):
    names: list[str]
    """Stems for its file. A later one serves if an earlier one is another file's."""
    svg: str
    words: list[dict[str, Any]]
    credit: str | None


@dataclass(frozen=True)
class Converted:
    format: str
    data: bytes = field(repr=False)
    original: Original = field(repr=False)
    dpi: int = field(default=150, repr=False, kw_only=True)

    @property
    def text(self) -> str:
        if self.format in ("pdf", "png", "pptx"):
            raise UserError(f"a {self.format} file is not text: use its `data`, or `save` it")
        return self.data.decode()

    def save(self, folder: str | Path = ".") -> Path:
        """It replaces no other file, which may hold someone's edits."""
        folder, names = folder_to_write(folder), self.original.names
        if self.format == "png":
            names = [*names, f"{names[-1]}_{self.dpi}dpi"]
        paths = [folder / (name + FORMATS[self.format].extension) for name in names]
        if not (path := next((p for p in paths if not p.exists() or p.read_bytes() == self.data), None)):
            raise UserError(
                f"{paths[-1]} exists already, and is left as it is: remove it, or name another folder"
            )
        with replacing(path) as out:
            out.write(self.data)
        return path

    def _repr_html_(self) -> str:
        picture = Image.open(io.BytesIO(render(self.original.svg, (), None, "png")))
        return figure_html(picture, f"{self.original.names[0]} as {self.format}", self.original.credit or "")


def folder_to_write(given: str | Path) -> Path:
    """Whoever gives `figure.png` expects a file, and not a new folder of that name."""
    folder = Path(given).expanduser()
    if folder.is_file():
        raise UserError(f"{folder} is a file: name the folder to write to")
    if folder.suffix.lower() in (format.extension for format in FORMATS.values()) and not folder.is_dir():
        raise UserError(
            f"{folder} is a file's name: give the folder to write to, such as '{folder.parent}'. "
            "The file is named after the figure, and --to sets its format"
        )
    return folder


def convert(
    figure: Any,
    to: str,
    *,
    out: str | Path | None = None,
    dpi: int = 150,
    release: str | Path = "diagrambank",
) -> Converted:
    """`figure` is a hit, a row, a figure from `extract`, a `figure_id`, `paper.pdf:3`, or a PDF or SVG."""
    original, to = find_figure(figure, release), to.lower()
    words = [Word(word["text"], tuple(word["bbox"])) for word in original.words]
    converted = Converted(to, render(original.svg, words, original.credit, to, dpi), original, dpi=dpi)
    if out is not None:
        converted.save(out)
    return converted


def find_figure(figure: Any, release: str | Path) -> Original:
    if hasattr(figure, "figure_id"):
        return _released(figure.figure_id, figure.index.release.folder)
    if hasattr(figure, "pdf"):
        return _in_paper(figure.pdf, figure.number, figure.page)
    if isinstance(figure, Mapping) and "figure_id" in figure:
        return _released(figure["figure_id"], release)
    if not isinstance(figure, str | Path):
        raise UserError(
            "convert takes a hit, a row, a figure from `extract`, a figure_id, or the path of a PDF or SVG"
        )
    path = Path(figure).expanduser()
    if path.suffix.lower() == ".svg":
        svg = read_text(_existing(path), MAX_SVG_BYTES)
        return Original([path.stem], svg, [], credit_in_svg(svg))
    if path.suffix.lower() == ".pdf":
        return _whole_page(_existing(path))
    if numbered := re.fullmatch(r"(?i)(.+\.pdf):(?:fig(?:ure|\.)? ?)?(.+)", str(path)):
        return _in_paper(_existing(Path(numbered[1])), numbered[2])
    if path.is_file():
        raise UserError(f"{path} is neither a PDF nor an SVG, so it holds no vectors to convert")
    return _released(str(figure), release)


def _existing(path: Path) -> Path:
    if not path.is_file():
        raise UserError(f"there is no file {path}: check its path")
    return path


def _released(figure_id: str, source: str | Path) -> Original:
    from diagrambank_release.citations import credit  # a file of the user's needs none of this
    from diagrambank_release.hub.remote import opened

    with opened(source) as release:
        release.download_candidates()
        for _, figures in release.figures_of([figure_id]):
            ids = ", ".join(figure["figure_id"] for figure in figures)
            raise UserError(f"{figure_id} is a paper: name one of its figures, which are {ids}")
        columns = [*credit.COLUMNS, "link_only", "words", "fate"]
        if not (row := release.rows([figure_id], columns).get(figure_id)):
            raise UserError(
                f"{source} has no figure {figure_id!r}: give a figure_id, paper.pdf:3, or a PDF or SVG"
            )
        svg = next((data for _, data in release.download_heavy([figure_id], "vector")), None)
    if svg:
        return Original([figure_id], svg.decode(), row["words"] or [], credit.credit_line(row))
    if row["restriction"] == "taken_down":
        raise UserError(f"{figure_id} was taken down")
    if row["fate"] != "kept":
        cause = "was not kept as a diagram, so it has no vector form:"
    elif row["link_only"]:
        cause = "is link-only: `hydrate` the release, or"
    else:
        cause = "has no vector form: build with its PDF, or"
    again = re.search(r"_\d+$", paper_and_place(figure_id)[1])
    number = f"{row['figure_number']}{again[0] if again else ''}"
    raise UserError(f"{figure_id} {cause} convert it from its paper, as paper.pdf:{number}")


def _in_paper(pdf: Path, number: str, page: int | None = None) -> Original:
    from diagrambank_release.citations.credit import credit_line
    from diagrambank_release.metadata.attribution import is_reproduced

    paper: Extraction[None] | Skip = extract_pdf(pdf, Settings(), None)
    if isinstance(paper, Skip):
        raise UserError(f"cannot read {pdf}: {paper.detail}")
    figures = dict(zip(told_apart(one.figure_number for one in paper.figures), paper.figures, strict=True))
    alike = (
        key
        for key, one in figures.items()
        if number.lower() in (key.lower(), one.figure_number.lower()) and page in (None, one.page)
    )
    if (key := next(alike, None)) is None:
        mend = "; if it is one figure, name it with no number" if paper.pages == 1 and not figures else ""
        raise UserError(f"{pdf} has no figure {number}; it has {', '.join(figures) or 'none'}{mend}")
    figure, names = figures[key], [pdf.stem, joined(pdf.stem, re.sub(r"[^A-Za-z0-9_]", "-", key))]
    restriction = "reproduced" if is_reproduced(figure.figure_caption) else None
    credit = credit_line(
        asdict(paper.front) | {"figure_number": figure.figure_number, "restriction": restriction}
    )
    return Original(names, *_traced(pdf, figure.page, figure.bbox), credit)


def _whole_page(pdf: Path) -> Original:
    if isinstance(document := open_pdf(pdf, Settings()), Skip):
        raise UserError(f"cannot read {pdf}: {document.detail}")
    if len(document) > 1:
        raise UserError(f"{pdf} has {len(document):,} pages, so it is not one figure: name one, as {pdf}:3")
    return Original([pdf.stem], *_traced(pdf, 1, tuple(document[0].rect)), credit_in_pdf(document))


def _traced(pdf: Path, page: int, bbox: BBox) -> tuple[str, list[dict[str, Any]]]:
    if not isinstance(found := vectorize_figure(Task(pdf, page, bbox, Settings.dpi, Limits())), Vectorized):
        raise UserError(f"the figure of {pdf} has no vector form: {found.detail}")
    return found.svg.decode(), found.columns["words"]
