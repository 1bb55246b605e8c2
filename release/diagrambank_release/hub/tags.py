"""Version tags: v1, v2 and so on, one for each release that was pushed."""

import re

from huggingface_hub import HfApi

from diagrambank_release.origin import reaching


def tags_of(repo: str) -> dict[str, str]:
    """Each tag's commit."""
    with reaching(repo, "list the tags of"):
        return {tag.name: tag.target_commit for tag in HfApi().list_repo_refs(repo, repo_type="dataset").tags}


def version(tags: dict[str, str], commit: str | None = None) -> str:
    """The version tag that a commit has, or else the next one."""
    numbers = {name: int(name[1:]) for name in tags if re.fullmatch("v[0-9]{1,9}", name)}
    own = [name for name in numbers if tags[name] == commit]
    return max(own, key=numbers.__getitem__, default=f"v{max(numbers.values(), default=0) + 1}")


def tag_version(repo: str, commit: str) -> str:
    tags = tags_of(repo)
    if (name := version(tags, commit)) not in tags:
        with reaching(repo, "tag the commit just made to"):
            HfApi().create_tag(repo, tag=name, revision=commit, repo_type="dataset")
    return name
