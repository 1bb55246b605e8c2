"""Every request here goes to the test's own server, and no name is looked up outside."""

import hashlib
import socket
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from types import SimpleNamespace

import pytest

from diagrambank_builder.hydrate.links import PRIVATE_HOSTS, fetch_pdf
from diagrambank_common.web.addresses import is_public
from fake_notes import made_up_pdf
from fake_openreview import flipped
from loopback_server import served

PDF = made_up_pdf("released")


@pytest.fixture
def site(monkeypatch):
    """`names` says whether each look-up of a name finds this server. Other names are unknown."""
    site, resolve = SimpleNamespace(asked=[], bodies=[], moved={}, names={}), socket.getaddrinfo

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            site.asked.append(self.path)
            site.cookie = self.headers["Cookie"]
            self.send_response(302 if self.path in site.moved else 200)
            self.send_header("Location", site.moved.get(self.path, ""))
            self.send_header("Set-Cookie", "visit=1")
            self.end_headers()
            self.wfile.write(site.bodies.pop(0) if site.bodies else PDF)

        def log_message(self, *args):
            pass

    def look_up(host, *args, **options):
        if host == "127.0.0.1" or next(site.names.get(host, iter([])), False):
            return resolve("127.0.0.1", *args, **options)
        raise socket.gaierror

    with served(Handler) as site.url:
        site.port = site.url.rpartition(":")[2]
        monkeypatch.setattr(socket, "getaddrinfo", look_up)
        monkeypatch.setenv("no_proxy", "*")
        monkeypatch.delenv(PRIVATE_HOSTS, raising=False)
        yield site


def fetched(link, sha256=None):
    outcome = fetch_pdf(link, Path("got.pdf"), Path(), sha256)
    return outcome.read_bytes() if isinstance(outcome, Path) else outcome.detail


@pytest.mark.parametrize("scheme", ["http", "https"])
@pytest.mark.parametrize("look_ups", [[True], [False, True]], ids=["at once", "only when connecting"])
def test_a_name_that_resolves_to_this_machine_is_refused(site, scheme, look_ups):
    site.names["papers.test"] = iter(look_ups)
    assert "inside this network" in fetched(f"{scheme}://papers.test:{site.port}/a.pdf")
    assert not site.asked


def test_a_trusted_host_cannot_redirect_to_another_inside(site, monkeypatch):
    monkeypatch.setenv(PRIVATE_HOSTS, "other.test, Lab.test")
    site.names["lab.test"], site.moved["/moved"] = iter([True] * 2), f"{site.url}/secret.pdf"
    assert "leads to 127.0.0.1" in fetched(f"http://lab.test:{site.port}/moved")
    assert fetched(f"http://lab.test:{site.port}/a.pdf") == PDF
    assert site.asked == ["/moved", "/a.pdf"]


def test_a_cookie_is_carried_over_a_redirect(site, monkeypatch):
    monkeypatch.setenv(PRIVATE_HOSTS, "127.0.0.1")
    site.moved["/moved"] = "/a.pdf"
    assert fetched(f"{site.url}/moved") == PDF and site.cookie == "visit=1"


def test_a_proxy_inside_is_used_but_never_asked_for_what_is_inside(site, monkeypatch):
    monkeypatch.setenv("http_proxy", site.url)
    monkeypatch.setenv("no_proxy", "nothing.test")
    site.moved["http://papers.test/moved"] = f"{site.url}/secret.pdf"
    assert fetched("http://papers.test/a.pdf") == PDF
    for link in ("http://papers.test/moved", f"http://localhost:{site.port}/secret.pdf"):
        assert "inside this network" in fetched(link)
    assert site.asked == ["http://papers.test/a.pdf", "http://papers.test/moved"]


def test_addresses_are_judged_in_every_spelling():
    """As text alone."""
    inside = "10.1.2.3 169.254.0.7 100.64.0.1 224.0.0.9 ::1 fe80::1 fd00::1 fec0::1 ::10.1.2.3"
    disguised = "::ffff:100.64.0.1 64:ff9b::10.1.2.3 2002:a01:203::"
    assert not any(map(is_public, f"{inside} {disguised}".split()))
    assert all(map(is_public, ["11.1.2.3", "64:ff9b::11.1.2.3", "2600::1"]))


@pytest.mark.parametrize(
    "bodies",
    [[PDF], [flipped(PDF), PDF], [made_up_pdf("revised")] * 2],
    ids=["whole", "damaged", "revised"],
)
def test_a_pdf_without_the_released_hash_is_fetched_again(site, monkeypatch, bodies):
    monkeypatch.setenv(PRIVATE_HOSTS, "127.0.0.1")
    site.bodies = list(bodies)
    assert fetched(f"{site.url}/a.pdf", hashlib.sha256(PDF).hexdigest()) == bodies[-1]
    assert len(site.asked) == len(bodies)
