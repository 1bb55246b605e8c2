"""Share a drawing's elements out among nodes, connectors and plain items."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import pairwise

import shapely

from diagrambank_graphs.drawing import Box, Drawing, Picture, Shape, Text
from diagrambank_graphs.formats.canvas.connectors import connector_of, reach
from diagrambank_graphs.formats.canvas.items import Canvas, Connector, Item, Label
from diagrambank_graphs.formats.canvas.labels import blocks_of, label_of, reading_order
from diagrambank_graphs.formats.canvas.outlines import joined, lines_of, paintable
from diagrambank_graphs.formats.canvas.stacking import Placed, stacked
from diagrambank_graphs.graph import Graph, Node, Recognition
from diagrambank_graphs.svg.geometry import area

Draws = Callable[[Connector], bool]


def arrange(drawing: Drawing, recognition: Recognition, draws: Draws = lambda connector: True) -> Canvas:
    """`draws` says whether the editor has a connector that looks like this one. If not, its ink is kept."""
    graph = recognition.graph or Graph((), ())
    board = _Board(drawing)
    for node in graph.nodes:
        board.add_node(node, recognition.node_elements.get(node.id, ()))
    board.nest(graph)
    board.add_edges(graph, recognition, draws)
    board.add_the_rest()
    return Canvas(drawing.width, drawing.height, stacked(board.entries))


class _Board:
    def __init__(self, drawing: Drawing) -> None:
        self.free = dict(enumerate(drawing.elements))
        """The elements that no item has taken yet, by their place."""
        self.boxes = shapely.STRtree([shapely.box(*element.bbox) for element in drawing.elements])
        self.solid = {i for i, e in self.free.items() if not isinstance(e, Text) and _is_solid(e)}
        self.entries: list[Placed] = []
        self.nodes: dict[str, Placed] = {}
        self.owners: dict[int, Item] = {}
        self.twins: dict[int, int] = {}
        """For a border that was joined to the fill before it, the fill's place."""
        for (under, fill), (over, border) in pairwise(enumerate(drawing.elements)):
            are_plain = isinstance(fill, Shape) and isinstance(border, Shape) and fill.clip == border.clip
            if are_plain and (both := joined(fill, border)):  # type: ignore[arg-type]
                self.free[under], self.twins[over] = both, under
                del self.free[over]

    def add_node(self, node: Node, places: Iterable[int]) -> None:
        own = self._still_free(places)
        item = Item(node.bbox, node=node.id)
        entry = self.nodes[node.id] = Placed(item, min(own, default=0) - 0.5)
        if own and (bodies := self._bodies(own[0], node.bbox)):
            entry.place = own.pop(0)
            del self.free[entry.place]
            item.body, item.bbox = bodies[0], bodies[0].bbox
            self.entries += [Placed(Item(body.bbox, body), entry.place + 0.5, item) for body in bodies[1:]]
        elif shown := [place for place in own if isinstance(self.free[place], Text)]:
            entry.place = min(own) - 0.5 if len(shown) < len(own) else max(own)
        item.label = self._take_label(own, entry.place)
        for place in sorted(self._still_free(own)):
            element = self.free[place]
            if place < entry.place and not isinstance(element, Text) and self._can_rise(place, entry, own):
                item.behind += _items(self.free.pop(place))  # type: ignore[arg-type]
            else:
                self.owners[place] = item
        self.entries.append(entry)

    def nest(self, graph: Graph) -> None:
        for node in graph.nodes:
            if node.parent and isinstance(parent := self.nodes[node.parent].item, Item):
                self.nodes[node.id].parent, parent.is_container = parent, True

    def add_edges(self, graph: Graph, recognition: Recognition, draws: Draws) -> None:
        owns = [self._still_free(places) for places in recognition.edge_elements]
        owns += [[]] * (len(graph.edges) - len(owns))
        users = defaultdict(list)
        for number, own in enumerate(owns):
            for place in own:
                users[place].append(number)
        routes = [shapely.LineString(edge.points) if len(edge.points) > 1 else None for edge in graph.edges]
        reaches: dict[int, shapely.Geometry] = {}
        for number, (edge, own) in enumerate(zip(graph.edges, owns, strict=True)):
            if not (route := routes[number]) or not route.length:
                continue
            ink = {i: e for i in own if isinstance(e := self.free.get(i), Shape) and e.reads is None}
            fork = shapely.union_all([routes[i] for i in {number}.union(*(users[place] for place in ink))])
            ends = [self.nodes[end].item for end in (edge.source, edge.target)]
            connector = connector_of(edge, *ends, list(ink.values()), fork)  # type: ignore[call-arg]
            if draws(connector):
                place = min(ink, default=max(self.nodes[end].place for end in (edge.source, edge.target)))
                connector.label = self._take_label(own, place)
                self.entries.append(Placed(connector, place + 0.25, self._holder(connector)))
                reaches[number] = reach(connector)
        for place, numbers in users.items():
            if isinstance(shape := self.free.get(place), Shape) and shape.reads is None:
                replaced = shapely.union_all([reaches.get(number) for number in numbers])
                lines = lines_of(shape.subpaths)
                if (lines - replaced).length <= 0.1 * lines.length:  # else a branch of it is no edge
                    del self.free[place]

    def add_the_rest(self) -> None:
        containers = [e for e in self.nodes.values() if isinstance(e.item, Item) and e.item.is_container]
        containers.sort(key=lambda entry: area(entry.item.bbox))  # type: ignore[union-attr]
        frames = shapely.STRtree([shapely.box(*e.item.bbox).buffer(1) for e in containers])  # type: ignore[union-attr]

        def add(item: Item, place: int) -> None:
            inside = sorted(frames.query(shapely.box(*self.free[place].bbox).envelope, "covered_by"))
            holder = next((containers[i].item for i in inside if containers[i].place < place), None)
            self.entries.append(Placed(item, place, self.owners.get(place) or holder))  # type: ignore[arg-type]

        stretches: list[dict[int, Text]] = []
        for place, element in self.free.items():
            if not isinstance(element, Text):
                for item in _items(element):
                    add(item, place)
            elif (
                stretches
                and place - 1 in stretches[-1]
                and self.owners.get(place) is self.owners.get(place - 1)
            ):
                stretches[-1][place] = element
            else:
                stretches.append({place: element})
        for texts in stretches:
            for block in blocks_of(texts):
                label = label_of([texts[place] for place in block])
                add(Item(label.box, label=label, angle=label.angle), block[0])

    def _still_free(self, places: Iterable[int]) -> list[int]:
        return [i for i in dict.fromkeys(self.twins.get(place, place) for place in places) if i in self.free]

    def _bodies(self, place: int, bbox: Box) -> list[Shape | Picture]:
        """The element as a node's body, unless it is text or a small part of an icon."""
        element = self.free[place]
        if isinstance(element, Text) or (isinstance(element, Shape) and element.reads is not None):
            return []
        if isinstance(element, Picture):
            return [element]
        return [*paintable(element)] if area(element.bbox) > 0.3 * area(bbox) else []

    def _take_label(self, own: Iterable[int], place: float) -> Label | None:
        """The longest block among these that stays as visible when it is painted at `place`."""
        texts = {i: text for i in own if isinstance(text := self.free.get(i), Text)}
        texts = {i: text for i, text in texts.items() if not self.solid & self._between(i, place)}
        blocks = blocks_of(dict(sorted(texts.items(), key=lambda entry: reading_order(entry[1]))))
        if not blocks:
            return None
        block = max(blocks, key=lambda block: sum(len(texts[i].text) for i in block))
        for i in block:
            del self.free[i]
        return label_of([texts[i] for i in block])

    def _can_rise(self, place: int, to: Placed, own: Iterable[int]) -> bool:
        return not self._between(place, to.place) - {*own, *self.twins}

    def _between(self, place: int, other: float) -> set[int]:
        """What overlaps the element at `place`, and is painted between it and `other`."""
        low, high = sorted((place, other))
        box = shapely.box(*self.free[place].bbox)
        core = box.buffer(-1) or box.centroid
        return {int(i) for i in self.boxes.query(core) if low < i < high}

    def _holder(self, connector: Connector) -> Item | None:
        """The innermost container of both its ends."""

        def ancestors(item: Item) -> list[Item]:
            found: list[Item] = []
            while (parent := self.nodes[item.node or ""].parent) and parent not in found:
                found.append(item := parent)
            return found

        shared = ancestors(connector.target)
        return next((item for item in ancestors(connector.source) if item in shared), None)


def _items(element: Shape | Picture) -> list[Item]:
    bodies = [element] if isinstance(element, Picture) else paintable(element)
    return [Item(body.bbox, body) for body in bodies]


def _is_solid(element: Shape | Picture) -> bool:
    return isinstance(element, Picture) or (bool(element.fill) and element.reads is None)
