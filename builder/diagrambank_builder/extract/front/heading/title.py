"""Find a paper's title among the banners, logos and headings of its first page."""

import re
from collections.abc import Sequence

from diagrambank_builder.extract.front.heading.names import INSTITUTION, letters, read_names
from diagrambank_builder.extract.front.heading.spans import RAISED
from diagrambank_builder.extract.front.venue.catalogue import known_journal
from diagrambank_builder.extract.layout.blocks import is_bold, join_rows
from diagrambank_builder.extract.layout.page_layout import Layout
from diagrambank_builder.extract.pdf.page import Line
from diagrambank_builder.extract.text.words import Speller

Run = list[Line]  # rows in one size, one under another

_BANNER = re.compile(
    r"(?:(?:the|international|european|american|ieee|acm) )*(?:journal (?:of|on|for)|transactions (?:on|of)"
    r"|proceedings of|annals of|university of|universit\w+ (?:de|di|degli)|department of|faculty of)\b.*"
    r"|(?:\S+ ){1,4}(?:journal|university|universität)|technische universität .*|\S*(?:www\.|https?:)\S*"
    r"|(?:(?:original|research|review|regular|short|full|technical|working|white|invited|accepted|author"
    r"|open|doctoral|ph\.?d\.?|master\S*|bachelor\S*) )*(?:article|paper|report|manuscript|thesis"
    r"|dissertation|access|preprint|research|review|letters?|communication)s?(?: no\.?)?[ \d-]*"
    r"|(?:1\.? )?introduction|abstract|article in press"
    r"|(?:an? )?(?:\w+ )?(?:thesis|dissertation) (?:submitted|presented)\b.*|(?-i:[A-Z]+)-?\d{2,}[-/]\S+",
    re.IGNORECASE,
)
_CHAPTER = re.compile(r"(?:chapter|kapitel|chapitre) +(?:\d+|[IVX]+)", re.IGNORECASE)


def find_title(lines: list[Line], first: Layout, body_size: float, stated: str, journal: str) -> Run:
    """The largest run of rows that is no banner.

    `stated` is the title in the file's properties, and `journal` the name in the running heads.
    """
    height = first.page.box.height
    figures = [box for box in first.figures.values() if box.y0 > 0.15 * height]
    rows = [r for r in join_rows(lines) if r.base < 0.55 * height and not any(b.holds(r) for b in figures)]
    rows = [row for row in rows if not _CHAPTER.fullmatch(row.text)]
    runs = [run for run in _runs(rows) if len(run) <= 6 and _is_worded(run)]
    runs = [run for run in runs if not _is_banner(_text(run), journal)] or runs
    largest = max((run[0].size for run in runs), default=0)
    alike = [run for run in runs if run[0].size > 0.97 * largest]
    if not alike:
        return []
    # A manuscript may be set in one size throughout, its running head too.
    title = next(
        (run for run in alike if largest > 1.05 * body_size or run[0].base > 0.07 * height), alike[0]
    )
    wanted = letters(stated)
    if len(stated.split()) > 3 and wanted not in letters(_text(title)):
        agreed = (run for run in runs if run[0].size > max(1.1 * body_size, 0.5 * largest))
        title = next((run for run in agreed if letters(_text(run)) == wanted), title)
    if not wanted or wanted not in letters(_text(title)):
        title = _past_a_logo(title, runs, body_size)
    return title + _subtitle(title, runs, wanted)


def title_text(title: Run, stated: str, speller: Speller) -> str | None:
    """A title that is set in capitals takes its letter case from the file's properties."""
    if not title:
        return None
    texts = [RAISED.sub(_unless_a_note, row.text) for row in title]
    text = speller.join(texts).strip(" *∗†‡⋆✩☆★")
    text = re.sub(r"(?<=[\u3400-\u9fff]) (?=[\u3400-\u9fff])", "", text)
    is_restated = letters(text) == letters(stated) and (
        text.isupper() or title[-1].size < 0.9 * title[0].size
    )
    return (stated if text and is_restated else text) or None


def _runs(rows: list[Line]) -> list[Run]:
    runs: list[Run] = []
    for row in sorted(rows, key=lambda row: (round(row.base), row.x0)):
        run = next((run for run in reversed(runs[-8:]) if _continues(run[-1], row)), None)
        if run:
            run.append(row)
        else:
            runs.append([row])
    return runs


def _continues(last: Line, row: Line) -> bool:
    step = (row.base - last.base) / last.size
    if abs(row.size - last.size) > 0.03 * last.size or step > 2.1:
        return False
    if step < 0.3:
        return row.x0 - last.x1 < 4 * last.size
    return not (
        is_bold(last) and not is_bold(row) and (step > 1.5 or len(read_names(row.text).full_names) > 1)
    )


def _text(run: Run) -> str:
    return " ".join(" ".join(RAISED.sub("", row.text) for row in run).split())


def _is_worded(run: Run) -> bool:
    """An initial or a logo has few letters. A Chinese character counts as two."""
    return sum(1 + (letter > "\u3000") for letter in _text(run) if letter.isalpha()) > 7


def _is_banner(text: str, journal: str) -> bool:
    return bool(_BANNER.fullmatch(text) or known_journal(text)) or letters(text) == letters(journal)


def _past_a_logo(top: Run, runs: Sequence[Run], body_size: float) -> Run:
    """A few words well above a longer heading, with no author between, name a journal or a series."""
    top_words = len(_text(top).split())
    for run in runs[runs.index(top) + 1 :]:
        text, reading = _text(run), read_names(run[0].text)
        is_heading = run[0].size > max(1.25 * body_size, 0.4 * top[0].size) and not INSTITUTION.match(text)
        is_apart = run[0].base - top[-1].base > 1.8 * top[0].size
        is_byline = reading.full_names and "," in text
        if reading.full_names and reading.only_names and len(reading.full_names[0].split()) < 4:
            break
        if is_heading and is_apart and top_words <= 6 and len(text.split()) > top_words and not is_byline:
            return run
    return top


def _subtitle(title: Run, runs: Sequence[Run], stated: str) -> Run:
    """Smaller rows belong to a title after its colon, or if the file's properties have them."""
    last = title[-1]
    for run in runs:
        if 0 < run[0].base - last.base < 2.1 * last.size:
            follows_colon = last.text.endswith((":", "—", "–")) and run[0].size > 0.7 * last.size
            if follows_colon or letters(_text(title + run)) == stated:
                return run
    return []


def _unless_a_note(raised: re.Match[str]) -> str:
    """The 2 of "R²-Net" belongs to a title, and a footnote's mark does not."""
    is_last = not raised.string[raised.end() :].strip() and re.search(
        r"[a-z]{4}$", raised.string[: raised.start()]
    )
    return raised[1] if raised[1].strip().isalnum() and not is_last else ""
