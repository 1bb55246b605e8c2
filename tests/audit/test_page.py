import json
import shlex
import shutil
from contextlib import contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from filelock import FileLock
from playwright.sync_api import expect

from audits import TESTER, audit_of, ten_papers
from diagrambank_common.web.loopback import listen
from diagrambank_release.audit.server import open_page
from diagrambank_release.audit.sheets import add_labels
from tabs import running

expect.set_options(timeout=30_000)
HOSTILE = """<img src=x onerror="document.title='run'"><script>document.title='run'</script> {{ 7*7 }}"""


@pytest.fixture
def audit(tmp_path):
    return audit_of(tmp_path, ten_papers(figure_caption=HOSTILE), size=4)[1]


@contextmanager
def served(audit, port=0):
    listener = listen(port)
    assert listener.getsockname()[0] == "127.0.0.1"
    page = open_page(audit, TESTER, listener)
    with running(page.server, listener):
        yield page.url


def press(tab, key, done):
    expect(tab.locator("[data-keys]:enabled").first).to_be_visible()
    tab.keyboard.press(key)
    expect(tab.locator("#count")).to_have_text(f"Tester: {done} of 4 saved")


def saved(audit):
    return list(audit.labels_of(TESTER).labels.items())


def test_keys_label_undo_and_resume(audit, browser):
    ids, tab = [item.figure_id for item in audit.sample.items], browser.new_page()
    with served(audit) as url:
        tab.goto(url)
        press(tab, "1", done=1)
        press(tab, "2", done=2)
        assert saved(audit) == [(ids[0], "diagram"), (ids[1], "plot")]
        press(tab, "Alt+1", done=2)
        press(tab, "u", done=1)
        assert tab.locator("img").get_attribute("src") == "image/1"
        press(tab, "3", done=2)
    with served(audit) as url:
        tab.goto(url)
        press(tab, "Backspace", done=1)
        for done, key in enumerate("451", 2):
            press(tab, key, done)
        expect(tab.locator("#finished")).to_be_visible()
        command = shlex.split(tab.locator("#finished code").text_content())
        assert command == ["diagrambank", "audit", "report", "--audit", str(audit.folder)]
    assert saved(audit) == list(zip(ids, ["diagram", "other", "unsure", "diagram"], strict=True))


def test_a_hostile_caption_is_text_and_nothing_sent_tells_the_verdict(audit, browser):
    tab, responses = browser.new_page(), []
    tab.on("response", lambda response: responses.append(response))
    with served(audit) as url:
        tab.goto(url)
        for done in (1, 2, 3):
            press(tab, "1", done)
        assert (tab.locator("figcaption").text_content(), tab.title()) == (HOSTILE, "DiagramBank audit")
        assert tab.locator("img").count() == 1
        sent = b"".join(f"{r.url} {r.headers}".encode() + r.body() for r in responses if r.ok)
    assert sent.count(b"image/webp") == 4
    for telling in (b"kept", b"dropped", b"head_", b"clip_", b"cascade", b"_fig"):
        assert telling not in sent


def test_a_second_answer_is_asked_about(audit, browser):
    first, second = browser.new_page(), browser.new_page()
    with served(audit) as url:
        for tab in (first, second):
            tab.goto(url)
            expect(tab.locator("#count")).to_contain_text("0 of 4")
        press(first, "1", done=1)
        press(second, "2", done=1)
        expect(second.get_by_role("alert")).to_contain_text("“plot” was not saved")
        assert second.locator("img").get_attribute("src") == "image/0"
        assert [label for _, label in saved(audit)] == ["diagram"]
        press(second, "2", done=1)
        expect(second.locator("img")).to_have_attribute("src", "image/1")
        expect(second.get_by_role("alert")).to_be_hidden()
        press(second, "3", done=2)
        press(first, "u", done=2)
        expect(first.get_by_role("alert")).to_contain_text("Nothing was undone")
    assert [label for _, label in saved(audit)] == ["plot", "photo"]


def test_a_double_click_or_a_bouncing_key_labels_one_figure(audit, browser):
    tab = browser.new_page()
    with served(audit) as url:
        tab.goto(url)
        (plot := tab.locator("[data-label=plot]")).click()
        expect(tab.locator("#count")).to_contain_text("1 of 4")
        expect(plot).to_be_enabled()
        tab.mouse.down(click_count=2)
        tab.mouse.up(click_count=2)
        expect(plot).to_be_enabled()
        # The key strikes again in the instant after the next figure appears.
        tab.evaluate("""new MutationObserver((_, observer) => {
            observer.disconnect();
            setTimeout(() => document.dispatchEvent(new KeyboardEvent("keydown", {key: "1"})));
        }).observe(document.querySelector("#count"), {childList: true})""")
        press(tab, "1", done=2)
        press(tab, "3", done=3)
    assert [label for _, label in saved(audit)] == ["plot", "diagram", "photo"]


def test_a_sample_that_is_drawn_again_gets_no_label_from_the_old_page(audit, browser, tmp_path):
    tab, other = browser.new_page(), audit_of(tmp_path / "other", ten_papers(), size=6)[1]
    with served(audit) as url:
        tab.goto(url)
        press(tab, "1", done=1)
        shutil.rmtree(audit.folder)
        other.folder.rename(audit.folder)
        press(tab, "2", done=1)
        expect(tab.get_by_role("alert")).to_contain_text("drawn again")
        assert not tab.request.get(f"{url}image/0").ok
    assert saved(audit) == []


def test_undo_spares_imported_labels_and_shows_the_figure_that_it_takes_back(audit, browser, tmp_path):
    ids, tab = [item.figure_id for item in audit.sample.items], browser.new_page()
    with audit.editing(TESTER) as labels:
        labels[ids[2]] = "photo"
    (tmp_path / "labels.csv").write_text(f"figure_id,label\n{ids[3]},plot\n")
    add_labels(audit, TESTER, tmp_path / "labels.csv")
    with served(audit) as url:
        tab.goto(url)
        press(tab, "u", done=1)
        assert tab.locator("img").get_attribute("src") == "image/2"
        expect(tab.locator("[data-label=plot]")).to_be_enabled()
        expect(tab.locator("#undo")).to_be_disabled()
    assert saved(audit) == [(ids[3], "plot")]


def test_a_labeller_can_read_a_figure_and_is_told_what_became_of_an_answer(audit, tab):
    ids, images = ([getattr(item, name) for item in audit.sample.items] for name in ("figure_id", "image"))
    (audit.folder / images[0]).unlink()
    (audit.folder / images[2]).write_bytes(b"RIFF, and then nothing")
    with served(audit) as url:
        tab.goto(url)
        tab.sees("#passed-over", images[0])
        whole = tab.until("box('figure img').width")
        tab.press("+", "+")
        tab.until(f"box('figure img').width > 2 * {whole} && $('.pane').scrollLeft > 0")
        tab.click(".zoom button", "2.3×")
        tab.resize(640, 360)  # as a browser's zoom of 200% leaves it
        tab.until(f"2 * box('figure img').width > 1.3 * {whole} && box('figure img').width < 640")
        tab.resize(390, 760)
        tab.until("inSight('figure img') && inSight('footer') && document.body.scrollWidth <= 390")
        tab.click("[data-label=plot]")
        tab.until("$('figure img').src.endsWith('/3')")

        # The page's clock runs fast, so that the test need not wait.
        tab.js(
            "(AbortSignal.timeout = ((real) => () => real(300))(AbortSignal.timeout.bind(AbortSignal)), 0)"
        )
        with FileLock(audit.folder / ".lock"):
            tab.click("[data-label=photo]")
            tab.sees("#trouble", "“photo” may not have been saved: the server has not answered")
        tab.js("(AbortSignal.timeout = () => new AbortController().signal, 0)")
        tab.click("[data-label=photo]")
        tab.sees("#finished", "Every other figure is labelled")
    tab.click("#undo")
    tab.sees("#trouble", "Your undo was not saved: the server has stopped")
    with served(audit, urlsplit(url).port):
        tab.click("#retry")
        tab.sees("#trouble", "was restarted, and has a new address")
    assert saved(audit) == [(ids[1], "plot"), (ids[3], "photo")]


def test_other_sites_other_hosts_and_bad_answers_are_refused(audit):
    with served(audit) as url:
        address = urlsplit(url)
        state, own = f"{address.path}state", {"Origin": f"http://{address.netloc}"}
        rebound = {
            "Host": f"rebound.example:{address.port}",
            "Origin": f"http://rebound.example:{address.port}",
        }

        def status(path, headers, answer=None):
            connection = HTTPConnection("127.0.0.1", address.port)
            connection.request("POST" if answer else "GET", path, answer and json.dumps(answer), headers)
            return connection.getresponse().status

        answer = {"item": 0, "label": "diagram"}
        assert status(state, {"Origin": "http://other.example"}, answer) == 403
        assert status(state, {}, answer) == 403
        for path in (address.path, state, f"{address.path}image/0", f"{address.path}page.js"):
            assert (status(path, {}), status(path, rebound)) == (200, 403)
        assert status(state, rebound, answer) == 403
        for path in ("/", "/state", f"{address.path}sample.json", f"{address.path}../folder.py"):
            assert status(path, {}) == 404
        assert status(state, own, answer | {"label": "cat"}) == 400
        assert status(state, own, answer | {"item": -1}) == status(f"{address.path}image/4", {}) == 404
        assert status(state, own, answer | {"label": "x" * 2000}) == 413
        assert saved(audit) == []
        assert status(state, own, answer) == 200
