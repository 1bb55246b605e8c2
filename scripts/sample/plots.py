"""Plots of made-up numbers."""

import numpy as np
from matplotlib.figure import Figure

from .canvas import sheet


@sheet(396, 160)
def training_curves(figure: Figure) -> None:
    figure.set_layout_engine("constrained")
    random = np.random.default_rng(1)
    loss, recall = figure.subplots(1, 2)
    steps, lengths = np.linspace(0, 100, 60), np.array([2, 4, 8, 16, 32, 64])
    for name, floor, decay in (("No memory", 2.9, 30), ("Plain memory", 2.5, 70), ("Gated memory", 2.1, 300)):
        curve = floor + 3 * np.exp(-steps / 18) + random.normal(0, 0.04, steps.size)
        loss.plot(steps, curve, lw=1, label=name)
        loss.fill_between(steps, curve - 0.13, curve + 0.13, alpha=0.2, lw=0)
        recall.plot(lengths, 92 * np.exp(-lengths / decay), "o-", lw=1, ms=3)
    loss.set(xlabel="Training steps (thousands)", ylabel="Validation loss")
    recall.set(xlabel="Document length (thousand tokens)", ylabel="Recall (%)")
    loss.legend()
    loss.grid()
    recall.grid()


@sheet(234, 160)
def quality_bars(figure: Figure) -> None:
    figure.set_layout_engine("constrained")
    axes = figure.subplots()
    scores = {"No skips": (25.1, 22.0, 18.2), "Plain skips": (29.4, 25.3, 20.1), "Gated": (30.2, 27.6, 24.0)}
    for i, (name, values) in enumerate(scores.items()):
        axes.bar(np.arange(3) + 0.26 * (i - 1), values, 0.24, yerr=0.7, label=name, error_kw={"lw": 0.7})
    axes.set_xticks(range(3), ["Light", "Medium", "Dense"])
    axes.set(xlabel="Haze", ylabel="PSNR (dB)", ylim=(0, 39))
    axes.legend(ncols=3, loc="upper center", columnspacing=1)
    axes.grid(axis="y")


@sheet(234, 176)
def accuracy_heatmap(figure: Figure) -> None:
    figure.set_layout_engine("constrained")
    axes = figure.subplots()
    rounds, passages = np.arange(1, 6), np.array([1, 2, 4, 8, 16, 32])
    accuracy = 88 - 26 / rounds[:, None] - 24 / passages**0.8 - passages / 6
    figure.colorbar(axes.pcolormesh(accuracy, cmap="viridis"), label="Accuracy (%)")
    for (row, column), value in np.ndenumerate(accuracy):
        colour = "black" if value > 64 else "white"
        axes.text(column + 0.5, row + 0.5, f"{value:.0f}", ha="center", va="center", size=7, color=colour)
    axes.set_xticks(np.arange(6) + 0.5, passages.astype(str))
    axes.set_yticks(rounds - 0.5, rounds.astype(str))
    axes.set(xlabel="Passages per search", ylabel="Rounds")


@sheet(300, 128)
def convergence(figure: Figure) -> None:
    figure.set_layout_engine("constrained")
    axes = figure.subplots()
    hours = np.arange(13)
    runs = (("Age-weighted", 86, 1.8, "o-"), ("Unweighted", 74, 2.2, "s--"), ("Synchronous", 87, 6, "^:"))
    for name, ceiling, pace, line in runs:
        axes.plot(hours, 10 + (ceiling - 10) * (1 - np.exp(-hours / pace)), line, lw=1, ms=3, label=name)
    axes.set(xlabel="Wall time (hours)", ylabel="Test accuracy (%)")
    axes.legend()
    axes.grid()


@sheet(300, 150)
def call_histogram(figure: Figure) -> None:
    figure.set_layout_engine("constrained")
    random = np.random.default_rng(5)
    axes = figure.subplots()
    for name, shape in (("Greedy retries", 12), ("Tree search", 6)):
        axes.hist(random.gamma(shape, 2.4, 600), range(0, 61, 2), alpha=0.65, ec="white", lw=0.4, label=name)
    axes.set(xlabel="Tool calls per solved task", ylabel="Tasks")
    axes.legend()


@sheet(234, 176)
def score_scatter(figure: Figure) -> None:
    figure.set_layout_engine("constrained")
    random = np.random.default_rng(6)
    axes = figure.subplots()
    for name, slope, marker in (("Patch encoder", -2.6, "s"), ("Graph encoder", -0.9, "o")):
        objects = random.uniform(2, 16, 55)
        axes.scatter(
            objects,
            84 + slope * objects + random.normal(0, 3.5, 55),
            11,
            marker=marker,
            alpha=0.7,
            lw=0,
            label=name,
        )
    axes.set(xlabel="Mean objects per scene", ylabel="Recall at 1 (%)")
    axes.legend(loc="lower left")
    axes.grid()
