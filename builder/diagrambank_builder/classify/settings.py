"""The recipe's [classify] table: every setting that changes a score. Imports no torch."""

import json
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field
from safetensors import safe_open

from diagrambank_builder.classify import checkpoints
from diagrambank_common.errors import UserError
from diagrambank_common.files.atomic import sha256_of

LABELS = ("diagram", "plot", "photo", "other")
DIAGRAM_TYPES = ("architecture", "pipeline", "graph", "concept")
DEFAULT_MODEL = "timm/ViT-B-16-SigLIP"
SHIPPED_HEAD = Path(__file__).parent / "model" / "head.safetensors"

Phrases = Annotated[tuple[str, ...], Field(min_length=1)]


class Prompts(BaseModel):
    """What the zero-shot classifier compares a figure with. Each label's phrases are averaged."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    diagram: Phrases = (
        "a block diagram of a neural network architecture",
        "a flowchart with boxes and arrows",
        "an overview diagram of a method's pipeline",
        "a schematic illustration of a concept",
        "a graph of nodes joined by edges",
    )
    plot: Phrases = (
        "a line chart with axes and a legend",
        "a bar chart of experimental results",
        "a scatter plot of data points",
        "a heatmap with a colour bar",
        "a histogram or box plot",
        "several plots of results side by side",
    )
    photo: Phrases = (
        "a photograph",
        "a grid of sample images",
        "a comparison of generated images",
        "frames rendered from a game or simulator",
    )
    other: Phrases = (
        "a box of text with a prompt and an answer",
        "a table of numbers",
        "a listing of source code",
        "mathematical equations",
        "a screenshot of a user interface",
    )


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    model: str = DEFAULT_MODEL
    revision: str | None = None
    precision: Literal["auto", "int8", "bf16", "fp16", "fp32"] = "auto"
    resize: Literal["squash", "crop"] = "squash"
    prompts: Prompts = Prompts()
    head: str = "auto"
    head_sha256: str | None = None
    first_look: bool = True
    version: int = 2  # of the scoring code: raised whenever the same settings would give other scores


def head_file(settings: Settings) -> Path | None:
    """The head that the settings ask for. The shipped one serves only the encoder that it was trained on."""
    if settings.head == "none":
        return None
    if settings.head != "auto":
        path = Path(settings.head).expanduser()
        if not path.is_file():
            raise UserError(f'There is no head at {path}: set [classify] head to a file, "auto" or "none".')
        return path
    if settings.model.removeprefix("hf-hub:") in (DEFAULT_MODEL, "ViT-B-16-SigLIP/webli"):
        return SHIPPED_HEAD
    with safe_open(SHIPPED_HEAD, "numpy") as head:  # a folder's revision is the hash of its weights
        trained_on = json.loads(head.metadata()["about"])["encoder_sha256"]
    return SHIPPED_HEAD if settings.revision == trained_on else None


def pin(settings: Settings) -> Settings:
    """Name the exact weights, so that equal settings mean equal scores. What is already set stays."""
    if settings.revision is None:
        settings = settings.model_copy(update={"revision": checkpoints.current_revision(settings.model)})
    if settings.head_sha256 is None and (head := head_file(settings)):
        settings = settings.model_copy(update={"head_sha256": sha256_of(head)})
    return settings
