"""Write chosen rows into a new folder, whole or not at all."""

import json
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from datasets import DatasetInfo, Features
from datasets.info import DatasetInfosDict
from huggingface_hub import DatasetCardData
from more_itertools import peekable

from diagrambank import Row, sha256
from diagrambank_common.arrow import where, with_table
from diagrambank_common.errors import UserError
from diagrambank_common.files.outputs import new_folder
from diagrambank_common.progress import Progress, silent
from diagrambank_release.citations.references import bibliography
from diagrambank_release.exports.formats import Format, columns_of
from diagrambank_release.exports.rows import Rows, Selection, rows_without_words
from diagrambank_release.hub.remote import later_decisions, opened

_README = """\
# Exported from DiagramBank

{sharing}

Each row's `credit` names its paper, authors and licence: keep it with the image. `references.bib` cites
the papers. A later takedown does not reach this copy, so export again before you pass it on.

    {about}
"""
_PUBLIC = "It holds only images whose licence allows them to be passed on."
_PRIVATE = "**Private: do not share.** It holds images whose licence does not allow them to be passed on."


@dataclass
class Exported:
    release: str
    private: bool
    rows: dict[str, int] = field(default_factory=dict)
    """By split."""
    images: int = 0
    link_only: int = 0
    """Rows with no image that may leave. Formats that need images leave them out."""
    left_out: dict[str, int] = field(default_factory=dict)
    """Rows that make no training example, by reason."""


def export(
    source: str | Path,
    out: Path,
    format: Format,
    selection: Selection,
    *,
    images: bool = True,
    example: Callable[[Row], Row | str] | None = None,
    progress: Progress = silent,
) -> Exported:
    """`example` gives the columns to add to a row, or the reason to leave it out."""
    with new_folder(out, source) as folder, opened(source, folder.parent) as release:
        chosen = Rows(release, selection, later_decisions(source))
        done, paper_ids, seen = Exported(release.sha256, chosen.is_private), set(), 0

        def counted(split: str) -> Iterator[pa.Table]:
            nonlocal seen
            for rows in chosen.batches(split, images=images):
                progress("Exporting", seen := seen + len(rows), chosen.most)
                done.link_only += pc.sum(rows["link_only"]).as_py()
                if example:
                    rows = _examples(rows, example, done.left_out)
                if rows := where(rows, rows["image"].is_valid()) if format.needs_images else rows:
                    done.rows[split] = done.rows.get(split, 0) + len(rows)
                    done.images += len(rows) - rows["image"].null_count
                    paper_ids.update(rows["paper_id"].to_pylist())
                    yield rows

        columns = columns_of(chosen.has_svg)
        files = {
            split: format.write(folder, split, batches, columns)
            for split in chosen.splits
            if (batches := peekable(counted(split)))
        }
        if not files:
            raise UserError(_why_nothing(chosen, seen, done.left_out))
        (folder / "references.bib").write_bytes(bibliography(release.papers, paper_ids).encode())
        (folder / "README.md").write_bytes(_readme(format, columns, files, selection, done).encode())
    return done


def _examples(rows: pa.Table, example: Callable[[Row], Row | str], left_out: dict[str, int]) -> pa.Table:
    added: dict[int, Row] = {}
    for at, made in enumerate(map(example, rows_without_words(rows))):
        if isinstance(made, str):
            left_out[made] = left_out.get(made, 0) + 1
        else:
            added[at] = made
    columns = pa.Table.from_pylist([*added.values()])
    return with_table(rows.take(pa.array(added, pa.int32())), columns)


def _why_nothing(chosen: Rows, seen: int, left_out: dict[str, int]) -> str:
    config = chosen.selection.config
    if not seen and not chosen.selection.require_image:
        return f"no row of {config} passes these filters"
    is_gated = chosen.private_would_help and config != "candidates"
    if left_out:
        reasons = "; ".join(f"{reason}: {rows:,}" for reason, rows in left_out.items())
        for_images = "add --private for your own use" if is_gated else "`hydrate` what was not taken down"
        mends = dict.fromkeys(for_images if why == "link-only" else "try another --task" for why in left_out)
        return f"no chosen row makes an example ({reasons}): {', or '.join(mends)}"
    if is_gated:
        return f"no chosen row of {config} has an image that may be shared: add --private for your own use"
    return f"no chosen row of {config} has an image: `export jsonl` or `export duckdb` takes rows without"


def _readme(
    format: Format, columns: Features, files: dict[str, str], selection: Selection, done: Exported
) -> str:
    about = json.dumps({"selection": asdict(selection), "options": vars(format), **asdict(done)})
    page = _README.format(sharing=_PRIVATE if done.private else _PUBLIC, about=about)
    if not (features := format.features(columns)):
        return page
    data_files = [{"split": split, "path": pattern} for split, pattern in files.items()]
    # `datasets` keys its cache on the folder's name and this config, and would serve an earlier export.
    config = {"config_name": "default", "description": sha256(about.encode()), "data_files": data_files}
    header = DatasetCardData(configs=[config])
    DatasetInfosDict(default=DatasetInfo(features=features)).to_dataset_card_data(header)
    return f"---\n{header.to_yaml()}\n---\n\n{page}"
