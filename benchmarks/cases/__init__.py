"""The cases by name. A case takes the `Inputs` of one size, runs in an empty folder, and yields `Line`s."""

from benchmarks.cases import building, drawing, hub, loading, releases, searching, training

CASES = (
    building.CASES
    | releases.CASES
    | hub.CASES
    | searching.CASES
    | drawing.CASES
    | loading.CASES
    | training.CASES
)
