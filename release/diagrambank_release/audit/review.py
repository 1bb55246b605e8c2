"""A page on which a maintainer sees doubtful and dropped figures, and lists the verdicts to overrule.

Images come from the work store as they are asked for, so nothing is copied.
"""

import shlex
import socket
from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from pathlib import Path
from threading import Lock
from typing import Literal

import pyarrow as pa
import pyarrow.compute as pc
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from diagrambank import Row
from diagrambank_common.errors import UserError
from diagrambank_common.files.archive import Archive
from diagrambank_common.files.atomic import replacing
from diagrambank_common.files.outputs import require_outside
from diagrambank_common.files.tables import read_table, table_bytes
from diagrambank_common.images import format_of
from diagrambank_release.audit.server import Page, secret_page
from diagrambank_release.format.manifest import Strict
from diagrambank_release.format.release import Release
from diagrambank_release.write.originals import Originals

PAGE = 48
_FOUND_IN = ("figure_id", "title", "figure_caption")
_SHOWN = (*_FOUND_IN, "fate", "cascade_path", "diagram_probability", "votes", "overruled", "restriction")
_PROBABILITY, _FATE = pc.field("diagram_probability"), pc.field("fate")
GROUPS = {
    "doubtful": (_FATE == "pending")
    | (pc.list_value_length(pc.field("votes")) > 0)
    | pc.match_substring(pc.field("cascade_path"), "leaning")
    | ((_PROBABILITY > 0.1) & (_PROBABILITY < 0.9)),
    "dropped": _FATE == "dropped",
    "kept": _FATE == "kept",
    "overruled": pc.field("overruled").is_valid(),
}

ArchivesOf = Callable[[Mapping[str, Row]], Mapping[str, Sequence[Archive]]]


class Verdict(Strict):
    figure_id: str
    verdict: Literal["keep", "drop", "undo"] | None
    """None takes the figure off the list."""


def open_review(release: Path, archives_of: ArchivesOf, table: Path, listener: socket.socket) -> Page:
    """`table` gets the verdicts, as `build --overrule` reads them."""
    require_outside(table, release)
    review = _Review(Release.open(release), archives_of, table)
    routes = [
        Route("/figures", review.figures),
        Route("/image", review.image),
        Route("/verdict", review.verdict, methods=["POST"]),
    ]
    return secret_page("review_page", routes, listener)


class _Review:
    def __init__(self, release: Release, archives_of: ArchivesOf, table: Path) -> None:
        self.archives_of, self.table, self._lock = archives_of, table, Lock()
        self._opened = release, _closest_first(release)
        self._listed()  # a table that cannot be added to is refused before the page opens

    def figures(self, request: Request) -> Response:
        asked, listed = request.query_params, self._listed()
        group, offset, rows = asked.get("group") or "doubtful", asked.get("offset", "0")[:9], self._now()[1]
        if group not in GROUPS or not offset.isdecimal():
            raise HTTPException(400)
        if text := asked.get("find", "").strip():
            found = (pc.match_substring(rows[name], text, ignore_case=True) for name in _FOUND_IN)
            rows = rows.filter(reduce(pc.or_kleene, found))
        groups = {name: rows.select(_SHOWN).filter(condition) for name, condition in GROUPS.items()}
        shown = groups[group].slice(int(offset), PAGE).to_pylist()
        return JSONResponse(
            {
                "group": group,
                "counts": {name: len(members) for name, members in groups.items()},
                "figures": [row | {"verdict": listed.get(row["figure_id"])} for row in shown],
                **self._summary(listed),
            }
        )

    def image(self, request: Request) -> Response:
        release, row = self._now()[0], self._row(request.query_params.get("id", ""))
        archives = self.archives_of({row["paper_id"]: release.papers[row["paper_id"]]})
        wanted = [] if row["restriction"] == "taken_down" else [row]
        for _, image in Originals(archives, [release]).heavy(wanted):
            return Response(image, media_type=f"image/{format_of(image)}")
        raise HTTPException(404)

    async def verdict(self, request: Request) -> Response:
        if "origin" not in request.headers:  # the guard has refused any but our own
            raise HTTPException(403)
        given = Verdict.model_validate_json(await request.body())
        changed = self._listed() | {self._row(given.figure_id)["figure_id"]: given.verdict}
        listed = {figure_id: verdict for figure_id, verdict in changed.items() if verdict}
        rows = ({"figure_id": figure_id, "verdict": verdict} for figure_id, verdict in listed.items())
        with replacing(self.table) as out:
            out.write(table_bytes(["figure_id", "verdict"], rows))
        return JSONResponse(self._summary(listed))

    def _now(self) -> tuple[Release, pa.Table]:
        """A build or a takedown reaches a page that is open."""
        with self._lock:
            if (release := Release.open(self._opened[0].folder)).sha256 != self._opened[0].sha256:
                self._opened = release, _closest_first(release)
            return self._opened

    def _row(self, figure_id: str) -> Row:
        rows = self._now()[1]
        if (at := pc.index(rows["figure_id"], figure_id).as_py()) < 0:
            raise UserError(f"the release no longer has {figure_id[:200]!r}: reload the page")
        return rows.slice(at, 1).to_pylist()[0]

    def _listed(self) -> dict[str, str]:
        lines = [line.cells for line in read_table(self.table, "figure_id")] if self.table.exists() else []
        if any(cells.keys() != {"figure_id", "verdict"} for cells in lines):
            raise UserError(
                f"{self.table} holds more or less than a figure_id and a verdict on each line, "
                "and is left as it is: name another file with --out"
            )
        return {cells["figure_id"]: cells["verdict"].lower() for cells in lines}

    def _summary(self, listed: Mapping[str, str]) -> Row:
        folder = self._opened[0].folder
        elsewhere = [] if folder.resolve() == Path("diagrambank").resolve() else ["--out", str(folder)]
        command = shlex.join(["diagrambank", "build", "--overrule", str(self.table), *elsewhere])
        return {"listed": len(listed), "command": command}


def _closest_first(release: Release) -> pa.Table:
    """Every figure, with the closest calls first."""
    release.download_candidates()
    rows = release.candidates([*_SHOWN, "paper_id", "pixels_sha256"])
    certainty = pc.abs(pc.subtract(rows["diagram_probability"], 0.5))
    return rows.take(pc.sort_indices(certainty))
