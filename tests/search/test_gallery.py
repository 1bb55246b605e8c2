import http.client
import threading
import zipfile
from contextlib import closing, contextmanager

import pytest
from playwright.sync_api import expect

from diagrambank_common.errors import UserError
from diagrambank_common.web.loopback import listen
from diagrambank_release.maintain.removal import take_down
from diagrambank_search.gallery.server import web_server
from diagrambank_search.index.filters import Filters
from made_up_rows import paper

HOSTILE = "<img src=x onerror=\"document.title='hacked'\"></script><script>alert(1)</script>"
expect.set_options(timeout=30_000)


@contextmanager
def served(searcher):
    server, listener = web_server(searcher), listen(0)
    thread = threading.Thread(target=server.run, args=[[listener]])
    thread.start()
    try:
        yield listener.getsockname()[1]
    finally:
        server.should_exit = True
        thread.join()


@contextmanager
def visiting(browser, searcher):
    """A page that must raise no error, break no policy and ask no other host for anything."""
    with (
        served(searcher) as port,
        browser.new_context(permissions=["clipboard-read", "clipboard-write"]) as context,
    ):
        page, faults, address = context.new_page(), [], f"http://127.0.0.1:{port}/"
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: "Policy" in message.text and faults.append(message.text))
        page.on("request", lambda request: address in request.url or faults.append(request.url))
        page.goto(address)
        expect(page.locator("#status")).to_contain_text("newest first")
        yield page
        assert not faults


def test_search_inspect_and_export_by_keyboard(browser, sample):
    with visiting(browser, sample) as page:
        keys, first = page.keyboard, page.locator(".card").first
        keys.type("encoder and decoder with memory")
        keys.press("Enter")
        expect(first.locator(".face")).to_be_focused()
        expect(first).to_contain_text("Gated Memory")
        expect(first.locator("img")).not_to_have_js_property("naturalWidth", 0)
        figure = sample.details(first.get_attribute("data-id"))

        keys.press("Enter")
        expect(page.locator("#detail figcaption")).to_have_text(figure["figure_caption"])
        expect(page.locator("#detail blockquote").first).to_have_text(figure["figure_context"][0])
        page.get_by_label("Copy BibTeX").press("Enter")
        expect(page.get_by_label("Copy BibTeX")).to_have_text("Copied")
        assert page.evaluate("navigator.clipboard.readText()") == figure["bibtex"]

        keys.press("b")
        keys.press("m")
        expect(page.locator("#like")).to_be_visible()
        expect(page.locator(".card")).to_have_count(len(sample.index) - 1)
        page.go_back()
        page.reload()
        expect(page.locator("#query")).to_have_value("encoder and decoder with memory")
        expect(first.locator(".keep")).to_have_text("✓ In basket")

        page.locator("#open-basket").press("Enter")
        with page.expect_download() as download:
            page.locator("#export").press("Enter")
        archive = zipfile.ZipFile(download.value.path())
        assert archive.read(archive.namelist()[0]).startswith(b"\x89PNG")
        assert figure["credit"] in archive.read("CREDITS.txt").decode()
        assert figure["bibtex"].strip() in archive.read("references.bib").decode()
        keys.press("Escape")

        page.fill("#query", "")
        last = sample.browse(Filters(with_image=True))[-1].figure_id
        page.set_input_files(
            "#upload", {"name": "a.webp", "mimeType": "image/webp", "buffer": sample.index.image(last)}
        )
        expect(first).to_have_attribute("data-id", last)
        page.set_input_files("#upload", {"name": "a.png", "mimeType": "image/png", "buffer": b"no picture"})
        expect(page.locator("#empty")).to_contain_text("cannot be read as an image")


def test_hostile_text_stays_text_and_filters_and_paging_work(browser, bank, animals):
    vote = {"judge": "voter_1", "model": HOSTILE, "prompt": "p", "label": "diagram"}
    figure = {"figure_caption": HOSTILE, "figure_context": [HOSTILE], "votes": [vote]}
    texts = {"title": HOSTILE, "authors": [HOSTILE], "venue": HOSTILE, "source_url": "javascript:alert(1)"}
    papers = [
        paper('evil/../"&id=', figure, year=2030, **texts),
        paper("many", *[{}] * 60, year=2001),
        *animals,
    ]
    with visiting(browser, bank(*papers)) as page:
        expect(page.locator(".card")).to_have_count(48)
        page.locator(".face").first.click()
        for part in ("h2", "figcaption", "blockquote"):
            expect(page.locator(f"#detail {part}")).to_have_text(HOSTILE)
        expect(page.locator("#detail dl")).to_contain_text(f"Vote of {HOSTILE}")
        expect(page.locator("#detail img")).to_have_js_property("naturalWidth", 12)
        assert page.title() == "DiagramBank" and not page.locator("a[href^=javascript]").count()
        page.keyboard.press("ArrowRight")
        expect(page.locator("#detail")).to_contain_text("holds no image")
        page.keyboard.press("Escape")
        expect(page.locator(".face").nth(1)).to_be_focused()

        page.locator(".card").last.scroll_into_view_if_needed()
        expect(page.locator(".card")).to_have_count(64)
        page.get_by_label("Venue").select_option(HOSTILE)
        expect(page.locator(".card")).to_have_count(1)
        page.get_by_label("Year").select_option("2022")
        expect(page.locator("#empty")).to_contain_text("No diagram passes these filters")
        page.click("#reset")
        expect(page.locator("#empty")).to_be_hidden()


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
        assert status(port, "/api/search", b"x" * ((32 << 20) + 1)) == 413
        with pytest.raises(UserError, match="choose another --port"):
            listen(port)


def test_a_takedown_reaches_a_running_gallery(bank, animals):
    searcher = bank(*animals)
    with served(searcher) as port:
        assert status(port, "/api/thumbnail?id=heron_fig1") == 200
        take_down(searcher.folder, "heron", "asked", "images")
        assert status(port, "/api/thumbnail?id=heron_fig1") == status(port, "/api/image?id=heron_fig1") == 404
