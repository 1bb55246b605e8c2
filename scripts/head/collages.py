"""Made-up training figures that mix kinds, because few real ones show that a diagram may hold photos."""

import io
import random

import pandas as pd
from PIL import Image

from .features import opened

SIDE = 256


def collages(table: pd.DataFrame, count: int, seed: int) -> pd.DataFrame:
    """Rows of `table`, half of them diagrams, with other figures worked in. Labels and captions stay."""
    chance = random.Random(seed)
    rows = {kind: group.to_dict("records") for kind, group in table.groupby("type")}

    def pick(kind: str) -> dict:
        return chance.choice(rows.get(kind) or next(iter(rows.values())))

    made = []
    for _ in range(count):
        base = pick(chance.choices(["diagram", "other", "plot", "photo"], [5, 2, 2, 1])[0])
        if chance.random() < 0.7:
            image = _with_tiles(base, _opened(pick("photo")), chance)
        else:
            image = _with_panel(base, _opened(pick(chance.choice(["photo", "plot"]))), chance)
        file = io.BytesIO()
        image.save(file, "WEBP", quality=90)
        made.append(base | {"image": file.getvalue()})
    return pd.DataFrame(made)


def _opened(row: dict) -> Image.Image:
    return opened(row["image"]).resize((SIDE, SIDE))


def _with_tiles(base: dict, photo: Image.Image, chance: random.Random) -> Image.Image:
    """Square thumbnails of a photo over a fifth to a half of the figure."""
    image, count = _opened(base), chance.randint(2, 8)
    share = chance.uniform(0.2, 0.5) / count
    stretch = (base["width"] / base["height"]) ** 0.5
    width, height = (min(SIDE, round(SIDE * share**0.5 * factor)) for factor in (1 / stretch, stretch))
    cells = [
        (x, y) for x in range(0, SIDE - width + 1, width + 4) for y in range(0, SIDE - height + 1, height + 4)
    ]
    for corner in chance.sample(cells, min(count, (len(cells) + 1) // 2)):
        side = chance.randint(SIDE // 5, SIDE // 2)
        x, y = (chance.randint(0, SIDE - side) for _ in range(2))
        image.paste(photo.resize((width, height), box=(x, y, x + side, y + side)), corner)
    return image


def _with_panel(base: dict, panel: Image.Image, chance: random.Random) -> Image.Image:
    """Another figure beside or below this one, taking less than half."""
    cut = round(SIDE * chance.uniform(0.55, 0.7))
    image, wide = Image.new("RGB", (SIDE, SIDE), "white"), chance.random() < 0.6
    parts = [(_opened(base), cut), (panel, SIDE - cut)]
    offset = 0
    for part, length in chance.sample(parts, 2):
        image.paste(
            part.resize((length, SIDE) if wide else (SIDE, length)), (offset, 0) if wide else (0, offset)
        )
        offset += length
    return image
