"""What a maintainer has decided follows them from one release to another, by way of the work store."""

import os
from collections.abc import Container, Mapping
from contextlib import suppress
from pathlib import Path

import pyarrow as pa
from pydantic import BaseModel, ValidationError

from diagrambank import PAPER_FEATURES, Row, looks_like_a_release
from diagrambank_common.errors import UserError
from diagrambank_common.files.atomic import replacing
from diagrambank_release.format.manifest import ReleaseSettings, Takedown
from diagrambank_release.format.origin import Withheld
from diagrambank_release.format.release import Release
from diagrambank_release.licensing import takedowns
from diagrambank_release.metadata.figure_ids import joined, paper_and_place
from diagrambank_release.metadata.provenance import (
    corrected,
    is_withdrawn,
    key_of_paper,
    keys_of_work,
    lasting_fields,
    withdrawn_licenses,
)

WORK = Path(".diagrambank")
_NAME = "decisions.json"
# By `key_of_paper`: each corrected column's value, and each overrule under its figure's place in the paper.
ByPaper = dict[str, Row]


class _Seen(BaseModel):
    sha256: str
    by_paper: ByPaper
    built_here: bool
    since: Withheld = Withheld()


class Decisions(BaseModel):
    takedowns: list[Takedown] = []
    originals: dict[str, tuple[str, ...]] = {}
    by_paper: ByPaper = {}
    releases: dict[str, _Seen] = {}
    """As they were last seen, by their paths from the work store. What has changed since is newest."""

    @classmethod
    def load(cls, work: Path, folder: Path) -> "Decisions":
        """Those of the releases that this work store has built, and of those beside it or beside `folder`."""
        try:
            decisions = cls.model_validate_json((work / _NAME).read_bytes())
        except (FileNotFoundError, NotADirectoryError):
            decisions = cls()
        except ValidationError:
            raise UserError(f"{work / _NAME} is damaged: restore it from a copy, or remove it") from None
        known = ((work.resolve() / path).resolve() for path in decisions.releases)
        for other in sorted(filter(looks_like_a_release, {*known, *_beside(work), *_beside(folder)})):
            with suppress(UserError):  # a damaged release must not stop work on the others
                decisions.learn(Release.open(other), work)
        return decisions

    def save(self, work: Path) -> None:
        with replacing(work / _NAME) as out:
            out.write(self.model_dump_json().encode())

    def learn(self, release: Release, work: Path, just_built: bool = False) -> None:
        """Only a release that was built here can give a licence. One that was pulled can only withhold."""
        manifest, path = release.manifest, os.path.relpath(release.folder.resolve(), work.resolve())
        seen, since = self.releases.get(path), release.origin.since if release.origin else Withheld()
        is_known = seen and (seen.sha256, seen.since) == (release.sha256, since)
        if manifest.kind == "sample" or (is_known and not just_built):
            return
        built_here = just_built or bool(seen and seen.built_here)
        is_own = built_here or not release.origin
        self.takedowns = [*dict.fromkeys([*self.takedowns, *manifest.takedowns, *since.takedowns])]
        self.originals = takedowns.merged_originals(self.originals, manifest.originals if is_own else {})
        then, now = seen.by_paper if seen else {}, _by_paper(release)
        for paper in release.papers.values() if just_built and then else ():  # what this build has undone
            key = key_of_paper(paper)
            for name in then.get(key, {}).keys() - now.get(key, {}).keys():
                for undone in (key, *keys_of_work(paper)):
                    self.by_paper.get(undone, {}).pop(name, None)
        for key, fields in now.items():
            known = self.by_paper.setdefault(key, {})
            for name, value in changed_fields(then.get(key, {}), fields).items():
                withdraws = name == "license" and not manifest.licenses.permits(value)
                if built_here or withdraws or (is_own and name not in (*known, "license")):
                    known[name] = value
        for key, license in () if just_built else since.licenses.items():  # a build's word is the newer
            self.by_paper.setdefault(key, {})["license"] = license
        self.releases[path] = _Seen(sha256=release.sha256, by_paper=now, built_here=built_here, since=since)

    def corrections(self, key: str) -> Row:
        return {name: value for name, value in self.by_paper.get(key, {}).items() if name in PAPER_FEATURES}

    def overrules(self, paper: Row) -> dict[str, str]:
        said, name = self.by_paper.get(key_of_paper(paper), {}), takedowns.file_safe(paper["paper_id"])
        return {joined(name, place): fate for place, fate in said.items() if place not in PAPER_FEATURES}

    def withdrawals(
        self,
        papers: Mapping[str, Row],
        settings: ReleaseSettings,
        arriving: Container[str] = (),
        given_back: Container[str] = (),
    ) -> dict[str, Row]:
        """Those of these papers whose licence was withdrawn elsewhere or earlier, as they must now be.

        A withdrawal reaches the paper's other versions, except any that is released beside it already.
        """
        policy = settings.licenses
        said = {key: fields["license"] for key, fields in self.by_paper.items() if "license" in fields}
        said |= settings.withdrawn
        if all(map(policy.permits, said.values())):
            return {}
        here, found = withdrawn_licenses(papers.values(), policy), {}
        for paper_id, paper in papers.items():
            if not is_withdrawn(paper, policy) and paper_id not in given_back:
                others = (key for key in keys_of_work(paper) if paper_id in arriving or key not in here)
                key = next((key for key in (key_of_paper(paper), *others) if key in said), None)
                if key and not policy.permits(said[key]):
                    found[paper_id] = corrected(paper, {"license": said[key]})
        return found

    def with_takedowns(
        self, settings: ReleaseSettings, figures: pa.Table, papers: Mapping[str, Row]
    ) -> ReleaseSettings:
        """Only those that touch these figures or papers: the others are no business of this release."""
        ours = [*settings.takedowns, *takedowns.touching(figures, papers, self.takedowns_beyond(settings))]
        targets = {takedown.target for takedown in ours}
        originals = {figure: these for figure, these in self.originals.items() if targets & set(these)}
        return settings.revised(
            takedowns=ours, originals=takedowns.merged_originals(settings.originals, originals)
        )

    def takedowns_beyond(self, settings: ReleaseSettings) -> list[Takedown]:
        own = set(settings.takedowns)
        return [takedown for takedown in self.takedowns if takedown not in own]

    def unmet_by(self, release: Release) -> tuple[ReleaseSettings, dict[str, Row]] | None:
        """The settings and changed papers with which it would withhold all that these do, unless it does."""
        settings = release.manifest.revised()
        if self.takedowns_beyond(settings):
            settings = self.with_takedowns(settings, release.candidates(takedowns.COLUMNS), release.papers)
        withdrawn = self.withdrawals(release.papers, settings)
        return (
            (settings, withdrawn) if withdrawn or settings.takedowns != release.manifest.takedowns else None
        )


def remember(folder: Path, work: Path = WORK) -> None:
    """So that a release's decisions outlast its folder, if there is a work store to keep them."""
    if os.access(work, os.W_OK):
        Decisions.load(work, folder).save(work)


def changed_fields(before: Row, after: Row) -> Row:
    return {name: value for name, value in after.items() if name not in before or before[name] != value}


def _by_paper(release: Release) -> ByPaper:
    manifest, papers = release.manifest, release.papers
    found: ByPaper = {key: {"license": license} for key, license in manifest.withdrawn.items()}
    found |= {
        key_of_paper(p): said for p in papers.values() if (said := lasting_fields(p, manifest.licenses))
    }
    for paper in (paper for paper in papers.values() if "license" in found.get(key_of_paper(paper), ())):
        for key in keys_of_work(paper):
            if key not in found or is_withdrawn(paper, manifest.licenses):
                found[key] = {"license": paper["license"]}
    keys = {takedowns.file_safe(i): key_of_paper(p) for i, p in papers.items()} if manifest.overrules else {}
    for figure_id, fate in manifest.overrules.items():
        name, place = paper_and_place(figure_id)
        if name in keys:
            found.setdefault(keys[name], {})[place] = fate
    return found


def _beside(folder: Path) -> list[Path]:
    return [path.parent.resolve() for path in folder.resolve().parent.glob("*/croissant.json")]
