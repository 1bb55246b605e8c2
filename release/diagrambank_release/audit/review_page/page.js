import { $, button, element, isShortcut, say, sentence } from "./shared/dom.js";
import { ask, notSaved } from "./shared/server.js";
import { Zoom } from "./shared/zoom.js";

const COMMAND = "“diagrambank audit review”";
const list = $("ul"), menu = $("select"), zoom = new Zoom();
let latest = 0;

async function load(offset) {
  const turn = ++latest;
  try {
    const found = await ask(`figures?${new URLSearchParams({ group: menu.value, find: $("input").value, offset })}`, null, COMMAND);
    if (turn !== latest) return;
    const option = ([name, count]) => new Option(`${name} (${count.toLocaleString()})`, name, false, name === found.group);
    menu.replaceChildren(...Object.entries(found.counts).map(option));
    if (!offset) list.replaceChildren(), scrollTo(0, 0);
    list.append(...found.figures.map(card));
    $("#more").hidden = list.children.length >= found.counts[found.group];
    $("#empty").hidden = list.children.length > 0;
    showPending(found);
  } catch (error) {
    say($("#trouble"), sentence(error.message));
  }
}

function showPending({ listed, command }) {
  $("#pending").replaceChildren(...(listed ? [`Verdicts saved: ${listed.toLocaleString()}. Apply them with `, element("code", {}, command)] : []));
  say($("#trouble"));
}

function card(figure) {
  const odds = figure.diagram_probability !== null && `${Math.round(100 * figure.diagram_probability)}% a diagram`;
  const votes = (figure.votes ?? []).map((vote) => `${vote.model ?? vote.judge} says ${vote.label ?? "nothing"}`);
  const node = element(
    "li",
    {},
    picture(figure),
    element("p", { className: "caption" }, figure.figure_caption),
    element("p", { className: "facts" }, [figure.title, figure.figure_id].filter(Boolean).join(" · ")),
    element("p", { className: "facts" }, [odds, figure.cascade_path, ...votes].filter(Boolean).join(" · ")),
    element("div", { className: "verdict" }, element("b", {}, `Now ${figure.fate}`), verdictButtons(figure)),
  );
  node.dataset.id = figure.figure_id;
  return node;
}

function picture(figure) {
  const absent = (why) => element("p", { className: "picture facts" }, why);
  if (figure.restriction === "taken_down") return absent("It was taken down.");
  const image = element("img", { loading: "lazy", alt: "Enlarge the figure", src: `image?${new URLSearchParams({ id: figure.figure_id })}` });
  const enlarge = () => {
    $("dialog p").textContent = figure.figure_caption;
    $("dialog").showModal();
    zoom.show(image.naturalWidth / image.naturalHeight, element("img", { src: image.src, alt: "" }));
  };
  const node = button(image, enlarge, { className: "picture" });
  image.onerror = () => node.replaceWith(absent("Its image is not at hand. Give --work the store that built this release."));
  return node;
}

// A second press takes the verdict off the list.
function verdictButtons(figure) {
  const mark = () => buttons.forEach((node) => (node.ariaPressed = node.value === figure.verdict));
  const choose = async ({ target }) => {
    const verdict = target.value === figure.verdict ? null : target.value;
    try {
      showPending(await ask("verdict", { figure_id: figure.figure_id, verdict }, COMMAND));
      figure.verdict = verdict;
      mark();
    } catch (error) {
      say($("#trouble"), notSaved("That verdict", error));
    }
  };
  const names = { keep: "Keep", drop: "Drop", ...(figure.overruled && { undo: "Undo the overrule" }) };
  const buttons = Object.entries(names).map(([value, name]) => button(name, choose, { value }));
  mark();
  return buttons;
}

menu.onchange = $("input").oninput = () => load(0);
$("#more").onclick = () => load(list.children.length);
$("dialog").onkeydown = (event) => isShortcut(event) || zoom.keys[event.key]?.();
$("dialog form").prepend(zoom.controls);
$("dialog form").after(zoom.pane);
load(0);
