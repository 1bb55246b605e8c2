// The basket: figure ids, kept in the browser for each release.

import { api, sourceOf, terms, thumbnail, titleOf, url } from "./parts.js";
import { $, element } from "./shared/dom.js";

let key, limit;
const stored = () => JSON.parse(localStorage.getItem(key) ?? "[]");
const asParameters = (ids) => ids.map((id) => ["id", id]);

export function startBasket(release) {
  key = `basket-${release.id}`;
  limit = release.limits.basket;
  $("#open-basket").onclick = open;
  $("#empty-basket").onclick = () => store([]);
  addEventListener("storage", mark);
  mark();
}

export function toggle(id) {
  const ids = stored();
  if (ids.includes(id)) store(ids.filter((other) => other !== id));
  else if (ids.length < limit) store([...ids, id]);
  else open();
}

export function basketButton(hit, className) {
  const button = element("button", { className: `keep ${className}`, onclick: () => toggle(hit.figure_id) });
  button.dataset.keeps = hit.figure_id;
  label(button, stored());
  return button;
}

function label(button, ids) {
  const kept = ids.includes(button.dataset.keeps);
  button.ariaPressed = kept;
  button.textContent = kept ? "✓ In basket" : "+ Basket";
}

function store(ids) {
  localStorage.setItem(key, JSON.stringify(ids));
  mark();
}

function mark() {
  const ids = stored();
  $("#count").textContent = ids.length;
  $("#count").classList.toggle("filled", ids.length > 0);
  for (const button of document.querySelectorAll("[data-keeps]")) label(button, ids);
  for (const item of [...$("#basket ul").children]) if (!ids.includes(item.dataset.id)) item.remove();
  $("#export").href = url("export", asParameters(ids));
  $("#basket .actions").hidden = !ids.length;
  $("#basket-note").textContent = ids.length
    ? `${ids.length < limit ? "" : "The basket is full. "}The download has each image as PNG, its credit line and its paper's BibTeX.`
    : "Nothing here yet. Press b on a diagram to keep it.";
}

async function open() {
  $("#basket").showModal();
  try {
    const { hits } = await api("basket", asParameters(stored()));
    $("#basket ul").replaceChildren(...hits.map(item));
    store(hits.map((hit) => hit.figure_id));
  } catch (error) {
    $("#basket-note").textContent = error.message;
  }
}

function item(hit) {
  const remove = () => {
    toggle(hit.figure_id);
    $("#basket button").focus();
  };
  const node = element(
    "li",
    {},
    element("div", { className: "frame" }, thumbnail(hit)),
    element("div", {}, element("strong", {}, titleOf(hit)), element("p", { className: "muted" }, sourceOf(hit)), terms(hit)),
    element("button", { className: "quiet", ariaLabel: `Remove ${titleOf(hit)}`, onclick: remove }, "✕"),
  );
  node.dataset.id = hit.figure_id;
  return node;
}
