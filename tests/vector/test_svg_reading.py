"""Other people's SVGs are read as a viewer shows them, and bad ones are refused."""

import base64
import contextlib
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from diagrambank_graphs.svg.parsing import document
from diagrambank_graphs.svg.read import BadSvg, from_svg
from diagrambank_graphs.svg.write import to_svg
from drawn_pages import difference, rendered, texts


def svg(body, before=""):
    spaces = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
    return f'{before}<svg {spaces} width="100mm" height="50mm" viewBox="0 0 200 100">{body}</svg>'


def ramp():
    png = io.BytesIO()
    Image.linear_gradient("L").save(png, "png")
    return "data:image/png;base64," + base64.b64encode(png.getvalue()).decode()


BODIES = {
    "transforms": '<g transform="translate(90,10) rotate(30) skewX(10)">'
    '<rect width="60" height="40" rx="9"/></g>',
    "arcs": '<path d="m20 50a30 20 20 1160 0q20-40 40 0t40 0" fill="none" stroke="teal" stroke-width="6"/>',
    "css": "<style>g>.a{fill:red}#b{fill:hsl(200,90%,40%)!important}circle{opacity:.5}</style>"
    '<g><circle class="a" cx="50" cy="50" r="30" fill="blue"/><rect id="b" x="50%" width="40" height="4em" '
    'style="fill:lime"/></g><rect width="200" height="100" display="none"/>',
    "use": '<defs><symbol id="s" viewBox="0 0 2 2"><path d="M0 0h2L1 2z" fill="currentColor"/></symbol>'
    '<circle id="c" r="20"/></defs><use xlink:href="#s" x="20" width="60" height="90" color="red"/>'
    '<use href="#c" x="140" y="50" fill="green"/>',
    "markers": '<marker id="m" viewBox="0 0 10 10" refX="8" refY="5" markerWidth="5" markerHeight="5" '
    'orient="auto-start-reverse"><path d="M0 0L10 5 0 10z" fill="context-stroke"/></marker>'
    '<polyline points="30,20 90,80 170,30" style="fill:none;stroke:red;stroke-width:4;marker:url(#m)"/>',
    "gradient": '<linearGradient id="a"><stop stop-color="red"/><stop offset="100%" style="stop-color:blue"/>'
    "</linearGradient>"
    '<linearGradient id="b" href="#a" y2="1"/><rect width="190" height="60" fill="url(#b)"/>',
    "clip": '<clipPath id="c"><circle cx="100" cy="50" r="40"/></clipPath>'
    '<path d="M0 0L200 30 100 100z" clip-path="url(#c)"/>',
    "mask": '<mask id="m"><rect width="200" height="100" fill="#fff"/><circle cx="70" cy="50" r="30"/></mask>'
    '<rect x="20" y="10" width="160" height="80" fill="navy" mask="url(#m)"/>',
    "picture": f'<image transform="scale(1 -1)" x="20" y="-90" width="150" height="80" href="{ramp()}"/>',
}


@pytest.mark.parametrize("body", BODIES)
def test_it_is_read_as_a_viewer_shows_it(body):
    true = rendered(svg(BODIES[body]), 400)
    assert difference(true, Image.new("RGB", true.size, "white")) > 0.02
    assert difference(true, rendered(to_svg(from_svg(svg(BODIES[body]))), 400)) < 0.003


def test_a_plot_from_matplotlib():
    from matplotlib.figure import Figure

    figure, out = Figure((3, 2)), io.StringIO()
    figure.subplots().plot([0, 1, 2], [1, 3, 2], "o--")
    figure.savefig(out, format="svg")
    drawing = from_svg(out.getvalue())
    assert (drawing.width, drawing.height) == (216, 144)
    assert difference(rendered(out.getvalue(), 576), rendered(to_svg(drawing), 576)) < 0.003


def test_text_is_set_in_lines_about_its_anchor():
    body = """<text style="font:bold 10px Times,serif" text-anchor="middle">
        <tspan x="100" y="40">Text <tspan font-style="italic">encoder</tspan></tspan>
        <tspan x="100" dy="1.2em">frozen</tspan></text>"""
    drawing = from_svg(svg(body))
    assert texts(drawing) == ["Text encoder", "frozen"]
    for line in drawing.elements:
        assert (line.bbox[0] + line.bbox[2]) / 2 == pytest.approx(drawing.width / 2, abs=2)
        assert (line.family, line.bold) == ("serif", True)


def test_a_label_from_drawio_is_read_from_its_html_and_not_its_shortened_copy():
    frame = "align-items: unsafe center; width: 60px; padding-top: 50px; margin-left: 70px"
    body = f"""<switch><foreignObject width="100%" height="100%">
        <div xmlns="http://www.w3.org/1999/xhtml" style="{frame}">
        <div style="font-size: 12px; color: light-dark(#ff0000, #fff)">A rather long <b>label</b></div></div>
        </foreignObject><text x="100" y="54">A rather...</text></switch>"""
    drawing = from_svg(svg(body))
    assert texts(drawing) == ["A rather", "long label"]
    assert drawing.elements[0].fill == "#ff0000"
    assert drawing.elements[0].bbox[1] + drawing.elements[1].bbox[3] == pytest.approx(drawing.height, abs=4)


def test_scripts_and_links_are_left_behind():
    body = '<script>go()</script><a href="page.html"><rect width="9" height="9" onclick="go()"/></a>'
    assert to_svg(from_svg(svg(body))).splitlines()[1:-1] == [
        '<rect x="0" y="0" width="12.8" height="12.8"/>'
    ]


def test_a_files_own_entities_are_read_but_no_other_file_is(tmp_path):
    (note := tmp_path / "note.txt").write_text("private")
    body = '<text y="20">&e;</text>'
    assert texts(from_svg(svg(body, '<!DOCTYPE svg [<!ENTITY e "own">]>'))) == ["own"]
    with pytest.raises(BadSvg, match="not well-formed") as refusal:
        from_svg(svg(body, f'<!DOCTYPE svg [<!ENTITY e SYSTEM "{note.as_uri()}">]>'))
    assert "private" not in str(refusal.value)


ENTITIES = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
COPIES = "".join(f'<g id="g{n + 1}">' + f'<use href="#g{n}"/>' * 10 + "</g>" for n in range(9))
BAD = {
    "not well-formed": svg("<text>&e9;</text>", f'<!DOCTYPE svg [<!ENTITY e0 "many">{ENTITIES}]>'),
    "over 2,000 elements": svg(f'<g id="g0"/>{COPIES}'),
    "refer to themselves": svg('<g id="g"><use href="#g"/></g>'),
    "nest over 100": svg("<g>" * 150 + "</g>" * 150),
    "embed the picture": svg('<image href="photo.png" width="9" height="9"/>'),
    "embed that part": svg('<use href="other.svg#a"/>'),
    "not an SVG": "<html/>",
    "width and height": '<svg width="1e9" height="5"/>',
    "cannot be read": svg('<image href="data:image/png;base64,AAAA"/>'),
}


@pytest.mark.parametrize("cause", BAD)
def test_a_bad_svg_is_refused_with_its_cause(cause, monkeypatch):
    monkeypatch.setitem(document.LIMITS, "elements", 2000)
    with pytest.raises(BadSvg, match=cause):
        from_svg(BAD[cause])


@given(st.sampled_from([body for name, body in BODIES.items() if name != "picture"]), st.data())
@settings(max_examples=150)
def test_a_damaged_value_is_read_or_refused(body, data):
    parts = body.split('"')
    junk = [
        "",
        "0",
        "-5",
        "1e999",
        "1e-320",
        "none",
        "url(#m)",
        "M",
        "M0 0A0 0",
        "1 2 3",
        "scale(0)",
        "50%",
        "z1",
    ]
    parts[data.draw(st.sampled_from(range(1, len(parts), 2)))] = data.draw(st.sampled_from(junk))
    with contextlib.suppress(BadSvg):
        written = to_svg(from_svg(svg('"'.join(parts))))
        assert "nan" not in written and "inf" not in written
