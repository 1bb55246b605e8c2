"""A loopback mirror of the ACL Anthology, PMLR and arXiv, in the shapes of their records, with faults."""

import threading
import time
import zlib
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from typing import NamedTuple
from urllib.parse import parse_qsl, quote, unquote, urlsplit
from xml.sax.saxutils import escape

import pytest
from more_itertools import map_reduce

from loopback_server import served

ACL = "Association for Computational Linguistics"
CC_BY = "http://creativecommons.org/licenses/by/4.0/"
NO_REUSE = "http://arxiv.org/licenses/nonexclusive-distrib/1.0/"
ICML_2019 = "Proceedings of the 36th International Conference on Machine Learning"
PAGE = b"<!DOCTYPE html><html><body>Something went wrong</body></html>"
# Faults that pass. The others are "403", "not public", "404", "429 for a day", "huge" and "entities".
PASSING = ("429", "503", "500", "cut", "cut unframed", "hang up", "page", "nothing", "rate exceeded")
_BOMB = b'<!DOCTYPE c [<!ENTITY a "aaaaaaaaaa">%s]><collection>&l9;</collection>' % b"".join(
    b'<!ENTITY l%d "%s">' % (n, (b"&l%d;" % (n - 1) if n else b"&a;") * 10) for n in range(10)
)


def stub_pdf(name):
    """Enough of a PDF for the downloader."""
    return b"%PDF-1.7\n" + name.encode() * 600 + b"\n%%EOF\n"


@dataclass
class Paper:
    id: str
    pdfs: list[bytes]
    """One for each revision. On arXiv, None is a withdrawal."""
    title: str
    authors: list[tuple[str, str]] = field(default_factory=lambda: [("Ann", "Lee"), ("Bo", "Wu")])
    more: str = ""
    """Further elements or lines of its record."""
    licenses: list[str] = field(default_factory=lambda: [CC_BY])
    """On arXiv, one for each version."""


class Request(NamedTuple):
    path: str
    agent: str
    fault: str | None
    at: float


class FakeSources:
    def __init__(self):
        self.anthology, self.volumes, self.preprints = {}, {}, {}
        self.meta, self.colocated, self.files = {}, {}, {}
        self.old_layout, self.page_size = False, 2
        self.requests, self.faults, self.on_request = [], [], lambda path: None
        self.lock = threading.Lock()

    def acl(self, paper_id, pdf=None, **fields):
        return self._add(self.anthology, paper_id, pdf, fields)

    def pmlr(self, volume, slug, pdf=None, volume_title=ICML_2019, published="2019-05-24", **fields):
        return self._add(self.volumes.setdefault(volume, (volume_title, published, {}))[2], slug, pdf, fields)

    def arxiv(self, paper_id, pdf=None, **fields):
        return self._add(self.preprints, paper_id, pdf, fields)

    def with_samples(self):
        """What `diagrambank check` asks for."""
        self.acl("2022.naloma-1.1"), self.arxiv("1706.03762")
        self.pmlr("v78", "a", volume_title="1st Annual Conference on Robot Learning", published="2017-10-18")

    def _add(self, papers, name, pdf, fields):
        pdf = pdf.read_bytes() if isinstance(pdf, Path) else pdf or stub_pdf(name)
        papers[name] = Paper(name, [pdf], **{"title": f"A Study of the Method in {name}"} | fields)
        return papers[name]

    def script(self, where, *faults):
        """The next requests with `where` in their path meet these, of which None is no fault."""
        self.faults += [(where, fault) for fault in faults]

    def asked(self, where):
        return [request.path for request in self.requests if where in request.path]

    def downloads(self):
        return self.asked("pdf")

    def fault_for(self, path, agent):
        with self.lock:
            at = next((n for n, (where, _) in enumerate(self.faults) if where in path), None)
            fault = None if at is None else self.faults.pop(at)[1]
            self.requests.append(Request(path, agent, fault, time.monotonic()))
        self.on_request(path)
        return fault

    def answer(self, url, fault):
        parts = urlsplit(url)
        _, service, path = unquote(parts.path).split("/", 2)
        if f"{service}/{path}" in self.files:
            return self.files[f"{service}/{path}"]
        if (service, path) == ("arxiv", "oai"):
            return self._oai(dict(parse_qsl(parts.query)), fault).encode()
        found = {"acl": self._acl, "pmlr": self._pmlr, "arxiv": self._arxiv}[service]().get(path)
        return found.encode() if isinstance(found, str) else found

    def _acl(self):
        papers = self.anthology.values()
        files = {f"{p.id}v{n}.pdf": pdf for p in papers for n, pdf in enumerate(p.pdfs, 1)}
        files |= {f"{p.id}.pdf": p.pdfs[-1] for p in papers}
        for name, own in map_reduce(papers, lambda p: p.id.partition("-")[0]).items():
            volumes = map_reduce(own, lambda p: p.id.rpartition(".")[0])
            ids = "".join(f"<volume-id>{i}</volume-id>" for i in self.colocated.get(name, ()))
            files[f"xml/{name}.xml"] = (
                f"<?xml version='1.0' encoding='UTF-8'?>\n<collection id=\"{name}\">"
                + "".join(self._acl_volume(*volume) for volume in volumes.items())
                + (f'<event id="e"><colocated>{ids}</colocated></event>' if ids else "")
                + "</collection>"
            )
        return files

    def _acl_volume(self, name, papers):
        year, slug, volume = name.replace("-", ".").split(".")
        meta = {"type": "proceedings", "publisher": ACL, "venues": [slug], "year": year}
        meta |= self.meta.get(name, {})
        return (
            f'<volume id="{volume}" type="{meta["type"]}"><!-- {name} --><meta>'
            f"<booktitle>Proceedings of <fixed-case>{name}</fixed-case></booktitle>"
            f"<publisher>{meta['publisher']}</publisher><year>{meta['year']}</year>"
            + "".join(f"<venue>{venue}</venue>" for venue in meta["venues"])
            + '</meta><frontmatter><pdf hash="00000000"/></frontmatter>'
            + "".join(map(self._acl_paper, papers))
            + "</volume>"
        )

    def _acl_paper(self, paper):
        *_, last = hashes = [f"{zlib.crc32(pdf):08x}" for pdf in paper.pdfs]
        href = f' href="{paper.id}v%d"' if self.old_layout else "%.0s"
        return (
            f'<paper id="{paper.id.rpartition(".")[2]}"><title>{paper.title}</title>'
            + "".join(f"<author><first>{a}</first><last>{b}</last></author>" for a, b in paper.authors)
            + f"<pages>1-15</pages><abstract>On {paper.id}.</abstract><bibkey>lee-{paper.id}</bibkey>"
            + (f'<url hash="{last}">{paper.id}</url>' if self.old_layout else f'<pdf hash="{last}"/>')
            + "".join(
                f'<revision id="{n}"{href % n} hash="{h}"/>' for n, h in enumerate(hashes, 1) if hashes[1:]
            )
            + f"<doi>10.18653/v1/{paper.id}</doi>{paper.more}</paper>"
        )

    def _pmlr(self):
        files = {}
        for volume, (title, published, papers) in self.volumes.items():
            records = []
            for paper in papers.values():
                path = f"mlresearch/{volume}/main/assets/{paper.id}/{paper.id}.pdf"
                files[path] = paper.pdfs[-1]
                records.append(
                    f"- title: '{paper.title}'\n  abstract: 'On <em>{paper.id}</em>.'\n"
                    f"  volume: {volume[1:]}\n  URL: https://proceedings.mlr.press/{volume}/{paper.id}.html\n"
                    f"  PDF: https://raw.githubusercontent.com/{path}\n"
                    f"  container-title: '{title}'\n  author: \n"
                    + "".join(f"  - given: {a}\n    family: {b}\n" for a, b in paper.authors)
                    + f"  page: {paper.more or '1-9'}\n  id: {paper.id}\n"
                    f"  published: {published} 00:00:00 +0000\n"
                )
            files[f"{volume}/assets/bib/citeproc.yaml"] = "\n" + "".join(records)
            entries = (f"@InProceedings{{pmlr-{volume}-{name},\n}}\n" for name in papers)
            files[f"{volume}/assets/bib/bibliography.bib"] = "@Proceedings{all,\n}\n" + "".join(entries)
        return files

    def _arxiv(self):
        files = {}
        for paper in self.preprints.values():
            for n, (pdf, license) in enumerate(zip(paper.pdfs, paper.licenses, strict=True), 1):
                files[f"pdf/{paper.id}v{n}"] = pdf
                files[f"abs/{paper.id}v{n}"] = (
                    f'<html><meta name="citation_title" content="Version {n}"/>'
                    f'<meta name="citation_author" content="Lee, Ann"/>'
                    f'<div class="abs-license"><a href="{license}">view license</a></div></html>'
                )
        return files

    def _oai(self, query, fault):
        token = query.get("resumptionToken")
        asked = dict(parse_qsl(unquote(token))) if token else query
        papers = [*self.preprints.values()] if asked.get("set", "cs:cs:CL") == "cs:cs:CL" else []
        if token and query.keys() != {"verb", "resumptionToken"}:
            body = '<error code="badArgument"/>'
        elif fault in ("badResumptionToken", "noRecordsMatch") or (token and "%" not in token):
            body = f'<error code="{fault or "badResumptionToken"}">No.</error>'
        elif query["verb"] == "GetRecord":
            paper = self.preprints.get(query["identifier"].removeprefix("oai:arXiv.org:"))
            body = f"<GetRecord>{_raw(paper)}</GetRecord>" if paper else '<error code="idDoesNotExist"/>'
        elif not papers:
            body = '<error code="noRecordsMatch"/>'
        else:
            start = int(asked.get("skip", 0))
            end = start + self.page_size
            after = quote(f"set={asked['set']}&skip={end}") * (end < len(papers))
            records = "" if fault in ("empty page", "empty end") else "".join(map(_raw, papers[start:end]))
            ending = "" if fault == "empty end" else f"<resumptionToken>{after}</resumptionToken>"
            body = f"<ListRecords>{records}{ending}</ListRecords>"
        return f'<?xml version="1.0"?><OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/">{body}</OAI-PMH>'


def _raw(paper):
    versions = (
        f'<version version="v{n}"><date>Mon, {n + 2} Mar 20{paper.id[:2]} 17:57:34 GMT</date>'
        + ("<size>1000kb</size>" if pdf else "<size>0kb</size><source_type>I</source_type>")
        + "</version>"
        for n, pdf in enumerate(paper.pdfs, 1)
    )
    license = f"<license>{paper.licenses[-1]}</license>" if paper.licenses[-1] else ""
    return (
        f"<record><header><identifier>oai:arXiv.org:{paper.id}</identifier></header><metadata>"
        f'<arXivRaw xmlns="http://arxiv.org/OAI/arXivRaw/"><id>{paper.id}</id>{"".join(versions)}'
        f"<title>{escape(paper.title)}</title><authors>{' and '.join(map(' '.join, paper.authors))}</authors>"
        f"<categories>cs.CL cs.LG</categories>{paper.more}{license}<abstract> On {paper.id}.\n</abstract>"
        "</arXivRaw></metadata></record>"
    )


def _handler(fake):
    class Handler(BaseHTTPRequestHandler):
        def log_message(self, *_):
            pass

        def do_GET(self):
            fault = fake.fault_for(self.path, self.headers["User-Agent"])
            body = fake.answer(self.path, fault)
            status, body = (404, PAGE) if body is None else (200, body)
            headers = {"Content-Length": len(body)}
            others = {"page": PAGE, "nothing": b"", "rate exceeded": b"Rate exceeded.", "entities": _BOMB}
            if fault == "hang up":
                return
            if fault in ("cut", "cut unframed"):
                body, headers = body[: len(body) // 2], headers if fault == "cut" else {}
            elif fault == "huge":
                headers = {"Content-Length": 10**10}
            elif fault == "wrong":
                body, headers = stub_pdf("another paper"), {}
            elif fault in others:
                body, headers = others[fault], {}
            elif fault == "not public":
                status, body, headers = 403, b"<html>This paper is not public.</html>", {}
            elif fault and fault[:3].isdigit():
                status, body = int(fault[:3]), b"<html>Access denied</html>"
                waits = {"429 for a day": 86_400, "503 for a second": 1}
                headers = {"Retry-After": waits[fault]} if fault in waits else {}
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

        def handle(self):
            try:
                super().handle()
            except ConnectionError:  # a command that was killed
                self.close_connection = True

    return Handler


@contextmanager
def serving():
    """The mirror variables name it until the block ends."""
    fake = FakeSources()
    with served(_handler(fake)) as fake.url, pytest.MonkeyPatch.context() as patch:
        for service in ("acl", "pmlr", "arxiv"):
            patch.setenv(f"DIAGRAMBANK_{service.upper()}_URL", f"{fake.url}/{service}")
        patch.setenv("DIAGRAMBANK_MIRROR_PACE", "0")
        yield fake
