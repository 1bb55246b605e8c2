// Calls to a page's server at its secret address. A failure says in plain words what became of the server.

const PATIENCE_MS = 8000;

// `command` starts the server. An error is `unsure` if what was sent may have arrived all the same.
export async function ask(path, sent, command) {
  const signal = AbortSignal.timeout(PATIENCE_MS);
  let reply, body;
  try {
    reply = await fetch(path, { signal, ...(sent && { method: "POST", body: JSON.stringify(sent) }) });
    body = reply.headers.get("Content-Type")?.includes("json") ? await reply.json() : {};
  } catch {
    if (!signal.aborted) throw new Error(`the server has stopped. In the terminal, run ${command} again, and open the address that it prints`);
    const hangs = `the server has not answered for ${PATIENCE_MS / 1000} seconds. Try again, or else stop it and run ${command} again`;
    throw Object.assign(new Error(hangs), { unsure: true });
  }
  if (reply.ok) return body;
  if (reply.status === 404 && !body.error) throw new Error("the server was restarted, and has a new address. Open the one that it printed");
  throw new Error(body.error ?? `the server answered HTTP ${reply.status}`);
}

export const notSaved = (what, error) => `${what} ${error.unsure ? "may not have been" : "was not"} saved: ${error.message}.`;
