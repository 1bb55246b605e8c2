"""The gallery's pages, and the JSON behind its searches and its basket."""

from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request as Call
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from diagrambank import sha256
from diagrambank_common.errors import UserError
from diagrambank_common.images import format_of
from diagrambank_common.web.loopback import guarded_server, page_routes
from diagrambank_search.exports.bundle import bundle, zipped
from diagrambank_search.gallery.editable import Editable
from diagrambank_search.gallery.uploads import Gone, Uploads
from diagrambank_search.index.filters import Facets, Filters
from diagrambank_search.query.hits import Hit
from diagrambank_search.query.request import MAX_HITS, NOTHING_FITS, Request
from diagrambank_search.searcher import Searcher

MAX_UPLOAD, MAX_BASKET = 32 << 20, 200


class Gallery:
    def __init__(self, searcher: Searcher) -> None:
        self.searcher, self.uploads = searcher, Uploads()

    def about(self, call: Call) -> Response:
        return JSONResponse(
            {
                "id": sha256(bytes(self.searcher.folder))[:16],
                "kind": self.searcher.index.release.manifest.kind,
                "limits": {"basket": MAX_BASKET, "upload": MAX_UPLOAD},
            }
        )

    def search(self, call: Call) -> Response:
        """`k` hits from `offset`. With no request it lists every diagram, near-identical ones too."""
        asked, facets = call.query_params, self.searcher.index.facets
        picture = self.uploads[asked["picture"]] if "picture" in asked else None
        request = Request(asked.get("q", ""), like=picture, like_figure=asked.get("like"))
        venue, year, kind, license = map(asked.getlist, Facets.NAMES)
        filters = Filters(venue, year, kind, license, redistributable="redistributable" in asked)
        start = _number(call, "offset", 0, range(10**9))
        end = start + _number(call, "k", 60, range(1, MAX_HITS + 1))
        results = self.searcher.newest(filters) if request.is_empty else self.searcher.rank(request, filters)
        return JSONResponse(
            {
                "hits": [hit.as_json() for hit in results.hits(start, end)],
                "total": len(results),
                "more": end < len(results),
                "ranked": not request.is_empty,
                "note": None if results.fits else NOTHING_FITS,
                "facets": facets.counts(filters),
            }
        )

    async def upload(self, call: Call) -> Response:
        self.searcher.index.require_images()
        return JSONResponse({"picture": await run_in_threadpool(self.uploads.add, await call.body())})

    def picture(self, call: Call) -> Response:
        return _picture(self.uploads[_id(call)])

    def figure(self, call: Call) -> Response:
        index, row = self.searcher.index, self.searcher.details(figure_id := _id(call))
        (sizes,) = index.rows([index.place_of(figure_id)], ["width", "height", "svg_size"])
        has_svg = row["has_image"] and bool(sizes["svg_size"])
        return JSONResponse(row | sizes | {"has_svg": has_svg, "graph": index.graph(figure_id)})

    def thumbnail(self, call: Call) -> Response:
        return _picture(self.searcher.index.thumbnail(_id(call)))

    def image(self, call: Call) -> Response:
        return _picture(self.searcher.index.image(_id(call)))

    def basket(self, call: Call) -> Response:
        return JSONResponse({"hits": [hit.as_json() for hit in self._basket(call)]})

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


def _number(call: Call, name: str, default: int, allowed: range) -> int:
    text = call.query_params.get(name, str(default))[:12]
    if not text.isdecimal() or int(text) not in allowed:
        raise UserError(f"{name} must be a number from {allowed[0]:,} to {allowed[-1]:,}")
    return int(text)


def _picture(data: bytes | None) -> Response:
    if data is None:
        return JSONResponse({"error": "this row is link-only: see the figure in its paper"}, 404)
    return Response(data, media_type=f"image/{format_of(data)}")


def _refused(call: Call, error: Exception) -> Response:
    return JSONResponse({"error": str(error)}, 410 if isinstance(error, Gone) else 400)


def web_server(searcher: Searcher) -> uvicorn.Server:
    gallery, editable = Gallery(searcher), Editable(searcher)
    readers = (
        *(gallery.about, gallery.search, gallery.picture, gallery.basket, gallery.export),
        *(gallery.figure, gallery.thumbnail, gallery.image, editable.convert),
    )
    posted = {"picture": gallery.upload, "preview": editable.preview, "draw": editable.draw}
    application = Starlette(
        routes=[
            *(Route(f"/api/{reader.__name__}", reader) for reader in readers),
            *(Route(f"/api/{name}", answer, methods=["POST"]) for name, answer in posted.items()),
            *page_routes(Path(__file__).with_name("static")),
        ],
        exception_handlers={UserError: _refused},
        max_body_size=MAX_UPLOAD,
    )
    return guarded_server(application)
