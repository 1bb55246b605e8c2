"""The labelling page, on loopback. Nothing that it sends depends on a verdict or on another labeller."""

import secrets
import socket
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

import uvicorn
from PIL import Image
from pydantic import ValidationError
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Mount, Route

from diagrambank_common.errors import UserError
from diagrambank_common.web.loopback import address_of, guarded_server, page_routes
from diagrambank_release.audit.folder import Audit, Item, Label, Labeller, Labels
from diagrambank_release.format.manifest import Strict

MAX_ANSWER_BYTES = 1024


class Answer(Strict):
    item: int
    label: Label | None
    """None takes the item's label back."""
    replacing: Label | None = None
    """The label that the page knew the item to have."""


class Page(NamedTuple):
    server: uvicorn.Server
    url: str


def open_page(audit: Audit, labeller: Labeller, listener: socket.socket) -> Page:
    """It answers once `server.run([listener])` is called."""
    labelling = _Labelling(audit, labeller)
    routes = [
        Route("/state", labelling.state),
        Route("/state", labelling.answer, methods=["POST"]),
        Route("/image/{number:int}", labelling.image),
    ]
    return secret_page("page", routes, listener)


def secret_page(folder: str, routes: Sequence[BaseRoute], listener: socket.socket) -> Page:
    secret = secrets.token_urlsafe(16)  # other users of this machine cannot guess the address
    app = Starlette(
        routes=[Mount(f"/{secret}", routes=[*routes, *page_routes(Path(__file__).with_name(folder))])],
        exception_handlers=dict.fromkeys((ValidationError, UserError, OSError), _failed),
        max_body_size=MAX_ANSWER_BYTES,
    )
    return Page(guarded_server(app), f"{address_of(listener)}{secret}/")


class _Labelling:
    """The page knows a figure only by its number in the sample."""

    def __init__(self, audit: Audit, labeller: Labeller) -> None:
        self.audit, self.items = audit, audit.sample.items
        self.labeller = audit.labels_of(labeller).labeller
        self.numbers = {item.figure_id: number for number, item in enumerate(self.items)}

    def state(self, request: Request) -> Response:
        return self._screen()

    async def answer(self, request: Request) -> Response:
        if "origin" not in request.headers:  # the guard has refused any but our own
            raise HTTPException(403)
        given = Answer.model_validate_json(await request.body())
        if given.label:
            return self._label(given.item, given.label, given.replacing)
        return self._undo(given.item)

    def _label(self, number: int, label: Label, replacing: Label | None) -> Response:
        """A label replaces another only once the labeller has been shown that one."""
        figure_id = self._item(number).figure_id
        with self.audit.editing(self.labeller) as labels:
            if labels.get(figure_id) == replacing:
                labels.pop(figure_id, None)  # so that it comes last
            standing = labels.setdefault(figure_id, label)
        if standing == label:
            return self._screen()
        notice = (
            f"“{label}” was not saved: you have labelled this figure “{standing}”. Choose its label again."
        )
        return self._screen(number, notice)

    def _undo(self, number: int) -> Response:
        figure_id = self._item(number).figure_id
        with self.audit.editing(self.labeller) as labels:
            if is_last := number == self._last(self.audit.labels_of(self.labeller)):
                del labels[figure_id]
        if is_last:
            return self._screen(number)
        return self._screen(notice="Nothing was undone, since the labels have changed elsewhere.")

    def _last(self, stored: Labels) -> int | None:
        """The figure that was last labelled on the page."""
        own = self.numbers.keys() - stored.imported
        return next((self.numbers[i] for i in reversed(stored.labels) if i in own), None)

    def _screen(self, number: int | None = None, notice: str | None = None) -> Response:
        """What the page shows: this figure, or else the first without a label whose image can be shown."""
        self.audit.require_same_sample()
        stored = self.audit.labels_of(self.labeller)
        labels = {self.numbers[i]: label for i, label in stored.labels.items() if i in self.numbers}
        waiting = [
            *([] if number is None else [number]),
            *(n for n in self.numbers.values() if n not in labels),
        ]
        unreadable = list(takewhile(self._is_unreadable, waiting))
        number = waiting[len(unreadable)] if len(unreadable) < len(waiting) else None
        last = self._last(stored)
        return JSONResponse(
            {
                "labeller": self.labeller.name,
                "done": len(labels),
                "total": len(self.items),
                "next": None
                if number is None
                else {"item": number, "caption": self._item(number).caption, "label": labels.get(number)},
                "last": None if last is None else {"item": last, "label": labels[last]},
                "notice": notice,
                "passed_over": self._passed_over(set(unreadable)),
                "commands": {name: self.audit.command(name) for name in ("label", "report")},
            }
        )

    def _is_unreadable(self, number: int) -> bool:
        try:
            with Image.open(self.audit.folder / self.items[number].image) as image:
                image.load()
        except (OSError, SyntaxError, ValueError):
            return True
        return False

    def _passed_over(self, numbers: set[int]) -> str | None:
        if not numbers:
            return None
        others = f", and so were {len(numbers) - 1:,} more" if len(numbers) > 1 else ""
        return (
            f"A figure was passed over, because its image is missing or damaged{others}. "
            f"To label it, restore {self.audit.folder / self.items[min(numbers)].image} and reload."
        )

    def image(self, request: Request) -> Response:
        self.audit.require_same_sample()
        # Not served as a file, whose date would tell whether it came from the release or the work store.
        path = self.audit.folder / self._item(request.path_params["number"]).image
        return Response(path.read_bytes(), media_type=f"image/{path.suffix[1:]}")

    def _item(self, number: int) -> Item:
        if not 0 <= number < len(self.items):
            raise HTTPException(404)
        return self.items[number]


def _failed(request: Request, error: Exception) -> Response:
    if isinstance(error, ValidationError):
        return JSONResponse({"error": "not an answer"}, 400)
    return JSONResponse({"error": str(error)}, 500)
