// The search page. Its state is its address, so a search can be bookmarked and Back undoes "more like this".

import { basketButton, startBasket, toggle } from "./basket.js";
import { detail } from "./detail.js";
import { $, api, element, picture, sentence, sourceOf, terms, titleOf, url } from "./parts.js";

const PAGE = 48;
const grid = $("#grid"), dialog = $("#detail"), selects = document.querySelectorAll(".filters select");
const release = await api("about");
let upload = null; // a picture to resemble, which no address can hold
let shown = 0, latest = 0, pending = Promise.resolve();
let opened = null;

// ---- Searching

const asked = () => new URLSearchParams(location.search);

function ask(changes, { remember = false } = {}) {
  const parameters = asked();
  for (const [name, value] of Object.entries(changes)) value ? parameters.set(name, value) : parameters.delete(name);
  history[remember ? "pushState" : "replaceState"](null, "", parameters.size ? `?${parameters}` : "/");
  return load();
}

// One search runs at a time, and of those that waited only the last, so fast typing builds no queue.
function load(count = PAGE) {
  const turn = ++latest;
  showControls();
  grid.ariaBusy = true;
  pending = pending.then(async () => {
    if (turn !== latest) return;
    const parameters = asked();
    parameters.set("k", count);
    const result = await api("search", parameters, upload ? { method: "POST", body: upload } : {}).catch((error) => ({ hits: [], error }));
    if (turn === latest) showHits(result, count);
  });
  return pending;
}

function showControls() {
  const parameters = asked(), like = parameters.get("like");
  if ($("#query").value !== (parameters.get("q") ?? "")) $("#query").value = parameters.get("q") ?? "";
  for (const select of selects) {
    select.value = parameters.get(select.name) ?? "";
    select.classList.toggle("set", select.value !== "");
  }
  $("#redistributable").checked = parameters.has("redistributable");
  $("#like").hidden = !like && !upload;
  if (like || upload) {
    const image = element("img", { alt: "", src: upload?.address ?? url("thumbnail", { id: like }), onerror: () => image.remove() });
    $("#like").replaceChildren(image, upload ? "Like your picture ✕" : "Like this figure ✕");
  }
}

function showHits({ hits, error }, count) {
  const cards = new Map([...grid.children].map((node) => [node.dataset.id, node]));
  const fresh = hits.map((hit) => cards.get(hit.figure_id) ?? card(hit));
  if (count > PAGE) grid.append(...fresh.filter((node) => !node.isConnected));
  else {
    const focused = document.activeElement;
    grid.replaceChildren(...fresh);
    if (grid.contains(focused)) focused.focus();
    scrollTo(0, 0);
  }
  shown = count;
  grid.ariaBusy = false;
  $("#more").hidden = hits.length < count || count >= release.limits.hits;
  $("#empty").hidden = hits.length > 0;
  $("#empty p").textContent = error ? sentence(error.message) : "No diagram passes these filters.";
  const order = hits[0]?.score === null ? "newest first" : "best first";
  $("#status").textContent = hits.length
    ? `${grid.children.length.toLocaleString()} of ${release.rows.toLocaleString()} diagrams, ${order}`
    : "No diagrams";
}

function card(hit) {
  const twins = hit.duplicates.length > 0 && ` · ×${hit.duplicates.length + 1}`;
  const node = element(
    "li",
    { className: "card" },
    element(
      "button",
      { className: "face", title: hit.figure_caption ?? "", onclick: () => open(node) },
      element("span", { className: "frame" }, picture(hit, "thumbnail")),
      element("strong", {}, titleOf(hit)),
      element("span", { className: "source" }, element("span", { className: "muted" }, sourceOf(hit), twins), terms(hit)),
    ),
    basketButton(hit, "corner"),
  );
  node.dataset.id = hit.figure_id;
  return node;
}

function resemble(file, id) {
  if (file?.size > release.limits.upload) {
    return showHits({ hits: [], error: new Error(`that picture is over ${release.limits.upload >> 20} MB: scale it down`) }, PAGE);
  }
  if (upload) URL.revokeObjectURL(upload.address);
  upload = file && Object.assign(file, { address: URL.createObjectURL(file) });
  dialog.close();
  return ask(id ? { like: id, q: "" } : { like: "" }, { remember: true });
}

const showMore = () => load(Math.min(shown + PAGE, release.limits.hits));
const similar = (node) => resemble(null, node.dataset.id).then(() => focusCard(grid.firstChild));
const focusCard = (node) => node?.querySelector(".face").focus();

// ---- The detail view

async function open(node) {
  if (!node) return;
  opened = node;
  const actions = { close: () => dialog.close(), similar: () => similar(node), step };
  const figure = await api("figure", { id: node.dataset.id }).catch(() => null);
  if (opened !== node) return;
  if (!figure) return dialog.close(), load(); // it has left the release, or the server has stopped
  dialog.replaceChildren(...detail(figure, actions));
  dialog.showModal();
  $("#detail-title").focus();
}

const step = (by) => open(by > 0 ? opened.nextSibling : opened.previousSibling);

// ---- Keys

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || $("#basket").open) return;
  const node = dialog.open ? opened : event.target.closest(".card");
  const onFigure = node && { b: () => toggle(node.dataset.id), m: () => similar(node) };
  const toGrid = () => pending.then(() => focusCard(grid.firstChild));
  const keys = dialog.open
    ? { ...onFigure, ArrowLeft: () => step(-1), ArrowRight: () => step(1) }
    : event.target === $("#query")
      ? { ArrowDown: toGrid, Enter: toGrid }
      : { ...onFigure, ...(node && moves(node)), "/": () => ($("#query").focus(), $("#query").select()) };
  if (keys[event.key]) {
    event.preventDefault();
    keys[event.key]();
  }
}

function moves(node) {
  const cards = [...grid.children], at = cards.indexOf(node);
  const columns = getComputedStyle(grid).gridTemplateColumns.split(" ").length;
  return {
    ArrowLeft: () => focusCard(cards[at - 1]),
    ArrowRight: () => focusCard(cards[at + 1]),
    ArrowUp: () => (at < columns ? $("#query").focus() : focusCard(cards[at - columns])),
    ArrowDown: () => focusCard(cards[at + columns] ?? cards.at(-1)),
  };
}

// ---- Wiring

function onFiles(event) {
  const [file] = (event.dataTransfer ?? event.clipboardData).files;
  if (!file) return;
  event.preventDefault();
  resemble(file);
}

for (const select of selects) {
  const counts = Object.entries(release.facets[select.name]);
  if (select.name === "year") counts.sort(([a], [b]) => (Number(b) || 0) - (Number(a) || 0));
  select.append(...counts.map(([value, count]) => new Option(`${value} (${count.toLocaleString()})`, value)));
  select.onchange = () => ask({ [select.name]: select.value });
}
$("#query").oninput = (event) => ask({ q: event.target.value });
$("#redistributable").onchange = (event) => ask({ redistributable: event.target.checked && "yes" });
$("#like").onclick = () => (resemble(null), $("#query").focus());
$("#choose").onclick = () => $("#upload").click();
$("#upload").onchange = ({ target }) => (resemble(target.files[0]), (target.value = ""));
$("#more").onclick = showMore;
$("#reset").onclick = () => {
  upload = null;
  ask(Object.fromEntries([...asked().keys()].filter((name) => name !== "q").map((name) => [name, ""])));
  $("#query").focus();
};
$("#private").hidden = release.kind !== "private";
dialog.onclose = () => focusCard(opened);
new IntersectionObserver(([end]) => end.isIntersecting && grid.ariaBusy !== "true" && showMore(), { rootMargin: "600px" }).observe($("#more"));
addEventListener("keydown", onKey);
addEventListener("popstate", () => ((upload = null), load()));
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", onFiles);
addEventListener("paste", onFiles);
startBasket(release);
ask($("#query").value ? { q: $("#query").value } : {}); // someone may have begun to type already
