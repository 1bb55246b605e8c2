"""A tiny typesetter, so that tests can make papers whose figures are in known places."""

import functools
import itertools

import pymupdf
import pytest

from diagrambank_builder.extract.model import Settings
from diagrambank_builder.extract.paper import extract_pdf

LEFT, RIGHT = 72, 540
WORDS = "we train the network on a large corpus and then measure how well it does on tasks that it never saw"
FONTS = {name: pymupdf.Font(name) for name in ("tiro", "tibo", "tiit", "helv", "cour", "cjk")}


@functools.cache
def width_of(word, font):
    return FONTS[font].text_length(word, 1)


def filler(words):
    return " ".join(itertools.islice(itertools.cycle(WORDS.split()), words)).capitalize() + "."


def near(*box):
    return pytest.approx(box, abs=4)


class Sheet:
    def __init__(self, document, width=612, height=792):
        self.document = document
        self.number = document.new_page(width=width, height=height).number

    @property
    def page(self):
        return self.document[self.number]

    def line(self, x, y, *runs, size=10, font="tiro"):
        """One line on the baseline `y`. A run is text, or (text, font, size, rise)."""
        writer = pymupdf.TextWriter(self.page.rect)
        for run in runs:
            text, face, points, rise = (run, font, size, 0) if isinstance(run, str) else run
            x = writer.append((x, y - rise), text, FONTS[face], points)[1].x
        writer.write_text(self.page)

    def text(self, y, text, left=LEFT, right=RIGHT, size=10, font="tiro"):
        """A justified paragraph whose first baseline is `y`. Returns the next baseline."""
        face, rows = FONTS[font], [[]]
        for word in text.split():
            if size * sum(width_of(f"{w} ", font) for w in [*rows[-1], word]) > right - left:
                rows.append([])
            rows[-1].append(word)
        writer = pymupdf.TextWriter(self.page.rect)
        for row in rows:
            slack = right - left - size * sum(width_of(word, font) for word in row)
            space, x = size / 4 if row is rows[-1] else slack / max(1, len(row) - 1), left
            for word in row:
                x = writer.append((x, y), word, face, size)[1].x + space
            y += 1.2 * size
        writer.write_text(self.page)
        return y

    def prose(self, top, bottom, left=LEFT, right=RIGHT):
        """Filler that takes up about the space from `top` to `bottom`."""
        return self.text(top, filler(int((bottom - top) / 12 * (right - left) / 21)), left, right)

    def picture(self, box, words="encoder", colour=(0.2, 0.4, 0.9)):
        x0, y0, x1, y1 = box
        middle = (x0 + x1) / 2
        self.page.draw_oval((x0, y0, middle - 4, y1), color=None, fill=colour)
        self.page.draw_rect((middle + 4, y0, x1, y1), color=None, fill=(0.9, 0.6, 0.2))
        self.line(middle + 8, (y0 + y1) / 2, words, size=7, font="helv")
        return box

    def figure(self, box, caption, words="encoder"):
        self.picture(box, words)
        self.text(box[3] + 18, caption, box[0], box[2], size=9)
        return box

    def rule(self, y, left=LEFT, right=RIGHT):
        self.page.draw_line((left, y), (right, y), width=0.5)

    def table(self, top, left=150, right=460):
        """Three rows between rules, 50 points high."""
        for y in (top, top + 18, top + 50):
            self.rule(y, left, right)
        for y, column in itertools.product((top + 12, top + 31, top + 44), range(3)):
            self.line(left + 6 + column * (right - left) / 3, y, f"cell {column}", size=9)


class Paper:
    def __init__(self, path):
        self.path, self.document = path, pymupdf.open()

    def sheet(self, **size):
        return Sheet(self.document, **size)

    def simple(self, caption="Figure 1: The model.", text=""):
        """A page with a figure at the top, and `text` as its first paragraph."""
        sheet = self.sheet()
        sheet.figure((150, 100, 460, 220), caption)
        sheet.prose(sheet.text(300, text) + 12, 700)
        return sheet

    def save(self, **options):
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.document.save(self.path, **options)
        return self.path

    def extract(self, keep=None, **settings):
        return extract_pdf(self.save(), Settings(**settings), keep)

    def boxes(self):
        return {figure.figure_number: figure.bbox for figure in self.extract().figures}
