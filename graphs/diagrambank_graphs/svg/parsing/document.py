"""An SVG's elements, each with the style that its attributes and style sheets give it."""

import re
import time
from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

import cssselect2
import tinycss2
from fontTools.misc.transform import Transform
from lxml import etree

from ...drawing import Point
from ..clip import Clip
from .values import length, share, transform

Node = Any  # an element of lxml
Style = dict[str, str]

LIMITS = {
    "bytes": 50_000_000,
    "elements": 200_000,
    "points and letters": 2_000_000,
    "pixels in its pictures": 200_000_000,
    "bytes of style sheet": 1_000_000,
}
MAX_DEPTH = 100
MAX_SECONDS = 30  # of CPU time

_TOO_DEEP = f"its elements refer to themselves, or nest over {MAX_DEPTH} deep: simplify it"
_INHERITED = re.compile(
    r"(fill|stroke|font|marker)(-.*)?|color|visibility|clip-rule|text-(anchor|align)|dominant-baseline|white-space"
)
_OWN = {"opacity", "display", "clip-path", "mask", "transform", "overflow", "stop-color", "stop-opacity"}
_OWN |= {"baseline-shift", "alignment-baseline"}
_FONT = re.compile(r"(.*?)([\d.]{1,9}(?:px|pt|em|%))(?:/\S+)?\s+(.*)")


class BadSvg(ValueError):
    """An SVG that cannot be read, or is past a limit. The message goes on from the file's name."""


class Budget:
    """Counts what is drawn, so that a small file which repeats itself is held to the same limits."""

    def __init__(self) -> None:
        self._spent: Counter[str] = Counter()
        self._deadline = time.thread_time() + MAX_SECONDS

    def spend(self, what: str, amount: int = 1) -> None:
        self._spent[what] += amount
        if self._spent[what] > LIMITS[what]:
            raise BadSvg(f"it has over {LIMITS[what]:,} {what}: simplify it, or export it as a PDF")
        if time.thread_time() > self._deadline:
            raise BadSvg(f"it takes over {MAX_SECONDS} seconds to read: simplify it, or export it as a PDF")


def tag(node: Node) -> str:
    return node.tag.rpartition("}")[2] if isinstance(node.tag, str) else ""


def href(node: Node) -> str:
    return (node.get("href") or node.get("{http://www.w3.org/1999/xlink}href") or "").strip()


class Document:
    def __init__(self, data: bytes, budget: Budget, encoding: str | None = None) -> None:
        budget.spend("bytes", len(data))
        # libxml2 bounds what entities expand to. `huge_tree` lets an attribute hold a large picture.
        parser = etree.XMLParser(
            encoding=encoding,
            resolve_entities="internal",
            no_network=True,
            huge_tree=True,
            remove_comments=True,
            remove_pis=True,
        )
        if data.count(b"<") > 2 * LIMITS["elements"]:
            budget.spend("elements", data.count(b"<"))
        try:
            self.root = etree.fromstring(data.lstrip(), parser)
        except etree.XMLSyntaxError as error:
            raise BadSvg(f"it is not well-formed XML ({error.msg}): export it again") from error
        if tag(self.root) != "svg":
            raise BadSvg("it is not an SVG: its first element is not <svg>")
        if self.root.xpath("/".join("*" * MAX_DEPTH)):
            raise BadSvg(_TOO_DEEP)
        self.budget = budget
        self._ids = {node.get("id"): node for node in self.root.iter() if node.get("id")}
        self._sheet = self._cascade()

    def linked(self, link: str | None) -> Node | None:
        """What `#id` or `url(#id)` names."""
        found = re.match(r"""(?:url\(\s*["']?)?#([^"')]+)""", link or "")
        return self._ids.get(found[1].strip()) if found else None

    def style(self, node: Node, parent: Style) -> Style:
        own = {
            name: value.strip() for name, value in node.items() if name in _OWN or _INHERITED.fullmatch(name)
        }
        usual, important = self._sheet.get(node, ({}, {}))
        inline = _declarations(node.get("style")) if node.get("style") else ({}, {})
        own |= usual | inline[0] | important | inline[1]
        style = {name: value for name, value in parent.items() if _INHERITED.fullmatch(name)}
        style |= {name: value for name, value in own.items() if value != "inherit"}
        em = float(parent.get("font-size", 16))
        return style | {"font-size": str(length(own.get("font-size"), em, em, em))}

    def inherited(self, node: Node) -> Style:
        """The style of a marker or a gradient, which comes from where it stands and not from what uses it."""
        style: Style = {}
        for ancestor in [*reversed(list(node.iterancestors())), node]:
            self.budget.spend("points and letters")
            style = self.style(ancestor, style)
        return style

    def _cascade(self) -> dict[Node, tuple[Style, Style]]:
        css = "\n".join(node.text or "" for node in self.root.iter("{*}style"))
        css = re.sub(r"base64,[\w+/=]*", "", css)  # embedded fonts
        self.budget.spend("bytes of style sheet", len(css))
        matcher = cssselect2.Matcher()
        for rule in tinycss2.parse_stylesheet(css, skip_comments=True, skip_whitespace=True):
            if rule.type == "qualified-rule":
                for selector in _selectors(rule.prelude):
                    matcher.add_selector(selector, _declarations(rule.content))
        styles: dict[Node, tuple[Style, Style]] = {}
        for wrapped in cssselect2.ElementWrapper.from_xml_root(self.root).iter_subtree() if css else ():
            self.budget.spend("elements", 0)
            usual, important = styles[wrapped.etree_element] = {}, {}
            for *_, pseudo, declared in matcher.match(wrapped):
                if pseudo is None:
                    usual |= declared[0]
                    important |= declared[1]
        return styles


def _selectors(prelude: list[Any]) -> list[Any]:
    """Those that can be matched quickly: each loose step, as in `a b` or `a ~ b`, multiplies the time."""
    try:
        texts = [text.strip() for text in tinycss2.serialize(prelude).split(",")]
        plain = [
            text
            for text in texts
            if len(text.replace(" > ", ">").split()) <= 4 and "~" not in text and "(" not in text
        ]
        return [selector for text in plain for selector in cssselect2.compile_selector_list(text)]
    except cssselect2.SelectorError:
        return []


def _declarations(source: Any) -> tuple[Style, Style]:
    """The usual ones, and those marked important."""
    found: tuple[Style, Style] = {}, {}
    for declaration in tinycss2.parse_blocks_contents(source, skip_comments=True, skip_whitespace=True):
        if declaration.type != "declaration":
            continue
        style, name = found[declaration.important], declaration.lower_name
        style[name] = value = tinycss2.serialize(declaration.value).strip()
        if name == "marker":
            style |= dict.fromkeys(("marker-start", "marker-mid", "marker-end"), value)
        if name == "font" and (font := _FONT.match(value[:300])):
            style |= {
                "font-style": font[1],
                "font-weight": font[1],
                "font-size": font[2],
                "font-family": font[3],
            }
    return found


@dataclass(frozen=True)
class Context:
    """What an element takes from those round it."""

    document: Document
    matrix: Transform
    clip: Clip
    viewport: Point
    style: Style
    opacity: float = 1
    blend: str = "normal"
    depth: int = 0

    def inside(self, node: Node) -> "Context":
        self.document.budget.spend("elements")
        if self.depth >= MAX_DEPTH:
            raise BadSvg(_TOO_DEEP)
        style = self.document.style(node, self.style)
        return replace(
            self,
            style=style,
            matrix=self.matrix.transform(transform(style.get("transform"))),
            opacity=self.opacity * share(style.get("opacity")),
            blend=style.get("mix-blend-mode", self.blend),
            depth=self.depth + 1,
        )

    @property
    def em(self) -> float:
        return float(self.style["font-size"])

    def lengths(self, node: Node, *names: str) -> list[float]:
        """Attributes that run across and down by turns."""
        return [length(node.get(name), 0, self.viewport[i % 2], self.em) for i, name in enumerate(names)]
