"""One way to drive a page in Chromium, through Playwright, and in a stock Firefox, over WebDriver BiDi."""

import json
import subprocess
import threading
import time
from contextlib import contextmanager
from itertools import count

from websockets.sync.client import connect

PATIENCE = 90  # seconds, on a machine that is busy
# Run before each page's own scripts. `faults` gathers what no page should do.
_HELPERS = """
window.$ = (selector) => document.querySelector(selector);
window.$$ = (selector) => [...document.querySelectorAll(selector)];
window.box = (selector) => $(selector).getBoundingClientRect();
window.inSight = (selector) => box(selector).top >= 0 && box(selector).bottom <= innerHeight;
window.faults = [];
addEventListener("error", (event) => faults.push(event.message));
addEventListener("unhandledrejection", (event) => faults.push(String(event.reason)));
addEventListener("securitypolicyviolation", (event) => faults.push(event.violatedDirective));
"""
_TARGET = """(() => {
    const node = $$(%s).find((n) => n.checkVisibility() && !n.disabled && n.textContent.includes(%s));
    node.scrollIntoView({ block: "nearest" });
    const { x, y, width, height } = node.getBoundingClientRect(), point = [x + width / 2, y + height / 2];
    return node.contains(document.elementFromPoint(...point)) && point.map(Math.round);
})()"""
_KEYS = {"Enter": "\ue007", "Escape": "\ue00c", "Backspace": "\ue003", "ArrowRight": "\ue014"}
_OFFLINE = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "fission.autostart": False,  # fewer processes start sooner
    "dom.ipc.processPrelaunch.enabled": False,
    "browser.download.folderList": 2,
    "browser.download.alwaysOpenPanel": False,
}


def until(look, what=""):
    """What it gives, once that is true."""
    deadline, pause = time.monotonic() + PATIENCE, 0.02
    while True:
        try:
            if found := look():
                return found
        except Exception as error:  # it is not there yet
            found = error
        assert time.monotonic() < deadline, f"{what} gave {found!r}"
        time.sleep(pause := min(1.5 * pause, 0.5))


class Tab:
    def until(self, expression):
        return until(lambda: self.js(expression), expression)

    def sees(self, selector, text=""):
        has_it = f"(node) => node.checkVisibility() && node.textContent.includes({json.dumps(text)})"
        self.until(f"$$({selector!r}).some({has_it})")

    def click(self, selector, text=""):
        """With the mouse, and only if nothing covers it."""
        self.click_at(*self.until(_TARGET % (json.dumps(selector), json.dumps(text))))

    def choose(self, selector, value):
        menu = f"$({selector!r})"
        self.js(f"({menu}.value = {json.dumps(value)}, {menu}.dispatchEvent(new Event('change')))")

    def back(self):
        self.js("history.back()")

    def faults(self):
        elsewhere = (
            "performance.getEntriesByType('resource').filter((r) => !r.name.includes(location.origin))"
        )
        return self.js(f"[...(window.faults ?? []), ...{elsewhere}.map((r) => r.name)]")


class ChromiumTab(Tab):
    def __init__(self, page, downloads):
        self.page, self.downloads = page, downloads
        self.goto, self.reload, self.js = page.goto, page.reload, page.evaluate
        self.click_at, self.give_file = page.mouse.click, page.set_input_files
        page.add_init_script(_HELPERS)
        page.on("download", lambda download: download.save_as(downloads / download.suggested_filename))

    def resize(self, width, height):
        self.page.set_viewport_size({"width": width, "height": height})

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)


class FirefoxTab(Tab):
    def __init__(self, socket, downloads):
        self._socket, self._ids, self.downloads = socket, count(), downloads
        self._send("session.new", capabilities={})
        self._send("script.addPreloadScript", functionDeclaration=f"() => {{{_HELPERS}}}")
        self._context = self._send("browsingContext.create", type="tab")["context"]

    def _send(self, method, **params):
        self._socket.send(json.dumps({"id": (number := next(self._ids)), "method": method, "params": params}))
        while (reply := json.loads(self._socket.recv(PATIENCE))).get("id") != number:
            pass
        assert reply["type"] == "success", reply
        return reply["result"]

    def _here(self, method, **params):
        return self._send(method, context=self._context, **params)

    def _evaluate(self, expression):
        target = {"context": self._context}
        reply = self._send("script.evaluate", expression=expression, target=target, awaitPromise=True)
        assert reply["type"] == "success", reply["exceptionDetails"]["text"]
        return reply["result"]

    def js(self, expression):
        return json.loads(
            self._evaluate(f"(async () => JSON.stringify(await ({expression}) ?? null))()")["value"]
        )

    def goto(self, url):
        self._here("browsingContext.navigate", url=url, wait="complete")

    def reload(self):
        self._here("browsingContext.reload", wait="complete")

    def resize(self, width, height):
        self._here("browsingContext.setViewport", viewport={"width": width, "height": height})

    def click_at(self, x, y):
        steps = [
            {"type": "pointerMove", "x": x, "y": y},
            *({"type": t, "button": 0} for t in ("pointerDown", "pointerUp")),
        ]
        self._here("input.performActions", actions=[{"type": "pointer", "id": "mouse", "actions": steps}])
        self._here("input.releaseActions")  # or the next click would be a double one

    def press(self, *keys):
        steps = [{"type": t, "value": _KEYS.get(key, key)} for key in keys for t in ("keyDown", "keyUp")]
        self._here("input.performActions", actions=[{"type": "key", "id": "keys", "actions": steps}])

    def give_file(self, selector, path):
        node = {"sharedId": self._evaluate(f"$({selector!r})")["sharedId"]}
        self._here("input.setFiles", element=node, files=[str(path)])


@contextmanager
def firefox_tab(program, folder):
    (downloads := folder / "downloads").mkdir()
    preferences = _OFFLINE | {"browser.download.dir": str(downloads)}
    (folder / "user.js").write_text(
        "".join(f"user_pref({json.dumps(list(p))[1:-1]});\n" for p in preferences.items())
    )
    command = [
        program,
        "--headless",
        "--no-remote",
        "--profile",
        folder,
        "--remote-debugging-port=0",
        "about:blank",
    ]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as firefox:
        try:
            port = until(lambda: json.loads((folder / "WebDriverBiDiServer.json").read_text())["ws_port"])
            with connect(
                f"ws://127.0.0.1:{port}/session", proxy=None, max_size=None, open_timeout=PATIENCE
            ) as socket:
                yield FirefoxTab(socket, downloads)
        finally:
            firefox.kill()


@contextmanager
def running(server, listener):
    thread = threading.Thread(target=server.run, args=[[listener]])
    thread.start()
    try:
        yield
    finally:
        server.should_exit = True
        thread.join()
