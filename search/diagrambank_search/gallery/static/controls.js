// The search box, the menus and the chip, as the address has them.

import { asked } from "./address.js";
import { url } from "./parts.js";
import { $, element } from "./shared/dom.js";

export const menus = [...document.querySelectorAll(".filters select")];
export const FILTERS = [...menus.map((menu) => menu.name), "redistributable"];

export function showControls() {
  const parameters = asked(), text = parameters.get("q") ?? "";
  if ($("#query").value !== text) $("#query").value = text;
  for (const menu of menus) {
    menu.value = parameters.get(menu.name) ?? "";
    menu.classList.toggle("set", menu.value !== "");
  }
  $("#redistributable").checked = parameters.has("redistributable");
  $("#reset").hidden = !FILTERS.some((name) => parameters.has(name));
  showLikeness(parameters.get("like"), parameters.get("picture"));
}

function showLikeness(figure, picture) {
  const chip = $("#like"), src = picture ? url("picture", { id: picture }) : url("thumbnail", { id: figure });
  chip.hidden = !figure && !picture;
  if (chip.hidden || chip.dataset.src === src) return;
  chip.dataset.src = src;
  const image = element("img", { alt: "", src, onerror: () => image.remove() });
  chip.replaceChildren(image, picture ? "Like your picture ✕" : "Like this figure ✕");
}

// Each count is what choosing that value would leave, with the other filters as they are.
export function showCounts(facets) {
  for (const menu of menus) {
    const counts = Object.entries(facets[menu.name]);
    if (menu.name === "year") counts.sort(([a], [b]) => (Number(b) || 0) - (Number(a) || 0));
    const options = counts.map(([value, count]) => new Option(`${value} (${count.toLocaleString()})`, value));
    menu.replaceChildren(menu.options[0], ...options);
  }
  showControls();
}
