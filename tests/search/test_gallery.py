import http.client
import io
import zipfile
from contextlib import closing, contextmanager

import pytest
from PIL import Image, ImageDraw

from diagrambank import sha256
from diagrambank_common.errors import UserError
from diagrambank_common.web.loopback import listen
from diagrambank_release.maintain.removal import take_down
from diagrambank_search.gallery.server import web_server
from diagrambank_search.searcher import Searcher
from made_up_rows import paper, release_of
from tabs import running, until

HOSTILE = "<img src=x onerror=\"document.title='hacked'\"></script><script>alert(1)</script>"
ROWS, STEPS = 105, ("Seed", "Sprout", "Bloom")
CARDS = "$$('.card').length"


def drawn(shape):
    """The columns of a figure with three boxes in a row."""
    picture, lefts = Image.new("RGB", (600, 200), "white"), (10, 115, 220)
    for left in lefts:
        getattr(ImageDraw.Draw(picture), shape)((2 * left, 70, 2 * left + 140, 130), "orange", "black")
    picture.save(image := io.BytesIO(), "WEBP", lossless=True)
    boxes = "".join(
        f'<rect x="{x}" y="35" width="70" height="30" fill="#ffe0b2" stroke="#e65100"/>'
        f'<text x="{x + 15}" y="54" font-size="11">{label}</text>'
        for x, label in zip(lefts, STEPS, strict=True)
    )
    arrows = "".join(
        f'<path d="M{x} 50h29" stroke="#000"/><path d="M{x + 35} 50l-7 -3v6z"/>' for x in (80, 185)
    )
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 300 100">{boxes}{arrows}</svg>'.encode()
    nodes = [{"id": n, "label": n, "bbox": [x, 35, x + 70, 65]} for x, n in zip(lefts, STEPS, strict=True)]
    nodes += [{"id": n, "label": "", "bbox": [x, 80, x + 9, 89]} for x, n in ((10, "dot"), (40, "spot"))]
    edges = [
        {"source": "dot", "target": "spot", "direction": "forward", "points": [[19, 85], [40, 85]]},
        {"source": "Seed", "target": "Sprout", "direction": "forward", "points": [[80, 50], [115, 50]]},
    ]
    return {
        "image": image.getvalue(),
        "pixels_sha256": sha256(image.getvalue()),
        "width": 600,
        "height": 200,
        "svg": svg,
        "svg_size": len(svg),
        "form": "vector",
        "graph": {"nodes": nodes, "edges": edges},
        "bbox": [0, 0, 300, 100],
        "figure_caption": "Figure 1: how a plant grows. " + "And so on. " * 150,
        "looks": "boxes",  # so that they are near-identical
    }


@contextmanager
def served(searcher):
    with running(web_server(searcher), listener := listen(0)):
        yield listener.getsockname()[1]


@pytest.fixture(scope="module")
def gallery(tmp_path_factory):
    """Its address. Two figures of a paper look alike, a judged one is hostile, and the rest are links."""
    vote = {"judge": "voter_1", "model": HOSTILE, "prompt": "p", "label": "diagram"}
    judged = {"figure_caption": HOSTILE, "figure_context": [HOSTILE], "votes": [vote]}
    texts = {"title": HOSTILE, "authors": [HOSTILE], "venue": HOSTILE, "source_url": "javascript:alert(1)"}
    papers = [
        paper("plant", drawn("rectangle"), drawn("ellipse"), year=2031, venue="Botany"),
        paper('evil/../"&id=', judged, year=2030, **texts),
        paper("many", *[{}] * (ROWS - 3), year=2001, license=None),
    ]
    with served(Searcher(release_of(tmp_path_factory.mktemp("gallery") / "bank", papers).folder)) as port:
        yield f"http://127.0.0.1:{port}/"


def downloaded(tab, name):
    return until(lambda: (tab.js("1") and tab.downloads / name).read_bytes(), name)


def test_a_figure_is_seen_taken_away_and_drawn_from(gallery, tab):
    tab.resize(390, 760)
    tab.goto(f"{gallery}?q=how+a+plant+grows&venue=Botany")
    tab.sees("#status", "2 of 2 diagrams, best first")
    assert tab.js("box('.keep').top >= box('.frame').bottom && document.body.scrollWidth <= 390")
    tab.js("$('[data-id=plant_fig1] .face').focus()")
    tab.press("Enter")
    tab.until("$('#viewer img').src.includes('to=svg') && inSight('#viewer img') && inSight('#close')")
    tab.resize(900, 1100)
    tab.until("box('#viewer img').width > 800")
    tab.press("+", "g")
    tab.sees("section.graph", "1 more between nodes that have no label")
    assert tab.js("$('section.graph li').textContent") == "Seed → Sprout"
    width = tab.js("box('#viewer img').width")
    assert width > 1200 and tab.js("box('svg.graph rect').width") == pytest.approx(70 / 300 * width, abs=9)
    tab.click("[aria-label='Copy BibTeX']")
    tab.sees("#detail button", "Copied")
    tab.click("#detail button", "draw.io")
    assert b"Sprout" in downloaded(tab, "plant_fig1.drawio")

    tab.click("#detail button", "Draw mine like this")
    first = tab.until("$('#drawn img').src")
    tab.js("($('#source').value = 'flowchart LR; a[Mine] --> ', $('#source').oninput())")
    tab.sees("#draw-trouble", "cannot be drawn")
    tab.press("b")
    tab.until(f"$('#draw-trouble').hidden && $('#drawn img').src !== {first!r}")
    tab.sees("#drawn-credit", "In the style of plant_fig1")
    tab.click("#draw button", "SVG")
    mine = downloaded(tab, "diagram.svg")
    assert b"Mine" in mine and b"Sprout" not in mine
    tab.press("Escape", "b")

    tab.reload()
    tab.sees("#detail figcaption", "how a plant grows")
    tab.back()
    tab.until("!$('#detail').open && !location.search.includes('figure')")
    tab.click("#open-basket")
    tab.click("#export")
    assert (
        "On plant"
        in zipfile.ZipFile(io.BytesIO(downloaded(tab, "diagrams.zip"))).read("CREDITS.txt").decode()
    )


def test_browsing_reaches_every_figure_and_back_finds_the_place(gallery, tab):
    tab.goto(f"{gallery}?figure=plant_fig2")
    tab.sees("#status", f"48 of {ROWS} diagrams, newest first")
    tab.click("#next")
    for part in ("h2", "figcaption", "blockquote", "dl"):
        tab.sees(f"#detail {part}", HOSTILE)
    assert tab.js("document.title === 'DiagramBank' && !$('a[href^=javascript]')")
    tab.press("Escape")
    tab.until("document.activeElement === $$('.face')[2]")

    tab.js("$$('.face')[47].click()")
    tab.sees("#absent", "holds no image")
    tab.press("ArrowRight")
    tab.until("location.search.endsWith($$('.card')[48].dataset.id)")
    tab.click("#close")
    tab.until("!$('#detail').open && document.activeElement === $$('.face')[48]")
    tab.click(".card:nth-child(71) .face")
    top = tab.until("$('#detail').open && scrollY")
    tab.click("#detail button", "More like this")
    tab.sees("#status", "best first")
    tab.back()
    # Firefox may round the place to the next pixel.
    tab.until(f"Math.abs(scrollY - {top}) < 2 && document.activeElement === $$('.face')[70]")
    tab.js("scrollTo(0, 1e6)")
    tab.sees("#status", f"{ROWS} of {ROWS} diagrams")
    assert len(set(tab.js("$$('.card').map((card) => card.dataset.id)"))) == ROWS


def test_pictures_and_filters(gallery, tab, tmp_path):
    (tmp_path / "paper.pdf").write_bytes(b"%PDF-1.7")
    (tmp_path / "ovals.webp").write_bytes(drawn("ellipse")["image"])
    ovals_first = "$('.card').dataset.id === 'plant_fig2' && $('#grid').ariaBusy === 'false'"
    tab.goto(gallery)
    tab.until(CARDS)
    tab.give_file("#upload", tmp_path / "paper.pdf")
    tab.sees("#trouble", "cannot be read as an image")
    tab.js("($('#query').value = 'banana brea', $('#query').focus())")
    tab.press("d")
    tab.sees("#note", "Nothing in this release fits")
    assert tab.js("$('#trouble').hidden")

    tab.give_file("#upload", tmp_path / "ovals.webp")
    tab.until(f"{ovals_first} && $('#query').value === '' && $('#like img').naturalWidth")
    tab.choose("[name=venue]", "Botany")
    tab.sees("#status", "2 of 2 diagrams")
    assert tab.js("$$('[name=year] option').map((option) => option.text)")[1:] == [
        "2031 (2)",
        "2030 (0)",
        "2001 (0)",
    ]
    tab.click("#reset")
    tab.until(f"{CARDS} === 48 && {ovals_first}")
    tab.js("$('.face').focus()")
    tab.press("m")
    tab.sees("#like", "Like this figure")
    tab.back()
    tab.sees("#like", "Like your picture")
    tab.until(ovals_first)

    tab.goto(f"{gallery}?picture=forgotten&venue=Botany&year=2001")
    tab.sees("#trouble", "choose it again")
    tab.sees("#empty", "No diagram passes these filters")


def status(port, path, body=None, **headers):
    with closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        connection.request("POST" if body else "GET", path, body, headers)
        return connection.getresponse().status


def test_only_its_own_pages_are_answered(bank, animals):
    with served(bank(*animals)) as port:
        image = "/api/image?id=heron_fig1"
        assert status(port, image) == status(port, image, Host=f"localhost:{port}") == 200
        assert status(port, "/", Sec_Fetch_Site="cross-site", Sec_Fetch_Dest="document") == 200
        for headers in [
            {"Host": f"rebound.example:{port}"},
            {"Host": "localhost.example"},
            {"Origin": "http://other.example"},
            {"Origin": "http://127.0.0.1"},
            {"Sec_Fetch_Site": "cross-site"},
            {"Sec_Fetch_Site": "same-site", "Sec_Fetch_Dest": "document"},
        ]:
            assert status(port, image, **headers) == 403
        assert status(port, "/../server.py") == status(port, "/api/image?id=lynx_fig1") == 404
        for path in ("/api/search?k=-1", "/api/search?venue=none", "/api/figure", "/api/export"):
            assert status(port, path) == 400
        assert status(port, "/api/convert?id=lynx_fig1&to=svg") == 400
        assert status(port, "/api/picture", b"x" * ((32 << 20) + 1)) == 413
        with pytest.raises(UserError, match="choose another --port"):
            listen(port)


def test_every_format_is_given_and_a_graph_is_never_a_path(gallery, tmp_path):
    port = int(gallery.strip("/").rpartition(":")[2])
    for to in ("svg", "pdf", "png", "drawio", "pptx", "mermaid", "dot", "json", "gif"):
        expected = 400 if to == "gif" else 200
        assert status(port, f"/api/convert?id=plant_fig1&to={to}") == expected
        assert status(port, f"/api/draw?like=plant_fig1&to={to}", b"flowchart LR; a --> b") == expected
    (tmp_path / "own.mmd").write_text("flowchart LR; a --> b")
    assert status(port, "/api/preview?like=plant_fig1", bytes(tmp_path / "own.mmd")) == 400


def test_a_takedown_reaches_a_running_gallery(bank, animals):
    searcher = bank(*animals)
    with served(searcher) as port:
        assert status(port, "/api/thumbnail?id=heron_fig1") == 200
        take_down(searcher.folder, "heron", "asked", "images")
        assert status(port, "/api/thumbnail?id=heron_fig1") == status(port, "/api/image?id=heron_fig1") == 404
