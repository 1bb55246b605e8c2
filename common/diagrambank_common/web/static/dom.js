// What every page needs. Papers' text only ever becomes text nodes: the server's policy forbids parsing HTML.

export const $ = (selector) => document.querySelector(selector);

export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat().filter(Boolean));
  return node;
}

export const button = (label, onclick, more) => element("button", { onclick, ...more }, label);
export const sentence = (text) => text[0].toUpperCase() + text.slice(1).replace(/\.?$/, ".");
export const isShortcut = (event) => event.ctrlKey || event.metaKey || event.altKey || event.isComposing;

// Shows a line, or hides it when there is nothing to say.
export const say = (node, text) => Object.assign(node, { textContent: text || "", hidden: !text });
