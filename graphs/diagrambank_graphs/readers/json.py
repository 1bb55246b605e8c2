"""Read a graph as the `graph` column holds it, or NetworkX or D3. It needs only ids, sources and targets."""

import re
import unicodedata
from typing import Literal, get_args

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, ValidationError

from diagrambank_graphs.drawing import Box, Point
from diagrambank_graphs.graph import Edge, NodeShape
from diagrambank_graphs.readers.sketch import BadGraph, Sketch, hex_colour


class _Record(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False)


class _Node(_Record):
    id: str
    label: str | None = Field(None, validation_alias=AliasChoices("label", "name"))
    shape: str | None = None
    bbox: Box | None = None
    parent: str | None = None
    fill: str | None = None
    stroke: str | None = None


class _Edge(_Record):
    source: str
    target: str
    direction: Literal["forward", "both", "none"] | None = None
    label: str | None = None
    points: tuple[Point, ...] | None = None
    dashed: bool | None = None


class _Graph(_Record):
    model_config = ConfigDict(extra="allow")

    nodes: list[_Node] = Field(fail_fast=True)
    edges: list[_Edge] = Field([], fail_fast=True, validation_alias=AliasChoices("edges", "links"))
    directed: bool | None = None


def from_json(text: str) -> Sketch:
    try:
        given = _Graph.model_validate_json(text)
    except ValidationError as error:
        fault = error.errors()[0]
        raise BadGraph(f"{'.'.join(map(str, fault['loc'])) or 'the graph'}: {fault['msg']}") from None
    for name, value in (given.model_extra or {}).items():  # or arrows under another name would vanish
        if "edges" not in given.model_fields_set and value and isinstance(value, list):
            raise BadGraph(f"it has a list {name[:30]!r}, but no `edges`: put its arrows under `edges`")
    where = "nodes"
    sketch, ids = Sketch(lambda: where), {node.id for node in given.nodes}
    for place, node in enumerate(given.nodes):
        where = f"nodes.{place}"
        if node.id in sketch.nodes:
            raise sketch.fault(f"the id {node.id[:30]!r} is used twice")
        if node.parent is not None and node.parent not in ids:
            raise sketch.fault(f"its parent {node.parent[:30]!r} is no node's id")
        shape = re.sub(r"\W", "", unicodedata.normalize("NFKC", node.shape or "")).lower() or "rectangle"
        sketch.node(
            node.id,
            label=node.label if "label" in node.model_fields_set else node.id,
            shape=shape if shape in get_args(NodeShape) else "other",
            bbox=node.bbox or (0, 0, 0, 0),
            parent=node.parent,
            fill=hex_colour(node.fill),
            stroke=hex_colour(node.stroke),
        )
    for place, edge in enumerate(given.edges):
        where = f"edges.{place}"
        if unknown := {edge.source, edge.target} - ids:
            raise sketch.fault(f"its end {min(unknown)[:30]!r} is no node's id")
        direction = edge.direction or ("none" if given.directed is False else "forward")
        sketch.edge(
            Edge(edge.source, edge.target, direction, edge.label, edge.points or (), bool(edge.dashed))
        )
    where = "nodes"
    return sketch
