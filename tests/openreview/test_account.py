import io
import json
import logging
import sys
import time
from email.utils import formatdate

import pytest
import requests
from click.testing import CliRunner

from diagrambank_builder.sources.openreview.account import logged_in
from diagrambank_builder.sources.openreview.quota import Quotas
from diagrambank_builder.sources.openreview.venues import venue_years
from diagrambank_builder.store import Store
from diagrambank_cli.main import main
from diagrambank_common.errors import UserError
from diagrambank_common.web.adapter import RequestRefused
from diagrambank_common.web.download import download
from fake_openreview import PASSWORD

ICLR = venue_years(["ICLR:2025"])
GUEST = {"OPENREVIEW_USERNAME": "", "OPENREVIEW_PASSWORD": ""}


@pytest.fixture
def list_with(connect):
    def listed(**environment):
        with pytest.MonkeyPatch.context() as patch:
            for name, value in environment.items():
                patch.setenv(name, value)
            with connect() as client:
                return logged_in(), len(client.papers(ICLR).wanted)

    return listed


@pytest.mark.parametrize(
    ("environment", "message", "count"),
    [
        (GUEST, "turns guests away.*OPENREVIEW_USERNAME", 1),
        ({"OPENREVIEW_PASSWORD": ""}, "set both", 0),
        ({"OPENREVIEW_PASSWORD": "hunter2"}, "refused the login", 1),
        (GUEST | {"OPENREVIEW_TOKEN": "hunter2"}, "has expired", 1),
        ({"OPENREVIEW_TOKEN": "hunter2\nmore"}, "characters that no key has", 0),
        ({"OPENREVIEW_API_BASEURL": "ftp://127.0.0.1"}, "https address", 0),
        ({"DIAGRAMBANK_OPENREVIEW_TIMEOUT": "soon"}, "number of seconds", 0),
    ],
)
def test_a_login_that_cannot_work_is_explained_at_once(fake, list_with, environment, message, count):
    with pytest.raises(UserError, match=message) as raised:
        list_with(**environment)
    assert "hunter2" not in str(raised.value) and len(fake.requests) == count


def test_a_token_or_a_welcome_guest_needs_no_login(fake, list_with):
    fake.add("ICLR", 2025)
    assert list_with(**GUEST, OPENREVIEW_TOKEN=f"Bearer {fake.new_token()}") == (True, 1)
    fake.guests = True
    assert list_with(**GUEST) == (False, 1)
    assert {request.route for request in fake.requests} == {"/notes"}


def test_a_second_factor_needs_a_terminal(fake, list_with, monkeypatch):
    monkeypatch.setattr("sys.stdin.isatty", lambda: False)
    fake.mfa = True
    with pytest.raises(UserError, match="second factor"):
        list_with()


def test_the_password_follows_no_redirect(fake, list_with):
    fake.redirects["/login"] = f"{fake.urls[None]}/login"
    with pytest.raises(UserError, match="another host"):
        list_with()
    assert all(request.api for request in fake.requests)


def test_links_into_this_network_are_refused(fake):
    with pytest.raises(RequestRefused, match="inside this network"):
        download(f"{fake.urls[None]}/a.pdf", io.BytesIO(), 1000)
    assert not fake.requests


@pytest.mark.parametrize("timeout", [0.4])
def test_an_outage_is_explained(fake, list_with):
    fake.script(*["500"] * 6)
    with pytest.raises(UserError, match=r"could not be read \(HTTP 500 InternalError\)"):
        list_with()


def test_secrets_reach_no_file_log_or_line(fake, client, tmp_path, notes, caplog, capsys):
    caplog.set_level(logging.DEBUG)
    fake.add("ICLR", 2025)
    fake.script("expired", "429", "500")
    list(client.download(client.papers(ICLR).wanted))
    files = [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()]
    written = str([files, notes, caplog.text, capsys.readouterr()])
    assert len(fake.tokens) == 2 and not any(secret in written for secret in [PASSWORD, *fake.tokens])


@pytest.mark.parametrize("skew", [0, -7200, 7200])
@pytest.mark.parametrize("form", ["seconds", "resetTime", "nothing"])
def test_the_wait_is_read_in_every_form_by_the_servers_clock(tmp_path, form, skew):
    store, response, now = Store(tmp_path), requests.Response(), time.time() + skew
    store.scratch.mkdir(parents=True)
    response.status_code = 429
    response.headers["Date"] = formatdate(now, usegmt=True)
    response.headers.update({"Retry-After": "600"} if form == "seconds" else {})
    reset = time.strftime("%Y-%m-%dT%H:%M:%S.000Z", time.gmtime(now + 600)) if form == "resetTime" else None
    Quotas(store, 60).record("url", response, {"details": {"limit": 5, "resetTime": reset}})
    quota = Quotas(store, 60).of("url")
    assert (quota.limit, quota.wait) == (5, pytest.approx(60 if form == "nothing" else 600, abs=20))


def test_the_check_command(fake):
    papers = [
        fake.add(*place) for place in [("ICLR", 2023), ("ICLR", 2025), ("TMLR", 2025)] for _ in range(3)
    ]
    result = CliRunner().invoke(main, ["openreview"])
    assert result.exit_code == 0 and result.stdout.count("is named by its SHA-1") == 6
    assert len(fake.requests) == 8
    fake.broken = {paper.id: 403 for paper in papers}
    result = CliRunner().invoke(main, ["openreview", "iclr:2023", "--json"])
    assert result.exit_code == 1
    assert [json.loads(line)["ok"] for line in result.stdout.splitlines()] == [True, True, False, False]


def test_a_missing_client_library_is_named_with_the_extra_that_has_it(connect, monkeypatch):
    monkeypatch.setitem(sys.modules, "openreview", None)
    with pytest.raises(UserError, match=r'pip install "\.\[openreview\]"'):
        connect()
