const find = (selector) => document.querySelector(selector);
const answers = document.querySelectorAll("[data-label]");
let state = { next: null, last: null };

function enable(ready) {
  for (const button of answers) button.disabled = !(ready && state.next);
  find("#undo").disabled = !(ready && state.last);
}

// The buttons are off until the figure is on screen, so no key can label one that was not seen.
async function exchange(answer) {
  enable(false);
  try {
    const response = await fetch("state", answer && { method: "POST", body: JSON.stringify(answer) });
    if (!response.ok) throw new Error((await response.json()).error);
    await show(await response.json());
    find("#trouble").hidden = true;
  } catch (error) {
    find("#trouble").textContent =
      `That failed (${error.message}). Earlier answers are saved. ` +
      "If `diagrambank audit label` has stopped, run it again and open its new address.";
    find("#trouble").hidden = false;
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
  find("progress").value = state.done / state.total;
  find("#count").textContent = `${state.labeller}: ${state.done} of ${state.total} saved`;
  find("#last").textContent = state.last ? `“${state.last.label}”` : "";
}

for (const button of answers) {
  button.onclick = () => exchange({ item: state.next.item, label: button.dataset.label });
}
find("#undo").onclick = () => exchange({ item: state.last.item, label: null });

document.onkeydown = (event) => {
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  find(`[data-keys~="${CSS.escape(event.key.toLowerCase())}"]`)?.click();
};

exchange();
