// A figure's graph: drawn over the picture, and listed in words.

import { element } from "./shared/dom.js";

const ARROWS = { forward: "→", both: "↔", none: "—" };

function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) if (value) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

export function overlay({ graph, bbox: [left, top, right, bottom] }) {
  const head = { id: "head", viewBox: "0 0 8 8", refX: 7, refY: 4, markerWidth: 5, markerHeight: 5, markerUnits: "userSpaceOnUse", orient: "auto-start-reverse" };
  const box = ({ label, bbox: [x, y, x1, y1] }) => shape("rect", { x, y, width: x1 - x, height: y1 - y }, shape("title", {}, label ?? ""));
  const line = ({ points, direction }) =>
    shape("polyline", {
      points: points.join(" "),
      "marker-end": direction !== "none" && "url(#head)",
      "marker-start": direction === "both" && "url(#head)",
    });
  return shape(
    "svg",
    { class: "graph", viewBox: `0 0 ${right - left} ${bottom - top}`, preserveAspectRatio: "none", "aria-hidden": true },
    shape("marker", head, shape("path", { d: "M0 0L8 4L0 8z" })),
    ...graph.nodes.map(box),
    ...graph.edges.map(line),
  );
}

// An arrow with no word on it or at either end says nothing in a list, so those are only counted.
export function listing({ graph: { nodes, edges } }) {
  const labels = new Map(nodes.map((node) => [node.id, node.label]));
  const name = (id) => labels.get(id) || "(no label)";
  const words = ({ source, target, label }) => [labels.get(source), labels.get(target), label].filter(Boolean).length;
  const line = ({ source, target, direction, label }) =>
    element("li", {}, `${name(source)} ${ARROWS[direction]} ${name(target)}`, label && `: ${label}`);
  const listed = edges.filter(words).sort((a, b) => words(b) - words(a)), rest = edges.length - listed.length;
  return [
    element("p", { className: "muted" }, `${nodes.length} nodes and ${edges.length} arrows, as read from the picture`),
    element("ul", {}, listed.map(line), listed.length > 0 && rest > 0 && element("li", { className: "muted" }, `${rest} more between nodes that have no label`)),
  ];
}
