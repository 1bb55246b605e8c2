"""A graph in Graphviz's DOT language."""

from collections.abc import Iterator, Mapping

from diagrambank_graphs.formats.structure import children_of, colour, flow, is_dark, plain_ids
from diagrambank_graphs.formats.text import lines_of, one_line
from diagrambank_graphs.graph import Graph, Node

SHAPES = {"ellipse": "ellipse", "diamond": "diamond", "text": "plaintext"}
DIRECTIONS = {"forward": None, "both": "both", "none": "none"}


def to_dot(graph: Graph, credit: str | None = None) -> str:
    ids, children = plain_ids(graph), children_of(graph)
    joined = {end for edge in graph.edges for end in (edge.source, edge.target)}
    parents = {node.id: node.parent for node in graph.nodes}

    def nodes_in(parent: str | None, indent: str) -> Iterator[str]:
        for node in children.get(parent, []):
            if node.id not in children:
                shape = SHAPES.get(node.shape)
                yield f"{indent}{ids[node.id]}{_attributes(_looks(node) | {'shape': shape})}"
                continue
            yield f"{indent}subgraph cluster_{ids[node.id]} {{"
            # A cluster inherits whatever it leaves unsaid.
            looks = {"style": "solid", "color": "black", "fontcolor": "black"} | _given(_looks(node))
            yield f"{indent}  graph{_attributes(looks)}"
            if node.id in joined:  # only a node can end an edge, so an unseen one stands for its cluster
                anchor = {"label": _escaped(node.label), "shape": "point", "style": "invis"}
                yield f"{indent}  {ids[node.id]}{_attributes(anchor)}"
            yield from nodes_in(node.id, indent + "  ")
            yield f"{indent}}}"

    def border(end: str, other: str | None) -> str | None:
        """The cluster at whose border an edge stops, unless its other end is inside too."""
        while other not in (None, end):
            other = parents[other or ""]
        return f"cluster_{ids[end]}" if end in children and other is None else None

    lines = [
        *([f"// {one_line(credit)}"] if credit else []),
        "digraph {",
        f"  graph [rankdir={flow(graph)}, compound=true, fontname=Helvetica]",
        "  node [shape=box, fontname=Helvetica]",
        "  edge [fontname=Helvetica]",
        *nodes_in(None, "  "),
    ]
    for edge in graph.edges:
        attributes = {
            "label": _escaped(edge.label) or None,
            "dir": DIRECTIONS[edge.direction],
            "style": "dashed" if edge.dashed else None,
            "ltail": border(edge.source, edge.target),
            "lhead": border(edge.target, edge.source),
        }
        lines.append(f"  {ids[edge.source]} -> {ids[edge.target]}{_attributes(attributes)}")
    return "\n".join([*lines, "}\n"])


def _looks(node: Node) -> dict[str, str | None]:
    styles = {"rounded": node.shape == "rounded", "filled": colour(node.fill)}
    return {
        "label": _escaped(node.label),
        "style": ",".join(style for style, applies in styles.items() if applies) or None,
        "fillcolor": colour(node.fill),
        "color": colour(node.stroke),
        "fontcolor": "white" if is_dark(node.fill) else None,
    }


def _escaped(label: str | None) -> str:
    """Graphviz reads `\\N` and its like, and HTML's entities, even inside quotes."""
    escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
    return "\\n".join(line.translate(escapes) for line in lines_of(label))


def _given(attributes: Mapping[str, str | None]) -> dict[str, str]:
    return {name: value for name, value in attributes.items() if value is not None}


def _attributes(attributes: Mapping[str, str | None]) -> str:
    listed = ", ".join(f'{name}="{value}"' for name, value in _given(attributes).items())
    return f" [{listed}]" if listed else ""
