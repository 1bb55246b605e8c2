import base64
import io
import json
import random

import numpy as np
import pyarrow as pa
import pymupdf
import pytest
from PIL import Image, ImageDraw, ImageFont, ImageOps

from diagrambank_release.duplicates import candidates, keypoints
from diagrambank_release.duplicates.fingerprint import fingerprint, signature
from diagrambank_release.duplicates.near_duplicates import (
    FINGERPRINT_COLUMNS,
    NONE,
    all_pairs,
    first_matches,
    near_identical,
)

SCHEMA = pa.schema(zip(FINGERPRINT_COLUMNS, [pa.string(), pa.string(), pa.int32(), pa.int32()], strict=True))
WORDS = ["Encoder", "Decoder", "Loss", "Policy", "Memory", "Router", "Critic", "Input", "Softmax"]


def diagram(seed, renamed=0):
    rng, image = random.Random(seed), Image.new("RGB", (800, 440), "white")
    draw = ImageDraw.Draw(image)
    cells = [(x, y) for x in range(5, 800, 160) for y in range(5, 440, 110)]
    corners = [(x + rng.randrange(50), y + rng.randrange(40)) for x, y in rng.sample(cells, 14)]
    draw.line([(x + 40, y + 20) for x, y in corners], "black", 2)
    for at, (x, y) in enumerate(corners):
        fill, word = rng.choice(["gold", "skyblue", "white", "salmon"]), rng.choice(WORDS)
        draw.rectangle((x, y, x + rng.randrange(80, 105), y + rng.randrange(30, 65)), fill, "black", 2)
        draw.text((x + 6, y + 6), "Other" if at < renamed else word, "black", ImageFont.load_default(16))
    return image


def trimmed(image, *shares):
    return ImageOps.crop(
        image, tuple(round(s * side) for s, side in zip(shares, image.size * 2, strict=True))
    )


def jpeg(image, scale):
    ImageOps.scale(image, scale).save(file := io.BytesIO(), "JPEG", quality=60)
    return Image.open(file)


def row(image):
    return dict(zip(FINGERPRINT_COLUMNS, (fingerprint(image), signature(image), *image.size), strict=True))


def table(rows):
    return pa.Table.from_pylist(rows, SCHEMA)


@pytest.fixture(scope="module")
def originals():
    return [row(diagram(seed)) for seed in range(8)]


@pytest.mark.parametrize(
    "copy",
    [
        lambda seed: trimmed(diagram(seed), 0.05, 0, 0, 0),
        lambda seed: trimmed(diagram(seed), 0, 0.1, 0, 0.1),
        lambda seed: trimmed(diagram(seed), 0.1, 0.1, 0.1, 0.1),
        lambda seed: jpeg(diagram(seed), 0.5),
        lambda seed: diagram(seed, renamed=3),
        lambda seed: jpeg(trimmed(diagram(seed, renamed=2), 0.08, 0, 0.03, 0.06), 1.7),
    ],
    ids=["left", "top and bottom", "all round", "halved", "relabelled", "all at once"],
)
def test_a_copy_matches_its_original_and_no_other(originals, copy):
    copies = [{**row(copy(seed)), "image_hash": None} for seed in range(8)]
    assert all_pairs(table(copies), table(originals)) == {(at, at) for at in range(8)}
    assert all(map(near_identical, copies, originals))


def test_a_row_without_a_signature_matches_by_its_hash_alone(originals):
    old = {name: value for name, value in originals[0].items() if name != "image_signature"}
    others = [row(trimmed(diagram(0), 0.1, 0, 0, 0.1)), row(jpeg(diagram(0), 0.7))]
    assert [near_identical(old, other) for other in others] == [False, True]
    assert all_pairs(table([old]), table(others)) == {(0, 1)}
    assert all_pairs(table([originals[0]]), table(others)) == {(0, 0), (0, 1)}


def test_the_same_keypoints_in_another_layout_do_not_match(originals):
    points = np.frombuffer(base64.b64decode(originals[0]["image_signature"]), np.uint8).reshape(-1, 8).copy()
    points[:, :2] = np.clip(points[:, :2] + np.random.default_rng(0).integers(-40, 40, (32, 2)), 0, 255)
    moved = {**originals[0], "image_hash": None, "image_signature": base64.b64encode(points).decode()}
    assert not near_identical(originals[0], moved)


@pytest.mark.parametrize("size", [(1, 1), (5000, 1), (2, 3000), (300, 200)])
@pytest.mark.parametrize("colour", ["white", "black"])
def test_a_blank_image_has_no_signature(size, colour):
    assert signature(Image.new("RGB", size, colour)) is None


def test_stored_rows_stay_comparable_with_new_ones():
    image = Image.fromarray(np.uint8(np.arange(1, 241) ** 3 % 251).reshape(12, 20)).resize((400, 240))
    stored = {
        "image_hash": "85861c8bd2e649c91ac4997452e001cfc02d7f6b03d24496ffffbb69fc3d9094",
        "image_signature": (
            "YF9r5Prw/31wow7/W4Ed83uC3kZEiqLOmpH0/YUH1i2sXn0c0DDuT4VJPuOJHO/5rKCsZnFaLARhjn8Y7Az0YV"
            "h1L73y7NL8oEslLXRzkI9euba3Orme+aFz1UDab67WhreKoNQ5y9WGn+hTHssFBlKL3iDHxmOaR7X7GR6gjOmM"
            "YTS25G5XTEJ2lxfm3CCnN19/ONKk61C0gk0fnLKU1HpdQnktUtVoeLseT6EVUhG6d0nHiV7TVDyfEzYq1Fc/Uk"
            "rtWAaharm+WhljQe2TusGlnUKN7fQq018oR71eS7xoQVFF9gTfj9Oh+T0cMInXxYjNpkVetMx6Nbzmy8tmJQ=="
        ),
        "width": 400,
        "height": 240,
    }
    assert fingerprint(image) == stored["image_hash"]
    assert near_identical({**stored, "image_hash": None}, row(image))


def made_up(rng, family):
    """One of a few figures, altered so much that about half of the family's pairs match."""
    seeded = np.random.default_rng(family)
    count = rng.choice([9, 14, 32, 32])
    places = seeded.uniform(0.2, 0.8, (2, 32)) * rng.uniform(0.9, 1.1, (2, 1)) + rng.normal(0, 0.008, (2, 32))
    signs = (seeded.random((32, 48)) < 0.5) ^ (rng.random((32, 48)) < rng.uniform(0, 0.08))
    bits = (seeded.random(256) < 0.5) ^ (rng.random(256) < rng.uniform(0, 0.2))
    some = rng.permutation(32)[:count]
    return {
        "image_hash": np.packbits(bits).tobytes().hex() if rng.random() < 0.7 else None,
        "image_signature": keypoints.encode(*places[:, some], signs[some]) if rng.random() < 0.8 else None,
        "width": int(rng.choice([100, 100, 114, 125, 135])),
        "height": 50,
    }


def match(a, b):
    if near_identical({**a, "image_hash": None}, b):
        return True
    bands = [slice(at, at + 4) for at in range(0, 64, 4)]
    return near_identical(a, b) and any(a["image_hash"][at] == b["image_hash"][at] for at in bands)


@pytest.mark.parametrize("seed", range(4))
def test_the_search_finds_what_a_look_at_every_pair_finds(seed):
    rng = np.random.default_rng(seed)
    rows, others = ([made_up(rng, family) for family in rng.integers(3, size=n)] for n in (30, 40))
    others = rows if seed % 2 else others
    ours = table(rows)
    theirs = ours if others is rows else table(others)
    pairs = {(i, j) for i, a in enumerate(rows) for j, b in enumerate(others) if match(a, b)}
    assert 40 < len(pairs) < 300
    assert all_pairs(ours, theirs) == pairs
    assert all_pairs(table(others[::-1]), ours) == {(len(others) - 1 - j, i) for i, j in pairs}
    before = rng.integers(len(others) + 1, size=len(rows))
    assert first_matches(ours, theirs, before, lambda i, j: (i + j) % 3 > 0).tolist() == [
        min((j for i, j in pairs if i == at and j < before[at] and (i + j) % 3), default=NONE)
        for at in range(len(rows))
    ]


def test_no_rows_match_nothing(originals):
    assert all_pairs(table([]), table(originals)) == all_pairs(table(originals), table([])) == set()


@pytest.mark.parametrize("blanked", ["image_hash", "image_signature"])
def test_a_cluster_is_not_compared_pair_by_pair(originals, monkeypatch, blanked):
    compared, walk = [], candidates._walk

    def counting(*args):
        for ours, theirs in walk(*args):
            compared.append(len(ours))
            yield ours, theirs

    monkeypatch.setattr(candidates, "_walk", counting)
    rows = table([{**originals[0], blanked: None}] * 3_000)
    assert first_matches(rows, rows, np.arange(len(rows))).tolist() == [NONE] + [0] * 2_999
    assert sum(compared) < 20 * len(rows)


def test_trimmed_copies_of_real_diagrams_are_found_and_papers_are_not_paired(shared):
    folder, rng = shared / "bench" / "papers", random.Random(0)
    figures = [json.loads(line) for line in (folder / "truth.jsonl").read_text().splitlines()]
    diagrams = [figure for figure in figures if figure["type"] == "diagram"]
    rows, copies = [], []
    for figure in diagrams:
        with pymupdf.open(folder / figure["file"]) as pdf:
            image = pdf[figure["page"]].get_pixmap(dpi=150, clip=figure["bbox"]).pil_image()
        rows.append(row(image))
        shares = [rng.uniform(0, 0.1) for _ in range(4)]
        copies.append(row(jpeg(trimmed(image, *shares), 2 ** rng.uniform(-1, 1))))
    found = all_pairs(table(copies), table(rows))
    assert sum(i == j for i, j in found) >= 0.95 * len(diagrams)
    assert all(diagrams[i]["file"] == diagrams[j]["file"] for i, j in found)
