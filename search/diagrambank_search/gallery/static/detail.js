// One figure in full.

import { basketButton } from "./basket.js";
import { element, picture, sourceOf, terms, titleOf, url } from "./parts.js";

export function detail(figure, { close, similar, step }) {
  const button = (label, onclick, more) => element("button", { onclick, ...more }, label);
  const link = (label, href) => element("a", { className: "button", href, target: "_blank", rel: "noreferrer" }, label);
  const absent = `This release holds no image of it. See ${figure.page ? `page ${figure.page} of ` : ""}the paper.`;
  return [
    element(
      "figure",
      {},
      element(
        "div",
        { className: "frame" },
        figure.has_image ? Object.assign(picture(figure, "image"), { alt: `Figure ${figure.figure_number}` }) : element("p", {}, absent),
      ),
      element("figcaption", {}, figure.figure_caption),
    ),
    element(
      "aside",
      {},
      element(
        "div",
        { className: "heading" },
        element("p", { className: "muted" }, sourceOf(figure), figure.page && ` · page ${figure.page}`),
        button("←", () => step(-1), { className: "quiet", ariaLabel: "Previous" }),
        button("→", () => step(1), { className: "quiet", ariaLabel: "Next" }),
        button("✕", close, { className: "quiet", ariaLabel: "Close" }),
      ),
      element("h2", { id: "detail-title", tabIndex: -1 }, titleOf(figure)),
      element("p", { className: "muted" }, figure.authors?.join(", ")),
      element(
        "div",
        { className: "actions" },
        basketButton(figure, "primary"),
        button("More like this", similar),
        figure.link && link("Paper ↗", figure.link),
        figure.has_image && link("Full size ↗", url("image", { id: figure.figure_id })),
      ),
      copyable("Credit and licence", element("p", {}, figure.credit), terms(figure)),
      figure.bibtex && copyable("BibTeX", element("pre", {}, figure.bibtex)),
      section("Cited in the paper", (figure.figure_context ?? []).map((text) => element("blockquote", {}, text))),
      section("Why it counts as a diagram", [verdicts(figure)]),
    ),
  ];
}

function section(name, children, ...beside) {
  const heading = element("div", { className: "heading" }, element("h3", {}, name), beside);
  return children.length > 0 && element("section", {}, heading, children);
}

function copyable(name, node, ...beside) {
  const button = element("button", { className: "quiet", ariaLabel: `Copy ${name}` }, "Copy");
  button.onclick = async () => {
    await navigator.clipboard.writeText(node.textContent);
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy"), 1500);
  };
  return section(name, [node], ...beside, button);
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
