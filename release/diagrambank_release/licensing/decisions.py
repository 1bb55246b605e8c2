"""What a maintainer has decided follows them from one release to another, by way of the work store."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import pyarrow as pa
from pydantic import BaseModel, ValidationError

from diagrambank import PAPER_FEATURES, Row, looks_like_a_release
from diagrambank_common.errors import UserError
from diagrambank_common.files.atomic import replacing
from diagrambank_release.format.manifest import ReleaseSettings, Takedown
from diagrambank_release.format.release import Release
from diagrambank_release.licensing import takedowns
from diagrambank_release.licensing.gate import LicensePolicy
from diagrambank_release.metadata.provenance import corrected, is_withdrawn, key_of_paper, lasting_fields

WORK = Path(".diagrambank")
_NAME = "decisions.json"
# By `key_of_paper`: each corrected column's value, and each overrule under its figure's place in the paper.
ByPaper = dict[str, Row]


class _Seen(BaseModel):
    sha256: str
    by_paper: ByPaper
    built_here: bool


class Decisions(BaseModel):
    takedowns: list[Takedown] = []
    originals: dict[str, tuple[str, ...]] = {}
    by_paper: ByPaper = {}
    releases: dict[str, _Seen] = {}
    """As they were last seen, by their paths from the work store. What has changed since is newest."""

    @classmethod
    def of(cls, release: Release) -> "Decisions":
        manifest = release.manifest
        return cls(takedowns=manifest.takedowns, originals=manifest.originals, by_paper=_by_paper(release))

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

    def learn(self, release: Release, work: Path, built_here: bool = False) -> None:
        """One that was not built here may be a stranger's, so it can withdraw a licence but give none."""
        manifest, path = release.manifest, os.path.relpath(release.folder.resolve(), work.resolve())
        seen = self.releases.get(path)
        if manifest.kind == "sample" or (seen and seen.sha256 == release.sha256 and not built_here):
            return
        self.takedowns = [*dict.fromkeys([*self.takedowns, *manifest.takedowns])]
        self.originals = takedowns.merged_originals(self.originals, manifest.originals)
        built_here |= bool(seen and seen.built_here)
        then, now = seen.by_paper if seen else {}, _by_paper(release)
        for key in {*now, *(then.keys() & map(key_of_paper, release.papers.values()))}:
            before, fields, known = then.get(key, {}), now.get(key, {}), self.by_paper.setdefault(key, {})
            for name in before.keys() - fields.keys():
                known.pop(name, None)
            for name, value in changed_fields(before, fields).items():
                withdraws = name == "license" and not manifest.licenses.permits(value)
                if built_here or withdraws or name not in (*known, "license"):
                    known[name] = value
        self.releases[path] = _Seen(sha256=release.sha256, by_paper=now, built_here=built_here)

    def corrections(self, key: str) -> Row:
        return {name: value for name, value in self.by_paper.get(key, {}).items() if name in PAPER_FEATURES}

    def overrules(self, paper: Row) -> dict[str, str]:
        said, name = self.by_paper.get(key_of_paper(paper), {}), takedowns.file_safe(paper["paper_id"])
        return {f"{name}_fig{place}": fate for place, fate in said.items() if place not in PAPER_FEATURES}

    def withdrawals(self, papers: Mapping[str, Row], policy: LicensePolicy) -> dict[str, Row]:
        """Those of these papers whose licence was withdrawn elsewhere, as they must now be."""
        said = ((paper, self.by_paper.get(key_of_paper(paper), {})) for paper in papers.values())
        return {
            paper["paper_id"]: corrected(paper, {"license": fields["license"]})
            for paper, fields in said
            if "license" in fields and not (policy.permits(fields["license"]) or is_withdrawn(paper, policy))
        }

    def with_takedowns(
        self, terms: ReleaseSettings, figures: pa.Table, papers: Mapping[str, Row]
    ) -> ReleaseSettings:
        """Only those that touch these figures or papers: the others are no business of this release."""
        ours = [*terms.takedowns, *takedowns.touching(figures, papers, self.takedowns_beyond(terms))]
        targets = {takedown.target for takedown in ours}
        originals = {figure: these for figure, these in self.originals.items() if targets & set(these)}
        return terms.revised(takedowns=ours, originals=takedowns.merged_originals(terms.originals, originals))

    def takedowns_beyond(self, terms: ReleaseSettings) -> list[Takedown]:
        own = set(terms.takedowns)
        return [takedown for takedown in self.takedowns if takedown not in own]

    def unmet_by(self, release: Release) -> tuple[ReleaseSettings, dict[str, Row]] | None:
        """The terms and the changed papers with which it would withhold all that these do, unless it does."""
        terms = release.manifest.revised()
        if self.takedowns_beyond(terms):
            terms = self.with_takedowns(terms, release.candidates(takedowns.COLUMNS), release.papers)
        withdrawn = self.withdrawals(release.papers, terms.licenses)
        return (terms, withdrawn) if withdrawn or terms.takedowns != release.manifest.takedowns else None


def changed_fields(before: Row, after: Row) -> Row:
    return {name: value for name, value in after.items() if name not in before or before[name] != value}


def _by_paper(release: Release) -> ByPaper:
    manifest, papers = release.manifest, release.papers
    found: ByPaper = {key: {"license": license} for key, license in manifest.withdrawn.items()}
    found |= {
        key_of_paper(p): said for p in papers.values() if (said := lasting_fields(p, manifest.licenses))
    }
    keys = {takedowns.file_safe(i): key_of_paper(p) for i, p in papers.items()} if manifest.overrules else {}
    for figure_id, fate in manifest.overrules.items():
        name, _, place = figure_id.rpartition("_fig")
        if name in keys:
            found.setdefault(keys[name], {})[place] = fate
    return found


def _beside(folder: Path) -> list[Path]:
    return [path.parent.resolve() for path in folder.resolve().parent.glob("*/croissant.json")]
