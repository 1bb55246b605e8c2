"""Change a Hub dataset in commits that are small enough for the Hub, of which one switches the release.

Readers take only the files that the card or the manifest lists, and shards and pictures are named by
their hash. So new ones can go ahead of the commit that lists them, and old ones can leave after it.
"""

import re
import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from huggingface_hub import CommitOperation, CommitOperationAdd, CommitOperationDelete, HfApi
from huggingface_hub.errors import HfHubHTTPError
from huggingface_hub.utils import httpx
from huggingface_hub.utils.sha import git_hash
from more_itertools import chunked

from diagrambank_common.errors import UserError
from diagrambank_release.format.origin import reaching
from diagrambank_release.hub.remote import CARD, MANIFEST, Remote

FILES_PER_COMMIT = 100  # the Hub's advice
LATE_SECONDS = 120  # how long a commit may take to land after its answer has timed out
_HASHED = re.compile(r"(?:data|assets)/.+-([0-9a-f]{16})\.(?:parquet|webp|png|jpg|svg)")
# Without a card that names a missing file, `datasets` would load whichever shards have arrived.
_UNFINISHED = b"""\
---
viewer: false
configs:
- config_name: default
  data_files: the-upload-is-not-finished.parquet
---

This dataset's first release is still being uploaded.
"""


class Overtaken(UserError):
    """Someone else committed first."""


def hashed_files(head: Remote) -> set[str]:
    """The files there that are named by their hash, whether a release lists them or a push was cut short."""
    return {
        path
        for path, file in head.files.items()
        if (name := _HASHED.fullmatch(path)) and (not file.lfs or file.lfs.sha256.startswith(name[1]))
    }


def change(
    head: Remote, uploads: Mapping[str, Path | bytes], deletions: Iterable[str], title: str, note: str = ""
) -> Remote:
    """Returns the new head."""
    ahead: list[CommitOperation] = []
    switch: list[CommitOperation] = []
    for path, content in uploads.items():
        (ahead if _HASHED.fullmatch(path) else switch).append(CommitOperationAdd(path, content))
    # Hashed files leave last, since only they can be told from a user's once no manifest lists them.
    switch += map(CommitOperationDelete, sorted(deletions, key=hashed_files(head).__contains__))
    if len(ahead) + len(switch) <= FILES_PER_COMMIT:
        ahead, switch = [], ahead + switch
    elif MANIFEST not in head.files:
        ahead.insert(0, CommitOperationAdd(CARD, _UNFINISHED))
    _upload(head.repo, ahead)  # all of them first, so that the commits follow each other closely
    for operations in chunked(ahead, FILES_PER_COMMIT):
        head = _commit(head, operations, f"Add files ahead of: {title}", "")
    for operations in chunked(switch, FILES_PER_COMMIT):
        head = _commit(head, operations, title, note)
        title, note = "Remove files that the release does not list", ""
    return head


def _upload(repo: str, operations: Sequence[CommitOperation]) -> None:
    additions = [operation for operation in operations if isinstance(operation, CommitOperationAdd)]
    with reaching(repo, "upload to"):
        # A .gitignore on the Hub would otherwise drop files from the commit without a word.
        HfApi().preupload_lfs_files(
            repo, additions, repo_type="dataset", gitignore_content="", free_memory=False
        )


def _commit(parent: Remote, operations: Sequence[CommitOperation], title: str, note: str) -> Remote:
    repo = parent.repo
    _upload(repo, operations)
    try:
        with reaching(repo, "commit to"):
            made = HfApi().create_commit(
                repo,
                operations,
                commit_message=title,
                commit_description=note,
                repo_type="dataset",
                parent_commit=parent.commit,
            )
    except UserError as error:
        head = _head_after(parent, LATE_SECONDS if _may_yet_land(error.__cause__) else 0)
        if head.commit == parent.commit:
            raise
        if not _has_landed(operations, parent, head):
            raise Overtaken(f"{repo} changed meanwhile: run this again") from None
        return head
    return Remote.at(repo, made.oid)


def _may_yet_land(error: BaseException | None) -> bool:
    if isinstance(error, HfHubHTTPError):
        return error.response.status_code == 408 or error.response.status_code >= 500
    return isinstance(error, httpx.TransportError)


def _head_after(parent: Remote, seconds: float) -> Remote:
    """The head as soon as it moves, or when the time is up."""
    deadline, pause = time.monotonic() + seconds, 0.1
    while (head := Remote.at(parent.repo)).commit == parent.commit and time.monotonic() < deadline:
        time.sleep(pause := min(2 * pause, 10))
    return head


def _has_landed(operations: Sequence[CommitOperation], parent: Remote, head: Remote) -> bool:
    """Whether the head shows these operations, and no release that someone else pushed."""

    def shows(operation: CommitOperation) -> bool:
        found = head.files.get(operation.path_in_repo)
        if not isinstance(operation, CommitOperationAdd):
            return not found
        if found and found.lfs:
            return found.lfs.sha256 == operation.upload_info.sha256.hex()
        with operation.as_file() as file:
            return bool(found and found.blob_id == git_hash(file.read()))

    manifests = {
        remote.files[MANIFEST].blob_id if MANIFEST in remote.files else "" for remote in (parent, head)
    }
    switches = any(operation.path_in_repo == MANIFEST for operation in operations)
    return (switches or len(manifests) == 1) and all(map(shows, operations))
