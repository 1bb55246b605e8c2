"""A volume's list of papers, `citeproc.yaml`."""

import html
import json
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import Any
from urllib.parse import quote, unquote

import yaml
from more_itertools import collapse

from diagrambank import Row
from diagrambank_builder.sources.hosted.records import columns, from_tex, page_range
from diagrambank_common.web.adapter import RequestError, RetryableError

Record = dict[str, Any]
_AGREEMENT = date(2017, 4, 14)  # when PMLR posted the CC BY agreement that its authors sign
_DEEPEST = 8
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ufeff\ufffe\uffff]")
_NAME = re.compile(r"^([ -]+(?:family|given|prefix|suffix): +)(?!'.*'\r?$|\".*\"\r?$)(\S.*)", re.MULTILINE)
_TAG = re.compile(r"</?(?:a|b|i|p|em|br|sub|sup|strong|span|code|tt|u)(?: [^<>]*)?/?>")


def read_records(data: bytes) -> list[Record]:
    """A YAML list of mappings in which every value is text, or `no` would be False and no surname."""
    text = _UNPRINTABLE.sub("", data.decode(errors="replace"))
    text = _NAME.sub(lambda name: name[1] + json.dumps(name[2], ensure_ascii=False), text)  # PMLR quotes none
    try:
        depth = 0
        for event in yaml.parse(text, yaml.CBaseLoader):  # the loader itself would overflow its stack
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > _DEEPEST:
                raise RequestError("its YAML is nested too deeply")
        records = yaml.load(text, yaml.CBaseLoader)
    except yaml.YAMLError:
        raise RetryableError("the answer is no YAML, or was cut short") from None
    if not (isinstance(records, list) and records and all(isinstance(record, dict) for record in records)):
        raise RetryableError("the answer is no list of records")
    return records


def text_of(record: Record, key: str) -> str:
    return " ".join(value.split()) if isinstance(value := record.get(key), str) else ""


@dataclass(frozen=True)
class Volume:
    name: str
    title: str
    published: date
    """Its first papers' day."""
    records: list[Record]

    @classmethod
    def read(cls, name: str, data: bytes) -> "Volume":
        records = read_records(data)
        days = [*map(_published, records)]
        if not (days[-1] and all(map(slug_of, records))):
            raise RetryableError("the list was cut short, or its records have changed their form")
        if {text_of(record, "volume").lstrip("vVrR") for record in records} - {"", name[1:]}:
            raise RetryableError("the answer is another volume")
        [(title, _)] = Counter(text_of(record, "container-title") for record in records).most_common(1)
        return cls(name, title, min(filter(None, days)), records)

    @property
    def papers(self) -> list[Record]:
        return [record for record in self.records if not _is_preface(record)]

    def columns(self, record: Record, paper_id: str, known: Row) -> Row:
        people = record["author"] if isinstance(record.get("author"), list) else []
        names = (
            " ".join(filter(None, (text_of(person, key) for key in ("given", "prefix", "family", "suffix"))))
            for person in people
            if isinstance(person, dict)
        )
        is_open = self.name.startswith("v") and self.published > _AGREEMENT and self.name != "v54"
        fields = {
            "title": from_tex(_without_html(text_of(record, "title"))),
            "abstract": _without_html(text_of(record, "abstract")),
            "authors": [*map(from_tex, names)],
            "decision": "accepted",
            "doi": text_of(record, "DOI"),
            "license": "CC-BY-4.0" if is_open else None,
        }
        return columns(
            fields | known,
            "inproceedings",
            paper_id,
            booktitle=self.title,
            series="Proceedings of Machine Learning Research",
            volume=self.name.removeprefix("v").upper(),
            pages=page_range(text_of(record, "page")),
            publisher="PMLR",
        )


def slug_of(record: Record) -> str:
    """The name of the paper's page."""
    page = re.search(r"/([^/]+)\.html$", text_of(record, "URL"))
    return quote(unquote(page[1] if page else text_of(record, "id").strip("/")), safe="")


def _published(record: Record) -> date | None:
    with suppress(ValueError):
        return date.fromisoformat(text_of(record, "published")[:10])
    with suppress(ValueError, TypeError, LookupError, OverflowError):
        parts = record["issued"]["date-parts"]
        year, month, day = map(int, collapse(parts[:3], levels=1))
        return date(year, month, day)
    return None


def _is_preface(record: Record) -> bool:
    return bool(
        re.fullmatch(r"[ivxlc]+([-–]+[ivxlc]+)?", text_of(record, "page"), re.IGNORECASE)
        or re.match(r"(?i)(preface|foreword|front ?matter)($|:| (to|for|of)\b)", text_of(record, "title"))
        or re.search(r"(?i)[:–-] preface$", text_of(record, "title"))
    )


def _without_html(text: str) -> str:
    return re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), _TAG.sub("", text))
