"""arXiv as a source."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, date, datetime
from typing import Any

from diagrambank_builder.sources.arxiv.oai import Oai
from diagrambank_builder.sources.arxiv.record import Record, read_version_page
from diagrambank_builder.sources.base import Listing
from diagrambank_builder.sources.hosted.source import HostedPaper, HostedSource
from diagrambank_common.errors import UserError

_EXPORT = "https://export.arxiv.org"  # where arXiv sends harvesters
_ID = re.compile(
    r"(\d{4}\.\d{4,5}|[a-z-]+(?:\.[a-z]{2})?/\d{7})(?:v([1-9]\d{0,3}))?", re.ASCII | re.IGNORECASE
)
_MONTH = re.compile(r"([a-z-]+)(?:\.([a-z-]+))?: ?((?:19|20)\d\d)-(0?[1-9]|1[0-2])", re.ASCII | re.IGNORECASE)
_GROUPS = ("cs", "econ", "eess", "math", "q-bio", "q-fin", "stat")  # any other archive belongs to physics


class ArxivSource(HostedSource):
    platform, example, sample = "arXiv", "arxiv:cs.CL:2025-03", "arxiv:1706.03762"
    variable, publishes, pace = "DIAGRAMBANK_ARXIV_URL", "preprints", 3

    @staticmethod
    def matches(argument: str) -> bool:
        return argument.strip().lower().startswith("arxiv:")

    @staticmethod
    def link(paper_id: str) -> str:
        return f"https://arxiv.org/abs/{paper_id}"

    def list_papers(self, arguments: Sequence[str]) -> Listing:
        ids, months = _parsed(arguments)
        listed = {paper.id: paper for name in months for paper in self._months(name, months[name])}
        named = {i: listed[i] if i in listed and not ids[i] else self._by_id(i, ids[i]) for i in ids}
        papers = [*named.values(), *(paper for i, paper in listed.items() if i not in named)]
        standing = [paper for paper in papers if not paper.stated["decision"]]
        wanted = {paper.id: paper for paper in standing if self.context.wants(paper.stated["license"])}
        if withdrawn := len(papers) - len(standing):
            self.context.note(f"Left out as withdrawn: {withdrawn:,}.")
        if closed := len(standing) - len(wanted):
            self.context.note(
                f"Left out because their licences allow no images: {closed:,}. --all-licenses takes them too."
            )
        return Listing([*wanted.values()], [paper for paper in papers if paper.id not in wanted])

    def look_up(self, released: Sequence[dict[str, Any]]) -> dict[str, HostedPaper]:
        """Every version stays up, so no request is needed."""
        versions = {p["platform_id"]: p["source_version"] or "" for p in released}
        return {
            name: HostedPaper(name, {}, version, url=self._pdf(name + version))
            for name, version in versions.items()
            if _ID.fullmatch(name + version)
        }

    def file_stem(self, paper: HostedPaper) -> str:
        return f"{paper.id}{paper.version}"

    def _months(self, set_name: str, months: set[date]) -> Iterator[HostedPaper]:
        """OAI selects by the last change, so all since the first month is read, and sifted by its ids."""
        prefixes = {f"{month:%y%m}": month for month in months}
        records, found = {}, set()
        for raw in Oai(self).records(set_name, min(months), lambda n: self.context.progress("list", n, 0)):
            paper_id = raw.findtext("{*}id").strip()
            if (prefix := paper_id.rpartition("/")[2][:4]) in prefixes and _ID.fullmatch(paper_id):
                records[paper_id] = Record.read(raw)
                found.add(prefix)
        if empty := sorted(prefixes[prefix] for prefix in prefixes.keys() - found):
            raise UserError(f"arXiv lists no paper of {empty[0]:%Y-%m} in {set_name}: check the category")
        return (self._paper(record, record.latest.number) for _, record in sorted(records.items()))

    def _by_id(self, paper_id: str, number: int | None) -> HostedPaper:
        if (raw := Oai(self).record(paper_id)) is None:
            raise UserError(f"arXiv has no paper {paper_id}: check its id")
        record = Record.read(raw)
        if number in (None, record.latest.number) or record.latest.is_withdrawn:
            return self._paper(record, record.latest.number)
        if number not in record.versions or record.versions[number].is_withdrawn:
            raise UserError(f"arXiv has no PDF of {paper_id}v{number}: its latest is v{record.latest.number}")
        page = self.read(self.service.url(_EXPORT, f"abs/{paper_id}v{number}"), read_version_page)
        fields, license = page or ({}, None)
        return self._paper(replace(record, fields=record.fields | fields, license=license), number)

    def _paper(self, record: Record, number: int) -> HostedPaper:
        name, size = f"{record.id}v{number}", record.versions[number].size
        return HostedPaper(
            record.id, record.columns(self.link(name)), f"v{number}", url=self._pdf(name), size=size
        )

    def _pdf(self, name: str) -> str:
        return self.service.url(_EXPORT, f"pdf/{name}")


def _parsed(arguments: Sequence[str]) -> tuple[dict[str, int | None], dict[str, set[date]]]:
    """The ids with any version that is named, and the months of each OAI set."""
    ids: dict[str, int | None] = {}
    months: dict[str, set[date]] = {}
    for name in (name.strip() for argument in arguments for name in argument.partition(":")[2].split(",")):
        if paper := _ID.fullmatch(name):
            ids[re.sub(r"\.[a-z]{2}/", "/", paper[1].lower())] = int(paper[2]) if paper[2] else None
        elif asked := _MONTH.fullmatch(name):
            if (month := date(int(asked[3]), int(asked[4]), 1)) > datetime.now(UTC).date():
                raise UserError(f"arxiv:{name} lies in the future: name a month that has begun")
            months.setdefault(_set_of(asked[1].lower(), asked[2] or ""), set()).add(month)
        else:
            raise UserError(
                f"arxiv:{name} is nothing on arXiv: write it like arxiv:2401.01234 or arxiv:cs.CL:2025-03"
            )
    return ids, months


def _set_of(archive: str, subject: str) -> str:
    group = archive if archive in _GROUPS else "physics"
    return ":".join(filter(None, (group, archive, subject.upper() if len(subject) == 2 else subject.lower())))
