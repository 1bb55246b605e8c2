"""The figures that a head learns from, in folds by paper, and those that are set aside to test it."""

import hashlib
from pathlib import Path

import pandas as pd
from sklearn.model_selection import GroupKFold

from diagrambank_builder.classify.settings import LABELS
from diagrambank_common.errors import UserError

from .collages import collages
from .corpus import read_corpus

COLUMNS = ["image", "width", "height", "caption", "paper", "type", "subtype"]
FOLDS = 5
ASIDE, TEST = -1, -2  # in place of a fold: learnt from only after they are scored, or never
COLLAGES_PER_FIGURE = 0.1


def read_figures(sources: list[Path], tests: list[Path]) -> pd.DataFrame:
    """Each source's figures and then its collages. No fold borrows from another."""
    tested = [_labelled(path).assign(fold=TEST) for path in tests]
    figures = pd.concat([*map(_in_folds, sources), *tested], ignore_index=True)
    papers = figures[figures.fold >= 0].groupby("type").paper.nunique().reindex(LABELS, fill_value=0)
    if papers.min() < FOLDS:
        raise UserError(
            f"Too few figures have type {papers.idxmin()}: give some from {FOLDS} papers or more."
        )
    return figures


def is_set_aside(name: str) -> bool:
    """True for a third of all names, whatever other files the folder holds."""
    return int(hashlib.sha256(name.encode()).hexdigest(), 16) % 3 == 0


def _labelled(path: Path) -> pd.DataFrame:
    table = read_corpus(path) if (path / "truth.jsonl").is_file() else _read_table(path).assign(typeset=False)
    table = table.loc[table.type.isin(LABELS), [*COLUMNS, "typeset"]].reset_index(drop=True)
    return table.assign(real=True, source=str(path))


def _in_folds(path: Path) -> pd.DataFrame:
    table = _labelled(path).assign(fold=ASIDE)
    learnt = table[~table.paper.map(is_set_aside)] if path.is_dir() else table
    if learnt.paper.nunique() < FOLDS:
        raise UserError(f"{path} has too few papers to learn from: give labelled figures from more of them.")
    splits = GroupKFold(FOLDS, shuffle=True, random_state=0).split(learnt, groups=learnt.paper)
    made = []
    for fold, (_, rows) in enumerate(splits):
        table.loc[learnt.index[rows], "fold"] = fold
        made.append(collages(table[table.fold == fold], round(COLLAGES_PER_FIGURE * len(rows)), fold))
    return pd.concat([table, pd.concat(made).assign(real=False, typeset=False)])


def _read_table(path: Path) -> pd.DataFrame:
    if not path.is_file():
        raise UserError(f"{path} holds no labels: give a Parquet file, or a folder with a truth.jsonl.")
    table = pd.read_parquet(path)
    if missing := set(COLUMNS) - set(table):
        raise UserError(f"{path} needs these columns too: {', '.join(sorted(missing))}.")
    table["image"] = [image["bytes"] if isinstance(image, dict) else image for image in table.image]
    return table.fillna({"caption": ""})
