"""A figure's whole vector form: its form, words, limits and steadiness."""

import json
import pickle
import subprocess
import sys

import pymupdf
import pytest
from PIL import Image

from diagrambank_builder.vector import words
from diagrambank_builder.vector.figure import vectorize
from diagrambank_builder.vector.model import Limits, NoVectorForm
from drawn_pages import BOX, image_stream, page_of, say

DIAGRAM = (
    "10 35 60 30 re S 130 35 60 30 re S 70 50 m 124 50 l S 130 50 m 123 47 l 123 53 l f "
    + say("Encoder", 21, 46)
    + say("Decoder", 141, 46)
)


def pictured(place, more=""):
    pixmap = page_of(DIAGRAM).get_pixmap(dpi=200)
    photo = image_stream(Image.frombytes("RGB", (pixmap.w, pixmap.h), pixmap.samples))
    return page_of(f"q {place} cm /P Do Q {more}", "/XObject<</P {p}>>", {"p": photo})


def test_a_vector_figure_has_its_own_words_and_needs_no_ocr(monkeypatch):
    monkeypatch.delattr(words, "read_lines")
    form = vectorize(page_of(DIAGRAM), BOX, 144, Limits())
    assert (form.form, form.words_source, form.figure_text) == ("vector", "pdf", "Encoder Decoder")
    assert (form.smallest_text, form.graph_coverage, len(form.graph.edges)) == (20, 1, 1)
    assert pickle.loads(pickle.dumps(form)) == form


def test_a_raster_figure_is_its_picture_and_is_read_by_ocr():
    form = vectorize(pictured("200 0 0 100 0 0"), BOX, 144, Limits())
    assert (form.form, form.words_source, form.figure_text) == ("raster", "ocr", "Encoder Decoder")
    assert form.words[0].bbox == pytest.approx((21, 46, 58, 56), abs=4)
    assert form.smallest_text == pytest.approx(20, rel=0.25)
    assert [line[:6] for line in form.svg.splitlines()[1:-1]] == ["<image"]


def test_outlined_text_is_read_by_ocr():
    outlined = pymupdf.open(stream=page_of(DIAGRAM).get_svg_image().encode(), filetype="svg")
    form = vectorize(pymupdf.open(stream=outlined.convert_to_pdf())[0], BOX, 150, Limits())
    assert (form.form, form.words_source, form.figure_text) == ("vector", "ocr", "Encoder Decoder")


@pytest.mark.parametrize("turn", ["1 0 0 1 141 46", "0 1 -1 0 164 33", "0 -1 1 0 156 68"])
def test_one_outlined_label_at_an_arrow_is_read_whichever_way_it_runs(turn):
    boxes = "10 35 60 30 re S 130 25 60 50 re S 70 50 m 124 50 l S 130 50 m 123 47 l 123 53 l f "
    page = page_of(boxes + say("Encoder", 21, 46) + say("The model, from end to end", 10, 85))
    label = page_of(f"q {turn} cm {say('Output', 0, 0)} Q").get_svg_image()
    page.show_pdf_page(page.rect, pymupdf.open(stream=pymupdf.open("svg", label.encode()).convert_to_pdf()))
    form = vectorize(page, BOX, 150, Limits())
    assert {node.label for node in form.graph.nodes} == {"Encoder", "Output"}
    assert (form.words[-1].text, form.words_source) == ("Output", "ocr")


def test_a_mixed_figure_has_each_line_once_and_no_covered_one():
    more = "1 g 90 40 60 35 re f 0 g 5 5 9 9 re S 20 5 9 9 re S 35 5 9 9 re S " + say("Training loop", 10, 80)
    form = vectorize(pictured("140 0 0 70 0 25", more), BOX, 150, Limits())
    assert (form.form, form.figure_text) == ("mixed", "Training loop Encoder")


@pytest.mark.parametrize(
    ("limits", "reason"),
    [
        (Limits(max_paths=2), "too_many_paths"),
        (Limits(max_paths=15), "too_many_paths"),
        (Limits(max_points=5), "too_many_paths"),
        (Limits(max_bytes=300), "too_many_bytes"),
        (Limits(max_seconds=0), "too_slow"),
    ],
)
def test_past_a_limit_there_is_a_reason_to_count(limits, reason):
    with pytest.raises(NoVectorForm) as refusal:
        vectorize(page_of(DIAGRAM), BOX, 150, limits)
    assert pickle.loads(pickle.dumps(refusal.value)).reason == reason


def test_the_form_does_not_depend_on_what_was_drawn_before():
    page, limits = pictured("60 0 0 30 130 2", DIAGRAM), Limits(picture_dpi=150)
    first = vectorize(page, BOX, 150, limits)
    for dpi in (900, 20):
        page.get_pixmap(dpi=dpi)
        assert vectorize(page, BOX, 150, limits) == first


def test_the_records_load_without_pymupdf_or_ocr():
    check = "import sys, diagrambank_builder.vector.model; assert not {'pymupdf', 'cv2'} & {*sys.modules}"
    subprocess.run([sys.executable, "-c", check], check=True)


def test_real_diagrams_are_faithful_clean_and_live(shared, monkeypatch):
    monkeypatch.syspath_prepend(shared / "bench")
    monkeypatch.setattr(words, "read_lines", lambda image: [])
    from score_svg import judge

    folder = shared / "bench" / "papers"
    figures = map(json.loads, (folder / "truth.jsonl").read_text("utf-8").splitlines())
    results = []
    for figure in [figure for figure in figures if figure["type"] == "diagram"][::12]:
        page, box = pymupdf.open(folder / figure["file"])[figure["page"]], figure["bbox"]
        results.append(judge(vectorize(page, box, 150, Limits()).svg, page, pymupdf.Rect(box)))
    live = [word for result in results for word in result["words"]]
    assert sum(result["faithful"] for result in results) >= len(results) - 1
    assert all(result["clean"] for result in results) and sum(live) > 0.97 * len(live)
