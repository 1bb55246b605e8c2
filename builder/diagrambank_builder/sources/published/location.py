"""Where the published dataset is: in a folder, or on the Hub."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from huggingface_hub import HfApi, hf_hub_download

from diagrambank import hub_address
from diagrambank_common.errors import UserError
from diagrambank_release.format.origin import reaching

ROWS = "data.jsonl"
_ESCAPING = re.compile(r"(^|/)\.\./|^\w:|[\\\0]")  # a row must not name one of the user's own images


@dataclass(frozen=True)
class Location:
    rows: Path
    tarballs: dict[str, str]
    """Each tarball's path or `hf://` address, by its name in lower case."""
    remote: bool = False

    def unpacked(self, member: str) -> Path | None:
        """The authors' downloader unpacks each tarball beside `data.jsonl`, and deletes it."""
        path = self.rows.parent / member
        inside = not (self.remote or _ESCAPING.search(member))
        return path if inside and os.access(path, os.R_OK) and path.is_file() else None


def locate(source: str) -> Location:
    path = Path(source)
    if not path.exists() and hub_address(source):
        return _on_hub(source)
    rows = path / ROWS if path.is_dir() else path
    if not rows.is_file():
        raise UserError(f"{rows} does not exist: give the folder that holds {ROWS}, or the dataset's Hub id")
    found = (tarball for folder in (rows.parent, rows.parent / "data") for tarball in folder.glob("*.tar.gz"))
    return Location(rows, {tarball.name.lower(): str(tarball.resolve()) for tarball in found})


def _on_hub(repo: str) -> Location:
    with reaching(f"{repo}, which is no folder here", f"fetch {ROWS} from"):
        rows = Path(hf_hub_download(repo, ROWS, repo_type="dataset"))
        commit = rows.parent.name
        files = HfApi().list_repo_files(repo, repo_type="dataset", revision=commit)
    tarballs = (name for name in files if re.fullmatch(r"data/[\w-]+\.tar\.gz", name))
    return Location(
        rows, {Path(n).name.lower(): f"hf://datasets/{repo}@{commit}/{n}" for n in tarballs}, True
    )
