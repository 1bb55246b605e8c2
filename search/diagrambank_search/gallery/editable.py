"""The gallery's files to edit: a figure in another format, and the author's graph in its style."""

from threading import Lock
from urllib.parse import quote

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request as Call
from starlette.responses import JSONResponse, Response

from diagrambank_builder.convert.figures import Converted, convert
from diagrambank_builder.convert.formats import FORMATS
from diagrambank_common.errors import UserError
from diagrambank_graphs.readers import BadGraph
from diagrambank_search.drawing import Drawn, draw
from diagrambank_search.drawing.sources import parsed
from diagrambank_search.searcher import Searcher


class Editable:
    def __init__(self, searcher: Searcher) -> None:
        self.searcher = searcher
        self._lock = Lock()  # PyMuPDF runs on one thread at a time

    def convert(self, call: Call) -> Response:
        hit = self.searcher.hit(call.query_params.get("id", ""))
        with self._lock:
            return _file(convert(hit, call.query_params.get("to", "")))

    async def draw(self, call: Call) -> Response:
        return _file(await self._drawn(call, call.query_params.get("to", "")))

    async def preview(self, call: Call) -> Response:
        drawn = await self._drawn(call, "svg")
        return JSONResponse({"svg": drawn.text, "credit": drawn.credit, "faults": drawn.faults})

    async def _drawn(self, call: Call, to: str) -> Drawn:
        """The body is the graph's text, and is never taken for the name of a file."""
        text = (await call.body()).decode(errors="replace")

        def drawn() -> Drawn:
            like = self.searcher.hit(call.query_params.get("like", ""))
            try:
                source = parsed(text)
            except BadGraph as error:
                raise UserError(f"the graph cannot be drawn: {error}") from error
            with self._lock:
                return draw(source, like, to)

        return await run_in_threadpool(drawn)


def _file(file: Converted) -> Response:
    name = quote(file.original.names[0] + FORMATS[file.format].extension, safe="")
    kind = "image/svg+xml" if file.format == "svg" else "application/octet-stream"
    return Response(file.data, 200, {"Content-Disposition": f"attachment; filename*=UTF-8''{name}"}, kind)
