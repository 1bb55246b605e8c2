"""Find an open_clip model's files, in a folder or on the Hugging Face Hub."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path

from diagrambank_common.errors import UserError
from diagrambank_common.files.atomic import sha256_of

CONFIG = "open_clip_config.json"
WEIGHTS = ("open_clip_model.safetensors", "open_clip_pytorch_model.bin")
TOKENIZER = ["*.json", "*.txt", "*.model"]


def current_revision(model: str) -> str:
    """A folder's revision is its weights' SHA-256. The Hub's is the commit at hand, or else the newest."""
    if folder := folder_of(model):
        return sha256_of(_weights_in(folder))
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    with _explained(model):
        repo = _hub_id(model)
        cached = try_to_load_from_cache(repo, CONFIG)
        return Path(cached if isinstance(cached, str) else hf_hub_download(repo, CONFIG)).parent.name


def weights_of(model: str, revision: str) -> Path:
    """Downloaded if need be."""
    folder = folder_of(model)
    return _weights_in(folder) if folder else _download(model, revision)


def fetch(model: str, revision: str) -> tuple[Path, str]:
    """The model's folder, and the SHA-256 of its weights."""
    weights = weights_of(model, revision)
    sha256 = sha256_of(weights)
    if folder_of(model) and sha256 != revision:
        raise UserError(
            f"The weights in {model} are not revision {revision}: restore them, or unset revision."
        )
    return weights.parent, sha256


def folder_of(model: str) -> Path | None:
    path = Path(model.removeprefix("local-dir:")).expanduser()
    return path if path.is_dir() else None


def _weights_in(folder: Path) -> Path:
    for name in WEIGHTS:
        if (folder / name).is_file() and (folder / CONFIG).is_file():
            return folder / name
    raise UserError(f"{folder} is not an open_clip model: it needs {CONFIG} and {WEIGHTS[0]}.")


def _hub_id(model: str) -> str:
    """open_clip's own `architecture/tag` names stand for Hub repositories."""
    architecture, _, tag = model.partition("/")
    package = find_spec("open_clip")  # not imported, which takes seconds
    assert package and package.origin
    if not (Path(package.origin).parent / "model_configs" / f"{architecture}.json").is_file():
        return model.removeprefix("hf-hub:")
    import open_clip

    if repo := open_clip.get_pretrained_cfg(architecture, tag).get("hf_hub"):
        return repo.rpartition("/")[0]
    tags = ", ".join(open_clip.list_pretrained_tags_by_model(architecture))
    raise UserError(f"open_clip has no weights named {model}: write {architecture}/TAG, with one of: {tags}.")


def _download(model: str, revision: str) -> Path:
    from huggingface_hub import hf_hub_download, snapshot_download, try_to_load_from_cache
    from huggingface_hub.errors import EntryNotFoundError

    with _explained(model):
        repo = _hub_id(model)
        for name in WEIGHTS:
            cached = try_to_load_from_cache(repo, name, revision=revision)
            if isinstance(cached, str) and _complete(Path(cached).parent):
                return Path(cached)
        # The weights come last, so that an interrupted download never looks complete.
        snapshot_download(repo, revision=revision, allow_patterns=TOKENIZER)
        with suppress(EntryNotFoundError):
            return Path(hf_hub_download(repo, WEIGHTS[0], revision=revision))
        return Path(hf_hub_download(repo, WEIGHTS[1], revision=revision))


def _complete(folder: Path) -> bool:
    """The Hub's cache is shared, and other programs fetch the weights without the config or the tokenizer."""
    config = folder / CONFIG
    return config.is_file() and (
        b"hf_tokenizer_name" not in config.read_bytes() or (folder / "tokenizer_config.json").is_file()
    )


@contextmanager
def _explained(model: str) -> Iterator[None]:
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    try:
        yield
    except UserError:
        raise
    except Exception as error:  # the Hub's client raises its HTTP library's errors as well as its own
        cause = str(error.__cause__ or error).strip().partition("\n")[0].rstrip(".")
        raise UserError(
            f"Cannot get the model {model} ({cause}): check its name and the network, "
            "or set [classify] model to a folder that holds it."
        ) from error
