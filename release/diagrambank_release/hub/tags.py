"""Version tags: v1, v2 and so on, one for each release that was pushed."""

import re

from huggingface_hub import HfApi

from diagrambank_release.format.origin import reaching


def tags_of(repo: str) -> list[str]:
    with reaching(repo, "list the tags of"):
        return [tag.name for tag in HfApi().list_repo_refs(repo, repo_type="dataset").tags]


def _commit_of(repo: str, tag: str) -> str:
    """The Hub's tags are annotated, so their `target_commit` is the hash of the tag, not of its commit."""
    with reaching(f"{repo}@{tag}", "read"):
        return str(HfApi().dataset_info(repo, revision=tag).sha)


def version(repo: str, commit: str | None = None) -> str:
    """The latest version tag if this commit has it, or else the next one."""
    latest = max((int(tag[1:]) for tag in tags_of(repo) if re.fullmatch("v[1-9][0-9]{0,8}", tag)), default=0)
    is_latest = latest and commit and _commit_of(repo, f"v{latest}") == commit
    return f"v{latest if is_latest else latest + 1}"


def tag_version(repo: str, commit: str) -> str:
    if (name := version(repo, commit)) not in tags_of(repo):
        with reaching(repo, "tag the commit just made to"):
            HfApi().create_tag(repo, tag=name, revision=commit, repo_type="dataset")
    return name
