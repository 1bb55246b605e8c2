"""OpenReview on loopback, one port for each API generation, with the faults that the real one has.

    with FakeOpenReview() as fake:
        paper = fake.add("ICLR", 2025, pdf=path, title="Tiny Nets")   # paper.id, paper.pdf, paper.status
        fake.script("500", "cut", route="/attachment")                 # the next requests there fail so
        fake.seed_faults(1)                                            # or a seeded share of all requests

Inside the block the environment points at the fake, with a login and short timeouts. Change a `Paper` at any
time (`paper.status = "withdrawn"`, `paper.pdf = other_bytes`). `fake.requests` and `fake.served` tell what
happened. How the notes are laid out is in `fake_notes.py`.
"""

import io
import json
import os
import random
import threading
import time
import zipfile
from collections import Counter
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from unittest import mock
from urllib.parse import parse_qsl, urlsplit

import jwt

from fake_notes import Paper, made_up_pdf

USERNAME, PASSWORD = "ann@example.org", "correct horse battery"
# One run outlasts these. "challenge" and "page" are never retried, so they take a rerun.
RETRYABLE = ("429", "500", "502", "expired", "cut", "cut unframed", "stall", "hang up")
FAULTS = (*RETRYABLE, "drip", "flip", "challenge", "page")
PAGE = b"<!DOCTYPE html><html><title>Verifying your browser</title></html>"


@dataclass(frozen=True)
class Request:
    api: int | None  # None on the foreign site
    route: str
    query: dict
    token: str | None
    fault: str | None


class FakeOpenReview:
    def __init__(self, login=True, timeout=2):
        self.login, self.timeout = login, timeout
        self.papers = {}
        self.raw = {1: [], 2: []}  # notes to serve as they are, replies too
        self.requests, self.tokens = [], {}
        self.served = Counter()  # by paper id, the PDFs that were sent without a fault
        self.quotas = {}  # route: (limit, seconds)
        self.broken = {}  # paper id: the status that any request for its PDF gets
        self.redirects = {}  # route: URL
        self.foreign = {}  # route on another site: bytes
        self.member_name = lambda paper, place: f"{paper.number}_{paper.title}.pdf"
        self.page_size, self.mfa, self.guests = 1000, False, False
        self._scripts, self._chaos, self._windows = [], None, {}
        self._lock, self._closing = threading.Lock(), threading.Event()

    def add(self, venue, year, pdf=None, **fields):
        """`pdf` is a path or bytes, or else made up. See `Paper` for the fields."""
        number = fields.pop("number", 101 + len(self.papers))
        pdf = pdf.read_bytes() if isinstance(pdf, Path) else pdf or made_up_pdf(f"{venue} {year} {number}")
        paper = Paper(venue, year, number, pdf, **fields)
        self.papers[paper.id] = paper
        return paper

    def script(self, *faults, route=None):
        """The next requests (to this route, else any but login) meet these faults. None lets one pass."""
        self._scripts += [(route, fault) for fault in faults]

    def seed_faults(self, seed, share=0.4, kinds=RETRYABLE):
        """A share of the requests fail, at most three in a row. A share of 0 ends that."""
        self._chaos = (random.Random(seed), share, kinds)

    def count(self, route):
        return sum(request.route == route for request in self.requests)

    def __enter__(self):
        self._stack, self.urls = ExitStack(), {}
        for api in (1, 2, None):
            server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
            server.fake, server.api = self, api
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
            self._stack.callback(server.server_close)
            self._stack.callback(server.shutdown)
            self.urls[api] = f"http://127.0.0.1:{server.server_port}"
        environment = {
            "OPENREVIEW_API_BASEURL": self.urls[1],
            "OPENREVIEW_API_BASEURL_V2": self.urls[2],
            "OPENREVIEW_USERNAME": USERNAME if self.login else "",
            "OPENREVIEW_PASSWORD": PASSWORD if self.login else "",
            "OPENREVIEW_TOKEN": "",
            "DIAGRAMBANK_OPENREVIEW_TIMEOUT": str(self.timeout),
            "no_proxy": "127.0.0.1",
        }
        self._stack.enter_context(mock.patch.dict(os.environ, environment))
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._stack.close()

    def new_token(self):
        token = jwt.encode({"user": {"profile": {"id": "~Ann_Lee1"}}, "n": len(self.tokens)}, "k" * 32)
        self.tokens[token] = True
        return token

    def _fault(self, route):
        for place, (where, fault) in enumerate(self._scripts):
            if where == route or (where is None and route != "/login"):
                del self._scripts[place]
                return fault
        recent = [request.fault for request in self.requests if request.route != "/login"][-3:]
        if self._chaos and route != "/login" and not (len(recent) == 3 and all(recent)):
            chance, share, kinds = self._chaos
            return chance.choice(kinds) if chance.random() < share else None
        return None

    def _answer(self, api, route, query, token):
        """The fault to act out, the status, the body and more headers."""
        fault = self._fault(route) if api else None
        self.requests.append(Request(api, route, query, token, fault))
        if api is None:
            return None, *((200, self.foreign[route]) if route in self.foreign else (404, PAGE)), {}
        if route in self.redirects:
            return None, 307, b"", {"Location": self.redirects[route]}
        if fault == "expired":
            self.tokens = dict.fromkeys(self.tokens, False)
        headers, refusal = self._count_against_quota(api, route, fault)
        if fault in ("500", "502", "page"):
            answer = {"500": _error(500, "InternalError"), "502": (502, PAGE), "page": (200, PAGE)}[fault]
        elif refusal:
            answer = refusal
        elif route == "/login":
            answer = self._log_in(query)
        elif fault == "challenge" or not (token or self.guests):
            answer = _error(403, "ChallengeRequiredError", challengeUrl=f"{self.urls[None]}/challenge")
        elif token and not self.tokens.get(token):
            answer = _error(401, "TokenExpiredError")
        elif route == "/notes":
            answer = self._notes(api, query)
        elif route in ("/pdf", "/attachment"):
            answer = self._pdfs(api, query, counted=not fault)
        else:
            answer = _error(404, "NotFoundError")
        return fault, *answer, headers

    def _count_against_quota(self, api, route, fault):
        limit, seconds = self.quotas.get(route, (500 if route == "/notes" else 10**6, 3600))
        used, reset = self._windows.get((api, route), (0, 0))
        used, reset = (used + 1, reset) if reset > time.time() else (1, time.time() + seconds)
        self._windows[api, route] = used, reset
        if fault == "429":
            used, reset = limit + 1, time.time() + 0.05
        headers = {
            "ratelimit-policy": f"{limit};w={seconds}",
            "ratelimit-remaining": max(0, limit - used),
            "ratelimit-reset": f"{max(0, reset - time.time()) + 0.001:.3f}",
        }
        when = datetime.fromtimestamp(reset, UTC).isoformat().replace("+00:00", "Z")
        refusal = _error(429, "RateLimitError", limit=limit, remaining=0, resetTime=when, used=used)
        return headers if (api, route) == (2, "/notes") else {}, refusal if used > limit else None

    def _log_in(self, query):
        if (query.get("id"), query.get("password")) != (USERNAME, PASSWORD):
            return _error(400, "Error", f"Invalid username or password: {query}")
        if self.mfa:
            return 200, {"mfaPending": True, "mfaPendingToken": "pending", "mfaMethods": ["totp"]}
        return 200, {"token": self.new_token(), "user": {"profile": {"id": "~Ann_Lee1"}}}

    def _notes(self, api, query):
        limit = int(query.get("limit", 1000))
        if limit > 1000:
            return _error(400, "ValidationError")
        ids = [query["id"]] if "id" in query else None
        papers = [self.papers[name] for name in ids if name in self.papers] if ids else self.papers.values()
        notes = [paper.note() for paper in papers if paper.api == api] + self.raw[api]
        if ids:
            notes = [note for note in notes if note["id"] in ids]
        if "id" in query and not notes:
            return _error(404, "NotFoundError")
        if name := query.get("invitation"):
            notes = [note for note in notes if name in note.get("invitations", [note.get("invitation")])]
        if name := query.get("content.venueid"):
            notes = [n for n in notes if (n["content"] or {}).get("venueid") in (name, {"value": name})]
        count = len(notes)
        notes = sorted((n for n in notes if n["id"] > query.get("after", "")), key=lambda note: note["id"])
        notes = notes[: min(limit, self.page_size)]
        if kind := query.get("details"):
            notes = [note | {"details": {kind: self._replies(api, note["id"])}} for note in notes]
        return 200, {"notes": notes} | ({"count": count} if api == 1 or query.get("count") == "true" else {})

    def _replies(self, api, name):
        made_up = self.papers[name].replies() if name in self.papers else []
        return made_up + [note for note in self.raw[api] if note.get("replyto") == name]

    def _pdfs(self, api, query, counted):
        names = query["ids"].split(",") if "ids" in query else [query.get("id")]
        if len(names) > (50 if api == 2 else 1):
            return _error(400, "ValidationError")
        papers = [self.papers.get(name) for name in names]
        if not all(paper and paper.api == api for paper in papers):
            return _error(404, "NotFoundError")
        if status := next(filter(None, map(self.broken.get, names)), None):
            return _error(status, "Error")
        self.served.update(names if counted else [])
        if len(papers) == 1:
            return 200, papers[0].pdf
        with zipfile.ZipFile(body := io.BytesIO(), "w") as archive:
            for place, paper in enumerate(reversed(papers), 1):
                archive.writestr(self.member_name(paper, place), paper.pdf)
        return 200, body.getvalue()


def flipped(data):
    """With one bit changed, in the middle."""
    middle = len(data) // 2
    return data[:middle] + bytes([data[middle] ^ 1]) + data[middle + 1 :]


def _error(status, name, message="No.", **details):
    return status, {"name": name, "message": message, "status": status, "details": {"reqId": "1", **details}}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        fake, url = self.server.fake, urlsplit(self.path)
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        query = dict(parse_qsl(url.query)) | json.loads(sent or "{}")
        token = self.headers.get("Authorization", "").removeprefix("Bearer ") or None
        with fake._lock:
            fault, status, body, headers = fake._answer(self.server.api, url.path, query, token)
        if fault == "hang up":
            return
        kind = "text/html" if body == PAGE else "application/octet-stream"
        if isinstance(body, dict):
            kind, body = "application/json", json.dumps(body).encode()
        if fault == "flip":
            body = flipped(body)
        length = {} if fault in ("cut unframed", "drip") else {"Content-Length": len(body)}
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in (headers | length | {"Content-Type": kind}).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body[: len(body) // 2] if fault in ("cut", "cut unframed", "stall") else body)
            if fault == "stall":
                fake._closing.wait(3 * fake.timeout)
            while fault == "drip" and not fake._closing.wait(fake.timeout / 10):
                self.wfile.write(b" ")

    do_POST = do_GET

    def log_message(self, *_):
        pass
