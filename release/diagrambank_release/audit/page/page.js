import { $, element, isShortcut, say, sentence } from "./shared/dom.js";
import { ask, notSaved } from "./shared/server.js";
import { Zoom } from "./shared/zoom.js";

const answers = [...document.querySelectorAll("[data-label]")], zoom = new Zoom();
const GLANCE_MS = 250; // no one answers sooner, so an earlier key or tap was meant for the last figure
const SLOW_MS = 1000, IMAGE_MS = 20_000;
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
let state = { next: null, last: null, commands: { label: "diagrambank audit label" } };

function enable(ready) {
  for (const button of answers) button.disabled = !(ready && state.next);
  $("#undo").disabled = !(ready && state.last);
  $("#retry").disabled = !ready;
}

// The buttons are off until the figure has been on screen for a glance, so nothing can label one that was not seen.
async function exchange(answer) {
  enable(false);
  const slow = setTimeout(() => say($("#trouble"), "Waiting for the server…"), SLOW_MS);
  let trouble;
  try {
    trouble = await show(await ask("state", answer, `“${state.commands.label}”`));
  } catch (error) {
    const what = answer?.label ? `Your answer “${answer.label}”` : "Your undo";
    trouble = answer ? `${notSaved(what, error)} Earlier answers are saved.` : sentence(error.message);
  }
  clearTimeout(slow);
  say($("#trouble"), trouble);
  $("#retry").hidden = !trouble || Boolean(state.next);
  await pause(GLANCE_MS);
  enable(true);
}

// Gives what the labeller should be told.
async function show(fresh) {
  const image = fresh.next && (await loaded(fresh.next.item));
  state = { ...fresh, next: image && fresh.next };
  $("figure").hidden = zoom.controls.hidden = !image;
  if (image) {
    $("figcaption").textContent = fresh.next.caption;
    zoom.show(image.naturalWidth / image.naturalHeight, image);
    scrollTo(0, 0);
  }
  $("#finished").hidden = Boolean(fresh.next);
  $("#finished span").textContent = `Every ${fresh.passed_over ? "other " : ""}figure is labelled and saved.`;
  $("#finished code").textContent = fresh.commands.report;
  $("progress").value = fresh.done / fresh.total;
  $("#count").textContent = `${fresh.labeller}: ${fresh.done} of ${fresh.total} saved`;
  $("#last").textContent = fresh.last ? `“${fresh.last.label}”` : "";
  say($("#passed-over"), fresh.passed_over);
  return fresh.next && !image ? "Your answers are saved, but the next figure's image did not arrive." : fresh.notice;
}

function loaded(item) {
  const image = element("img", { src: `image/${item}`, alt: "The figure to label" });
  return Promise.race([image.decode().then(() => image, () => null), pause(IMAGE_MS)]);
}

// The second half of a double click is no answer, however slow it is.
function onSingleClick(button, answer) {
  button.onclick = (event) => event.detail > 1 || exchange(answer());
}

for (const button of answers) {
  onSingleClick(button, () => ({ item: state.next.item, label: button.dataset.label, replacing: state.next.label }));
  $("#meanings").append(element("dt", {}, button.dataset.label), element("dd", {}, button.lastChild.textContent));
}
onSingleClick($("#undo"), () => ({ item: state.last.item, label: null }));
onSingleClick($("#retry"), () => null);

document.onkeydown = (event) => {
  if (isShortcut(event)) return;
  if (zoom.keys[event.key]) zoom.keys[event.key]();
  else if (!event.repeat) $(`[data-keys~="${CSS.escape(event.key.toLowerCase())}"]`)?.click();
};

$("figure").prepend(zoom.pane);
$("#undo").before(zoom.controls);
exchange();
