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

export function listing({ graph: { nodes, edges } }) {
  const names = new Map(nodes.map((node) => [node.id, node.label || "(no label)"]));
  const line = ({ source, target, direction, label }) =>
    element("li", {}, `${names.get(source)} ${ARROWS[direction]} ${names.get(target)}`, label && `: ${label}`);
  return [element("p", { className: "muted" }, `${nodes.length} nodes and ${edges.length} arrows, as read from the picture`), element("ul", {}, edges.map(line))];
}
