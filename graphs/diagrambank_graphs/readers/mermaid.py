"""Read a Mermaid flowchart."""

import re
from itertools import product
from typing import Any

from diagrambank_graphs.formats.text import MATHS
from diagrambank_graphs.graph import Edge
from diagrambank_graphs.readers.sketch import FLOWS, Sketch, hex_colour, tidy, unescape, without_tags

# Each opening bracket, longest first, with what closes it and the shape that it draws.
_BRACKETS = {
    "(((": (r"\)\)\)", "ellipse"),
    "((": (r"\)\)", "ellipse"),
    "([": (r"\]\)", "ellipse"),
    "[[": (r"\]\]", "rectangle"),
    "[(": (r"\)\]", "other"),
    "[/": (r"[/\\]\]", "other"),
    "[\\": (r"[/\\]\]", "other"),
    "{{": (r"\}\}", "other"),
    "[": (r"\]", "rectangle"),
    "(": (r"\)", "rounded"),
    "{": (r"\}", "diamond"),
    ">": (r"\]", "other"),
}
_NAMED_SHAPES = {
    **dict.fromkeys(["rect", "rectangle", "proc", "process"], "rectangle"),
    **dict.fromkeys(["rounded", "event"], "rounded"),
    **dict.fromkeys(["circle", "circ", "stadium", "pill", "terminal"], "ellipse"),
    **dict.fromkeys(["diamond", "diam", "decision", "question"], "diamond"),
    "text": "text",
}
_OPENING = "|".join(map(re.escape, _BRACKETS))
_GAP = r"(?:[\s;]|%%\{(?s:.*?)(?:\}%%|\Z)|%%.*)*+"
_ID = r"\w++(?:[-./]\w++)*+"
_REST = r"[^\n;]*+"
_LINK = r"(?P<line>-{2,}+[>ox]|-{3,}+|={2,}+[>ox]|={3,}+|-?(?<!\.)\.++-[>ox]?|~{3,}+)"
_TAIL = rf"(?:{_ID}@)?(?P<tail>[<ox])?"
_BREAK = re.compile(rf"{MATHS.pattern}|\\n")  # but `$\nabla$` holds none
_UNREAD = (
    rf"(?:direction|linkStyle)[ \t]+\w{_REST}|(?:click[ \t]+\w|acc\w+ *:).*|accDescr *\{{[^}}]*\}}"
    rf"|{_ID}@\{{\s*+(?:animat|curve)[^}}]*+\}}"  # an edge's own settings
)


def from_mermaid(text: str) -> Sketch:
    return _Flowchart(text).read()


class _Flowchart:
    def __init__(self, text: str) -> None:
        self.text, self.at = text, 0
        self.sketch = Sketch(lambda: f"line {text.count(chr(10), 0, self.at) + 1}")
        self.open: list[tuple[str, list[str]]] = []  # each subgraph, with the nodes that it has named
        self.classes: dict[str, dict[str, Any]] = {}
        self.members: list[tuple[str, str]] = []
        self.styles: list[tuple[str, dict[str, Any]]] = []

    def take(self, pattern: str) -> re.Match[str] | None:
        if found := re.compile(rf"[ \t]*+(?:{pattern})").match(self.text, self.at):
            self.at = found.end()
        return found

    def need(self, pattern: str, what: str) -> re.Match[str]:
        if not (found := self.take(pattern)):
            seen = self.text[self.at : self.at + 30].partition("\n")[0].strip()
            raise self.sketch.fault(f"expected {what}, but found {seen!r}" if seen else f"expected {what}")
        return found

    def read(self) -> Sketch:
        self.take(r"\s*+---\n(?s:.*?)\n---")
        self.take(_GAP)
        header = self.need(r"(?:flowchart(?:-elk)?|graph)\b[ \t]*(LR|RL|TB|TD|BT)?", "`flowchart` or `graph`")
        self.sketch.stated_flow = FLOWS.get(header[1])
        while self.take(_GAP) and self.at < len(self.text):
            self.statement()
            self.need(r"(?=[\n;]|%%|\Z)", "a link or the end of the line")
        if self.open:
            raise self.sketch.fault("a subgraph is not closed: add `end`")
        classed = [(name, self.classes.get(kind, {})) for name, kind in self.members]
        default = [(name, self.classes.get("default", {})) for name in self.sketch.nodes]
        for name, looks in default + classed + self.styles:
            if name in self.sketch.nodes:
                self.sketch.node(name, **looks)
        return self.sketch

    def statement(self) -> None:
        if self.take(r"subgraph\b"):
            self.subgraph()
        elif self.take(r"end\b(?![-.]\w)"):
            self.end()
        elif found := self.take(rf"style[ \t]+({_ID})({_REST})"):
            self.styles.append((found[1], _looks(found[2])))
        elif found := self.take(rf"classDef[ \t]+([\w,-]++)({_REST})"):
            self.classes |= dict.fromkeys(found[1].split(","), _looks(found[2]))
        elif found := self.take(rf"class[ \t]+({_ID}(?:, *{_ID})*+)[ \t]+([\w-]+)"):
            self.members += [(name.strip(), found[2]) for name in found[1].split(",")]
        elif not self.take(_UNREAD):
            self.chain()

    def subgraph(self) -> None:
        if found := self.take(rf"({_ID})[ \t]*\["):
            name, title = found[1], self.label(r"\]")
        else:
            name = self.need(rf'"[^"]*+"|{_REST}', "a title")[0].strip().strip('"')
            name, title = name or f"subgraph {len(self.sketch.nodes)}", _plain(name)
        self.sketch.node(name, label=title)
        if self.open:
            self.open[-1][1].append(name)
        self.open.append((name, []))
        self.sketch.check_nesting(len(self.open))

    def end(self) -> None:
        """A node belongs to the first subgraph to end that names it."""
        if not self.open:
            raise self.sketch.fault("`end` closes no subgraph: remove it, or rename the node")
        around = {name for name, _ in self.open}
        container, names = self.open.pop()
        for name in names:
            if name not in around and self.sketch.nodes[name].parent is None:
                self.sketch.node(name, parent=container)

    def chain(self) -> None:
        sources = self.group()
        while link := self.take(r"\s*+" + _TAIL + _LINK) or self.take(
            rf'\s*+{_TAIL}(?:--|==|-\.)(?P<label>[ \t]*+"[^"]*+"[ \t]*+|.+?){_LINK}'
        ):
            label = _plain(link.groupdict().get("label", "").strip().strip('"'))
            if self.take(r"\|"):
                label = self.label(r"\|")
            self.take(r"\s*")
            targets = self.group()
            has_head, has_tail = link["line"][-1] in ">ox", bool(link["tail"])
            direction: Any = "both" if has_head and has_tail else "forward" if has_head else "none"
            for ends in product(sources, targets) if "~" not in link["line"] else ():
                self.sketch.edge(Edge(*ends, direction, label, dashed="." in link["line"]))
            sources = targets

    def group(self) -> list[str]:
        names = [self.node()]
        while self.take("&"):
            names.append(self.node())
        return names

    def node(self) -> str:
        name = self.need(f"({_ID})", "a node's id")[1]
        fields: dict[str, Any] = {}
        if bracket := self.take(f"({_OPENING})"):
            closing, shape = _BRACKETS[bracket[1]]
            fields = {"label": self.label(closing), "shape": shape}
        elif data := self.take(r'@\{((?:"[^"]*+"|[^}"])*+)\}'):
            for key, value in re.findall(r'\b(label|shape) *+: *+("[^"]*+"|[^,\n]*+)', data[1]):
                value = value.strip().strip("\"'")
                fields[key] = _plain(value) if key == "label" else _NAMED_SHAPES.get(value, "other")
        self.sketch.node(name, **fields)
        if kind := self.take(r":::(\w++(?:-\w++)*+)"):
            self.members.append((name, kind[1]))
        if self.open:
            self.open[-1][1].append(name)
        return name

    def label(self, closing: str) -> str | None:
        found = self.need(rf'(?:"([^"]*+)"[ \t]*|([^"\n]*?)){closing}', "a label and its closing bracket")
        return _plain(found[1] or found[2] or "")


def _plain(label: str) -> str | None:
    if label.startswith("`") and label.endswith("`"):  # Markdown
        label = label[1:-1].replace("*", "")
    label = without_tags(_BREAK.sub(lambda found: found[0] if found.lastindex else "\n", label))
    return tidy(unescape(re.sub(r"&?#(\w++);", lambda code: f"&{'#' * code[1].isdigit()}{code[1]};", label)))


def _looks(css: str) -> dict[str, Any]:
    given = dict(re.findall(r"(?<![\w-])(fill|stroke) *+: *+(\w++\([^()]*+\)|[#\w]++)", css))
    is_bare = given == {"fill": "none", "stroke": "none"}
    return {"shape": "text"} if is_bare else {name: hex_colour(value) for name, value in given.items()}
