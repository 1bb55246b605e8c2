"""The figures' scores as means, with intervals by paper."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from html import escape
from typing import Any

import numpy as np

from diagrambank_common.aligned import aligned
from diagrambank_evaluation.scoring.figure import SCORES, FigureScores
from diagrambank_graphs.comparison.trust import ACCURACY

VERSION = 1  # raise it whenever the same files would get other scores
RESAMPLES = 2_000
_FAULTS_SHOWN = 5


@dataclass(frozen=True)
class Verdicts:
    """What a judge said of each prediction beside its reference, in both orders."""

    model: str
    score: float
    """1 if it always preferred the prediction, 0.5 for ties, and 0 if it always preferred the reference."""
    interval: tuple[float, float]
    consistent: float | None
    """The share of pairs on which the two orders agreed."""
    unanswered: int
    calls: int


@dataclass(frozen=True)
class Evaluation:
    """A score is None only where no reference allows it."""

    release: str
    selection: dict[str, Any]
    rows: int
    papers: int
    missing: int
    invalid: int
    link_only: int
    """Rows that have nothing to score against until they are hydrated. They are not among `rows`."""
    withheld: int
    """Rows that were taken down, or withheld since this revision. They are not among `rows` either."""
    unmatched: int
    """Predictions that name no chosen row."""
    first_unmatched: str | None
    graph_rows: int
    """Those with a trusted graph, over which `node_f1` is taken."""
    arrow_rows: int
    """Those of them that are mostly one-way arrows, over which `arrow_f1` and `path_f1` are taken."""
    label_rows: int
    pictures: int
    node_f1: float | None
    arrow_f1: float | None
    path_f1: float | None
    label_f1: float | None
    image_similarity: float | None
    intervals: dict[str, tuple[float, float]]
    """95%, from resampling papers."""
    figures: list[FigureScores] = field(repr=False)
    judge: Verdicts | None = None
    private: bool = False
    """Whether some of the references may not be passed on."""
    version: int = VERSION

    @classmethod
    def of(cls, figures: Sequence[FigureScores], **about: Any) -> "Evaluation":
        figures = sorted(figures, key=lambda figure: figure.figure_id)
        values = {
            name: [(f.paper_id, f.scores[name]) for f in figures if name in f.scores] for name in SCORES
        }
        means: dict[str, Any] = {name: mean(values[name]) if values[name] else None for name in SCORES}
        return cls(
            rows=len(figures),
            papers=len({figure.paper_id for figure in figures}),
            missing=sum(not figure.file for figure in figures),
            invalid=sum(bool(figure.fault) for figure in figures),
            graph_rows=len(values["node_f1"]),
            arrow_rows=len(values["arrow_f1"]),
            label_rows=len(values["label_f1"]),
            pictures=sum(figure.has_picture for figure in figures),
            intervals={name: interval(values[name]) for name in SCORES if values[name]},
            figures=figures,
            **means,
            **about,
        )

    def lines(self) -> Iterator[str]:
        yield (
            f"Rows: {self.rows:,}; papers: {self.papers:,}; release {self.release[:12]}. "
            f"Missing: {self.missing:,}; invalid: {self.invalid:,}. Those score zero."
        )
        yield f"Selection: {'; '.join(_term(*item) for item in self.selection.items())}."
        counts = {"node_f1": self.graph_rows, "label_f1": self.label_rows, "image_similarity": self.rows}
        table = [
            _cells(name, getattr(self, name), self.intervals.get(name), counts.get(name, self.arrow_rows))
            for name in SCORES
        ]
        if judge := self.judge:
            table.append(_cells("judge", judge.score, judge.interval, self.rows))
        yield from aligned(["", "score", "95% by paper", "rows"], table)
        yield from self._notes()

    def _notes(self) -> Iterator[str]:
        if "train" in self.selection["splits"]:
            yield "Training rows are scored too. --holdout or --temporal scores a test split alone."
        if self.graph_rows:
            yield f"Graph scores use the rows whose machine-read graph is trusted. {ACCURACY}"
        else:
            yield "No row has a trusted graph. An older release gains graphs in a build with its PDFs."
        if not self.pictures:
            yield "No prediction is an SVG or a picture, so image_similarity is zero."
        if judge := self.judge:
            agreed = "" if judge.consistent is None else f" The two orders agreed on {judge.consistent:.0%}."
            yield f"Judge: {judge.model}; calls: {judge.calls:,}; unanswered: {judge.unanswered:,}.{agreed}"
        if self.missing == self.rows:
            name = self.figures[0].figure_id
            yield f"No row has a file. Name files like {name}.mmd, or .json, .dot, .drawio, .svg or .png."
        if self.link_only:
            yield f"Link-only rows, which cannot be scored until `hydrate` fills them in: {self.link_only:,}."
        if self.withheld:
            yield (
                f"Rows that were taken down or withheld, and are not scored: {self.withheld:,}. "
                "Compare these scores only with those of as many rows."
            )
        if self.unmatched:
            yield f"Files named after no chosen row: {self.unmatched:,}, such as {self.first_unmatched}."
        faults = [f"{figure.file}: {figure.fault}" for figure in self.figures if figure.fault]
        yield from faults[:_FAULTS_SHOWN]
        if faults[_FAULTS_SHOWN:]:
            yield "--json and --report give the other faults."

    def _repr_html_(self) -> str:
        return f'<pre class="mathjax_ignore">{escape(chr(10).join(self.lines()))}</pre>'


def _term(name: str, value: Any) -> str:
    return name if value is True else f"{name} {', '.join(value) if isinstance(value, list) else value}"


def _cells(name: str, score: float | None, bounds: tuple[float, float] | None, rows: int) -> list[object]:
    return [name, None if score is None else f"{score:.3f}", bounds and "{:.3f}–{:.3f}".format(*bounds), rows]


def mean(values: Sequence[tuple[str, float]]) -> float:
    return round(sum(value for _, value in values) / len(values), 4)


def interval(values: Sequence[tuple[str, float]]) -> tuple[float, float]:
    """Each value comes with its paper. A paper's figures are alike, so whole papers are drawn."""
    papers, of_value = np.unique([paper for paper, _ in values], return_inverse=True)
    if len(papers) < 2:
        return 0.0, 1.0
    sums, counts = np.bincount(of_value, [value for _, value in values]), np.bincount(of_value)
    random = np.random.RandomState(0)  # whose stream no version of NumPy changes
    draws = (random.randint(len(papers), size=(100, len(papers))) for _ in range(RESAMPLES // 100))
    low, high = np.percentile([sums[draw].sum(1) / counts[draw].sum(1) for draw in draws], [2.5, 97.5])
    return round(float(low), 4), round(float(high), 4)
