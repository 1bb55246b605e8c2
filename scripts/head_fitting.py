"""Fit a head's linear models, on the Gram matrix because there are fewer figures than features."""

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from diagrambank_builder.classify.model.head import DIAGRAM, OTHER_LABELS, OUTPUTS, TYPES
from diagrambank_builder.classify.settings import DIAGRAM_TYPES, LABELS

CAPTION_SAY = 0.5  # where the image has 1


def fit(
    blocks: list[np.ndarray], terms: sparse.csr_matrix, figures: pd.DataFrame
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Weights for the blocks of image features side by side, weights for the terms, and the bias."""
    # Every block has an equal say, however many channels it has.
    scale = np.concatenate(
        [1 / (block.std(0) + 1e-6) / (block.shape[1] * len(blocks)) ** 0.5 for block in blocks]
    )
    features = np.hstack(blocks)
    mean = features.mean(0)
    features = (features - mean) * scale
    gram = features @ features.T + CAPTION_SAY * (terms @ terms.T).toarray()

    duals, bias = np.zeros((len(gram), OUTPUTS), np.float32), np.zeros(OUTPUTS)
    duals[:, DIAGRAM], bias[DIAGRAM] = _calibrated(gram, figures)
    duals[:, OTHER_LABELS], bias[OTHER_LABELS] = _one_of(gram, figures.type.where(figures.real), LABELS[1:])
    duals[:, TYPES], bias[TYPES] = _one_of(gram, figures.subtype.where(figures.real), DIAGRAM_TYPES)
    weights = scale[:, None] * (features.T @ duals)
    return weights, CAPTION_SAY * (terms.T @ duals), bias - mean @ weights


def _calibrated(gram: np.ndarray, figures: pd.DataFrame) -> tuple[np.ndarray, float]:
    """A support vector machine, scaled into log odds by its margins on real figures that it has not seen."""
    truth, folds, real = (
        column.to_numpy() for column in (figures.type == "diagram", figures.fold, figures.real)
    )

    def machine(rows: np.ndarray) -> tuple[np.ndarray, float]:
        fitted = SVC(C=2, kernel="precomputed").fit(gram[np.ix_(rows, rows)], truth[rows])
        duals = np.zeros(len(gram))
        duals[rows[fitted.support_]] = fitted.dual_coef_[0]
        return duals, fitted.intercept_[0]

    margins = np.zeros(len(gram))
    for fold in np.unique(folds):
        duals, bias = machine(np.flatnonzero(folds != fold))
        margins[folds == fold] = gram[folds == fold] @ duals + bias
    platt = LogisticRegression(C=100).fit(margins[real, None], truth[real])
    duals, bias = machine(np.arange(len(gram)))
    return platt.coef_[0, 0] * duals, platt.coef_[0, 0] * bias + platt.intercept_[0]


def _one_of(gram: np.ndarray, truth: pd.Series, classes: tuple[str, ...]) -> tuple[np.ndarray, np.ndarray]:
    """Ridge regression onto the classes, over the figures that belong to one of them."""
    targets = np.column_stack([truth == name for name in classes])
    rows = np.flatnonzero(targets.any(1))
    shares, duals = targets[rows].mean(0), np.zeros(targets.shape)
    ridge = KernelRidge(alpha=1, kernel="precomputed").fit(gram[np.ix_(rows, rows)], targets[rows] - shares)
    duals[rows] = ridge.dual_coef_
    return duals, shares
