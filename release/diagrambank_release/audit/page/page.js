const find = (selector) => document.querySelector(selector);
const answers = document.querySelectorAll("[data-label]");
const GLANCE_MS = 250; // no one answers sooner, so an earlier key or tap was meant for the last figure
let state = { next: null, last: null };

function enable(ready) {
  for (const button of answers) button.disabled = !(ready && state.next);
  find("#undo").disabled = !(ready && state.last);
}

function warn(text) {
  Object.assign(find("#trouble"), { textContent: text, hidden: !text });
}

// The buttons are off until the figure has been on screen for a glance, so nothing can label one that was not seen.
async function exchange(answer) {
  enable(false);
  try {
    const response = await fetch("state", answer && { method: "POST", body: JSON.stringify(answer) });
    if (!response.ok) throw new Error((await response.json()).error);
    await show(await response.json());
    warn(state.notice);
    await new Promise((resolve) => setTimeout(resolve, GLANCE_MS));
  } catch (error) {
    warn(
      `That failed (${error.message}). Earlier answers are saved. ` +
        "If `diagrambank audit label` has stopped, run it again and open its new address.",
    );
  }
  enable(true);
}

async function show(fresh) {
  if (fresh.next) {
    const image = new Image();
    Object.assign(image, { src: `image/${fresh.next.item}`, alt: find("img").alt });
    await image.decode();
    find("img").replaceWith(image);
    find("figcaption").textContent = fresh.next.caption;
  }
  state = fresh;
  find("figure").hidden = !state.next;
  find("#finished").hidden = Boolean(state.next);
  find("#finished code").textContent = state.command;
  find("progress").value = state.done / state.total;
  find("#count").textContent = `${state.labeller}: ${state.done} of ${state.total} saved`;
  find("#last").textContent = state.last ? `“${state.last.label}”` : "";
}

// The second half of a double click is no answer, however slow it is.
function onSingleClick(button, answer) {
  button.onclick = (event) => event.detail > 1 || exchange(answer());
}

for (const button of answers) {
  onSingleClick(button, () => ({ item: state.next.item, label: button.dataset.label, replacing: state.next.label }));
}
onSingleClick(find("#undo"), () => ({ item: state.last.item, label: null }));

document.onkeydown = (event) => {
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  find(`[data-keys~="${CSS.escape(event.key.toLowerCase())}"]`)?.click();
};

exchange();
