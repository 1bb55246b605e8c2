"""Train a head for an open_clip encoder, and print its cross-validation, grouped by paper.

    python scripts/train_head.py ../shared/bench/training.parquet --out head.safetensors

The table has one figure a row: `image`, `width` and `height` (of the crop as rendered), `caption`, `paper`,
`type` (diagram, plot, photo or other; any other row is left out) and, for diagrams, `subtype`.
"""

import argparse
import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from head_collages import collages
from head_features import embed
from head_fitting import fit
from head_report import report
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import GroupKFold

from diagrambank_builder.classify.model.encoder import Encoder
from diagrambank_builder.classify.model.head import Head, project, terms
from diagrambank_builder.classify.scores import Scores, scores_from, settled
from diagrambank_builder.classify.settings import DEFAULT_MODEL, LABELS, Settings, pin
from diagrambank_common.errors import UserError

COLUMNS = {"image", "width", "height", "caption", "paper", "type", "subtype"}
FOLDS = 5
COLLAGES_PER_FIGURE = 0.3


def read_figures(path: Path) -> pd.DataFrame:
    """The labelled figures and then the collages, each in a fold. No fold borrows from another."""
    table = pd.read_parquet(path)
    if missing := COLUMNS - set(table):
        raise UserError(f"{path} needs these columns too: {', '.join(sorted(missing))}.")
    table = table[table.type.isin(LABELS)].fillna({"caption": ""}).reset_index(drop=True).assign(fold=0)
    papers = table.groupby("type").paper.nunique().reindex(LABELS, fill_value=0)
    if papers.min() < FOLDS:
        raise UserError(
            f"{path} has too few of type {papers.idxmin()}: give some from {FOLDS} papers or more."
        )
    table["image"] = [image["bytes"] if isinstance(image, dict) else image for image in table.image]
    splits = GroupKFold(FOLDS, shuffle=True, random_state=0).split(table, groups=table.paper)
    for fold, (_, rows) in enumerate(splits):
        table.loc[rows, "fold"] = fold
    made = [
        collages(part, round(COLLAGES_PER_FIGURE * len(part)), fold) for fold, part in table.groupby("fold")
    ]
    return pd.concat([table.assign(real=True), pd.concat(made).assign(real=False)], ignore_index=True)


class Training:
    def __init__(self, figures: pd.DataFrame, settings: Settings, cache: Path) -> None:
        self.figures, self.encoder, self.resize = figures, Encoder(settings), settings.resize
        self.captions = list(zip(figures.caption, figures.width, figures.height, strict=True))
        depth = self.encoder.depth
        self.layers = sorted(range(depth - 1, depth // 2, -2))
        self.blocks = {}  # by the side of each look
        for side in sorted(self.encoder.towers):
            embeddings, pools = embed(self.encoder, list(figures.image), side, self.resize, cache)
            self.blocks[side] = [embeddings, *(pools[:, layer].copy() for layer in self.layers)]

    def head(self, figures: pd.DataFrame) -> Head:
        reader = TfidfVectorizer(analyzer=lambda row: terms(*self.captions[row]), binary=True, min_df=3)
        rows = figures.index.to_numpy()
        counts = reader.fit(rows[figures.real]).transform(rows)
        fits = [fit([block[rows] for block in blocks], counts, figures) for blocks in self.blocks.values()]
        weights, term_weights, bias = map(np.stack, zip(*fits, strict=True))
        return Head(
            encoder_sha256=self.encoder.sha256,
            resize=self.resize,
            sides=list(self.blocks),
            layers=self.layers,
            vocabulary={term: int(row) for term, row in sorted(reader.vocabulary_.items())},
            rarity=reader.idf_,
            term_weights=(term_weights * reader.idf_[:, None]).swapaxes(0, 1),
            weights=weights.swapaxes(1, 2),
            bias=bias,
        )

    def scores(self, head: Head, rows: pd.Index) -> list[Scores]:
        """As a build would give them: the first look's where it settles a figure, else the full look's."""
        readings = head.read([head.look_up(*self.captions[row]) for row in rows])
        looks = []
        for look, (side, blocks) in enumerate(self.blocks.items()):
            features = np.hstack([block[rows] for block in blocks])
            outputs = project(features, head.weights[look]) + readings[:, look]
            looks.append(scores_from(self.encoder.zero_shot(features), outputs, side))
        return [first if settled(first) else full for first, full in zip(looks[0], looks[-1], strict=True)]

    def cross_validate(self) -> dict[str, object]:
        real = self.figures[self.figures.real].sort_values("fold", kind="stable")
        scores = []
        for fold, unseen in real.groupby("fold"):
            scores += self.scores(self.head(self.figures[self.figures.fold != fold]), unseen.index)
        return report(real, scores)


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
    figures = read_figures(args.table)
    training = Training(figures, pin(Settings(model=args.model, resize=args.resize, head="none")), args.cache)
    training.head(figures).save(args.out)
    print(json.dumps(training.cross_validate()))


if __name__ == "__main__":
    try:
        main()
    except UserError as error:
        sys.exit(str(error))
