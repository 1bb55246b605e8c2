"""Extract one PDF, from its bytes to its figures."""

from collections.abc import Callable
from pathlib import Path

from PIL import Image

from diagrambank_builder.extract.captions.choice import labelled
from diagrambank_builder.extract.model import BBox, Extraction, Figure, Problem, Settings, Skip, T
from diagrambank_builder.extract.pdf.labels import without_label
from diagrambank_builder.extract.pdf.page import PDF_ERRORS, Page
from diagrambank_builder.extract.pdf.render import draw, has_stunted_picture, is_blank, pixels, shows_ink
from diagrambank_builder.extract.primitives import is_typeset
from diagrambank_builder.extract.reader import Paper, read_paper
from diagrambank_builder.extract.text.context import assign_context, back_matter, citing_paragraphs
from diagrambank_builder.extract.text.losses import never_captioned, printed, uncaptioned_pictures
from diagrambank_builder.extract.text.sections import Sections
from diagrambank_builder.extract.text.words import tidy


def extract_pdf(
    path: Path, settings: Settings, keep: Callable[[Image.Image], T] | None
) -> Extraction[T] | Skip:
    """The figures of a PDF. `keep` is given each crop as it is drawn, and makes the figure's `image`."""
    paper = read_paper(path, settings)
    return paper if isinstance(paper, Skip) else extract_paper(paper, settings, keep)


def extract_paper(paper: Paper, settings: Settings, keep: Callable[[Image.Image], T] | None) -> Extraction[T]:
    captions = list(labelled(paper.layouts))
    citations = list(citing_paragraphs(paper.layouts, paper.template, paper.speller))
    places = [(layout.page.number, label) for layout, _, label in captions]
    contexts = assign_context(places, citations, back_matter(paper.layouts))
    sections = Sections(paper.layouts, paper.template, paper.speller, citations)
    figures: list[Figure[T]] = []
    problems = list(paper.problems)
    # Scheme 1 keeps its word only where there could be a Figure 1 as well.
    mixed = len({label.kind for _, label in places}) > 1
    for (layout, caption, label), context in zip(captions, contexts, strict=True):
        number = printed(label.name) if mixed else label.number
        page, box = layout.page, layout.figures.get(caption)
        if box is None:
            problems.append(Problem("no_figure", page.number, number, "its caption has nothing near it"))
            continue
        bbox = page.as_shown(box)
        rows = [row for block in layout.blocks if not block.label for row in block.rows if box.holds(row)]
        is_picture = not rows and sum(map(box.holds, layout.marks)) == 1
        crop = _crop(page, number, bbox, settings, keep is not None, is_picture)
        if isinstance(crop, Problem):
            problems.append(crop)
            continue
        text = paper.speller.join(row.text for row in caption.rows)
        image = keep(crop) if keep and crop else None
        # Authors cover old labels and private notes, which the PDF still holds.
        words = tidy(" ".join(row.text for row in rows if not crop or shows_ink(crop, box, row)))
        prompt = without_label(text), sections.text_for(caption, context)
        typeset = is_typeset(page, layout.stationery.all_marks(page), box)
        figures.append(Figure(page.number, number, bbox, text, context, words, image, *prompt, typeset))
    problems += never_captioned(citations, [(page, label.name) for page, label in places])
    if not captions:
        problems += uncaptioned_pictures(paper.layouts, paper.template)
    return Extraction(paper.front, paper.pages, figures, problems)


def _crop(
    page: Page, number: str, bbox: BBox, settings: Settings, wanted: bool, is_picture: bool
) -> Image.Image | Problem | None:
    if (count := pixels(bbox, settings.dpi)) > settings.max_pixels:
        detail = f"it has {count:,} pixels, and the limit is {settings.max_pixels:,}: lower the dpi"
        return Problem("too_many_pixels", page.number, number, detail)
    try:
        wanted = wanted or (is_picture and has_stunted_picture(page))
        crop = draw(page, bbox, settings.dpi) if wanted else None
    except PDF_ERRORS as error:
        return Problem("not_drawn", page.number, number, str(error))
    if crop and is_blank(crop):
        return Problem("not_drawn", page.number, number, "it comes out blank: its picture may be damaged")
    return crop
