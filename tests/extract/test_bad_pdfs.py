import random

import pymupdf
import pytest

from diagrambank_builder.extract.model import Extraction, Settings, Skip
from diagrambank_builder.extract.paper import extract_pdf
from diagrambank_builder.extract.pdf.render import encode


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda data: b"", "empty"),
        (lambda data: b"<!DOCTYPE html><html>Please sign in</html>", "not_a_pdf"),
        (lambda data: data[: len(data) * 2 // 3], "corrupt"),
        (lambda data: b"%PDF-1.7\nnothing more\n%%EOF", "corrupt"),
    ],
)
def test_spoilt_files(paper, spoil, reason):
    paper.simple()
    paper.path.write_bytes(spoil(paper.save().read_bytes()))
    assert extract_pdf(paper.path, Settings(), None).reason == reason


def test_missing_file(tmp_path):
    assert extract_pdf(tmp_path / "gone.pdf", Settings(), None).reason == "unreadable"


def test_only_a_password_to_open_stops_us(paper):
    paper.simple()
    lock = {"encryption": pymupdf.PDF_ENCRYPT_AES_256, "owner_pw": "owner"}
    assert extract_pdf(paper.save(**lock, user_pw="reader"), Settings(), None).reason == "encrypted"
    assert len(extract_pdf(paper.save(**lock), Settings(), None).figures) == 1


def test_blank_pages(paper):
    paper.sheet()
    assert paper.extract().reason == "empty"


@pytest.mark.parametrize("ocr", ["", "a tick label, and no caption"])
def test_scan(paper, ocr):
    picture = paper.simple().page.get_pixmap()
    paper.document = pymupdf.open()
    page = paper.sheet().page
    page.insert_image(page.rect, pixmap=picture)
    page.insert_text((150, 200), ocr, render_mode=3)
    assert paper.extract().reason == "scanned"


def test_limits(paper):
    paper.simple("Figure 1: One.")
    paper.sheet().figure((150, 100, 250, 150), "Figure 2: Two.")
    assert paper.extract(max_bytes=1000).reason == "too_large"
    assert paper.extract(max_pages=1).reason == "too_many_pages"
    result = paper.extract(max_pixels=50_000)
    assert [figure.figure_number for figure in result.figures] == ["2"]
    assert [(problem.reason, problem.figure_number) for problem in result.problems] == [
        ("too_many_pixels", "1")
    ]


@pytest.mark.parametrize("bad", [{"dpi": 0}, {"dpi": 5000}, {"max_pages": 0}, {"max_seconds": float("nan")}])
def test_settings_are_checked(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        Settings(**bad)


def test_caption_with_nothing_near_it(paper):
    paper.simple()
    sheet = paper.sheet()
    sheet.prose(90, 300)
    sheet.line(250, 330, "Figure 2: To be drawn.")
    sheet.prose(360, 700)
    result = paper.extract()
    assert len(result.figures) == 1
    assert [(p.reason, p.page, p.figure_number) for p in result.problems] == [("no_figure", 2, "2")]


def test_bad_page_costs_only_itself(paper):
    paper.simple("Figure 1: One.")
    broken = paper.simple("Figure 2: Two.").page.xref
    paper.document.update_object(broken, f"<</Type/Pages/Count 1/Kids[{broken} 0 R]>>")
    result = paper.extract()
    assert [figure.figure_number for figure in result.figures] == ["1"]
    assert [(problem.reason, problem.page) for problem in result.problems] == [("bad_page", 2)]


def test_a_crop_beyond_what_can_be_drawn_costs_only_itself(paper):
    paper.simple("Figure 1: One.")
    far = paper.simple("Figure 2: Two.").page.xref
    paper.document.xref_set_key(far, "MediaBox", "[0 0 612 10000000]")
    result = paper.extract(keep=encode)
    assert [figure.figure_number for figure in result.figures] == ["1"]
    assert [(problem.reason, problem.page) for problem in result.problems] == [("not_drawn", 2)]


def test_damage_never_raises(paper):
    paper.simple(text="See Figure 1 for the model.")
    paper.document.subset_fonts()
    whole, chance = paper.save(garbage=3, expand=255).read_bytes(), random.Random(0)
    outcomes = set()
    for _ in range(60):
        data = bytearray(whole)
        for _ in range(chance.choice([5, 50, 2000])):
            data[chance.randrange(len(data))] = chance.choice(b"09 -/<[(e\xff")
        paper.path.write_bytes(data)
        outcomes.add(type(extract_pdf(paper.path, Settings(), lambda image: image.size)))
    assert outcomes == {Extraction, Skip}
