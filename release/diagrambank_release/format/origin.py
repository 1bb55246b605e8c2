"""Where on the Hub a folder was last pulled from or pushed to, and fetching files from there."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Literal
from uuid import uuid4

from huggingface_hub import errors, hf_hub_download
from huggingface_hub.utils import httpx
from huggingface_hub.utils.tqdm import tqdm
from pydantic import Field, ValidationError

from diagrambank import STAGED
from diagrambank_common.errors import UserError
from diagrambank_common.files.atomic import replacing, sha256_of
from diagrambank_release.format.manifest import File, Strict, Takedown

NAME = ".origin.json"


class Withheld(Strict):
    takedowns: list[Takedown] = Field(default_factory=list)
    licenses: dict[str, str | None] = Field(default_factory=dict)
    """Those that were withdrawn, under every key of their papers."""


class Origin(Strict):
    repo: str
    commit: str
    manifest_sha256: str
    """The release at that commit. A folder whose own differs holds unpushed work."""
    files: dict[str, str]
    """The hash of each file at that commit, by path. The folder need not hold those."""
    overrules: dict[str, Literal["kept", "dropped"]] = Field(default_factory=dict)
    corrections: dict[str, dict[str, Any]] = Field(default_factory=dict)
    """These two are as at that commit, by which a pull tells the folder's own from the Hub's."""
    since: Withheld = Withheld()
    """What the Hub's latest release withheld beyond this commit's, when the folder was pulled."""

    @classmethod
    def of(cls, folder: Path) -> "Origin | None":
        # A pull saves `.origin-HASH.json` first. It counts once the card names the manifest of that hash.
        for pending in folder.glob(".origin-*.json"):
            with suppress(FileNotFoundError):
                if pending.stem.removeprefix(".origin-").encode() in (folder / "README.md").read_bytes():
                    pending.replace(folder / NAME)
        try:
            return cls.model_validate_json((folder / NAME).read_bytes())
        except FileNotFoundError:
            return None
        except ValidationError:
            raise UserError(f"{folder / NAME} is damaged: remove it, and pull again") from None

    def save(self, folder: Path, *, once_card_names: str | None = None) -> None:
        """Record it now, or in the same instant as the card that commits the manifest of that hash."""
        for never_committed in folder.glob(".origin-*.json"):
            never_committed.unlink()
        with replacing(folder / (f".origin-{once_card_names}.json" if once_card_names else NAME)) as out:
            out.write(self.model_dump_json(exclude_defaults=True).encode())

    def is_of(self, repo: str) -> bool:
        return self.repo.lower() == repo.lower()  # as the Hub compares names

    def has(self, file: File) -> bool:
        return self.files.get(file.path) == file.sha256

    def fetch(self, file: File, folder: Path) -> None:
        with downloaded(self.repo, self.commit, file.path, folder) as path:
            if sha256_of(path) != file.sha256:
                raise UserError(
                    f"{file.path} from {self.repo} does not match its hash in the manifest: try again, "
                    "and if it is still damaged, tell the dataset's maintainers"
                )
            (folder / file.path).parent.mkdir(parents=True, exist_ok=True)
            path.replace(folder / file.path)


class _NoBar(tqdm):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options | {"disable": True})


@contextmanager
def downloaded(repo: str, commit: str, name: str, folder: Path) -> Iterator[Path]:
    """A file of the Hub, in no cache. What a kill leaves of it lies in `.staged/`, which any write clears."""
    scratch = folder / STAGED / uuid4().hex
    try:
        with reaching(repo, f"fetch {name} from"):
            found = hf_hub_download(
                repo, name, repo_type="dataset", revision=commit, local_dir=scratch, tqdm_class=_NoBar
            )
        yield Path(found)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
        with suppress(OSError):  # in use
            scratch.parent.rmdir()


@contextmanager
def reaching(repo: str, deed: str) -> Iterator[None]:
    """Turn what the Hub's client raises into a line that names the cause and the mend."""
    try:
        yield
    except (httpx.HTTPError, OSError, RuntimeError, ValueError, errors.XetDownloadError) as error:
        raise UserError(f"could not {deed} {repo}: {_cause(error)}") from error


def _cause(error: BaseException) -> str:
    match error:
        case errors.RevisionNotFoundError():
            return "it has no such revision. If its history was purged, pull again"
        case errors.GatedRepoError():
            return "it is gated: ask for access on its page, and log in with `hf auth login`"
        case errors.RepositoryNotFoundError():
            return "there is no such dataset, or it is private: check the name, or run `hf auth login`"
        case errors.HfHubHTTPError(response=response) if response.status_code in (401, 403):
            return "the Hub refused: give a token that may do this, in HF_TOKEN or by `hf auth login`"
        case errors.HfHubHTTPError(response=response):
            return f"the Hub answered {response.status_code} ({error.server_message or 'no reason given'})"
        case httpx.TransportError() | errors.OfflineModeIsEnabled():
            return f"the Hub could not be reached ({error}): check the connection, and run this again"
    return _cause(error.__cause__) if error.__cause__ else str(error)
