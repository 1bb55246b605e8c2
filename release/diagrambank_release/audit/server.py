"""The labelling page, on loopback. Nothing that it sends depends on a verdict or on another labeller."""

import logging
import secrets
from typing import NamedTuple

from flask import Flask, Response, abort, request, send_from_directory
from pydantic import ValidationError
from werkzeug.serving import BaseWSGIServer, make_server

from diagrambank import Row
from diagrambank_release.audit.folder import Audit, Label, Labeller
from diagrambank_release.errors import UserError
from diagrambank_release.manifest import Strict

HEADERS = {
    "Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'; base-uri 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Answer(Strict):
    item: int
    label: Label | None
    """None takes the item's label back."""


class Page(NamedTuple):
    server: BaseWSGIServer
    url: str


def open_page(audit: Audit, labeller: Labeller, port: int = 0) -> Page:
    """Listening, but answering only once `server.serve_forever()` is called."""
    secret = secrets.token_urlsafe(16)  # other sites and other users of this machine cannot guess the address
    logging.getLogger("werkzeug").setLevel(logging.WARNING)
    server = make_server("127.0.0.1", port, _app(audit, labeller, f"/{secret}"), threaded=True)
    return Page(server, f"http://127.0.0.1:{server.port}/{secret}/")


def _app(audit: Audit, labeller: Labeller, root: str) -> Flask:
    items = audit.sample.items
    numbers = {item.figure_id: number for number, item in enumerate(items)}
    name = audit.labels_of(labeller).labeller.name
    app = Flask(__name__, static_folder="page", static_url_path=root)
    app.config.update(TRUSTED_HOSTS=["127.0.0.1", "localhost"], MAX_CONTENT_LENGTH=1024)

    @app.get(f"{root}/")
    def page() -> Response:
        return app.send_static_file("index.html")

    @app.get(f"{root}/image/<int:number>")
    def image(number: int) -> Response:
        if number >= len(items):
            abort(404)
        # The file's date, and so its ETag, would tell whether it came from the release or the work store.
        path = items[number].image
        return send_from_directory(audit.folder.resolve(), path, etag=False, last_modified=0)

    @app.get(f"{root}/state")
    def state() -> Row:
        labels = {numbers[i]: label for i, label in audit.labels_of(labeller).labels.items() if i in numbers}
        waiting = next((number for number in range(len(items)) if number not in labels), None)
        last = next(reversed(labels), None)
        return {
            "labeller": name,
            "done": len(labels),
            "total": len(items),
            "next": None if waiting is None else {"item": waiting, "caption": items[waiting].caption},
            "last": None if last is None else {"item": last, "label": labels[last]},
        }

    @app.post(f"{root}/state")
    def answer() -> Row:
        if request.origin != request.host_url.rstrip("/"):
            abort(403)
        given = Answer.model_validate_json(request.get_data())
        if not 0 <= given.item < len(items):
            abort(404)
        figure_id = items[given.item].figure_id
        with audit.editing(labeller) as labels:  # a tab that has fallen behind changes nothing
            if given.label:
                labels.setdefault(figure_id, given.label)
            elif figure_id == next(reversed(labels), None):
                del labels[figure_id]
        return state()

    @app.after_request
    def guard(response: Response) -> Response:
        response.headers.update(HEADERS)
        return response

    app.register_error_handler(ValidationError, lambda error: ({"error": "not an answer"}, 400))
    for failure in (UserError, OSError):
        app.register_error_handler(failure, lambda error: ({"error": str(error)}, 500))
    return app
