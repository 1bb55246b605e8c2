"""A dataset on the Hub at one commit, read as a partial copy that fetches what it is asked for."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from huggingface_hub import HfApi, RepoFile
from huggingface_hub.errors import RepositoryNotFoundError

from diagrambank import hub_address
from diagrambank_common.errors import UserError
from diagrambank_release.format.manifest import File, Shard, Takedown
from diagrambank_release.format.origin import Origin, downloaded, reaching
from diagrambank_release.format.release import Release
from diagrambank_release.licensing.decisions import WORK, Decisions
from diagrambank_release.metadata.provenance import lasting_fields

CARD, MANIFEST = "README.md", "manifest.json"
MAX_OUTLINE_BYTES = 64 * 2**20


@dataclass(frozen=True)
class Remote:
    repo: str
    commit: str
    files: dict[str, RepoFile]

    @classmethod
    def at(cls, repo: str, revision: str | None = None) -> "Remote":
        if hub_address(repo) != (repo, None):
            raise UserError(f"{repo!r} is not a Hub dataset's id: write it as ORG/NAME")
        api = HfApi()
        with reaching(f"{repo}@{revision}" if revision else repo, "read"):
            commit = str(api.dataset_info(repo, revision=revision or "main").sha)
            tree = api.list_repo_tree(repo, repo_type="dataset", revision=commit, recursive=True)
            return cls(repo, commit, {entry.path: entry for entry in tree if isinstance(entry, RepoFile)})

    @classmethod
    def if_any(cls, repo: str) -> "Remote | None":
        try:
            return cls.at(repo)
        except UserError as error:
            if type(error.__cause__) is RepositoryNotFoundError:
                return None
            raise

    def has(self, file: File) -> bool:
        found = self.files.get(file.path)
        return bool(found and found.size == file.bytes and (not found.lfs or found.lfs.sha256 == file.sha256))

    def origin(self, release: Release) -> Origin:
        """What a folder records of this commit, whose release is `release`."""
        release.download(release.manifest.files["papers"])
        corrections = {i: lasting_fields(p, release.manifest.licenses) for i, p in release.papers.items()}
        corrections = {paper_id: fields for paper_id, fields in corrections.items() if fields}
        return self._files_of(release).model_copy(update={"corrections": corrections})

    def _files_of(self, release: Release) -> Origin:
        return Origin(
            repo=self.repo,
            commit=self.commit,
            manifest_sha256=release.sha256,
            files={file.path: file.sha256 for file in release.manifest.listed() if self.has(file)},
            overrules=release.manifest.overrules,
        )

    @contextmanager
    def release(self, scratch: Path | None = None) -> Iterator[Release]:
        """The release at this commit, in a temporary folder that holds only its card and manifest."""
        with TemporaryDirectory(prefix=".hub-", dir=scratch) as name, self.named(folder := Path(name)):
            for path in (MANIFEST, CARD):
                if path not in self.files:
                    raise UserError(f"{self.repo} is not a DiagramBank release: it has no {path}")
                if self.files[path].size > MAX_OUTLINE_BYTES:
                    raise UserError(f"{self.repo}/{path} is over the limit of {MAX_OUTLINE_BYTES >> 20} MB")
                with downloaded(self.repo, self.commit, path, folder) as found:
                    found.replace(folder / path)
            release = Release.open(folder)
            for file in release.manifest.listed():
                if not _is_a_release_file(file):
                    raise UserError(f"{folder / MANIFEST} lists {file.path!r}, which no release holds")
            self._files_of(release).save(folder)
            yield release

    @contextmanager
    def named(self, folder: Path) -> Iterator[None]:
        """Errors about a scratch copy speak of the dataset instead."""
        try:
            yield
        except UserError as error:
            raise UserError(str(error).replace(str(folder), self.repo)) from error.__cause__


def _is_a_release_file(file: File) -> bool:
    """A stranger's manifest must not plant a program in the folder, or replace a user's file there."""
    if isinstance(file, Shard) or file.path.startswith("data/"):
        return file.path.startswith("data/") and file.path.endswith(f"-{file.sha256[:16]}.parquet")
    return bool(re.fullmatch(r"references\.bib|croissant\.json|assets/.+\.(png|webp|jpg|svg)", file.path))


def _on_hub(source: str | Path) -> tuple[str, str | None] | None:
    return None if Path(source).exists() else hub_address(source)


@contextmanager
def opened(source: str | Path, scratch: Path | None = None) -> Iterator[Release]:
    """The release in a folder, or on the Hub."""
    if address := _on_hub(source):
        with Remote.at(*address).release(scratch) as release:
            release.download(release.manifest.files["papers"])
            yield release
    else:
        yield Release.open(Path(source))


def later_decisions(source: str | Path) -> Decisions:
    """Those that `source` may lack: the maintainer's own, and the Hub's since a pinned revision."""
    address = _on_hub(source)
    decisions = Decisions.load(WORK, WORK if address else Path(source))
    if address and address[1]:
        with Remote.at(address[0]).release() as current:
            current.download(current.manifest.files["papers"])
            decisions.learn(current, WORK)
    return decisions


def takedowns_beyond(release: Release, other: Release) -> list[Takedown]:
    """Those of `release` that `other` lacks."""
    return [takedown for takedown in release.manifest.takedowns if takedown not in other.manifest.takedowns]
