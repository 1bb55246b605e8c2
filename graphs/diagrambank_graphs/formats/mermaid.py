"""A graph as a Mermaid flowchart."""

import re
from collections.abc import Iterator

from diagrambank_graphs.formats.structure import children_of, colour, flow, is_dark, plain_ids
from diagrambank_graphs.formats.text import lines_of, one_line
from diagrambank_graphs.graph import Edge, Graph, Node

BRACKETS = {"rounded": ("(", ")"), "ellipse": ("([", "])"), "diamond": ("{", "}")}
LINKS = {"forward": ("-->", "-.->"), "both": ("<-->", "<-.->"), "none": ("---", "-.-")}  # solid, dashed

# Even inside quotes, Mermaid reads HTML, Markdown, `$$maths$$`, `%%{directives}%%`, `fa:icons` and `\n`.
_MARKUP = re.compile(
    r"""["#$%&<>\\`~ﬂ¶]|(?<![^\W_])_|_(?![^\W_])|(?<=direction)\s"""
    r"|:(?! )|(?<=\]):|\*(?! )|(?<!\w )\*"  # but "left: 9" and "6 * 4" are plain text
)


def to_mermaid(graph: Graph, credit: str | None = None) -> str:
    ids, children = plain_ids(graph), children_of(graph)

    def nodes_in(parent: str | None, indent: str) -> Iterator[str]:
        for node in children.get(parent, []):
            if node.id in children:
                yield f"{indent}subgraph {ids[node.id]}[{_quoted(node.label)}]"
                yield from nodes_in(node.id, indent + "  ")
                yield f"{indent}end"
            else:
                opening, closing = BRACKETS.get(node.shape, ("[", "]"))
                yield f"{indent}{ids[node.id]}{opening}{_quoted(node.label)}{closing}"

    lines = [
        f"flowchart {flow(graph)}",
        *([_comment(credit)] if credit and credit.strip() else []),
        *nodes_in(None, "  "),
        *(f"  {ids[edge.source]} {_link(edge)} {ids[edge.target]}" for edge in graph.edges),
        *(f"  style {ids[node.id]} {style}" for node in graph.nodes if (style := _style(node))),
    ]
    return "\n".join(lines) + "\n"


def _quoted(label: str | None) -> str:
    lines = (_MARKUP.sub(lambda found: f"#{ord(found[0])};", line) for line in lines_of(label))
    return '"{}"'.format("<br>".join(lines) or " ")


def _comment(text: str) -> str:
    return "  %% " + re.sub("%(?=%)", "% ", one_line(text))  # a directive is obeyed even in a comment


def _link(edge: Edge) -> str:
    link = LINKS[edge.direction][edge.dashed]
    return f"{link}|{_quoted(edge.label)}|" if edge.label else link


def _style(node: Node) -> str:
    if node.shape == "text":
        return "fill:none,stroke:none"
    colours = {
        "fill": colour(node.fill),
        "stroke": colour(node.stroke),
        "color": is_dark(node.fill) and "#fff",
    }
    return ",".join(f"{name}:{value}" for name, value in colours.items() if value)
