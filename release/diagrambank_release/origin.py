"""Where on the Hub a folder was last pulled from or pushed to."""

from pathlib import Path

from huggingface_hub import hf_hub_download
from huggingface_hub.errors import HfHubHTTPError
from pydantic import ValidationError

from diagrambank_release.errors import UserError
from diagrambank_release.files import replacing
from diagrambank_release.manifest import File, Strict

NAME = ".origin.json"


class Origin(Strict):
    repo: str
    commit: str
    manifest_sha256: str
    """The release at that commit. A folder whose own differs holds unpushed work."""
    files: dict[str, str]
    """The hash of each file at that commit, by path. The folder need not hold those."""

    @classmethod
    def of(cls, folder: Path) -> "Origin | None":
        try:
            return cls.model_validate_json((folder / NAME).read_bytes())
        except FileNotFoundError:
            return None
        except ValidationError:
            raise UserError(f"{folder / NAME} is damaged: remove it, and pull again") from None

    def save(self, folder: Path) -> None:
        with replacing(folder / NAME) as out:
            out.write(self.model_dump_json().encode())

    def has(self, file: File) -> bool:
        return self.files.get(file.path) == file.sha256

    def fetch(self, file: File, folder: Path) -> None:
        try:
            hf_hub_download(self.repo, file.path, repo_type="dataset", revision=self.commit, local_dir=folder)
        except (HfHubHTTPError, OSError) as error:
            raise UserError(
                f"{file.path} is needed, and could not be fetched from {self.repo}: {error}"
            ) from None
