"""Prompts and completions in the chat form that trainers take."""

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import ClassVar

import pyarrow as pa
from datasets import Features, Image, List, Value

from diagrambank import Row
from diagrambank_common.arrow import with_columns
from diagrambank_graphs.comparison.trust import trusted_graph
from diagrambank_graphs.formats.drawio.plain import to_plain_drawio
from diagrambank_graphs.formats.mermaid import to_mermaid
from diagrambank_graphs.graph import Graph
from diagrambank_release.exports.formats import save_images
from diagrambank_release.exports.json_lines import write_json_lines
from diagrambank_release.exports.prompts import description_of

_TEXT = Value("string")
_MESSAGES = List({"role": _TEXT, "content": _TEXT})
_PICTURE = re.compile(r"<image\b[^<>]*>")
_PLACE = re.compile(r' (?:x|y|width|height)="[^"]*"')


def _as_json(graph: Graph) -> str:
    """Without routes and colours, which no score reads and which would be most of the tokens."""
    nodes = [
        {"id": n.id, "label": n.label, "shape": n.shape, "bbox": [*map(round, n.bbox)]}
        | ({"parent": n.parent} if n.parent else {})
        for n in graph.nodes
    ]
    edges = [
        {"source": e.source, "target": e.target, "direction": e.direction}
        | ({"label": e.label} if e.label else {})
        for e in graph.edges
    ]
    return json.dumps({"nodes": nodes, "edges": edges}, ensure_ascii=False)


def _as_svg(svg: str) -> str:
    """No model can write an icon's pixels, so a grey box stands for each."""
    return _PICTURE.sub(lambda picture: f'<rect{"".join(_PLACE.findall(picture[0]))} fill="#ddd"/>', svg)


# What is asked for, and how a graph is written as that. An SVG is the row's own.
_TARGETS: dict[str, tuple[str, Callable[[Graph], str] | None]] = {
    "mermaid": ("a Mermaid flowchart", to_mermaid),
    "drawio": ("draw.io XML in which each edge has a source and a target", to_plain_drawio),
    "graph": (
        "JSON with `nodes` (id, label, shape, bbox as [x0, y0, x1, y1], parent) and "
        "`edges` (source, target, direction as forward, both or none, label)",
        _as_json,
    ),
    "svg": ("SVG", None),
}


@dataclass(frozen=True)
class Sft:
    task: str
    """Such as `text-to-mermaid`."""
    text: str = "section"
    max_characters: int = 50_000
    prompts_only: bool = False
    needs_images: ClassVar = False  # `example` says which rows are left out

    @property
    def is_from_image(self) -> bool:
        return self.task.startswith("image-")

    @property
    def needs_svg(self) -> bool:
        return self.task.endswith("-svg") and not self.prompts_only

    def example(self, row: Row) -> Row | str:
        """The row's messages, or why it has none."""
        if row["link_only"] or (self.is_from_image and not row["image"]):
            return "link-only"
        asked, write = _TARGETS[self.task.rpartition("-")[2]]
        if self.is_from_image:
            prompt = f"Write this diagram as {asked}. Answer with the code alone."
        else:
            task = f"Draw the figure that has this caption, as {asked}. Answer with the code alone."
            prompt = f"{description_of(row, self.text)}\n\n{task}"
        messages = {"prompt": [{"role": "user", "content": prompt}]}
        if self.prompts_only:
            return messages
        if write:
            if not (graph := trusted_graph(row)):
                return "no trusted graph"
            target = write(graph)
        elif row["svg"] and row["form"] == "vector" and row["words_source"] != "ocr":
            target = _as_svg(row["svg"])
        else:
            return "not drawn with shapes and live text"
        if len(target) > self.max_characters:
            return f"over {self.max_characters:,} characters"
        return messages | {"completion": [{"role": "assistant", "content": target.strip()}]}

    def features(self, columns: Features) -> Features:
        return Features(self._fields | ({"images": List(Image())} if self.is_from_image else {}))

    def write(self, folder: Path, split: str, batches: Iterable[pa.Table], columns: Features) -> str:
        """`datasets` takes `file_names` in a `metadata.jsonl` for the column `images`."""
        path = folder / (f"{split}/metadata.jsonl" if self.is_from_image else f"{split}.jsonl")
        path.parent.mkdir(exist_ok=True)
        if not self.is_from_image:
            write_json_lines(path, batches, self._fields)
            return path.name
        numbers = count()
        saved = (
            with_columns(rows, file_names=[[name] for name in save_images(rows, path.parent, numbers)])
            for rows in batches
        )
        write_json_lines(path, saved, [*self._fields, "file_names"])
        return f"{split}/**"

    @property
    def _fields(self) -> Row:
        messages = ["prompt"] if self.prompts_only else ["prompt", "completion"]
        return dict.fromkeys(("figure_id", "paper_id", "credit"), _TEXT) | dict.fromkeys(messages, _MESSAGES)
