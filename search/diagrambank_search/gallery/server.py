"""The gallery's pages and the JSON behind them."""

from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request as Call
from starlette.responses import JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from diagrambank import sha256
from diagrambank_common.errors import UserError
from diagrambank_common.images import format_of
from diagrambank_common.web.loopback import guarded_server
from diagrambank_search.exports.bundle import bundle, zipped
from diagrambank_search.index.filters import Facets, Filters
from diagrambank_search.query.hits import Hit
from diagrambank_search.query.request import MAX_HITS, Request
from diagrambank_search.searcher import Searcher

MAX_UPLOAD, MAX_BASKET = 32 << 20, 200


class Gallery:
    def __init__(self, searcher: Searcher) -> None:
        self.searcher = searcher

    def about(self, call: Call) -> Response:
        index = self.searcher.index
        return JSONResponse(
            {
                "id": sha256(bytes(self.searcher.folder))[:16],
                "kind": index.release.manifest.kind,
                "rows": len(index),
                "facets": index.facets.counts(),
                "limits": {"hits": MAX_HITS, "basket": MAX_BASKET, "upload": MAX_UPLOAD},
            }
        )

    async def search(self, call: Call) -> Response:
        """A POST's body is a picture to resemble."""
        asked = call.query_params
        picture = await call.body() if call.method == "POST" else None
        request = Request(asked.get("q", ""), like=picture, like_figure=asked.get("like"))
        venue, year, kind, license = map(asked.getlist, Facets.NAMES)
        filters = Filters(venue, year, kind, license, redistributable="redistributable" in asked)
        if not (k := asked.get("k", "60")[:9]).isdecimal() or not 1 <= int(k) <= MAX_HITS:
            raise UserError(f"k must be a number from 1 to {MAX_HITS}")
        if request.is_empty:
            return _listing(await run_in_threadpool(self.searcher.browse, filters, int(k)))
        return _listing(await run_in_threadpool(self.searcher.answer, request, filters, k=int(k)))

    def figure(self, call: Call) -> Response:
        return JSONResponse(self.searcher.details(_id(call)))

    def thumbnail(self, call: Call) -> Response:
        return _picture(self.searcher.index.thumbnail(_id(call)))

    def image(self, call: Call) -> Response:
        return _picture(self.searcher.index.image(_id(call)))

    def basket(self, call: Call) -> Response:
        return _listing(self._basket(call))

    def export(self, call: Call) -> Response:
        if not (hits := self._basket(call)):
            raise UserError("the basket is empty: add a diagram to it")
        headers = {"Content-Disposition": 'attachment; filename="diagrams.zip"'}
        return Response(
            zipped(bundle(self.searcher.index, hits)), media_type="application/zip", headers=headers
        )

    def _basket(self, call: Call) -> list[Hit]:
        """What has left the release since it was added is left out."""
        if len(ids := call.query_params.getlist("id")) > MAX_BASKET:
            raise UserError(f"a basket holds {MAX_BASKET} diagrams at most: take some out")
        return list(map(self.searcher.hit, self.searcher.index.holding(ids)))


def _id(call: Call) -> str:
    return call.query_params.get("id", "")


def _listing(hits: list[Hit]) -> Response:
    return JSONResponse({"hits": [vars(hit) for hit in hits]})


def _picture(data: bytes | None) -> Response:
    if data is None:
        return JSONResponse({"error": "this row is link-only: see the figure in its paper"}, 404)
    return Response(data, media_type=f"image/{format_of(data)}")


def _refused(call: Call, error: Exception) -> Response:
    return JSONResponse({"error": str(error)}, 400)


def web_server(searcher: Searcher) -> uvicorn.Server:
    gallery = Gallery(searcher)
    readers = (
        gallery.about,
        gallery.figure,
        gallery.thumbnail,
        gallery.image,
        gallery.basket,
        gallery.export,
    )
    application = Starlette(
        routes=[
            Route("/api/search", gallery.search, methods=["GET", "POST"]),
            *(Route(f"/api/{reader.__name__}", reader) for reader in readers),
            Mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True)),
        ],
        exception_handlers={UserError: _refused},
        max_body_size=MAX_UPLOAD,
    )
    return guarded_server(application)
