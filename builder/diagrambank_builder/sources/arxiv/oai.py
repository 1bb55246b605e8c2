"""arXiv's OAI-PMH interface, which sends its errors as HTTP 200."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date
from typing import Any
from urllib.parse import urlencode

from diagrambank_builder.sources.hosted.records import xml_root
from diagrambank_builder.sources.hosted.source import HostedSource
from diagrambank_common.web.adapter import RequestError, RetryableError

_HOME = "https://oaipmh.arxiv.org"
_EARLIEST = date(2005, 9, 16)
_STARTS = 3
_ANSWERS = ("noRecordsMatch", "idDoesNotExist", "badResumptionToken", "badArgument")


@dataclass(frozen=True)
class Page:
    records: list[Any]
    """Each one's `arXivRaw` element, or None for a deleted one."""
    token: str | None = None
    """None if the page does not even have the element."""
    total: int = 0
    error: str | None = None


def read_page(data: bytes) -> Page:
    root = xml_root(data, "OAI-PMH")
    if (error := root.find("{*}error")) is not None:
        if error.get("code") not in _ANSWERS:
            raise RetryableError("it answered with an error")
        return Page([], error=error.get("code"))
    records = []
    for record in root.iterfind("*/{*}record"):
        raw = record.find("{*}metadata/{*}arXivRaw")
        is_deleted = record.find("{*}header[@status='deleted']") is not None
        if not is_deleted and (raw is None or raw.find("{*}version") is None or not raw.findtext("{*}id")):
            raise RetryableError("a record lacks its id or its versions")
        records.append(None if is_deleted else raw)
    if (token := root.find("*/{*}resumptionToken")) is None:
        if not records:
            raise RetryableError("the page is empty")
        return Page(records)
    total = token.get("completeListSize", "")
    return Page(records, (token.text or "").strip(), int(total) if total.isdecimal() else 0)


@dataclass(frozen=True)
class Oai:
    source: HostedSource

    def record(self, paper_id: str) -> Any | None:
        url = self._url(verb="GetRecord", identifier=f"oai:arXiv.org:{paper_id}", metadataPrefix="arXivRaw")
        page = self._page(url)
        if page.error not in (None, "idDoesNotExist"):
            raise self.source.stopped(RequestError(page.error), url)
        raw = next(iter(page.records), None)
        if raw is not None and raw.findtext("{*}id").strip() != paper_id:
            raise self.source.stopped(RequestError("the answer is another paper's record"), url)
        return raw

    def records(self, set_name: str, since: date, on_page: Callable[[int], None]) -> Iterator[Any]:
        """All that changed since that day. A list that breaks off starts again, so some may come twice."""
        since = max(since, _EARLIEST)
        start = self._url(verb="ListRecords", metadataPrefix="arXivRaw", set=set_name, **{"from": str(since)})
        for _ in range(_STARTS):
            url, asked, count, total = start, set(), 0, 0
            while url not in asked:
                asked.add(url)
                page = self._page(url)
                if not (page.records or page.error):  # it may have been emptied by mistake
                    page = self._page(url)
                if page.error == "noRecordsMatch" and url == start:
                    return
                if page.error == "badArgument" and url == start:
                    raise self.source.stopped(RequestError(f"it may have no set {set_name}"), url)
                yield from (raw for raw in page.records if raw is not None)
                count, total = count + len(page.records), page.total or total
                on_page(count)
                if not page.token:
                    if not page.error and count >= total:
                        return
                    break
                url = self._url(verb="ListRecords", resumptionToken=page.token)
        raise self.source.stopped(RequestError(f"its list broke off {_STARTS} times"), start)

    def _page(self, url: str) -> Page:
        if not (page := self.source.read(url, read_page)):
            raise self.source.stopped(RequestError("HTTP 404"), url)
        return page

    def _url(self, **query: str) -> str:
        return self.source.service.url(_HOME, f"oai?{urlencode(query, safe=':')}")
