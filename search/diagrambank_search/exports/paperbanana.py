"""Write a release as PaperBanana's reference set: the contents of its `data/PaperBananaBench/diagram/`."""

import json
from pathlib import Path

from more_itertools import flatten

from diagrambank_builder.executors.local import cores
from diagrambank_common.files.outputs import new_folder
from diagrambank_common.progress import Progress, silent
from diagrambank_common.threads import threaded
from diagrambank_release.exports.rows import Rows, Selection
from diagrambank_release.hub.remote import later_decisions
from diagrambank_search.exports.bundle import credit_files, image_names, with_images, write_files
from diagrambank_search.index.filters import Filters
from diagrambank_search.index.reader import Index
from diagrambank_search.pictures import encoded, open_picture
from diagrambank_search.query.hits import Hit
from diagrambank_search.query.request import MAX_HITS, Request
from diagrambank_search.searcher import Searcher

OFFERED, PRESELECTED = 200, 12  # its retriever sees only the first 200, and its manual mode has its own file


def export(
    searcher: Searcher,
    request: Request,
    filters: Filters,
    out: Path,
    limit: int | None = None,
    private: bool = False,
    progress: Progress = silent,
) -> list[Hit]:
    """Every diagram that has an image: the best 200 for the request, then the rest from the newest."""
    index, filters = searcher.index, with_images(searcher, request, filters, private, "--private")
    withheld = _withheld_since(index, private)
    ranked = (
        []
        if request.is_empty
        else searcher.answer(request, filters, k=min(OFFERED + len(withheld), MAX_HITS))
    )
    best = [hit for hit in ranked if hit.figure_id not in withheld][:OFFERED]
    passed = withheld | {figure_id for hit in best for figure_id in (hit.figure_id, *hit.duplicates)}
    rest = searcher.browse(filters, (limit or len(index)) + len(passed), request)
    hits = [*best, *(hit for hit in rest if hit.figure_id not in passed)][:limit]
    with new_folder(out, searcher.folder) as folder:
        _write(index, hits, folder, progress)
    return hits


def _withheld_since(index: Index, private: bool) -> set[str]:
    """Every id that has no image now, if more was withheld in another release or on the Hub."""
    selection = Selection(private=private, require_image=True)
    rows = Rows(index.release, selection, later_decisions(index.release.folder))
    if not rows.is_judged_again:
        return set()
    allowed = flatten(batch["figure_id"].to_pylist() for batch in rows.batches("train", images=False))
    return {*index.table["figure_id"].to_pylist()} - {*allowed}


def _write(index: Index, hits: list[Hit], out: Path, progress: Progress) -> None:
    names = image_names(hits, ".jpg")
    write_files(out, credit_files(index, hits, names))

    def convert(figure: tuple[str, bytes]) -> None:  # PaperBanana labels whatever it sends as JPEG
        write_files(out, {names[figure[0]]: encoded(open_picture(figure[1]), "JPEG")})

    for done, _ in enumerate(threaded(convert, index.images(names), cores(), ahead=4 * cores()), 1):
        progress("images", done, len(names))
    texts = index.rows(map(index.place_of, names), ["abstract", "figure_context"])
    references = [
        {
            "id": hit.figure_id,
            "visual_intent": hit.figure_caption or "",
            # It expects a method section. Of what an index holds, these come nearest.
            "content": "\n\n".join(
                filter(None, [hit.title, row["abstract"], *(row["figure_context"] or ())])
            ),
            "path_to_gt_image": names[hit.figure_id],
            "credit": hit.credit,
        }
        for hit, row in zip(hits, texts, strict=True)
    ]
    lists = {"agent_selected_12.json": references[:PRESELECTED], "ref.json": references}
    write_files(out, {name: json.dumps(part, indent=1).encode() for name, part in lists.items()})
