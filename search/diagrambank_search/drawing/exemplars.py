"""The figure whose style a drawing takes."""

import json
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from diagrambank import Row
from diagrambank_builder.convert.figures import find_figure
from diagrambank_common.errors import UserError
from diagrambank_common.extras import require_extra
from diagrambank_graphs.drawing import Word
from diagrambank_graphs.graph import Graph
from diagrambank_graphs.readers import read_graph
from diagrambank_graphs.recognition import recognize
from diagrambank_graphs.style.exemplar import style_of
from diagrambank_graphs.style.model import Style
from diagrambank_graphs.svg.read import BadSvg, from_svg

if TYPE_CHECKING:
    from diagrambank_search.query.hits import Hit

CANDIDATES = 20
FEWEST_BOXES = 4


class Exemplar(NamedTuple):
    name: str
    credit: str
    style: Style


def exemplar_of(figure: Any, release: str | Path) -> Exemplar:
    """The figure is looked up each time, so that a takedown holds at once."""
    original = find_figure(figure, release)
    words = tuple(Word(word["text"], tuple(word["bbox"])) for word in original.words)
    name = original.names[-1]
    return Exemplar(
        name, f"In the style of {name}. {original.credit or ''}".strip(), _style(original.svg, words)
    )


@lru_cache(16)
def _style(svg: str, words: tuple[Word, ...]) -> Style:
    try:
        drawing = from_svg(svg)
    except BadSvg as error:
        raise UserError(f"the exemplar's SVG cannot be used: {error}") from error
    return style_of(drawing, recognize(drawing, words))


def best_for(request: str, release: str | Path) -> "Hit":
    require_extra("search")
    from diagrambank_search.searcher import search

    return best_of(search(request, release=release, k=CANDIDATES))


def best_of(hits: Sequence["Hit"]) -> "Hit":
    if not (hit := first_with_style(hits)):
        raise UserError(
            "no diagram that fits the request has boxes and arrows to take a style from: "
            "reword it, `hydrate` the release, or leave the request out for the default style"
        )
    return hit


def first_with_style(hits: Sequence["Hit"]) -> "Hit | None":
    return next((hit for hit in hits if has_style(hit.graph)), None)


def has_style(graph: Row | None) -> bool:
    """A figure of photographs or bare text has little style to give."""
    nodes = graph["nodes"] if graph else []
    return sum(bool(node["label"] and (node["fill"] or node["stroke"])) for node in nodes) >= FEWEST_BOXES


def shareable(hit: "Hit", send_private: bool) -> "Hit":
    """The hit, if its image, and so its graph and its style, may be handed to a model."""
    if not hit.has_image:
        raise UserError(f"{hit.figure_id} is link-only: `hydrate` the release, or name another figure")
    if not (hit.redistributable or send_private):
        raise UserError(
            f"{hit.figure_id} may not be redistributed: add --send-private to the command to use it"
        )
    return hit


def graph_of(hit: "Hit") -> Graph | None:
    return read_graph(json.dumps(stored), "json") if (stored := hit.graph) else None
