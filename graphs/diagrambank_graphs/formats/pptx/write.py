"""Write a canvas as the shapes of a slide."""

import io
import itertools
import zipfile
from collections import defaultdict
from datetime import datetime

from pptx import Presentation
from pptx.oxml.ns import qn
from pptx.slide import Slide
from pptx.util import Emu

from diagrambank_graphs.drawing import Box, Drawing, Picture, Shape
from diagrambank_graphs.formats.canvas.arrange import arrange
from diagrambank_graphs.formats.canvas.items import Connector, Item, walk
from diagrambank_graphs.formats.pptx import connectors
from diagrambank_graphs.formats.pptx.chains import with_chains
from diagrambank_graphs.formats.pptx.drawingml import POINT, Element, Scale, solid, tag
from diagrambank_graphs.formats.pptx.labels import text_body
from diagrambank_graphs.formats.pptx.shapes import Geometry, paint
from diagrambank_graphs.formats.text import one_line
from diagrambank_graphs.graph import Recognition
from diagrambank_graphs.svg.geometry import union_all

# In points. The slide has the figure's shape, and is enlarged to fit in the usual one.
WIDEST, TALLEST = 720, 540
LEAST, MOST = 72, 4032  # the sides that PowerPoint allows
BLANK_LAYOUT = 6
DATE = datetime(1980, 1, 1)  # the first that a ZIP file can hold


def to_pptx(drawing: Drawing, recognition: Recognition, credit: str | None = None) -> bytes:
    items = arrange(drawing, recognition, connectors.can_draw)
    width, height = max(drawing.width, 1), max(drawing.height, 1)
    scale = Scale(min(max(min(WIDEST / width, TALLEST / height), 1), MOST / max(width, height)))
    deck = Presentation()
    deck.slide_width, deck.slide_height = (Emu(max(scale(side), LEAST * POINT)) for side in (width, height))
    deck.element.sldSz.attrib.pop("type")
    slide = deck.slides.add_slide(deck.slide_layouts[BLANK_LAYOUT])
    items = with_chains(items)
    shapes = _Shapes(slide, scale, items)
    slide.shapes.element.extend(element for item in items for element in shapes.of(item))
    about, credit = deck.core_properties, one_line(credit or "")
    about.title = about.last_modified_by = ""
    about.created = about.modified = DATE
    about.comments = credit[:255]  # all that the field takes
    if credit:
        slide.notes_slide.notes_text_frame.text = credit
    deck.save(saved := io.BytesIO())
    return _undated(saved)


class _Shapes:
    def __init__(self, slide: Slide, scale: Scale, items: list[Item | Connector]) -> None:
        self.slide, self.scale, self.spare_ids = slide, scale, itertools.count(2)
        self.ids = {item: next(self.spare_ids) for item in walk(items)}
        ends = defaultdict(list)
        for connector in self.ids:
            for item, end in connector.ends if isinstance(connector, Connector) else ():
                ends[item].append(end)
        self.geometries = {item: Geometry(item, ends[item]) for item in self.ids if isinstance(item, Item)}

    def of(self, item: Item | Connector) -> list[Element]:
        """One element, or two where a label cannot lie in what it names."""
        if isinstance(item, Connector):
            return [self._connector(item), *self._caption(item)]
        own = self._picture(item, item.body) if isinstance(item.body, Picture) else self._shape(item)
        behind, in_front = (
            [e for part in parts for e in self.of(part)] for parts in (item.behind, item.children)
        )
        members = [*behind, own, *self._caption(item), *in_front]
        return members if len(members) == 1 else [self._group(item, members)]

    def _group(self, item: Item, members: list[Element]) -> Element:
        box = union_all(box for part in walk([item]) for box in _boxes(part))
        frame = self.scale.frame(box)
        frame.extend([self.scale.point("chOff", box[:2]), self.scale.size("chExt", box)])
        names = tag(
            "p:nvGrpSpPr", _name(next(self.spare_ids), item, "Group"), tag("p:cNvGrpSpPr"), tag("p:nvPr")
        )
        return tag("p:grpSp", names, tag("p:grpSpPr", frame), *members)

    def _shape(self, item: Item) -> Element:
        geometry, body = self.geometries[item], item.body
        looks = (
            paint(body, self.scale)
            if isinstance(body, Shape)
            else [solid(item.label.backdrop if item.label else None), tag("ln", solid(None))]
        )
        text = None
        if item.label and geometry.holds(item.label):
            text = text_body(item.label, geometry.text_box, item.label.angle - item.angle, self.scale)
        kind = tag("p:cNvSpPr", txBox=None if body else 1)
        return tag(
            "p:sp",
            tag("p:nvSpPr", _name(self.ids[item], item, "Shape"), kind, tag("p:nvPr")),
            tag("p:spPr", self.scale.frame(item.bbox, item.angle), geometry.element(), *looks),
            text,
        )

    def _picture(self, item: Item, picture: Picture) -> Element:
        blip = tag("blip")
        blip.set(qn("r:embed"), self.slide.part.get_or_add_image_part(io.BytesIO(picture.data))[1])
        return tag(
            "p:pic",
            tag("p:nvPicPr", _name(self.ids[item], item, "Picture"), tag("p:cNvPicPr"), tag("p:nvPr")),
            tag("p:blipFill", blip, tag("stretch", tag("fillRect"))),
            tag("p:spPr", self.scale.frame(item.bbox), self.geometries[item].element()),
        )

    def _caption(self, item: Item | Connector) -> list[Element]:
        """A text box, for a label that lies beside its shape or that names a picture or a connector."""
        if not item.label or (isinstance(item, Item) and self.geometries[item].holds(item.label)):
            return []
        box = Item(item.label.box, label=item.label, angle=item.label.angle)
        self.ids[box], self.geometries[box] = next(self.spare_ids), Geometry(box, [])
        return [self._shape(box)]

    def _connector(self, connector: Connector) -> Element:
        (first, start), (last, end) = (self.geometries[item].site(tip) for item, (tip, _) in connector.ends)
        glue = tag(
            "p:cNvCxnSpPr",
            tag("stCxn", id=self.ids[connector.source], idx=first),
            tag("endCxn", id=self.ids[connector.target], idx=last),
        )
        course = connectors.course_of(connector)
        assert course  # `with_chains` left no other
        line = connectors.pen(connector, self.scale)
        return tag(
            "p:cxnSp",
            tag("p:nvCxnSpPr", _name(self.ids[connector], connector, "Connector"), glue, tag("p:nvPr")),
            tag("p:spPr", *connectors.geometry(course, start, end, self.scale), line),
        )


def _name(number: int, item: Item | Connector, kind: str) -> Element:
    """As the selection pane lists it."""
    return tag(
        "p:cNvPr",
        id=number,
        name=" ".join(item.label.text.split())[:60] if item.label else f"{kind} {number}",
    )


def _boxes(item: Item | Connector) -> list[Box]:
    if isinstance(item, Item):
        return [item.bbox, item.label.box] if item.label else [item.bbox]
    return [(*point, *point) for point in (item.points[0], item.points[-1])]


def _undated(saved: io.BytesIO) -> bytes:
    """python-pptx stamps each part with the hour."""
    with zipfile.ZipFile(saved) as parts, zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        for name in parts.namelist():
            archive.writestr(zipfile.ZipInfo(name), parts.read(name), zipfile.ZIP_DEFLATED)
    return out.getvalue()
