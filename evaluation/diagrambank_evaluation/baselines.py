"""Two ways to predict that need no model, so that any score has a floor beside it."""

import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
from more_itertools import flatten, map_reduce, split_at, unique_everseen
from PIL import Image
from PIL.PngImagePlugin import PngInfo
from scipy.sparse import csr_array

from diagrambank import Row
from diagrambank_builder.executors.local import cores
from diagrambank_common.arrow import among
from diagrambank_common.errors import UserError
from diagrambank_common.files.outputs import new_folder
from diagrambank_common.progress import Progress, silent
from diagrambank_common.threads import threaded
from diagrambank_evaluation.references import chosen_rows, tested_rows, tested_splits
from diagrambank_graphs.comparison.labels import words_of
from diagrambank_graphs.comparison.trust import trusted_graph
from diagrambank_graphs.formats.json import to_json
from diagrambank_graphs.formats.mermaid import to_mermaid
from diagrambank_graphs.graph import Edge, Graph, Node
from diagrambank_release.exports.prompts import caption_of
from diagrambank_release.exports.rows import Rows, Selection, rows_without_words
from diagrambank_release.licensing.takedowns import file_safe

MOST_PHRASES = 10
_BETWEEN_PHRASES = re.compile(
    r"""(?ix) \W+|\w|an|the|of|in|on|at|to|by|for|from|with|into|onto|through|via|over|under|between|among
    |and|or|but|as|since|than|then|that|which|where|when|while|each|both|all|its?|their|this|these|those
    |our|we|is|are|be|been|was|were|has|have|can|may|not|also|use[sd]?|using|show[sn]?|illustrat\w+
    |overview|example|figure|proposed|left|right"""
)
_AT_ONCE = 500  # test rows, each of which is held against all of train


def write_baseline(
    name: str, source: str | Path, out: Path, selection: Selection, progress: Progress = silent
) -> int:
    """Write a prediction for each test row that it has one for, and return how many that was."""
    with new_folder(out, source) as folder, chosen_rows(source, selection) as tested:
        captions = {row["figure_id"]: caption_of(row) for row in tested_rows(tested, images=False)}
        if not captions:
            raise UserError("no row passes these filters")
        done = 0
        predictions = _chains(captions) if name == "chain" else _nearest(captions, source, tested)
        for done, (figure_id, files) in enumerate(predictions, 1):
            for suffix, data in files.items():
                (folder / f"{file_safe(figure_id)}{suffix}").write_bytes(data)
            progress(name, done, len(captions))
        return done


def phrases_of(text: str) -> Iterator[str]:
    tokens = re.findall(r"\w+(?:[-’']\w+)*|[^\w\s]", text)
    return (" ".join(run) for run in split_at(tokens, _BETWEEN_PHRASES.fullmatch) if run)


def chain_of(caption: str) -> Graph:
    """The caption's first phrases, each pointing at the next."""
    labels = [*unique_everseen(phrases_of(caption), str.casefold)][:MOST_PHRASES]
    nodes = tuple(Node(str(at), label, "rectangle", (0, 0, 0, 0)) for at, label in enumerate(labels))
    return Graph(nodes, tuple(Edge(a.id, b.id, "forward") for a, b in pairwise(nodes)))


def _chains(captions: dict[str, str]) -> Iterator[tuple[str, dict[str, bytes]]]:
    return ((name, {".mmd": to_mermaid(chain_of(text)).encode()}) for name, text in captions.items())


def _nearest(
    captions: dict[str, str], source: str | Path, tested: Rows
) -> Iterator[tuple[str, dict[str, bytes]]]:
    """The graph and image of the training diagram with the most alike caption, with its credit."""
    if "train" in tested_splits(tested):
        raise UserError(
            "the nearest diagram comes from train: add --holdout VENUE or --temporal, and no --split"
        )
    with chosen_rows(source, replace(tested.selection, splits=["train"])) as rows:
        known = {r["figure_id"]: caption_of(r) for r in rows.of("train", images=False) if trusted_graph(r)}
        if not known:
            mend = (
                "add --private for your own use"
                if rows.private_would_help
                else "`hydrate` it, or build with its PDFs"
            )
            raise UserError(f"no training row has a trusted graph that may be copied: {mend}")
        ids = sorted(known)
        best = dict(zip(captions, _most_alike([*captions.values()], [known[i] for i in ids]), strict=True))
        takers = map_reduce(best, lambda figure_id: ids[best[figure_id]])
        taken = (batch.filter(among(batch["figure_id"], takers)) for batch in rows.batches("train"))
        for name, files in threaded(
            _copy, flatten(map(rows_without_words, taken)), cores(), ahead=4 * cores()
        ):
            yield from ((figure_id, files) for figure_id in takers[name])


def _copy(row: Row) -> tuple[str, dict[str, bytes]]:
    graph = trusted_graph(row)
    assert graph
    (about := PngInfo()).add_itxt("Copyright", row["credit"])
    Image.open(io.BytesIO(row["image"])).save(png := io.BytesIO(), "PNG", pnginfo=about, compress_level=1)
    return row["figure_id"], {".json": to_json(graph, row["credit"]).encode(), ".png": png.getvalue()}


def _most_alike(asked: Sequence[str], known: Sequence[str]) -> Iterator[int]:
    """By the cosine of TF-IDF."""
    counts = Counter(word for text in known for word in dict.fromkeys(words_of(text)))
    column = {word: at for at, word in enumerate(counts)}
    rarity = np.log((1 + len(known)) / np.array([*counts.values(), 1]))

    def weighted(texts: Sequence[str]) -> csr_array:
        cells = [(at, column[w]) for at, text in enumerate(texts) for w in words_of(text) if w in column]
        places = np.array(cells, int).reshape(-1, 2).T
        return csr_array((rarity[places[1]], tuple(places)), (len(texts), len(rarity)))

    theirs = weighted(known)
    lengths = np.sqrt((theirs * theirs).sum(1)).clip(1e-9)
    for start in range(0, len(asked), _AT_ONCE):
        cosines = (weighted(asked[start : start + _AT_ONCE]) @ theirs.T).toarray() / lengths
        yield from cosines.round(9).argmax(1).tolist()
