"""Train each look in turn, on the figures that the looks before it left in doubt or got wrong."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_extraction.text import TfidfVectorizer

from diagrambank_builder.classify.model.captions import terms
from diagrambank_builder.classify.model.encoder import Encoder
from diagrambank_builder.classify.model.head import DIAGRAM, OUTPUTS, TYPESET, Head, Look
from diagrambank_builder.classify.model.zero_shot import label_vectors, zero_shot
from diagrambank_builder.classify.scores import Opinions, Scores, settled
from diagrambank_builder.classify.settings import Settings

from .features import embed
from .fitting import fit

LEAST_NORM = 20  # that of a short English caption
CAUTION = 0.2  # taken off the log odds: a wrong keep is worse than a lost diagram


def train(figures: pd.DataFrame, settings: Settings, cache: Path) -> tuple[Head, list[Scores]]:
    """The head, and the scores that a build would give each figure had the head not seen its paper."""
    encoder = Encoder(settings)
    labels, looks = label_vectors(encoder.folder, settings), _looks(encoder)
    reader, captions = _read_captions(figures)
    opinions, scores, fits = Opinions(len(figures)), {}, []
    rows, is_diagram = figures.index.to_numpy(), (figures.type == "diagram").to_numpy()
    one_of_each = figures[figures.fold >= 0].drop_duplicates(["type", "fold"]).index  # so none runs out
    smaller: list[tuple[np.ndarray, np.ndarray]] = []
    for look in looks:
        features = embed(encoder, list(figures.image[rows]), look, settings.resize, cache)
        # Only hard figures get the full look, so it also learns from the half-size features of the rest.
        places, examples = map(np.concatenate, zip((rows, features), *smaller, strict=True))
        blocks = _blocks(examples, look, labels.shape[1])
        fits.append(fitted := fit(blocks, captions[places], figures.loc[places], own=len(rows)))
        if not look.is_glance:
            smaller.append((rows, features))
            fitted.bias[DIAGRAM] -= CAUTION
            fitted.unseen[:, DIAGRAM] -= CAUTION

        fitted.unseen[figures.typeset.to_numpy(bool)[rows], DIAGRAM] += TYPESET
        clip = None if look.is_glance else zero_shot(features, labels)
        seen = dict(zip(rows, opinions.add(look, rows, clip, fitted.unseen), strict=True))
        scores |= {row: seen[row] for row in rows if row not in scores or not settled(scores[row])}
        wrong = is_diagram[rows] != [seen[row].head_label == "diagram" for row in rows]
        rows = rows[wrong | [not settled(seen[row]) for row in rows] | np.isin(rows, one_of_each)]

    weights = np.zeros((len(looks), OUTPUTS, len(fits[-1].weights)))
    for padded, fitted in zip(weights, fits, strict=True):
        padded[:, : len(fitted.weights)] = fitted.weights.T
    head = Head(
        encoder_sha256=encoder.sha256,
        resize=settings.resize,
        sides=[look.side for look in looks],
        layers=list(looks[-1].layers),
        glance=list(looks[0].layers) if looks[0].is_glance else [],
        vocabulary={term: int(row) for term, row in sorted(reader.vocabulary_.items())},
        rarity=reader.idf_,
        least_norm=LEAST_NORM,
        term_weights=np.stack([fitted.term_weights * reader.idf_[:, None] for fitted in fits], 1),
        weights=weights,
        bias=np.stack([fitted.bias for fitted in fits]),
        prompts=settings.prompts.model_dump(mode="json"),
        labels=labels,
    )
    return head, [scores[row] for row in figures.index]


def _looks(encoder: Encoder) -> list[Look]:
    depth, sides = encoder.depth, sorted(encoder.towers)
    looks = [Look(side, sorted(range(depth - 1, depth // 2, -2))) for side in sides]
    early = list(range(1, depth // 3))[-len(looks[0].layers) :]
    return [Look(sides[0], early, is_glance=True), *looks] if early else looks


def _read_captions(figures: pd.DataFrame) -> tuple[TfidfVectorizer, sparse.csr_matrix]:
    """By tf-idf, as `Head.read` has it."""
    found = pd.Series(map(terms, figures.caption, figures.width, figures.height))
    reader = TfidfVectorizer(analyzer=list, binary=True, min_df=3, norm=None, dtype=np.float32)
    weights = reader.fit(found[figures.real & (figures.fold >= 0)]).transform(found)
    norms = sparse.linalg.norm(weights, axis=1).clip(min=LEAST_NORM)
    return reader, (sparse.diags(1 / norms) @ weights).tocsr()


def _blocks(features: np.ndarray, look: Look, embedding: int) -> list[np.ndarray]:
    """The embedding, if the look gives one, and each layer's pooled patches."""
    if look.is_glance:
        return np.hsplit(features, len(look.layers))
    embeddings, pools = np.hsplit(features, [embedding])
    return [embeddings, *(np.hsplit(pools, len(look.layers)) if look.layers else [])]
