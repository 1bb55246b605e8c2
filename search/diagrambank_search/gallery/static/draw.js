// "Draw mine like this": the author's graph in a figure's style, drawn again as they type.

import { api, call, downloads, latestOnly, thumbnail } from "./parts.js";
import { $, element, say } from "./shared/dom.js";
import { Zoom } from "./shared/zoom.js";

const source = $("#source"), zoom = new Zoom();
let like = null;

export function drawLike(figure) {
  like = figure.figure_id;
  $("#exemplar").replaceChildren(thumbnail(figure));
  $("#drawn-credit").textContent = "";
  zoom.show(1);
  $("#draw").showModal();
  redraw();
}

// A graph that is half typed leaves the last drawing in sight.
const redraw = latestOnly(async () => {
  const asked = like;
  try {
    const { svg, credit, faults } = await api("preview", { like }, source.value);
    const image = element("img", { alt: "Your drawing", src: URL.createObjectURL(new Blob([svg], { type: "image/svg+xml" })) });
    await image.decode();
    if (asked !== like) return;
    URL.revokeObjectURL(zoom.sheet.firstChild?.src);
    zoom.show(image.naturalWidth / image.naturalHeight, image);
    $("#drawn-credit").textContent = credit;
    say($("#draw-trouble"), faults.join(" "));
    zoom.pane.classList.remove("stale");
  } catch (error) {
    say($("#draw-trouble"), error.message);
    zoom.pane.classList.add("stale");
  }
});

source.value = localStorage.getItem("graph") || source.value;
source.oninput = () => (localStorage.setItem("graph", source.value), redraw());
$("#drawn").append(zoom.pane);
$("#draw form").before(zoom.controls);
$("#drawn-files").append(...downloads((to) => call("draw", { like, to }, source.value)));
