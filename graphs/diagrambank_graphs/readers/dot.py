"""Read Graphviz's DOT language. Graphviz itself opens the files that a graph names, so it is not used."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise, product
from typing import Any

from diagrambank_graphs.formats.text import MATHS
from diagrambank_graphs.graph import Edge
from diagrambank_graphs.readers.sketch import FLOWS, Sketch, edge_of, hex_colour, tidy, unescape, without_tags

Attributes = dict[str, str]

_GAP = re.compile(r"(?:\s|//.*|(?m:^#).*|/\*(?s:.*?)(?:\*/|\Z))*+")
_TOKEN = re.compile(r'->|--|[{}\[\];,=:+]|"(?:[^"\\]|\\(?s:.))*+"|-?[\w.\x80-\U0010ffff]++')
_ESCAPE = re.compile(rf"(?s){MATHS.pattern}|\\(.)")
_MARKS = {"->", "--", "", *"{}[];,=:+"}
_READ = {"label", "xlabel", "shape", "style", "color", "fillcolor", "bgcolor", "rankdir"}
_READ |= {"dir", "arrowhead", "arrowtail", "lhead", "ltail"}
_SHAPES = {
    **dict.fromkeys(["box", "rect", "rectangle", "square", "record"], "rectangle"),
    **dict.fromkeys(["ellipse", "oval", "circle", "doublecircle", "point"], "ellipse"),
    **dict.fromkeys(["plaintext", "plain", "none"], "text"),
    "mrecord": "rounded",
    "diamond": "diamond",
}


def from_dot(text: str) -> Sketch:
    return _Dot(text).read()


@dataclass
class _Scope:
    """A graph or subgraph: its cluster, the defaults of its `graph`, `node` and `edge`, and its nodes."""

    cluster: str | None
    defaults: dict[str, Attributes]
    depth: int = 0
    names: dict[str, None] = field(default_factory=dict)


class _Dot:
    def __init__(self, text: str) -> None:
        self.text, self.at, self.token = text, 0, ""
        self.sketch = Sketch(lambda: f"line {text.count(chr(10), 0, self.at) + 1}")
        self.tokens = self.scan()
        self.attributes: dict[str, Attributes] = {}
        self.clusters: set[str] = set()
        self.advance()

    def scan(self) -> Iterator[str]:
        end = 0
        while (gap := _GAP.match(self.text, end)) and gap.end() < len(self.text):
            self.at = gap.end()
            found = _TOKEN.match(self.text, self.at)
            end = found.end() if found else self.end_of_html()
            yield self.text[self.at : end]

    def end_of_html(self) -> int:
        depth = 0
        for angle in re.compile("[<>]").finditer(self.text, self.at) if self.text[self.at] == "<" else ():
            if not (depth := depth + (1 if angle[0] == "<" else -1)):
                return angle.end()
        raise self.sketch.fault(f"{self.text[self.at]!r} is not closed, or is out of place")

    def advance(self) -> str:
        token, self.token = self.token, next(self.tokens, "")
        return token

    def take(self, *words: str) -> str:
        return self.advance().lower() if self.token.lower() in words else ""

    def need(self, *words: str) -> str:
        if self.token.lower() not in words:
            raise self.sketch.fault(f"expected `{words[0]}`, but found {self.token[:30] or 'the end'!r}")
        return self.take(*words)

    def name(self) -> str:
        """An HTML string is given as the plain string that reads the same."""
        parts: list[str] = []
        while not parts or self.take("+"):
            if self.token in _MARKS:
                raise self.sketch.fault(f"expected a name, but found {self.token or 'the end'!r}")
            token = self.advance()
            if token[0] == "<":
                token = without_tags(token[1:-1].replace("\n", " ")).replace("\\", "\\\\")
            elif token[0] == '"':
                token = token[1:-1]
            parts.append(token)
        self.sketch.check_length(name := "".join(parts))
        return name

    def read(self) -> Sketch:
        self.take("strict")
        is_directed = self.need("digraph", "graph") == "digraph"
        if self.token != "{":
            self.name()
        top = _Scope(None, {"graph": {}, "node": {}, "edge": {"dir": "forward" if is_directed else "none"}})
        self.block(top)
        self.take(";")
        if self.token:
            raise self.sketch.fault("there is more after the graph's closing `}`: remove it")
        self.sketch.stated_flow = FLOWS.get(top.defaults["graph"].get("rankdir", "").upper())
        for name, attributes in self.attributes.items():
            self.sketch.node(name, **_looks(name, attributes))
        self.drop_the_unseen()
        return self.sketch

    def block(self, scope: _Scope) -> None:
        self.sketch.check_nesting(scope.depth)
        self.need("{")
        while not self.take("}"):
            if kind := self.take("graph", "node", "edge"):
                scope.defaults[kind] |= self.listed()
            elif not self.take(";"):
                self.statement(scope)

    def statement(self, scope: _Scope) -> None:
        first = None if self.token.lower() in ("subgraph", "{") else self.name()
        if first is not None and self.take("="):
            value = self.name()
            scope.defaults["graph"] |= {first: value} if first in _READ else {}
            return
        groups = [self.group(scope, first)]
        while self.take("->", "--"):
            groups.append(self.group(scope, None))
        given = self.listed()
        for name in groups[0] if len(groups) == 1 and first is not None else ():
            self.attributes[name] |= given
        for sources, targets in pairwise(groups):
            self.join(sources, targets, scope.defaults["edge"] | given)

    def group(self, scope: _Scope, first: str | None) -> list[str]:
        if first is None and self.token.lower() in ("subgraph", "{"):
            return self.subgraph(scope)
        names = [self.name() if first is None else first]
        while mark := self.take(":", ","):
            names += [self.name()][: mark == ","]  # after a colon comes a port
        for name in names:
            self.attributes.setdefault(name, dict(scope.defaults["node"]))
            self.place(name, scope)
            scope.names[name] = None
        return names

    def place(self, name: str, scope: _Scope) -> None:
        """A node belongs to the first cluster that names it, or to one inside that."""
        self.sketch.node(name)
        if scope.cluster not in (None, name):
            around = self.sketch.nodes[scope.cluster or ""].parent
            if self.sketch.nodes[name].parent in (None, around):
                self.sketch.node(name, parent=scope.cluster)

    def subgraph(self, outer: _Scope) -> list[str]:
        name = self.name() if self.take("subgraph") and self.token != "{" else ""
        defaults = {"graph": {}, "node": dict(outer.defaults["node"]), "edge": dict(outer.defaults["edge"])}
        scope = _Scope(outer.cluster, defaults, outer.depth + 1)
        if is_cluster := name.lower().startswith("cluster"):
            self.place(name, outer)
            self.clusters.add(name)
            scope.cluster = name
        self.block(scope)
        if is_cluster:
            self.attributes[name] = {"label": "", "shape": "box"} | defaults["graph"]
        outer.names |= scope.names
        return list(scope.names)

    def listed(self) -> Attributes:
        given = {}
        while self.take("["):
            while not self.take("]"):
                key = self.name()
                given[key] = self.name() if self.take("=") else "true"
                self.take(",", ";")
        return {key: value for key, value in given.items() if key in _READ}

    def join(self, sources: list[str], targets: list[str], given: Attributes) -> None:
        style, way = given.get("style", ""), given["dir"]
        has_head = way in ("forward", "both") and given.get("arrowhead") != "none"
        has_tail = way in ("back", "both") and given.get("arrowtail") != "none"
        label = _plain(given.get("label") or given.get("xlabel", ""), "")
        is_dashed = "dashed" in style or "dotted" in style
        for source, target in product(sources, targets) if "invis" not in style else ():
            source = given["ltail"] if given.get("ltail") in self.clusters else source
            target = given["lhead"] if given.get("lhead") in self.clusters else target
            self.sketch.edge(edge_of(source, target, has_head, has_tail, label, is_dashed))

    def drop_the_unseen(self) -> None:
        """An invisible node stands for its cluster, as in the files that `to_dot` writes."""
        nodes, edges = self.sketch.nodes, self.sketch.edges
        holders = {node.parent for node in nodes.values()} | self.clusters
        unseen = {
            name: nodes.pop(name).parent
            for name, given in self.attributes.items()
            if "invis" in given.get("style", "") and name not in holders
        }
        self.sketch.edges = []
        for edge in edges:
            source, target = (unseen.get(end, end) for end in (edge.source, edge.target))
            if source is not None and target is not None:
                self.sketch.edge(Edge(source, target, edge.direction, edge.label, dashed=edge.dashed))


def _looks(name: str, given: Attributes) -> dict[str, Any]:
    label, style = given.get("label", name), given.get("style", "")
    shape = given.get("shape", "ellipse").lower()
    if shape.endswith("record"):
        label = re.sub(r"<[^<>]*+>|(?<!\\)[{}|]", " ", label)
    fill = given.get("fillcolor", given.get("color")) if "filled" in style else given.get("bgcolor")
    shape = _SHAPES.get(shape, "other")
    return {
        "label": _plain(label, name),
        "shape": "rounded" if shape == "rectangle" and "rounded" in style else shape,
        "fill": hex_colour(fill),
        "stroke": hex_colour(given.get("color")),
    }


def _plain(label: str, name: str) -> str | None:
    escapes = {"n": "\n", "l": "\n", "r": "\n", "\n": "", "N": name[:100]}

    def meaning(found: re.Match[str]) -> str:
        """Maths keeps its backslashes, whether they were doubled or not."""
        return escapes.get(found[3], found[3]) if found[3] else re.sub(r'\\([\\"])', r"\1", found[0])

    return tidy(unescape(_ESCAPE.sub(meaning, label)))
