"""Train a head for an open_clip encoder, and print its cross-validation, grouped by paper.

    python scripts/train_head.py ../shared/bench/training.parquet --out head.safetensors

The table has one figure a row: `image`, `width` and `height` (of the crop as rendered), `caption`, `paper`,
`type` (diagram, plot, photo or other; any other row is left out) and, for diagrams, `subtype`.
"""

import argparse
import json
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from head_features import embed
from head_fitting import Labels, fit
from sklearn.feature_extraction.text import TfidfVectorizer

from diagrambank_builder.classify.encoder import Encoder
from diagrambank_builder.classify.head import DIAGRAM, OTHER_LABELS, TYPES, Head, probability, settled, terms
from diagrambank_builder.classify.settings import DEFAULT_MODEL, DIAGRAM_TYPES, LABELS, Settings, pin
from diagrambank_release.errors import UserError


@dataclass(frozen=True)
class Seen:
    """What one look makes of every figure."""

    blocks: list[np.ndarray]
    zero_shot: np.ndarray


class Training:
    def __init__(self, table: pd.DataFrame, settings: Settings, cache: Path) -> None:
        self.encoder, self.resize = Encoder(settings), settings.resize
        depth = self.encoder.depth
        self.layers = list(range(depth - 1, depth // 2, -2))[::-1]
        self.sides = sorted(self.encoder.towers)
        usable = table.type.isin(LABELS).to_numpy()
        images = [image["bytes"] if isinstance(image, dict) else image for image in table.image]
        self.looks = []
        for side in self.sides:
            embeddings, pools = (
                part[usable] for part in embed(self.encoder, images, side, self.resize, cache)
            )
            zero_shot = self.encoder.zero_shot(torch.from_numpy(embeddings).to(self.encoder.device))
            blocks = [embeddings, *(pools[:, layer] for layer in self.layers)]
            self.looks.append(Seen(blocks, zero_shot.cpu().numpy()))
        table = table[usable].fillna({"caption": "", "subtype": ""})
        self.labels = Labels(*(table[name].to_numpy(str) for name in ("type", "subtype", "paper")))
        self.captions = list(zip(table.caption, table.width, table.height, strict=True))

    def head(self, rows: np.ndarray) -> Head:
        reader = TfidfVectorizer(analyzer=lambda row: terms(*self.captions[row]), binary=True, min_df=3)
        counts = reader.fit_transform(rows)
        fits = [fit([block[rows] for block in look.blocks], counts, self.labels[rows]) for look in self.looks]
        weights, term_weights, bias = map(np.stack, zip(*fits, strict=True))
        return Head(
            encoder_sha256=self.encoder.sha256,
            resize=self.resize,
            sides=self.sides,
            layers=self.layers,
            vocabulary={term: int(row) for term, row in sorted(reader.vocabulary_.items())},
            rarity=reader.idf_,
            term_weights=(term_weights * reader.idf_[:, None]).swapaxes(0, 1),
            weights=weights,
            bias=bias,
        )

    def unseen_outputs(self) -> np.ndarray:
        """Each figure's outputs, shaped (figure, look, output), from a head that never saw its paper."""
        outputs = {}
        for seen, unseen in self.labels.folds():
            head = self.head(seen)
            features = np.stack([np.hstack([block[unseen] for block in look.blocks]) for look in self.looks])
            for row, image in zip(unseen, (features @ head.weights).swapaxes(0, 1), strict=True):
                outputs[row] = image + head.read(*self.captions[row])
        return np.array([outputs[row] for row in sorted(outputs)])

    def cross_validate(self) -> dict[str, object]:
        """Scores the two looks together, as a build takes them."""
        outputs, kind = self.unseen_outputs(), self.labels.kind
        first, full = self.looks[0].zero_shot, self.looks[-1].zero_shot
        early = np.array([*map(settled, map(probability, outputs[:, 0, DIAGRAM]), first[:, 0])])
        final = np.where(early[:, None], outputs[:, 0], outputs[:, -1])
        chance = np.array([*map(probability, final[:, DIAGRAM])])
        truth, kept = kind == "diagram", chance >= 0.5
        doubtful = (chance > 0.1) & (chance < 0.9)
        photos = np.isin(self.labels.paper, self.labels.paper[kind == "photo"])
        typed = np.isin(self.labels.subtype, DIAGRAM_TYPES)
        label = np.where(kept, "diagram", np.array(LABELS[1:])[final[:, OTHER_LABELS].argmax(1)])
        diagram_type = np.array(DIAGRAM_TYPES)[final[:, TYPES].argmax(1)]
        return {
            "figures": len(kind),
            "head": rates(kept, truth),
            "head_on_papers_with_photos": rates(kept[photos], truth[photos]),
            "head_without_first_look": rates(outputs[:, -1, DIAGRAM] >= 0, truth),
            "zero_shot": rates(np.where(early[:, None], first, full).argmax(1) == 0, truth),
            "zero_shot_without_first_look": rates(full.argmax(1) == 0, truth),
            "settled_at_first_look": share(early),
            "diagrams_settled_at_first_look": int((early & truth).sum()),
            "doubtful": share(doubtful),
            "errors_that_are_doubtful": share(doubtful[kept != truth]),
            "label_accuracy": share(label == kind),
            "diagram_type_accuracy": share((diagram_type == self.labels.subtype)[typed]),
        }


def share(hits: np.ndarray) -> float | None:
    return round(float(hits.mean()), 4) if len(hits) else None


def rates(kept: np.ndarray, truth: np.ndarray) -> dict[str, float | None]:
    return {"precision": share(truth[kept]), "recall": share(kept[truth]), "diagrams": int(truth.sum())}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("table", type=Path, help="a Parquet file of labelled figures")
    parser.add_argument("--out", type=Path, required=True, help="where to write the head")
    parser.add_argument("--model", default=DEFAULT_MODEL, help="as in a recipe's [classify] table")
    parser.add_argument("--resize", default="squash", choices=["squash", "crop"])
    parser.add_argument(
        "--cache", type=Path, default=Path(".diagrambank/features"), help="for encoded images"
    )
    args = parser.parse_args()
    table = pd.read_parquet(args.table)
    if missing := {"image", "width", "height", "caption", "paper", "type", "subtype"} - set(table):
        raise UserError(f"{args.table} needs these columns too: {', '.join(sorted(missing))}.")
    training = Training(table, pin(Settings(model=args.model, resize=args.resize, head="none")), args.cache)
    training.head(np.arange(len(training.captions))).save(args.out)
    print(json.dumps(training.cross_validate()))


if __name__ == "__main__":
    try:
        main()
    except UserError as error:
        sys.exit(str(error))
