"""What the vector stage is given and what it gives. Nothing here needs PyMuPDF."""

import time
from dataclasses import dataclass
from typing import Literal

from diagrambank_graphs.drawing import Form, Word
from diagrambank_graphs.graph import Graph

WordsSource = Literal["pdf", "ocr"]
Reason = Literal["too_many_paths", "too_many_bytes", "too_slow", "not_drawn"]


class NoVectorForm(Exception):
    """One figure has no vector form. `reason` is for counting, and `detail` for reading."""

    def __init__(self, reason: Reason, detail: str) -> None:
        super().__init__(reason, detail)
        self.reason, self.detail = reason, detail

    def __str__(self) -> str:
        return self.detail


@dataclass(frozen=True)
class Limits:
    max_paths: int = 50_000
    """Paths, clips, pictures and glyphs."""
    max_points: int = 1_000_000
    max_bytes: int = 20_000_000
    """Of the SVG, with its pictures."""
    max_seconds: float = 60
    """Of CPU time, so that a busy machine loses no more figures than an idle one."""
    picture_dpi: int = 600
    picture_pixels: int = 8_000_000
    """A picture past either cap is scaled down to it."""


@dataclass(frozen=True)
class VectorSettings(Limits):
    """A recipe's `[vector]` table. Workers unpickle it, so its module must be quick to import."""

    enabled: bool = True

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if name != "enabled" and not value > 0:
                raise ValueError(f"{name} must be a number above 0")


class Budget:
    """What one figure has used of its limits."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self._paths = self._points = self._size = 0
        self._deadline = time.thread_time() + limits.max_seconds

    def spend(self, paths: int = 0, points: int = 0, size: int = 0) -> None:
        self._paths += paths
        self._points += points
        self._size += size
        self.check(self._size)

    def check(self, size: int = 0) -> None:
        limits = self.limits
        if self._paths > limits.max_paths:
            raise NoVectorForm("too_many_paths", f"it has over {limits.max_paths:,} paths and glyphs")
        if self._points > limits.max_points:
            raise NoVectorForm("too_many_paths", f"its paths have over {limits.max_points:,} points")
        if size > limits.max_bytes:
            raise NoVectorForm("too_many_bytes", f"its SVG has over {limits.max_bytes:,} bytes")
        if time.thread_time() > self._deadline:
            raise NoVectorForm("too_slow", f"it takes over {limits.max_seconds:g} seconds")


@dataclass(frozen=True)
class VectorForm:
    form: Form
    svg: str
    graph: Graph | None
    graph_coverage: float | None
    words: tuple[Word, ...]
    words_source: WordsSource
    """`ocr` if any of the words were read from pixels."""
    smallest_text: float | None
    """In pixels of `image`; None where there are no words."""

    @property
    def figure_text(self) -> str:
        return " ".join(word.text for word in self.words)
