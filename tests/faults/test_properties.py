"""The splits, the gate and captions on drawn input, against what the docs say and not what the code does."""

from itertools import combinations, product
from random import Random

import pyarrow.parquet as pq
from hypothesis import given, settings
from hypothesis import strategies as st

from diagrambank import layout, sha256
from made_up_rows import paper, release_of
from typeset import Paper, filler

TITLES = ["Tiny Nets {}", "TINY-NETS {}", "Tíny nets {}."]


def corpus(chance):
    """Enough papers to fill every split, with many versions of one paper and near copies of one figure."""
    papers = []
    for n in range(40):
        figures = []
        for drawing in chance.sample(range(60), 2):
            noise = sum(1 << bit for bit in chance.sample(range(256), 3))
            figure = {
                "image_hash": f"{int(sha256(bytes([drawing])), 16) ^ noise:064x}",
                "figure_context": [str(drawing)],
                "fate": chance.choice(["kept", "kept", "kept", "dropped"]),
                "reproduced": chance.random() < 0.1,
            }
            figures.append(figure)
        columns = {
            "title": chance.choice(TITLES).format(chance.randrange(15)),
            "authors": [chance.choice(["Ann Lee", "Bo Wu"])],
            "venue": chance.choice(["A", "A", "B", "B", None]),
            "year": chance.choice([2020, 2021, 2022, 2023, None]),
            "decision": chance.choice([None, "accepted", "accepted", "rejected"]),
            "license": chance.choice([None, "CC-BY-NC-4.0", "CC0-1.0", "CC-BY-4.0"]),
        }
        papers.append(paper(f"p{n}", *figures, **columns))
    return papers


def built_in_two_steps(folder, seed):
    """The rows of each shard, where later papers had to change the standing of released ones."""
    papers = corpus(Random(seed))
    release_of(folder / "bank", papers[:20])
    release = release_of(folder / "bank", papers)
    return release, {
        s.path: pq.read_table(release.folder / s.path).to_pylist() for s in release.manifest.shards
    }


def may_be_published(row, rows):
    def is_closed(row):
        return row["reproduced"] or row["license"] not in ("CC0-1.0", "CC-BY-4.0")

    def is_copied(other):
        is_later = row["year"] and other["year"] and other["year"] > row["year"]
        is_foreign = other["reproduced"] or other["authors"] != row["authors"]
        return other["figure_context"] == row["figure_context"] and is_foreign and not is_later

    return not is_closed(row) and not any(is_closed(other) and is_copied(other) for other in rows)


@settings(max_examples=3)
@given(st.integers())
def test_no_split_leaks_and_the_gate_lets_through_exactly_what_is_free(tmp_path_factory, seed):
    release, rows = built_in_two_steps(tmp_path_factory.mktemp("drawn"), seed)

    def identities(shards):
        for row in (row for shard in shards for row in rows[shard["path"]]):
            yield from (row["figure_context"][0], (row["title"].split()[-1].strip("."), row["authors"][0]))

    protocols = [splits for splits in layout(release.manifest.model_dump()).values() if "test" in splits]
    assert protocols
    for a, b in (pair for splits in protocols for pair in combinations(splits.values(), 2)):
        assert set(identities(a)).isdisjoint(identities(b))

    everything = [row for s in release.manifest.shards if not s.cell for row in rows[s.path]]
    for row in (row for s in release.manifest.shards if s.cell for row in rows[s.path]):
        assert bool(row["image"]) == bool(row["figure_text"]) == may_be_published(row, everything)


LABELS = [f"{word} {{}}{mark}" for word, mark in product(["Figure", "Fig.", "FIGURE"], [":", ".", " |"])]


@settings(max_examples=20)
@given(
    st.sampled_from(LABELS),
    st.sampled_from(["1", "12", "A.4", "S2"]),
    st.integers(2, 90),
    st.sampled_from([8, 9, 10]),
    st.sampled_from([(72, 540), (150, 460)]),
)
def test_any_caption_is_read_whole_and_alone(tmp_path_factory, label, number, words, size, sides):
    pdf = Paper(tmp_path_factory.mktemp("caption") / "paper.pdf")
    sheet, caption = pdf.sheet(), f"{label.format(number)} {filler(words)}"
    sheet.picture((150, 100, 460, 220))
    below = sheet.text(240, caption, *sides, size=size)
    below = sheet.text(below + 14, citing := f"As Figure {number} shows, {filler(50).lower()}")
    sheet.prose(below + 12, below + 200)
    (figure,) = pdf.extract().figures
    assert (figure.figure_number, figure.figure_caption, figure.figure_context) == (number, caption, [citing])
