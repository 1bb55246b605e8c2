// What each click and key does. Every one changes the address, and the views then follow that.

import { asked, go, remember } from "./address.js";
import { startBasket, toggle } from "./basket.js";
import { FILTERS, menus, showControls, showCounts } from "./controls.js";
import { detailKeys, showDetail } from "./detail.js";
import { cardOf, cards, focusCard, moves, place, settled, showHits, showMore, startGrid } from "./grid.js";
import { api } from "./parts.js";
import { $, isShortcut, say } from "./shared/dom.js";

const GONE = 410;
const dialog = $("#detail");
const release = await api("about");
const openId = () => asked().get("figure");

async function follow() {
  showControls();
  await Promise.all([showHits(), followFigure()]);
}

async function followFigure() {
  const id = openId();
  if (!id) return dialog.close();
  try {
    const figure = await api("figure", { id });
    if (id === openId()) showDetail(figure, { close, step, open, similar: () => similar(id) });
  } catch (error) {
    if (id !== openId()) return;
    go({ figure: "" }, { state: place() });
    dialog.close();
    say($("#trouble"), error.message);
    if (error.status) showHits({ anew: true }); // it has left the release
  }
}

function onResult({ facets, error }) {
  if (facets) showCounts(facets);
  if (error?.status === GONE) search({ picture: "" }), say($("#trouble"), error.message);
}

// ---- Searching

// A step that is worth undoing gets an entry of the history. It takes over an open figure's.
function search(changes, { push = false } = {}) {
  say($("#trouble"));
  if (push && !openId()) remember(place());
  go({ ...changes, figure: "" }, { push: push && !history.state?.overGrid });
  return follow();
}

const resemble = (likeness) => search({ q: "", like: "", picture: "", ...likeness }, { push: true });

async function similar(id) {
  if (!openId()) remember({ focus: id });
  await resemble({ like: id });
  if (asked().get("like") === id) focusCard(cards()[0]); // unless Back was quicker
}

// The server holds the picture, so that an address can name it. One that it refuses changes nothing.
async function byPicture(file) {
  try {
    if (file.size > release.limits.upload) throw new Error(`That picture is over ${release.limits.upload >> 20} MB: scale it down.`);
    await resemble(await api("picture", {}, file));
  } catch (error) {
    say($("#trouble"), error.message);
  }
}

// ---- One figure

function open(id) {
  const push = !openId();
  if (push) remember({ ...place(), focus: id });
  go({ figure: id }, { push, state: { ...place(), overGrid: push || history.state?.overGrid } });
  return followFigure();
}

async function step(by) {
  const id = openId(), neighbour = () => cards()[cards().indexOf(cardOf(id)) + by];
  if (by > 0 && !neighbour()) await showMore();
  if (id === openId() && neighbour()) await open(neighbour().dataset.id);
}

let closing = null; // the figure that was open last, while its entry of the history is being left

function close() {
  if (closing || !openId()) return;
  closing = openId();
  if (history.state?.overGrid) return history.back();
  go({ figure: "" }, { state: place() });
  arrive();
}

async function arrive() {
  const stepped = closing && closing !== history.state?.focus, id = closing ?? history.state?.focus;
  closing = null;
  for (const other of [$("#draw"), $("#basket")]) other.close();
  await follow();
  if (!openId()) focusCard(cardOf(id), { preventScroll: !stepped });
}

// ---- Keys

function onKey(event) {
  if (isShortcut(event) || $("#basket").open || $("#draw").open) return;
  const node = event.target.closest?.(".card"), id = openId() ?? node?.dataset.id;
  const onFigure = id && { b: () => toggle(id), m: () => similar(id) };
  const toGrid = () => settled().then(() => focusCard(cards()[0]));
  const keys = dialog.open
    ? { ...onFigure, ...detailKeys, ArrowLeft: () => step(-1), ArrowRight: () => step(1) }
    : event.target === $("#query")
      ? { ArrowDown: toGrid, Enter: toGrid }
      : { ...onFigure, ...(node && moves(node)), "/": () => ($("#query").focus(), $("#query").select()) };
  if (keys[event.key]) {
    event.preventDefault();
    keys[event.key]();
  }
}

// ---- Wiring

function onFiles(event) {
  const [file] = (event.dataTransfer ?? event.clipboardData).files;
  if (!file) return;
  event.preventDefault();
  if (!$("#draw").open) byPicture(file);
}

for (const menu of menus) menu.onchange = () => search({ [menu.name]: menu.value });
$("#query").oninput = (event) => search({ q: event.target.value });
$("#redistributable").onchange = (event) => search({ redistributable: event.target.checked && "yes" });
$("#like").onclick = () => (search({ like: "", picture: "" }, { push: true }), $("#query").focus());
$("#reset").onclick = () => (search(Object.fromEntries(FILTERS.map((name) => [name, ""]))), $("#query").focus());
$("#choose").onclick = () => $("#upload").click();
$("#upload").onchange = ({ target }) => (target.files[0] && byPicture(target.files[0]), (target.value = ""));
$("#grid").onclick = ({ target }) => target.closest(".face") && open(target.closest(".card").dataset.id);
$("#private").hidden = release.kind !== "private";
dialog.onclose = () => dialog.open || close();
addEventListener("keydown", onKey);
addEventListener("popstate", arrive);
addEventListener("scrollend", () => remember(place()));
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", onFiles);
addEventListener("paste", onFiles);
startBasket(release);
startGrid(onResult);
if ($("#query").value && !asked().has("q")) go({ q: $("#query").value }); // someone has begun to type already
follow();
