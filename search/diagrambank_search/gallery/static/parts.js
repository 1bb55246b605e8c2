// What the views share. Papers' text only ever becomes text nodes: the server's policy forbids parsing HTML.

export const $ = (selector) => document.querySelector(selector);

export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat().filter(Boolean));
  return node;
}

export const url = (name, parameters) => `/api/${name}?${new URLSearchParams(parameters)}`;

export async function api(name, parameters, options) {
  const reply = await fetch(url(name, parameters), options).catch(() => {
    throw new Error("the gallery's server has stopped: run diagrambank serve again");
  });
  const body = await reply.json().catch(() => ({ error: `the server answered HTTP ${reply.status}` }));
  if (body.error) throw new Error(body.error);
  return body;
}

export const sentence = (text) => text[0].toUpperCase() + text.slice(1) + ".";
export const titleOf = (hit) => hit.title ?? "Untitled paper";
export const sourceOf = (hit) =>
  [[hit.venue, hit.year].filter(Boolean).join(" "), `Figure ${hit.figure_number}`].filter(Boolean).join(" · ");

export function picture(hit, size) {
  if (!hit.has_image) return element("q", { className: "link-only" }, hit.figure_caption ?? titleOf(hit));
  return element("img", { loading: "lazy", alt: "", draggable: false, src: url(size, { id: hit.figure_id }) });
}

export function terms(hit) {
  if (hit.redistributable) return element("span", { className: "tag open" }, hit.license);
  return element("span", { className: "tag closed" }, hit.has_image ? "private copy" : "link only");
}
