// The cards of the search that the address names.

import { searched } from "./address.js";
import { basketButton } from "./basket.js";
import { api, latestOnly, sourceOf, terms, thumbnail, titleOf } from "./parts.js";
import { $, element, say } from "./shared/dom.js";

const PAGE = 48, MOST_AT_ONCE = 960;
const grid = $("#grid");
let shown = null; // the search that the cards answer
let wanted = PAGE, fetched = 0, more = false, onResult;

export const cards = () => [...grid.children];
export const cardOf = (id) => cards().find((node) => node.dataset.id === id);
export const focusCard = (node, options) => node?.querySelector(".face").focus(options);
export const place = () => (shown === searched() ? { count: fetched, top: scrollY } : {});
export const settled = () => load.settled();

export function startGrid(listener) {
  onResult = listener;
  $("#more").onclick = showMore;
  const onSight = ([end]) => end.isIntersecting && grid.ariaBusy !== "true" && showMore();
  new IntersectionObserver(onSight, { rootMargin: "600px" }).observe($("#more"));
}

// Brings the cards in line with the address, and with the place that its entry of the history keeps.
export function showHits({ anew = false } = {}) {
  if (anew) shown = null;
  if (shown !== searched()) wanted = Math.max(PAGE, history.state?.count ?? 0);
  grid.ariaBusy = true;
  return load();
}

export function showMore() {
  if (shown === searched()) wanted = fetched + PAGE;
  return showHits();
}

const load = latestOnly(async (isLatest) => {
  const search = searched(), isNew = search !== shown, from = isNew ? 0 : fetched, hits = [];
  let result = null;
  try {
    while (from + hits.length < wanted && (result?.more ?? (isNew || more))) {
      const offset = from + hits.length;
      result = await api("search", `${search}&offset=${offset}&k=${Math.min(wanted - offset, MOST_AT_ONCE)}`);
      hits.push(...result.hits);
    }
  } catch (error) {
    result = { error, more: !isNew };
  }
  if (!isLatest()) return;
  grid.ariaBusy = false;
  if (!result) return;
  [shown, fetched, more] = [result.error && isNew ? null : search, from + hits.length, result.more];
  if (isNew) replace(hits);
  else grid.append(...hits.filter((hit) => !cardOf(hit.figure_id)).map(card));
  describe(result);
  if (isNew) scrollTo(0, history.state?.top ?? 0);
  onResult(result);
});

function replace(hits) {
  const old = new Map(cards().map((node) => [node.dataset.key, node])), focused = document.activeElement;
  grid.replaceChildren(...hits.map((hit) => old.get(keyOf(hit)) ?? card(hit)));
  if (grid.contains(focused)) focused.focus({ preventScroll: true });
}

function describe({ error, total, ranked, note }) {
  const count = grid.children.length;
  $("#more").hidden = !more;
  say($("#empty"), !count && (error?.message ?? "No diagram passes these filters."));
  say($("#note"), count && (error?.message ?? note));
  if (!error || !count) {
    $("#status").textContent = count
      ? `${count.toLocaleString()} of ${total.toLocaleString()} diagrams, ${ranked ? "best" : "newest"} first`
      : "No diagrams";
  }
}

const keyOf = (hit) => [hit.figure_id, hit.has_image, hit.duplicates.length].join();

function card(hit) {
  const twins = hit.duplicates.length > 0 && ` · ×${hit.duplicates.length + 1}`;
  const node = element(
    "li",
    { className: "card" },
    element(
      "button",
      { className: "face", title: hit.figure_caption ?? "" },
      element("span", { className: "frame" }, thumbnail(hit)),
      element("strong", {}, titleOf(hit)),
      element("span", { className: "muted" }, sourceOf(hit), twins),
    ),
    element("div", { className: "foot" }, terms(hit), basketButton(hit, "small")),
  );
  Object.assign(node.dataset, { id: hit.figure_id, key: keyOf(hit) });
  return node;
}

export function moves(node) {
  const all = cards(), at = all.indexOf(node);
  const columns = getComputedStyle(grid).gridTemplateColumns.split(" ").length;
  return {
    ArrowLeft: () => focusCard(all[at - 1]),
    ArrowRight: () => focusCard(all[at + 1]),
    ArrowUp: () => (at < columns ? $("#query").focus() : focusCard(all[at - columns])),
    ArrowDown: () => focusCard(all[at + columns] ?? all.at(-1)),
  };
}
