// What the views share: calls to the server, and the small pieces that describe a hit.

import { button, element, say, sentence } from "./shared/dom.js";

export const url = (name, parameters) => `/api/${name}?${new URLSearchParams(parameters)}`;

export async function call(name, parameters, body) {
  const reply = await fetch(url(name, parameters), body === undefined ? {} : { method: "POST", body }).catch(() => {
    throw new Error("The gallery's server has stopped: run diagrambank serve again.");
  });
  if (reply.ok) return reply;
  const { error } = await reply.json().catch(() => ({ error: `the server answered HTTP ${reply.status}` }));
  throw Object.assign(new Error(sentence(error)), { status: reply.status });
}

export const api = async (...asked) => (await call(...asked)).json();

// One call runs at a time, and of those that waited only the last, so fast typing builds no queue.
// `work` is given a function that says whether it is still the last.
export function latestOnly(work) {
  let latest = 0, pending = Promise.resolve();
  // A call that a later one overtakes waits for that one, so that its caller finds the work done.
  async function settled() {
    for (let awaited; awaited !== pending; ) await (awaited = pending);
  }
  const run = () => {
    const turn = ++latest;
    pending = pending.then(() => turn === latest && work(() => turn === latest)).catch(reportError);
    return settled();
  };
  return Object.assign(run, { settled });
}

export const titleOf = (hit) => hit.title ?? "Untitled paper";
export const sourceOf = (hit) =>
  [[hit.venue, hit.year].filter(Boolean).join(" "), `Figure ${hit.figure_number}`].filter(Boolean).join(" · ");

export function thumbnail(hit) {
  if (!hit.has_image) return element("q", { className: "link-only" }, hit.figure_caption ?? titleOf(hit));
  return element("img", { loading: "lazy", alt: "", draggable: false, src: url("thumbnail", { id: hit.figure_id }) });
}

export function terms(hit) {
  if (hit.redistributable) return element("span", { className: "tag open" }, hit.license);
  return element("span", { className: "tag closed" }, hit.has_image ? "private copy" : "link only");
}

const DRAWINGS = { svg: "SVG", pdf: "PDF", png: "PNG", drawio: "draw.io", pptx: "PowerPoint" };
const GRAPHS = { mermaid: "Mermaid", dot: "DOT", json: "JSON" };

// A button for each format. The file is fetched first, so that a refusal is shown and not saved.
export function downloads(fetchAs, { graphs = true } = {}) {
  const trouble = element("p", { className: "trouble", role: "alert", hidden: true });
  const save = async (format, node) => {
    node.ariaBusy = true;
    try {
      const reply = await fetchAs(format), href = URL.createObjectURL(await reply.blob());
      const download = decodeURIComponent(reply.headers.get("Content-Disposition").split("''")[1]);
      element("a", { href, download }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
      say(trouble);
    } catch (error) {
      say(trouble, error.message);
    }
    node.ariaBusy = false;
  };
  const formats = Object.entries({ ...DRAWINGS, ...(graphs && GRAPHS) });
  const buttons = formats.map(([format, name]) => button(name, (event) => save(format, event.target)));
  return [element("div", { className: "actions" }, buttons), trouble];
}
