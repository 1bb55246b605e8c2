// The page's state is its address, so that any view can be reloaded, sent and gone back to.
// An entry of the history also keeps its place: how many cards were shown, and how far down.

export const asked = () => new URLSearchParams(location.search);

// All that decides the hits.
export function searched() {
  const parameters = asked();
  parameters.delete("figure");
  return parameters.toString();
}

// An empty value takes its parameter away.
export function go(changes, { push = false, state = {} } = {}) {
  const parameters = asked();
  for (const [name, value] of Object.entries(changes)) value ? parameters.set(name, value) : parameters.delete(name);
  history[push ? "pushState" : "replaceState"](state, "", parameters.size ? `?${parameters}` : "/");
}

export const remember = (place) => history.replaceState({ ...history.state, ...place }, "");

history.scrollRestoration = "manual"; // the browser would scroll before the cards are there
