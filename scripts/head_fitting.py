"""Fit a head's linear models. There are fewer figures than features, so they are fitted on the Gram matrix."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold
from sklearn.svm import SVC

from diagrambank_builder.classify.head import DIAGRAM, OTHER_LABELS, OUTPUTS, TYPES
from diagrambank_builder.classify.settings import DIAGRAM_TYPES, LABELS

FOLDS = 5


@dataclass(frozen=True)
class Labels:
    kind: np.ndarray
    subtype: np.ndarray
    paper: np.ndarray

    def __getitem__(self, rows: np.ndarray) -> "Labels":
        return Labels(self.kind[rows], self.subtype[rows], self.paper[rows])

    def folds(self) -> list[tuple[np.ndarray, np.ndarray]]:
        return list(GroupKFold(FOLDS, shuffle=True, random_state=0).split(self.kind, groups=self.paper))


def fit(
    blocks: list[np.ndarray], terms: sparse.csr_matrix, labels: Labels
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Weights for the blocks of image features side by side, weights for the terms, and the bias."""
    # Every block has an equal say, however many channels it has.
    scale = np.concatenate(
        [1 / (block.std(0) + 1e-6) / np.sqrt(block.shape[1] * len(blocks)) for block in blocks]
    )
    features = np.hstack(blocks)
    mean = features.mean(0)
    features = ((features - mean) * scale).astype(np.float32)
    gram = features @ features.T + TERMS * (terms @ terms.T).toarray()

    duals, bias = np.zeros((len(gram), OUTPUTS), np.float32), np.zeros(OUTPUTS)
    duals[:, DIAGRAM], bias[DIAGRAM] = _calibrated(gram, labels)
    duals[:, OTHER_LABELS], bias[OTHER_LABELS] = _one_of(gram, labels.kind, LABELS[1:])
    duals[:, TYPES], bias[TYPES] = _one_of(gram, labels.subtype, DIAGRAM_TYPES)
    weights = scale[:, None] * (features.T @ duals)
    return weights, TERMS * (terms.T @ duals), bias - mean @ weights


TERMS = 0.5


def _calibrated(gram: np.ndarray, labels: Labels) -> tuple[np.ndarray, float]:
    """A support vector machine, scaled into log odds by its margins on papers that it has not seen."""
    truth = labels.kind == "diagram"

    def machine(rows: np.ndarray) -> tuple[np.ndarray, float]:
        fitted = SVC(C=1, kernel="precomputed").fit(gram[np.ix_(rows, rows)], truth[rows])
        duals = np.zeros(len(gram))
        duals[rows[fitted.support_]] = fitted.dual_coef_[0]
        return duals, fitted.intercept_[0]

    margins = np.zeros(len(gram))
    for seen, unseen in labels.folds():
        duals, bias = machine(seen)
        margins[unseen] = gram[unseen] @ duals + bias
    platt = LogisticRegression(C=100).fit(margins[:, None], truth)
    duals, bias = machine(np.arange(len(gram)))
    return platt.coef_[0, 0] * duals, platt.coef_[0, 0] * bias + platt.intercept_[0]


def _one_of(gram: np.ndarray, truth: np.ndarray, classes: tuple[str, ...]) -> tuple[np.ndarray, np.ndarray]:
    """Ridge regression onto the classes, over the figures that belong to one of them."""
    rows = np.flatnonzero(np.isin(truth, classes))
    targets = truth[rows, None] == np.array(classes)
    duals = np.zeros((len(gram), len(classes)))
    ridge = KernelRidge(alpha=1, kernel="precomputed").fit(
        gram[np.ix_(rows, rows)], targets - targets.mean(0)
    )
    duals[rows] = ridge.dual_coef_
    return duals, targets.mean(0)
