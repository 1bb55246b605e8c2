"""Fit one look's linear models, on the Gram matrix because there are fewer figures than features."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from diagrambank_builder.classify.model.head import DIAGRAM, OTHER_LABELS, OUTPUTS, TYPES
from diagrambank_builder.classify.settings import DIAGRAM_TYPES, LABELS

from .figures import TEST

CAPTION_SAY = 0.5  # where the image has 1


class Fit(NamedTuple):
    weights: np.ndarray  # (feature, output)
    term_weights: np.ndarray  # (term, output)
    bias: np.ndarray
    unseen: np.ndarray  # (figure, output): from models that had not seen the figure's paper


def fit(blocks: list[np.ndarray], terms: sparse.csr_matrix, figures: pd.DataFrame, own: int) -> Fit:
    """The first `own` rows are from this look. They are scored, and the rest only help."""
    folds, real = figures.fold.to_numpy(), figures.real.to_numpy(bool)
    # Every block has an equal say, however many channels it has.
    scale = np.concatenate(
        [1 / (block[folds >= 0].std(0) + 1e-6) / (block.shape[1] * len(blocks)) ** 0.5 for block in blocks]
    )
    features = np.hstack(blocks)
    mean = features[folds >= 0].mean(0)
    features = (features - mean) * scale
    gram = features @ features.T + CAPTION_SAY * (terms @ terms.T).toarray()

    duals, bias = _solve(gram, figures, folds != TEST)
    unseen = gram[:own] @ duals + bias
    for fold in set(folds[:own]) - {TEST}:
        blind, offset = _solve(gram, figures, (folds >= 0) & (folds != fold))
        rows = np.flatnonzero(folds[:own] == fold)
        unseen[rows] = gram[rows] @ blind + offset

    known = np.flatnonzero((real & (folds >= 0))[:own])
    platt = LogisticRegression(C=100).fit(unseen[known, DIAGRAM, None], figures.type.iloc[known] == "diagram")
    slope, intercept = platt.coef_[0, 0], platt.intercept_[0]  # from margins to log odds
    duals[:, DIAGRAM] *= slope
    for outputs in (bias, unseen):
        outputs[..., DIAGRAM] = slope * outputs[..., DIAGRAM] + intercept
    weights = scale[:, None] * (features.T @ duals)
    return Fit(weights, CAPTION_SAY * (terms.T @ duals), bias - mean @ weights, unseen)


def _solve(gram: np.ndarray, figures: pd.DataFrame, learnt: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each figure's weight in each output, and the bias. A support vector machine tells the diagrams."""
    duals, bias = np.zeros((len(gram), OUTPUTS), np.float32), np.zeros(OUTPUTS)
    rows = np.flatnonzero(learnt)
    machine = SVC(C=2, kernel="precomputed").fit(gram[rows][:, rows], figures.type.iloc[rows] == "diagram")
    duals[rows[machine.support_], DIAGRAM], bias[DIAGRAM] = machine.dual_coef_[0], machine.intercept_[0]
    labelled = learnt & figures.real.to_numpy(bool)
    duals[:, OTHER_LABELS], bias[OTHER_LABELS] = _one_of(gram, figures.type.where(labelled), LABELS[1:])
    duals[:, TYPES], bias[TYPES] = _one_of(gram, figures.subtype.where(labelled), DIAGRAM_TYPES)
    return duals, bias


def _one_of(gram: np.ndarray, truth: pd.Series, classes: tuple[str, ...]) -> tuple[np.ndarray, np.ndarray]:
    """Ridge regression onto the classes, over the figures that belong to one of them."""
    targets = np.column_stack([truth == name for name in classes]).astype(np.float32)
    rows = np.flatnonzero(targets.any(1))
    shares, duals = targets[rows].mean(0), np.zeros(targets.shape)
    ridge = KernelRidge(alpha=1, kernel="precomputed").fit(gram[rows][:, rows], targets[rows] - shares)
    duals[rows] = ridge.dual_coef_
    return duals, shares
