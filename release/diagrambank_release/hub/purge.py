"""Erase a Hub dataset's history, so that what a takedown removed cannot be had from an old revision."""

from dataclasses import dataclass
from pathlib import Path

from huggingface_hub import HfApi
from huggingface_hub.hf_api import LFSFileInfo

from diagrambank_common.errors import UserError
from diagrambank_release.format.origin import reaching
from diagrambank_release.format.release import Release
from diagrambank_release.hub.commits import change, hashed_files
from diagrambank_release.hub.remote import MANIFEST, Remote, takedowns_beyond
from diagrambank_release.hub.tags import tag_version, tags_of


@dataclass(frozen=True)
class Purge:
    """What a purge would destroy. Nothing is done until it is carried out."""

    head: Remote
    files: list[LFSFileInfo]
    leftovers: set[str]
    """Files that a push which was cut short left beside the release."""
    old_tags: list[str]
    current_tags: list[str]
    other_refs: list[str]
    """Branches and pull requests. They lose their old large files, and keep their small ones."""


def plan_purge(repo: str, folder: Path) -> Purge:
    head, local, api = Remote.at(repo), _copy_of(repo, folder), HfApi()
    with head.release() as published:
        if local and takedowns_beyond(local, published):
            raise UserError(f"{folder} has a takedown that {repo} lacks: push it before you purge")
        served = {file.sha256 for file in published.manifest.listed()}
        shards = {shard.path for shard in published.manifest.shards}  # named by their hash: a second guard
        leftovers = hashed_files(head) - {file.path for file in published.manifest.listed()}
    served |= {file.lfs.sha256 for path, file in head.files.items() if file.lfs and path not in leftovers}
    with reaching(repo, "list the history of"):
        stored = list(api.list_lfs_files(repo, repo_type="dataset"))
        refs = api.list_repo_refs(repo, repo_type="dataset", include_pull_requests=True)
    others = [*refs.branches, *refs.converts, *(refs.pull_requests or ())]
    current = [tag.name for tag in refs.tags if _names_the_release(tag.name, head)]
    return Purge(
        head=head,
        files=[file for file in stored if file.file_oid not in served and file.filename not in shards],
        leftovers=leftovers,
        old_tags=[tag.name for tag in refs.tags if tag.name not in current],
        current_tags=current,
        other_refs=[ref.ref for ref in others if ref.ref != "refs/heads/main"],
    )


def carry_out(purge: Purge, folder: Path) -> str:
    """Returns the version tag of the one commit that is left. If it is cut short, a rerun finishes."""
    repo, api = purge.head.repo, HfApi()
    _require_unchanged(purge.head)
    tidied = change(purge.head, {}, purge.leftovers, "Remove the files of an unfinished push")
    with reaching(repo, "purge"):
        api.super_squash_history(repo, repo_type="dataset", commit_message="Purge the history")
        _require_unchanged(tidied)  # a push in that instant may need a file that was listed to go
        api.permanently_delete_lfs_files(repo, purge.files, repo_type="dataset")
        head = Remote.at(repo)
        for name in purge.current_tags:
            api.delete_tag(repo, tag=name, repo_type="dataset")
            api.create_tag(repo, tag=name, revision=head.commit, repo_type="dataset")
        version = tag_version(repo, head.commit)  # before the old tags go, so that no number is used twice
        for name in set(tags_of(repo)) & set(purge.old_tags):
            api.delete_tag(repo, tag=name, repo_type="dataset")
    local = _copy_of(repo, folder)
    if local and local.origin and local.origin.commit == purge.head.commit:
        local.origin.model_copy(update={"commit": head.commit}).save(folder)
    return version


def _names_the_release(tag: str, head: Remote) -> bool:
    """By its manifest, since a push or a purge that was cut short moves the head past the tag."""
    return Remote.at(head.repo, tag).files.get(MANIFEST) == head.files[MANIFEST]


def _copy_of(repo: str, folder: Path) -> Release | None:
    local = Release.at(folder)
    return local if local and local.origin and local.origin.is_of(repo) else None


def _require_unchanged(planned: Remote) -> None:
    def contents(remote: Remote) -> dict[str, str]:
        return {path: file.blob_id for path, file in remote.files.items()}

    if contents(Remote.at(planned.repo)) != contents(planned):
        raise UserError(f"{planned.repo} changed meanwhile, so no file was erased: run the purge again")
