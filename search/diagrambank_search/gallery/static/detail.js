// One figure in full.

import { basketButton } from "./basket.js";
import { drawLike } from "./draw.js";
import { listing, overlay } from "./graph.js";
import { call, downloads, sourceOf, terms, titleOf, url } from "./parts.js";
import { $, button, element } from "./shared/dom.js";
import { Zoom } from "./shared/zoom.js";

const dialog = $("#detail"), zoom = new Zoom();
$("#viewer").append(zoom.pane);
$("#show-graph").before(zoom.controls);
$("#show-graph").onclick = ({ target }) => (target.ariaPressed = dialog.classList.toggle("with-graph"));

export const detailKeys = { ...zoom.keys, g: () => $("#show-graph").hidden || $("#show-graph").click() };

// The bar stays as it is, so the focus stays on Next while it is pressed again and again.
export function showDetail(figure, actions) {
  $("#previous").onclick = () => actions.step(-1);
  $("#next").onclick = () => actions.step(1);
  $("#close").onclick = actions.close;
  $("#detail figcaption").textContent = figure.figure_caption;
  $("#detail aside").replaceChildren(...about(figure, actions).filter(Boolean));
  const isStepping = $("#detail nav button:focus");
  if (!dialog.open) dialog.showModal();
  showPicture(figure);
  if (!isStepping) $("#detail-title").focus({ preventScroll: true });
  for (const scroller of [dialog, $("#detail aside")]) scroller.scrollTop = 0;
}

function showPicture(figure) {
  const id = figure.figure_id, alt = `Figure ${figure.figure_number}`;
  zoom.pane.hidden = zoom.controls.hidden = !figure.has_image;
  $("#show-graph").hidden = !figure.graph;
  $("#absent").hidden = figure.has_image;
  $("#absent").textContent = `This release holds no image of it. See ${figure.page ? `page ${figure.page} of ` : ""}the paper.`;
  if (!figure.has_image) return zoom.show(1);
  // The pixels come at once, and stand in until the SVG has come.
  const pixels = element("img", { alt, src: url("image", { id }) });
  zoom.show(figure.width / figure.height, pixels, ...(figure.graph ? [overlay(figure)] : []));
  if (figure.has_svg) {
    const vectors = element("img", { alt, src: url("convert", { id, to: "svg" }), onload: () => pixels.replaceWith(vectors) });
  }
}

function about(figure, { similar, open }) {
  const id = figure.figure_id;
  const link = (label, href) => element("a", { className: "button", href, target: "_blank", rel: "noreferrer" }, label);
  const files = figure.has_svg && downloads((to) => call("convert", { id, to }), { graphs: Boolean(figure.graph) });
  return [
    element("p", { className: "muted" }, sourceOf(figure), figure.page && ` · page ${figure.page}`),
    element("h2", { id: "detail-title", tabIndex: -1 }, titleOf(figure)),
    element("p", { className: "muted" }, figure.authors?.join(", ")),
    element(
      "div",
      { className: "actions" },
      figure.has_svg && button("Draw mine like this", () => drawLike(figure), { className: "primary" }),
      button("More like this", similar),
      basketButton(figure, ""),
      figure.link && link("Paper ↗", figure.link),
      figure.has_image && link("Full size ↗", url("image", { id })),
    ),
    figure.graph && Object.assign(section("Graph", listing(figure)), { className: "graph" }),
    files && section("Download", files),
    copyable("Credit and licence", element("p", {}, figure.credit), terms(figure)),
    figure.bibtex && copyable("BibTeX", element("pre", {}, figure.bibtex)),
    section("Near-identical figures", figure.duplicates.map((other) => button(other, () => open(other), { className: "quiet twin" }))),
    section("Cited in the paper", (figure.figure_context ?? []).map((text) => element("blockquote", {}, text))),
    section("Why it counts as a diagram", [verdicts(figure)]),
  ];
}

function section(name, children, ...beside) {
  const heading = element("div", { className: "heading" }, element("h3", {}, name), beside);
  return children.length > 0 && element("section", {}, heading, children);
}

function copyable(name, node, ...beside) {
  const copy = async ({ target }) => {
    await navigator.clipboard.writeText(node.textContent);
    target.textContent = "Copied";
    setTimeout(() => (target.textContent = "Copy"), 1500);
  };
  return section(name, [node], ...beside, button("Copy", copy, { className: "quiet", ariaLabel: `Copy ${name}` }));
}

function verdicts(figure) {
  const percent = (share) => `${Math.round(100 * share)}%`;
  const votes = (figure.votes ?? []).map((vote) => [`Vote of ${vote.model ?? vote.judge}`, vote.label ?? "none"]);
  const facts = [
    ["Type", figure.diagram_type],
    ["Classifier", figure.diagram_probability !== null && `diagram, ${percent(figure.diagram_probability)}`],
    ["Zero-shot CLIP", figure.clip_confidence !== null && `${figure.clip_label}, ${percent(figure.clip_confidence)}`],
    ...(votes.length ? votes : [["Votes", "no judge was asked"]]),
    ["Cascade path", figure.cascade_path],
    ["Figure id", figure.figure_id],
  ].filter(([, value]) => value);
  return element("dl", {}, facts.flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]));
}
