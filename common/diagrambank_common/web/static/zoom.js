// A picture that starts whole, and can be enlarged and dragged.

import { button, element } from "./dom.js";

const STEP = 1.5, MOST = 24;

export class Zoom {
  sheet = element("div", { className: "sheet" });
  pane = element("div", { className: "pane", tabIndex: 0, role: "group", ariaLabel: "The figure" }, this.sheet);
  #level = button("Fit", () => this.#set(1), { ariaLabel: "Fit the whole figure" });
  controls = element(
    "span",
    { className: "zoom" },
    button("−", () => this.keys["-"](), { ariaLabel: "Zoom out" }),
    this.#level,
    button("+", () => this.keys["+"](), { ariaLabel: "Zoom in" }),
  );
  keys = {
    "+": () => this.#set(this.#zoom * STEP),
    "=": () => this.keys["+"](),
    "-": () => this.#set(this.#zoom / STEP),
    0: () => this.#set(1),
  };
  #zoom = 1;
  #shape = 1;

  constructor() {
    const { pane } = this;
    new ResizeObserver(() => this.#set(this.#zoom)).observe(pane, { box: "border-box" });
    pane.ondblclick = (event) => this.#set(this.#zoom > 1 ? 1 : STEP ** 2, event);
    pane.ondragstart = (event) => event.preventDefault();
    pane.onmousemove = (event) => event.buttons === 1 && pane.scrollBy(-event.movementX, -event.movementY);
    const onWheel = (event) => {
      if (!event.ctrlKey) return; // which a pinch on a touchpad sets too
      event.preventDefault();
      this.#set(this.#zoom * STEP ** Math.max(-1, Math.min(1, -event.deltaY / 40)), event);
    };
    pane.addEventListener("wheel", onWheel, { passive: false });
  }

  // `shape` is the width over the height. Each layer covers the whole picture.
  show(shape, ...layers) {
    this.#shape = shape;
    this.pane.style.setProperty("--shape", shape);
    this.sheet.replaceChildren(...layers);
    this.#set(1);
  }

  // The point under the pointer, or else in the middle, stays where it is.
  #set(zoom, pointer) {
    const { pane, sheet } = this, room = pane.getBoundingClientRect(), before = sheet.getBoundingClientRect();
    const x = pointer?.clientX ?? room.x + room.width / 2, y = pointer?.clientY ?? room.y + room.height / 2;
    this.#zoom = zoom < 1.01 ? 1 : Math.min(zoom, MOST);
    const width = Math.floor(this.#zoom * Math.min(room.width, room.height * this.#shape));
    Object.assign(sheet.style, { width: `${width}px`, height: `${width / this.#shape}px` });
    pane.classList.toggle("enlarged", this.#zoom > 1);
    this.#level.textContent = this.#zoom > 1 ? `${this.#zoom.toFixed(1)}×` : "Fit";
    const after = sheet.getBoundingClientRect(), growth = after.width / before.width;
    if (before.width) pane.scrollBy(after.x + (x - before.x) * growth - x, after.y + (y - before.y) * growth - y);
  }
}
